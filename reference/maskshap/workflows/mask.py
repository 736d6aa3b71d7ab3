"""The bare masking of a file: rows stay in order, and no gate holds the result back."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.files.atomic import whole_file
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.files.write import check_output, write_frame
from maskshap.maskings.apply import apply_masking
from maskshap.measures.loss import loss_of
from maskshap.report.exposure import describe
from maskshap.risk.assessment import assess_release
from maskshap.table.coded import CodedTable
from maskshap.workflows.outputs import claimed_outputs
from maskshap.workflows.request import Request

UNCHANGED = 1e-10  # percent of loss; a factorisation gives a table of low rank back to about this


def mask_file(
    path: Path,
    out: Path,
    request: Request,
    *,
    reading: Reading,
    force: bool,
    note: Callable[[str], object],
) -> str:
    """Write the masked file, and return its figures of risk and loss in words."""
    if request.setting.private:
        raise InputError(
            f"{request.setting} makes up a new table, and mask keeps each record in its row.",
            "Use maskshap release.",
        )
    with claimed_outputs({"-o": out}, source=path, force=force):
        source = load(path, reading)
        request = replace(request, roles=request.roles.found_in(source.frame, source.name))
        source.refuse_strays(request.roles.target)
        table = CodedTable.of(source.frame, request.roles, find_person=False)
        for sentence in [*source.notes, *request.notes(table, len(source.frame))]:
            note(sentence)
        request.check(table)
        dialect = check_output(out, source, table.names)

        rng, setting = checks.generator(None), request.setting  # a known seed would undo noise
        masked = apply_masking(
            table, setting, rng=rng, safe=False, block_size=request.block_size, progress=True
        )
        loss = loss_of(table, masked)
        if loss < UNCHANGED and np.array_equal(masked.missing, table.missing):
            raise InputError(
                f"{setting} masks nothing: it gives this table back as it is.",
                setting.masking.parameter.stronger,
            )
        assessment = assess_release(
            table, masked, remask=None, gates=request.gates, shuffled=False, rng=rng, progress=True
        )
        frame, kept = masked.to_frame(), request.roles.keep
        for name in kept:  # with each cell's own spelling
            frame[name] = source.frame[name].reset_index(drop=True)
        with whole_file(out) as file:
            write_frame(file, source, frame, dialect, unmasked=kept)
    if kept or assessment.order_leaks:
        note(
            "mask leaves the rows in order, and a kept column's rare values as they are. "
            "maskshap release shuffles the rows, and protects those values."
        )
    return describe(assessment, loss)
