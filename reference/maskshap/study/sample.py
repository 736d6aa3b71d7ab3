"""The rows and columns that a study runs on, with a note of every choice."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError, quoted
from maskshap.maskings.protect import Protected, Protection, protect
from maskshap.study.settings import CLASSIFICATION, REGRESSION, StudySettings
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind, Role, Roles, having, names_of
from maskshap.table.describe import decisions, holds_classes, left_out

TEST_SHARE = 0.3  # of the rows, in each repeat
FEWEST_ROWS = 10  # leaves three test rows


@dataclass(frozen=True)
class StudiedTarget:
    """What the models predict: a quantity, or classes."""

    column: Column
    classes: tuple[float, ...] = ()  # their values in the table, rising; none in a regression
    deviation: float = 1.0  # of a quantity

    @property
    def class_names(self) -> list[str]:
        if self.column.kind == Kind.CATEGORY:
            return [str(self.column.labels[int(code)]) for code in self.classes]
        return [f"{value:g}" for value in self.classes]

    def values(self, table: CodedTable) -> NDArray[Any]:
        """A quantity as it is, and a class as its place. A masked number is the nearest class."""
        x = table.values_of(self.column.name)
        if self.classes:
            classes = np.array(self.classes)
            return np.searchsorted((classes[:-1] + classes[1:]) / 2, x)
        if self.column.kind == Kind.CATEGORY:  # whose labels are numbers
            return np.array(self.column.labels, dtype=float)[x.astype(np.intp)]
        return x


@dataclass(frozen=True)
class Sample:
    """A table as a study takes it.

    The unmasked models learn from `table`. It has the original's numbers, so that the drift
    includes what top-coding does to the features. Its labels are pooled as in a release, so that
    every model can read the test rows. Its targets are top-coded too, or else one extreme would
    decide every score.
    """

    whole: CodedTable  # every row, as `release` gets it
    rows: NDArray[np.intp]  # the places of those that are studied
    table: CodedTable  # those rows
    protected: CodedTable  # the same rows, as a release of the whole table masks them
    features: list[Column]
    targets: list[StudiedTarget]
    all_rows: int  # that have a target
    extremes: list[str]  # a sentence for each target with a value far beyond the others
    notes: list[str]


def draw_sample(
    frame: pd.DataFrame, settings: StudySettings, *, safe: bool = True
) -> tuple[Sample, StudySettings]:
    """The sample, and the settings with their columns found and their task decided.

    Unless it is `safe`, no rare value is protected. Messages name the source and repeat the notes
    that `read_table` left in the frame's `attrs`.
    """
    source, notes = frame.attrs.get("source", ""), list(frame.attrs.get("notes", ()))
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1).reset_index(drop=True)
    whole, roles = _coded(frame, settings.roles.found_in(frame.columns, source))
    weight = _weight(whole, settings.weight, roles, source)
    rows = _usable_rows(whole, notes)
    features = _features(whole, weight, bool(settings.categories), notes)
    unstudied = [name for name in whole.having(Role.QUASI).names if name not in (*features, weight)]
    whole = whole.select(name for name in whole.names if name not in unstudied)

    protected = protect(whole) if safe else Protected(whole, (), ())
    notes += _protection_notes(protected)
    table = protected.relabelled(whole).with_columns(protected.table.select(roles.target))
    task = settings.task or _task(whole, len(rows), notes)
    targets = _targets(table.take(rows), task, whole, notes)
    studied = rows[_some_rows(table.take(rows), targets[0], settings, notes)]
    sample = Sample(
        whole=whole,
        rows=studied,
        table=table.take(studied),
        protected=protected.table.take(studied),
        features=[table.column(name) for name in features],
        targets=targets,
        all_rows=len(rows),
        extremes=list(_extremes(whole, protected)),
        notes=[*notes, *_missing_value_notes(table.take(studied).select(features))],
    )
    return sample, replace(
        settings.with_roles(roles), weight=weight, task=task, unstudied=unstudied
    )


def drawn(
    table: CodedTable, share: float, target: StudiedTarget, rng: np.random.Generator
) -> NDArray[np.intp]:
    """The places of a share of the rows, in random order.

    A person's rows are drawn together, or else a test row would be no outsider. Without persons,
    each class keeps its share.
    """
    order = rng.permutation(len(table))
    if table.person is not None:
        everyone = rng.permutation(np.unique(table.person))
        return order[np.isin(table.person[order], everyone[: max(1, round(share * len(everyone)))])]
    strata = target.values(table)[order] if target.classes else np.zeros(len(order))
    chosen = np.zeros(len(order), dtype=bool)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        chosen[members[: round(share * len(members))]] = True
    return order[chosen]


def rows_with_target(table: CodedTable) -> NDArray[np.intp]:
    return np.flatnonzero(~table.select(table.targets).missing.any(axis=1))


def _coded(frame: pd.DataFrame, roles: Roles) -> tuple[CodedTable, Roles]:
    """The table and its roles, in which a target that looks like text or dates is categorical."""
    if not roles.target:
        raise InputError(
            "A study needs a column to predict.", f"Name it with --target: {quoted(frame.columns)}."
        )
    table = CodedTable.of(frame, roles)
    odd = [name for name in roles.target if table.column(name).kind in (Kind.TEXT, Kind.DATE)]
    if not odd:
        return table, roles
    roles = replace(roles, categorical=(*roles.categorical, *odd))
    return CodedTable.of(frame, roles), roles


def _weight(table: CodedTable, given: object, roles: Roles, source: str) -> str | None:
    if given is None:
        return None
    known = [*table.names, *names_of(table.left_out)]
    name: str = checks.find(given, known, "column", f" in {source}" if source else "")
    if name in (*roles.target, *roles.drop, *roles.person, *roles.categorical):
        raise InputError(f'"{name}" is the weight, and has another role too.', "Choose one.")
    if name not in table.names or not table.column(name).is_numeric:
        raise InputError(f'The weight "{name}" holds no amounts.', "Choose another --weight.")
    weights = table.values_of(name)
    if np.isnan(weights).any():
        raise InputError(f'The weight "{name}" has missing cells.', "Give every row a weight.")
    if weights.min() < 0 or weights.max() == 0:
        raise InputError(
            f'The weight "{name}" runs from {weights.min():g} to {weights.max():g}.',
            "Use weights of 0 or more, and not all 0.",
        )
    return name


def _usable_rows(table: CodedTable, notes: list[str]) -> NDArray[np.intp]:
    rows = rows_with_target(table)
    if lacking := len(table) - len(rows):
        notes.append(f"Left out {lacking} of {len(table)} rows, whose target is missing.")
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"A study needs at least {FEWEST_ROWS} rows with a target, but the table has "
            f"{len(rows)}.",
            "Add rows, or choose another --target.",
        )
    return rows


def _features(table: CodedTable, weight: Any, categories: bool, notes: list[str]) -> list[str]:
    """Sensitive and kept columns count too, since whoever trains on the release has them."""

    def usable(column: Column) -> bool:
        return column.varies and (column.is_numeric or (categories and column.kind != Kind.TEXT))

    candidates = [each for each in table.columns if each.name not in (*table.targets, weight)]
    features = [each for each in candidates if usable(each)]
    others = [each for each in having(candidates, Role.QUASI) if not usable(each)]
    unusable = [*having(table.left_out, Role.IDENTIFIER), *(c for c in others if not c.varies)]
    notes += left_out(unusable)
    if labelled := [each.name for each in others if each.varies]:
        notes.append(
            f"Left out, as only numbers are studied: {quoted(labelled)}. --categories adds them."
        )
    if not having(features, Role.QUASI):
        kind = "column" if categories else "numeric column"
        raise InputError(
            " ".join([f"No {kind} is left to mask and predict from.", *notes]), "Add or keep one."
        )
    doubts = [each for each in table.left_out if each.doubt and each.role != Role.DROPPED]
    respelled = [each for each in table.select(table.targets).columns if each.respelled]
    notes += decisions([*features, *respelled, *doubts] if categories else [*respelled, *doubts])
    return names_of(features)


def _task(table: CodedTable, rows: int, notes: list[str]) -> str:
    columns = table.select(table.targets).columns
    if not all(holds_classes(column, rows) for column in columns):
        return REGRESSION
    if all(column.is_quantity for column in columns):
        notes.append(
            f"Took the few whole numbers in {quoted(table.targets)} for classes. "
            "--task regression predicts them as quantities."
        )
    return CLASSIFICATION


def _targets(
    table: CodedTable, task: str, whole: CodedTable, notes: list[str]
) -> list[StudiedTarget]:
    targets = []
    for name in table.targets:
        column, values = table.column(name), np.unique(table.values_of(name))
        _refuse_unlearnable(whole.column(name), len(values), len(table), task)
        if task == CLASSIFICATION:
            targets.append(StudiedTarget(column, tuple(values.tolist())))
        elif all(isinstance(label, Real) for label in column.labels):
            deviation = float(StudiedTarget(column).values(table).std())
            targets.append(StudiedTarget(column, deviation=deviation))
        else:
            raise InputError(
                f'The target "{name}" holds labels, so it cannot be part of a regression.',
                "Study labels and quantities apart, or pass --task classification.",
            )
    if task == REGRESSION and len(targets) > 1:
        notes.append("Each target counts in its own standard deviations; scores are their mean.")
    return targets


def _refuse_unlearnable(original: Column, protected_values: int, rows: int, task: str) -> None:
    if task == CLASSIFICATION and original.distinct > rows // 2:
        cause = f"has {original.distinct:,} labels in {rows:,} rows, too few of each to learn"
    elif not original.varies:
        cause = "has one value only"
    elif protected_values < 2:
        cause = "has one value only, once those that fewer than five people hold are hidden"
    else:
        return
    raise InputError(f'The target "{original.name}" {cause}.', "Choose another --target.")


def _some_rows(
    table: CodedTable, target: StudiedTarget, settings: StudySettings, notes: list[str]
) -> NDArray[np.intp]:
    most = checks.whole(settings.rows, "rows", least=FEWEST_ROWS)
    if len(table) <= most:
        return np.arange(len(table))
    rows = np.sort(drawn(table, most / len(table), target, np.random.default_rng(settings.seed)))
    notes.append(
        f"Studied a random sample of {len(rows):,} of the {len(table):,} rows; --rows "
        f"{len(table)} takes them all. The dry runs of the release use the whole table."
    )
    return rows


def _protection_notes(protected: Protected) -> Iterator[str]:
    for protections, done in (
        ([Protection.CAPPED], "top- and bottom-codes the extremes"),
        ([Protection.POOLED, Protection.MERGED], "pools the rare labels"),
        ([Protection.EMPTIED], "leaves out the few values"),
    ):
        if names := [each.column for each in protected.changes if each.protection in protections]:
            yield f"As a release does, the study {done} of {quoted(names, 5)}."


def _extremes(whole: CodedTable, protected: Protected) -> Iterator[str]:
    """Name each target whose top-coding took away more than half of its range."""
    for change in protected.changes:
        if change.column in whole.targets and change.protection == Protection.CAPPED:
            before, after = (_range(t.values_of(change.column)) for t in (whole, protected.table))
            if before > 2 * after:
                yield (
                    f"The target has an extreme value. {change.for_steward} Every model here "
                    "learns and is scored on the coded values, which are those of a release."
                )


def _range(x: Floats) -> float:
    return float(np.nanmax(x) - np.nanmin(x))


def _missing_value_notes(features: CodedTable) -> Iterator[str]:
    missing = pd.Series(features.missing.sum(axis=0), features.names)
    labelled = np.array([has_labels(column) for column in features.columns])
    if (numbers := missing[~labelled & (missing > 0)]).any():
        yield (
            f"Filled {numbers.sum():,} missing cells with the mean of the training rows, "
            f"in {quoted(numbers.index, 5)}."
        )
    if (labels := missing[labelled & (missing > 0)]).any():
        yield f"A missing cell counts as one more category in {quoted(labels.index, 5)}."


def has_labels(column: Column) -> bool:
    """Whether a model takes the column for labels. It takes true and false for 1 and 0."""
    return column.kind == Kind.CATEGORY and not column.is_numeric
