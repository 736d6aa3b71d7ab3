"""What a study's models predict: quantities, or classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.table.describe import Series, describe, holds_classes, holds_numbers

REGRESSION, CLASSIFICATION = TASKS = ("regression", "classification")


@dataclass(frozen=True)
class Target:
    name: str
    classes: tuple[float, ...] | tuple[str, ...] = ()  # in rising order; none in a regression
    deviation: float = 1.0  # of a quantity

    @property
    def has_labels(self) -> bool:
        return bool(self.classes) and isinstance(self.classes[0], str)

    @property
    def class_names(self) -> list[str]:
        return [each if isinstance(each, str) else f"{each:g}" for each in self.classes]

    def values(self, table: pd.DataFrame) -> NDArray[Any]:
        """A quantity as it is, and a class as its place. A masked number is the nearest class."""
        cells = table[self.name]
        if self.has_labels:
            return pd.Index(self.classes).get_indexer(pd.Index(cells.astype(str)))
        numbers = cells.to_numpy(dtype=float)
        if not self.classes:
            return numbers
        classes = np.array(self.classes)
        return np.searchsorted((classes[:-1] + classes[1:]) / 2, numbers)


def targets_of(frame: pd.DataFrame, task: str | None, notes: list[str]) -> list[Target]:
    """A target for each column. Without a task, their values decide it."""
    frame = frame.infer_objects()
    columns = [frame[name] for name in frame.columns]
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
        return [_of_classes(column) for column in columns]
    if text := [column.name for column in columns if not holds_numbers(column)]:
        raise InputError(
            f"The target {quoted(text)} holds labels, so it cannot be part of a regression. "
            "Study labels and quantities apart, or pass --task classification."
        )
    if len(columns) > 1:
        notes.append("Each target counts in its own standard deviations; scores are their mean.")
    deviations = checks.table(frame, "the target").std(axis=0)
    return [Target(name, (), sd) for name, sd in zip(frame.columns, deviations, strict=True)]


def _of_classes(column: Series) -> Target:
    if column.nunique() > len(column) // 2:
        raise InputError(
            f'The target "{column.name}" has {column.nunique():,} labels in {len(column):,} rows, '
            "too few of each to learn. Choose another --target."
        )
    if holds_numbers(column):
        values = checks.table(column.to_frame(), "the target")
        return Target(str(column.name), tuple(np.unique(values).tolist()))
    return Target(str(column.name), tuple(sorted(column.astype(str).unique())))
