"""Measure what a released table gives away. This is the only judge, and it knows no masking."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, Seed, quoted
from maskshap.fast.classes import Indices
from maskshap.risk import caveats, order
from maskshap.risk.classes import Classes, classes_in, closeness, copies, diversities, revealed
from maskshap.risk.compared import Compared, Comparison, Flags
from maskshap.risk.effort import FULL, QUICK, Effort, Work
from maskshap.risk.gates import Gates, is_decided
from maskshap.risk.linkage import CLASS, Linkage, link, upper_bound
from maskshap.risk.nearest_row import Risk
from maskshap.risk.results import Assessment, Basis, Finding
from maskshap.risk.secrets import Learnt, against_control
from maskshap.risk.shadows import Remask, Shadows
from maskshap.risk.unusual import how_many, unusual_rows
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind, Role, Roles, having, names_of
from maskshap.table.released import (
    ReleasedColumn,
    as_frame,
    from_coded,
    from_frame,
    read_original,
    with_control,
)

FEWEST_PEOPLE = 10  # for two halves that can each hide someone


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

    return measure(
        tables,
        Gates(k=k),
        Work(QUICK if quick else FULL, checks.generator(rng), progress),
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
    work = Work(effort, rng, progress)
    found = measure(tables, gates, work, everyone, mask_rows if remask else None, shuffled=shuffled)
    if paired is False:  # no row stands for a record, so nothing is said of rows and classes
        warnings = tuple(each for each in found.warnings if each.code in ("sample", "no-control"))
        nothing = {"linkage": 0.0, "outlier_linkage": 0.0, "attacks": {}, "unmasked": ()}
        return replace(
            found, **nothing, masked_alone=None, basis=Basis.SYNTHETIC, warnings=warnings
        )  # type: ignore[arg-type]
    return found


def compare_frames(
    original: pd.DataFrame,
    released: pd.DataFrame,
    roles: Roles,
    paired: bool | None,
    columns: Sequence[Column] | None = None,
    *,
    roles_are_decided: bool = False,
) -> Comparison:
    """Read another tool's table beside its original, and find out whether their rows pair up.

    Unless the `roles_are_decided`, an identifier that repeats is the person, and a target that
    comes back as it was is not counted as known.
    """
    if not any(name in original.columns for name in released.columns):
        raise InputError(
            f"released has none of the original's columns, but {quoted(released.columns, 5)}.",
            "Give both tables the same column names.",
        )
    if paired and len(original) != len(released):
        raise InputError(
            f"original has {len(original):,} rows, but released has {len(released):,}.",
            "Pass the same records in the same order, or leave out `paired`.",
        )
    roles = roles.found_in(dict.fromkeys([*original.columns, *released.columns]), "either table")
    Roles(person=roles.person).found_in(original.columns, "the original")
    table = read_original(original, roles, columns, find_person=not roles_are_decided)
    roles = replace(roles, person=tuple(names_of(table.left_out)))
    tables = Comparison(table, from_frame(released, table), roles, bool(paired))
    if paired is None and not _is_reordered(original.index, released.index):
        tables = order.with_order_tested(tables)
    if roles_are_decided:
        return tables
    targets = [c for c in tables.counted if c.name in roles.target and not c.is_recoded]
    intact = [
        column.name
        for column in targets
        if column.is_comparable
        and (not column.is_changed if tables.paired else column.has_original_values)
    ]
    return (
        replace(tables, intact_targets=(*intact,)) if len(intact) < len(tables.counted) else tables
    )


def _is_reordered(before: "pd.Index[Any]", after: "pd.Index[Any]") -> bool:
    """Whether an index shows that rows have moved. A fresh 0, 1, 2… shows nothing."""
    fresh = after.equals(pd.RangeIndex(len(after)))
    return not fresh and not before.equals(after) and set(before) == set(after)


def with_outsiders(tables: Comparison, control: pd.DataFrame) -> CodedTable:
    """The original's records, followed by those of a control."""
    shared = [column.name for column in tables.columns if column.name in tables.original.names]
    if absent := [name for name in shared if name not in control]:
        raise InputError(f"The control lacks {quoted(absent)}. Give it the original's columns.")
    return with_control(tables.original, control[shared])


def measure(
    tables: Comparison,
    gates: Gates,
    work: Work,
    everyone: CodedTable | None = None,
    remask: Remask | None = None,
    *,
    shuffled: bool = False,
) -> Assessment:
    """All the figures. Inference and membership need `everyone`, with a control, or `remask`."""
    original = tables.original
    outliers = how_many(len(np.unique(original.people)))
    known = [column.name for column in tables.counted if column.name in original.names]
    unusual = unusual_rows(original.select(known), outliers)
    found = replace(_of_rows(tables, unusual, max(gates.k or 2, 2), work), outliers=outliers)
    if tables.paired and work.effort.extras and not shuffled:
        found = replace(found, order_leaks=tuple(order.leaks(tables)))
    if everyone is not None:
        return _with_learnt(found, tables, against_control(tables, everyone, work))
    if remask is not None:
        return _with_shadows(
            found, tables, Shadows(tables, unusual, found.smallest_class, remask, work), gates, work
        )
    return found


def _of_rows(tables: Comparison, unusual: Flags, k: int, work: Work) -> Assessment:
    """The figures that need no outsiders: classes, linkage and copies."""

    def attack(columns: Sequence[Compared]) -> tuple[Classes, Linkage]:
        classes = classes_in(columns, tables)
        if tables.paired:
            return classes, link(columns, classes, unusual, work)
        return classes, upper_bound(classes, unusual)

    def risk_on(columns: Sequence[Compared]) -> Risk | None:
        if not work.effort.extras:
            return None
        classes, linkage = attack(columns)
        return Risk(classes.smallest, linkage.share)

    counted, kept, sensitive = tables.counted, tables.kept, tables.sensitive
    classes, linkage = attack(counted)
    known = [
        c.name for c in counted if (c.is_foreseeable if tables.paired else c.has_original_values)
    ]
    masked = [column for column in counted if column.name not in known]
    unmasked = [column.name for column in counted if column.name in known and column.varies]
    found = Assessment(
        smallest_class=classes.smallest,
        linkage=linkage.share,
        attacks=linkage.attacks,
        record_risk=linkage.record_risk,
        outlier_linkage=linkage.of_unusual,
        copies=copies(classes, counted, k),
        paired=tables.paired,
        basis=linkage.basis,
        warnings=tuple(_warnings(tables, classes, linkage)),
        with_kept=risk_on([*counted, *kept]) if kept else None,
        masked_alone=risk_on(masked) if unmasked and masked else None,
        records=tables.records,
        rows=tables.rows,
        suppressed=int((~classes.shown).sum()),
        counted=_names(counted),
        unmasked=tuple(unmasked),
        recoded=_names([c for c in counted if c.is_recoded and c.is_in_original]),
        kept=_names(kept),
        sensitive=_names(sensitive),
        person=tables.roles.person,
        secrets=_names(tables.secrets),
    )
    if not sensitive:
        return found
    labelled = [c.name for c in tables.original.columns if c.kind == Kind.CATEGORY]
    fewest = diversities(classes, sensitive)
    return replace(
        found,
        diversity=int(fewest.min()),
        homogeneous=int((fewest == 1).sum()),
        revealed=revealed(
            classes, sensitive, [not (c.nominal or c.name in labelled) for c in sensitive]
        ),
        closeness=max(closeness(classes, column) for column in sensitive),
    )


def _names(columns: Sequence[Compared]) -> tuple[Any, ...]:
    return tuple(column.name for column in columns)


def _warnings(tables: Comparison, classes: Classes, linkage: Linkage) -> Iterator[Finding]:
    yield from caveats.of_values(tables)
    if tables.order_in_doubt and (CLASS not in linkage.attacks or classes.people is not None):
        yield Finding(
            "unconfirmed-order", "nothing confirms that the rows are in the original's order"
        )
    yield from linkage.warnings
    yield from caveats.of_rows(tables, classes)


def _with_shadows(
    found: Assessment, tables: Comparison, shadows: Shadows, gates: Gates, work: Work
) -> Assessment:
    """Mask halves of the people again and again, until the gates are decided."""

    def warned(code: str, sentence: str) -> Assessment:
        return replace(found, warnings=(*found.warnings, Finding(code, sentence)))

    if shadows.people.max() + 1 < FEWEST_PEOPLE:
        return warned("no-control", "there are too few people to mask half of them")
    refused, cause = 0, ""
    for _ in work.steps(range(work.effort.most_cuts), "Attacking the method"):
        try:
            shadows.cut()
        except InputError as error:  # such as a half that is too small for the setting
            refused += 1
            cause = f"half of the table could not be masked: {error.cause.rstrip('.')}"
        cuts = len(shadows.clues)
        if refused >= work.effort.fewest_cuts and not cuts:
            break
        is_due = cuts >= work.effort.fewest_cuts and cuts % 2 == 0
        if is_due and is_decided(_with_learnt(found, tables, shadows.learnt()), gates):
            break
    if len(shadows.clues) < 2:
        return warned("no-control", cause)
    if refused:
        found = warned("sample", f"inference and membership leave out {refused} runs, as {cause}")
    if len(shadows.rows) < tables.records:
        found = warned(
            "sample", f"inference and membership are from {len(shadows.rows):,} of the records"
        )
    return _with_learnt(found, tables, shadows.learnt())


def _with_learnt(
    found: Assessment, tables: Comparison, learnt: tuple[Learnt, Learnt]
) -> Assessment:
    everybody, unusual = learnt
    named = (*tables.roles.sensitive, *tables.roles.target)
    return replace(
        found,
        inferences=everybody.inferences,
        rare_inferences={n: each for n, each in everybody.inferences.items() if n not in named},
        membership_estimate=everybody.membership,
        outlier_inferences=unusual.inferences,
        outlier_membership_estimate=unusual.membership,
    )
