"""The bare masking of a file: rows stay in order, and no gate holds the result back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from maskshap.checks import InputError, quoted
from maskshap.files.atomic import inert, whole_file
from maskshap.files.grid import Dialect
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.files.write import check_output, reading_of, write_frame
from maskshap.formulas.extras.gaps import filled
from maskshap.formulas.zscores import deviations
from maskshap.maskings.registry import Setting, to_mask
from maskshap.maskings.table import RELEASED, mask_table
from maskshap.measures.loss import table_loss
from maskshap.risk.assessment import assess
from maskshap.risk.results import Assessment
from maskshap.table import coding
from maskshap.table.column import Column, Role, Roles, having, names_of
from maskshap.table.describe import describe, left_out
from maskshap.workflows.attempt import advise_blocks, refuse_idle
from maskshap.workflows.outputs import refuse_to_overwrite


@dataclass(frozen=True)
class Masked:
    assessment: Assessment
    information_loss: float


def mask_file(
    path: Path,
    out: Path,
    setting: Setting,
    *,
    roles: Roles,
    reading: Reading,
    force: bool,
    block_size: int | None,
    note: Callable[[str], object],
) -> Masked:
    """Write the masked file, and measure what was written."""
    refuse_to_overwrite(path, out, "-o", force=force)
    source = load(path, reading)
    frame, roles = source.frame.reset_index(drop=True), roles.found_in(source.frame, source.name)
    source.refuse_strays(roles.target)
    for sentence in source.notes:
        note(sentence)
    columns = _choose(frame, roles, note)
    refuse_idle(setting, columns, block_size)
    dialect = check_output(out, source, names_of(having(columns, *RELEASED)))
    advise_blocks(setting, block_size, len(frame), note)
    with whole_file(out) as file:  # opened first, so that a bad path costs no masking
        masked = mask_table(
            frame, columns, setting, plausible=False, block_size=block_size, progress=True
        )
        _refuse_unchanged(frame, masked, to_mask(columns), setting)
        write_frame(file, source, masked, dialect, untouched=roles.keep, fractions=True)
        file.flush()
        _read_back(Path(file.name), masked, columns, dialect)
        assessment = assess(
            frame,
            masked,
            keep=roles.keep,
            target=roles.target,
            categorical=roles.categorical,
            paired=True,
            progress=True,
        )
    if roles.keep or assessment.order_leaks:
        note(
            "mask leaves the rows in order, and does not judge what a kept column gives away. "
            "maskshap release shuffles the rows, and gates a --sensitive column."
        )
    return Masked(assessment, table_loss(frame, masked, to_mask(columns)))


def _choose(frame: pd.DataFrame, roles: Roles, note: Callable[[str], object]) -> list[Column]:
    """The columns, with all dropped that are neither numbers nor named by a flag."""
    columns = describe(frame, roles)
    unnamed = [
        column
        for column in having(columns, Role.QUASI, Role.IDENTIFIER)
        if column.name not in roles.categorical
    ]
    numeric = [each for each in having(unnamed, Role.QUASI) if each.is_numeric and each.distinct]
    unwanted = [column for column in unnamed if column not in numeric]
    for sentence in left_out(unwanted):
        note(f"{sentence} --keep releases a column unmasked, and --categorical masks its labels.")
    columns = [replace(each, role=Role.DROPPED) if each in unwanted else each for each in columns]
    if not any(column.varies for column in to_mask(columns)):
        raise InputError("No numeric column that varies is left to mask. Keep or drop fewer.")
    if constant := names_of(column for column in numeric if not column.varies):
        note(f"Written with their one value in every row: {quoted(constant)}.")
    gaps = frame[names_of(numeric)].isna().sum()
    if gaps.any():
        note(
            f"Filled missing cells with their column's mean before masking: {gaps.sum():,}, "
            f"in {quoted(gaps.index[gaps > 0], 5)}."
        )
    return columns


def _refuse_unchanged(
    frame: pd.DataFrame, masked: pd.DataFrame, columns: list[Column], setting: Setting
) -> None:
    X = coding.encode(frame, columns)
    before, after = filled(X, like=X), filled(coding.encode(masked, columns), like=X)
    # A factorisation gives back a table of low rank to about this precision, not exactly.
    rounding = 1e-6 * deviations(before) + 1e-14 * np.abs(before).max(axis=0)
    if (np.abs(after - before) <= rounding).all():
        raise InputError(
            f"{setting} masks nothing: it gives this table back as it is.",
            setting.masking.parameter.stronger,
        )


def _read_back(path: Path, masked: pd.DataFrame, columns: list[Column], dialect: Dialect) -> None:
    """Refuse a file in which a masked number does not read back exactly."""
    numbers = names_of(column for column in to_mask(columns) if column.is_numeric)
    others = [name for name in masked.columns if name not in numbers]
    as_text = [*others, *map(inert, others)]  # their own marks are not the dialect's
    written = load(path, reading_of(dialect), text_if_present=as_text).frame
    written.columns = masked.columns
    for name in numbers:
        if not np.array_equal(written[name], masked[name]):
            raise InputError(f'"{name}" did not read back exactly, so nothing was written.')
