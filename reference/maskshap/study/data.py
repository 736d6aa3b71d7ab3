"""From a user's table to the arrays that a study runs on, with a note of every choice."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes, load_iris

from maskshap import checks
from maskshap.checks import Floats, InputError, quoted
from maskshap.columns import (
    Roles,
    describe,
    having,
    holds_classes,
    holds_numbers,
    left_out,
    names_of,
)
from maskshap.kinds import Column, Role
from maskshap.study.options import Source

BUNDLED = {"diabetes": "progression", "iris": "species"}  # each with its target
REGRESSION, CLASSIFICATION = TASKS = ("regression", "classification")
FEWEST_ROWS = 10  # leaves three test rows


@dataclass(frozen=True)
class Data:
    X: Floats  # NaN where a cell is missing
    Y: Floats  # a column for each target; a text label stands as its number in sorted order
    features: list[str]
    targets: list[str]
    classes: list[dict[float, str]]  # for each target, its values' labels; empty in a regression
    rows: NDArray[np.bool_]  # the table's rows that have a target
    dropped: list[str]
    notes: list[str]

    @property
    def task(self) -> str:
        return CLASSIFICATION if self.classes else REGRESSION

    @property
    def checksum(self) -> str:
        """SHA-256 of the numbers studied, so that the same table in another dialect matches."""
        cells = np.column_stack([self.X, self.Y])
        canonical = np.where(np.isnan(cells), np.nan, cells + 0.0).astype("<f8")
        return hashlib.sha256(canonical.tobytes()).hexdigest()


def bundled(name: str) -> pd.DataFrame:
    """One of sklearn's own tables, in its natural units."""
    if name == "diabetes":
        loaded = load_diabetes(as_frame=True, scaled=False)
        target = loaded.target
    else:
        loaded = load_iris(as_frame=True)
        target = loaded.target_names[loaded.target]
    frame: pd.DataFrame = loaded.data.assign(**{BUNDLED[name]: target})
    return frame


def prepare(frame: pd.DataFrame, source: Source, roles: Roles, task: str | None) -> Data:
    roles = roles.found_in(frame.columns, source.name)
    columns = describe(frame, roles)
    if not roles.target:
        raise InputError(
            f"A study needs a column to predict. Name it with --target: {quoted(frame.columns)}."
        )
    targets, dropped = list(roles.target), list(roles.drop)
    notes = list(source.notes)
    rows = frame[targets].notna().all(axis=1).to_numpy()
    if not rows.all():
        notes.append(f"Left out {(~rows).sum()} of {len(rows)} rows, whose target is missing.")
    if rows.sum() < FEWEST_ROWS:
        raise InputError(
            f"A study needs at least {FEWEST_ROWS} rows with a target, but the table has "
            f"{rows.sum()}. Add rows, or choose another --target."
        )
    features = _features(having(columns, Role.QUASI, Role.IDENTIFIER), notes)
    X = checks.table(frame.loc[rows, features], "the table", allow_nan=True)
    if gaps := [name for name, column in zip(features, X.T, strict=True) if np.isnan(column).any()]:
        notes.append(
            f"Filled {np.isnan(X).sum():,} missing cells with the mean of the training rows, "
            f"in {quoted(gaps, 5)}."
        )
    Y, classes = _targets(frame.loc[rows, targets], task, notes)
    names = [[str(name) for name in group] for group in (features, targets, dropped)]
    return Data(X, Y, names[0], names[1], classes, rows, names[2], notes)


def _features(columns: list[Column], notes: list[str]) -> list[Hashable]:
    features = [each for each in having(columns, Role.QUASI) if each.is_numeric and each.varies]
    notes += left_out(column for column in columns if column not in features)
    if not features:
        raise InputError(
            " ".join(["No numeric column is left to predict from.", *notes, "Add or keep one."])
        )
    return names_of(features)


def _targets(
    frame: pd.DataFrame, task: str | None, notes: list[str]
) -> tuple[Floats, list[dict[float, str]]]:
    columns = [frame[name].infer_objects() for name in frame.columns]
    for column in columns:
        if column.nunique() < 2:
            raise InputError(
                f'The target "{column.name}" has one value only. Choose another --target.'
            )
    if task is None:
        classes_only = all(holds_classes(column, len(frame)) for column in describe(frame))
        task = CLASSIFICATION if classes_only else REGRESSION
        if task == CLASSIFICATION and all(map(holds_numbers, columns)):
            notes.append(
                f"Took the few whole numbers in {quoted(frame.columns)} for classes. "
                "--task regression predicts them as quantities."
            )
    if task == CLASSIFICATION:
        values, classes = zip(*map(_classes, columns), strict=True)
        return np.column_stack(values), list(classes)
    if text := [column.name for column in columns if not holds_numbers(column)]:
        raise InputError(
            f"The target {quoted(text)} holds labels, so it cannot be part of a regression. "
            "Study labels and quantities apart, or pass --task classification."
        )
    if len(columns) > 1:
        notes.append("Each target counts in its own standard deviations; scores are their mean.")
    return checks.table(frame, "the target"), []


def _classes(column: pd.Series) -> tuple[Floats, dict[float, str]]:
    if column.nunique() > len(column) // 2:
        raise InputError(
            f'The target "{column.name}" has {column.nunique():,} labels in {len(column):,} rows, '
            "too few of each to learn. Choose another --target."
        )
    if not holds_numbers(column):
        labels, numbers = np.unique(column.astype(str).to_numpy(str), return_inverse=True)
        return numbers.astype(float), dict(enumerate(labels.tolist()))
    values = checks.table(column.to_frame(), "the target")[:, 0]
    return values, {value: f"{value:g}" for value in np.unique(values).tolist()}
