"""From a user's table to the rows and columns that a study runs on, with a note of every choice."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.study.options import Options, Source
from maskshap.study.sampling import drawn
from maskshap.study.targets import CLASSIFICATION, REGRESSION, Target, targets_of
from maskshap.table import coding
from maskshap.table.column import Column, Kind, Role, Roles, having, names_of
from maskshap.table.describe import decisions, describe, holds_numbers, left_out

FEWEST_ROWS = 10  # leaves three test rows


@dataclass(frozen=True)
class Data:
    table: pd.DataFrame  # the rows that are studied; the index is their place in the whole table
    columns: list[Column]  # of `table`, with the targets' role as `Role.TARGET`
    features: list[Column]
    targets: list[Target]
    weight: str | None
    roles: Roles  # as the user named them
    categories: bool  # whether categories and dates are studied
    unstudied: list[str]  # columns that a release would hold unless it is told to drop them
    all_rows: int  # that have a target, of which `table` may be a sample
    notes: list[str]

    @property
    def task(self) -> str:
        return CLASSIFICATION if self.targets[0].classes else REGRESSION

    @property
    def target_names(self) -> list[str]:
        return [target.name for target in self.targets]

    def released(self, *, mask_target: bool) -> list[Column]:
        """The columns with their roles in a release, where a kept target is a sensitive column."""
        role = Role.TARGET if mask_target else Role.SENSITIVE
        return [replace(c, role=role) if c.role == Role.TARGET else c for c in self.columns]

    @property
    def checksum(self) -> str:
        """SHA-256 of the values studied, so that the same table in another dialect matches."""
        last = having(self.columns, Role.TARGET)
        cells = coding.encode(self.table, [c for c in self.columns if c not in last] + last)
        canonical = np.where(np.isnan(cells), np.nan, cells + 0.0).astype("<f8")
        return hashlib.sha256(canonical.tobytes()).hexdigest()


def prepare(frame: pd.DataFrame, source: Source, options: Options) -> Data:
    """`options.task` and `options.categories` are taken as they stand."""
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1).reset_index(drop=True)
    roles = options.roles.found_in(frame.columns, source.name)
    columns = describe(frame, roles)
    if not roles.target:
        raise InputError(
            f"A study needs a column to predict. Name it with --target: {quoted(frame.columns)}."
        )
    notes = list(source.notes)
    frame = _with_target(frame, roles, notes)
    weight = _weight(frame, options.weight, roles, source)
    candidates = [each for each in columns if each.name not in (*roles.target, weight)]
    features = _features(candidates, bool(options.categories), notes)
    targets = targets_of(frame[list(roles.target)], options.task, notes)

    # A release must take a target's labels for a category, though they look like text or dates.
    labelled = [each.name for each in columns if _is_odd_target(each, roles, frame)]
    if labelled:
        roles = replace(roles, categorical=(*roles.categorical, *labelled))
        columns = describe(frame, roles)
    used = {*names_of(features), *roles.target, *roles.sensitive, *roles.person, weight}
    studied = [_in_study(each, roles, weight) for each in columns if each.name in used]
    table = frame[names_of(studied)]
    coding.encode(table, studied)  # refuses infinities, and names their cell
    table = _sample(table, targets[0], roles, options, notes)
    notes += _gap_notes(table, features)
    return Data(
        table=table,
        columns=studied,
        features=features,
        targets=targets,
        weight=weight,
        roles=roles,
        categories=bool(options.categories),
        unstudied=[each.name for each in having(columns, Role.QUASI) if each.name not in used],
        all_rows=len(frame),
        notes=notes,
    )


def _with_target(frame: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    rows = frame[list(roles.target)].notna().all(axis=1)
    if not rows.all():
        notes.append(f"Left out {(~rows).sum()} of {len(rows)} rows, whose target is missing.")
    if rows.sum() < FEWEST_ROWS:
        raise InputError(
            f"A study needs at least {FEWEST_ROWS} rows with a target, but the table has "
            f"{rows.sum()}. Add rows, or choose another --target."
        )
    return frame[rows]


def _weight(frame: pd.DataFrame, given: object, roles: Roles, source: Source) -> str | None:
    if given is None:
        return None
    name = checks.find(given, frame.columns, "column", f" in {source.name}" if source.name else "")
    if name in (*roles.target, *roles.drop, *roles.person, *roles.categorical):
        raise InputError(f'"{name}" is the weight, and has another role too. Choose one.')
    weights = checks.table(frame[[name]], "the weight")
    if weights.min() < 0 or weights.max() == 0:
        raise InputError(
            f'The weight "{name}" runs from {weights.min():g} to {weights.max():g}.',
            "Use weights of 0 or more, and not all 0.",
        )
    return name


def _features(columns: list[Column], categories: bool, notes: list[str]) -> list[Column]:
    """Sensitive columns are released, so whoever trains on the release has them too."""

    def usable(column: Column) -> bool:
        return column.varies and (column.is_numeric or (categories and column.kind != Kind.TEXT))

    features = [each for each in having(columns, Role.QUASI, Role.SENSITIVE) if usable(each)]
    others = [each for each in having(columns, Role.QUASI, Role.IDENTIFIER) if each not in features]
    waiting = [each for each in having(others, Role.QUASI) if each.varies]
    notes += left_out(each for each in others if each not in waiting)
    if waiting:
        notes.append(
            f"Left out, as only numbers are studied: {quoted(names_of(waiting))}. "
            "--categories adds them."
        )
    if not having(features, Role.QUASI):
        kind = "column" if categories else "numeric column"
        raise InputError(
            " ".join([f"No {kind} is left to mask and predict from.", *notes, "Add or keep one."])
        )
    if categories:
        notes += decisions([*features, *(each for each in others if each.doubt)])
    return features


def _is_odd_target(column: Column, roles: Roles, frame: pd.DataFrame) -> bool:
    is_labelled = column.name in roles.target and not holds_numbers(frame[column.name])
    return is_labelled and column.kind != Kind.CATEGORY


def _in_study(column: Column, roles: Roles, weight: str | None) -> Column:
    if column.name in roles.target:
        return replace(column, role=Role.TARGET)
    if column.name == weight and column.role != Role.SENSITIVE:
        return replace(column, role=Role.QUASI)
    return column


def _sample(
    table: pd.DataFrame, target: Target, roles: Roles, options: Options, notes: list[str]
) -> pd.DataFrame:
    most = checks.whole(options.rows, "rows", least=FEWEST_ROWS)
    if len(table) <= most:
        return table
    rng = np.random.default_rng(checks.whole(options.seed, "seed", least=0))
    sample = table.iloc[np.sort(drawn(table, most / len(table), target, roles.person, rng))]
    notes.append(
        f"Studied a random sample of {len(sample):,} of the {len(table):,} rows; study --rows "
        f"{len(table)} takes them all. release and audit measure the risk of the whole file."
    )
    return sample


def _gap_notes(table: pd.DataFrame, features: list[Column]) -> Iterator[str]:
    gaps = table[names_of(features)].isna().sum()
    labelled = gaps.index.isin([each.name for each in features if each.kind == Kind.CATEGORY])
    if (numbers := gaps[~labelled & (gaps > 0)]).any():
        yield (
            f"Filled {numbers.sum():,} missing cells with the mean of the training rows, "
            f"in {quoted(numbers.index, 5)}."
        )
    if (labels := gaps[labelled & (gaps > 0)]).any():
        yield f"A missing cell counts as one more category in {quoted(labels.index, 5)}."
