"""Measure what a released table gives away. The masking, if it is given, is a black box."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Seed
from maskshap.fast.classes import Indices
from maskshap.risk import order
from maskshap.risk.compared import Comparison
from maskshap.risk.effort import FULL, QUICK, Effort, Work
from maskshap.risk.frames import compare_frames, with_outsiders
from maskshap.risk.gates import Gates
from maskshap.risk.measuring import measure
from maskshap.risk.results import Assessment, Basis
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Role, Roles, having, names_of
from maskshap.table.released import (
    ReleasedColumn,
    as_frame,
    from_coded,
    from_frame,
)


def assess(
    original: Any,
    released: Any,
    *,
    sensitive: Any = (),
    person: Any = None,
    control: Any = None,
    target: Any = (),
    keep: Any = (),
    categorical: Any = (),
    paired: bool | None = None,
    remask: Callable[[Any], Any] | None = None,
    k: int | None = None,
    columns: Sequence[Column] | None = None,
    rng: Seed = 0,
    quick: bool = False,
    progress: bool = False,
) -> Assessment:
    """Measure what `released` gives away about the records in `original`.

    The tables are pandas, polars or Arrow frames, matched by column name, or arrays. An attacker
    is taken to know the original's value of every released column, but for these:

    - `sensitive`: secrets. They get l-diversity, t-closeness and inference.
    - `target`: gets inference. If it is unchanged, the attacker is taken not to know it.
    - `keep`: released on purpose. `with_kept` gives the figures with these too.

    The other arguments:

    - `person`: the column that says whose row each is. By default, an identifier that repeats.
    - `categorical`: columns of numbers that are labels. `columns` gives all kinds, ready made.
    - `control`: records like the original's that were not masked, for inference and membership.
    - `remask`: a function that masks a part of `original`. Without a `control`, an attacker who
      knows the method runs it on many halves of the people.
    - `paired`: whether row i is record i. If None, that is tested. For rows that cannot be paired,
      linkage is an upper bound.
    - `k`: a copy of a record counts if its class is smaller than this. By default it must be alone.
    - `rng` draws the samples and halves. `quick` takes smaller samples, and leaves out the figures
      that no gate uses.

    >>> found = assess([[0], [2], [4], [6]], [[1], [1], [5], [5]])
    >>> found.smallest_class, found.linkage, found.copies
    (2, 0.5, 0)
    """
    frame = as_frame(original, "original")
    roles = Roles(
        target=checks.listed(target),
        sensitive=checks.listed(sensitive),
        person=checks.listed(person),
        keep=checks.listed(keep),
        categorical=checks.listed(categorical),
    )
    tables = compare_frames(frame, as_frame(released, "released", frame), roles, paired, columns)

    def mask_rows(rows: Indices) -> list[ReleasedColumn]:
        assert remask is not None
        part = frame.iloc[rows].reset_index(drop=True)
        given = (
            frames.from_pandas(part, original)
            if frames.is_frame(original)
            else part.to_numpy(copy=True)
        )
        return from_frame(as_frame(remask(given), "the masked part", part), tables.original)

    effort = QUICK if quick else FULL
    effort = replace(
        effort, fewest_cuts=effort.cuts_to_pass
    )  # the figures are wanted, not a verdict
    return measure(
        tables,
        Gates(k=k),
        Work(effort, checks.generator(rng), progress),
        everyone=None
        if control is None
        else with_outsiders(tables, as_frame(control, "control", frame)),
        remask=mask_rows if remask else None,
    )


def assess_release(
    original: CodedTable,
    released: CodedTable,
    *,
    remask: Callable[[CodedTable], CodedTable] | None,
    gates: Gates,
    paired: bool | None = True,
    control: CodedTable | None = None,
    shuffled: bool = True,
    effort: Effort = FULL,
    rng: np.random.Generator,
    progress: bool = False,
) -> Assessment:
    """Measure a table that was masked here. The roles are those of the original's columns.

    - `remask`: the whole masking, as a black box. It is run on halves of the people for as long
      as more runs could decide one of the `gates`.
    - `control`: rows that were never masked, coded as the original. It stands in for `remask`.
    - `paired`: true if row i is record i, false for a wholly synthetic table, and None to test it.
    - `shuffled`: whether the rows will be shuffled, so that their order gives nothing away.
    """
    roles = Roles(
        target=original.targets,
        sensitive=tuple(names_of(having(released.columns, Role.SENSITIVE))),
        keep=tuple(names_of(having(released.columns, Role.KEPT))),
        person=tuple(names_of(having(original.left_out, Role.PERSON))),
    )
    tables = Comparison(original, from_coded(released, original), roles, bool(paired))
    tables = order.with_order_tested(tables) if paired is None else tables

    def mask_rows(rows: Indices) -> list[ReleasedColumn]:
        assert remask is not None
        return from_coded(remask(original.take(rows)), original)

    everyone = control and original.with_values(np.vstack([original.values, control.values]))
    if paired is False:  # the bound on linkage says nothing here, and must not end the attack
        gates = replace(gates, max_linkage=1)
    work = Work(effort, rng, progress)
    found = measure(tables, gates, work, everyone, mask_rows if remask else None, shuffled=shuffled)
    return _as_synthetic(found) if paired is False else found


def _as_synthetic(found: Assessment) -> Assessment:
    """No row stands for a record, so there is no link to find, and nothing to say of classes."""
    return replace(
        found,
        linkage=0.0,
        outlier_linkage=0.0,
        attacks={},
        basis=Basis.SYNTHETIC,
        unmasked=(),
        masked_alone=None,
        warnings=tuple(each for each in found.warnings if each.code in ("sample", "no-control")),
    )
