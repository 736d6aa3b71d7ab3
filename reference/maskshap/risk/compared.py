"""A released table beside its original, with the columns sorted by what an attacker knows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.gaps import known_means
from maskshap.formulas.extras.inference import RARE
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles
from maskshap.table.released import MISSING, ROUNDING, VALUE, ReleasedColumn

Flags: TypeAlias = NDArray[np.bool_]
Remask: TypeAlias = Callable[[Indices], Sequence[ReleasedColumn]]  # masks these records again


@dataclass(frozen=True)
class Compared:
    """One column in both tables. `table/released.py` defines its values, marks and spans."""

    name: Any
    nominal: bool
    before: Floats  # for each record; all NaN if the original has no such column
    after: Floats  # for each released row
    cells: Indices
    marks: Indices
    spans: Floats | None = None

    @cached_property
    def is_in_original(self) -> bool:
        return not np.isnan(self.before).all()

    @cached_property
    def is_comparable(self) -> bool:
        return self.is_in_original and not np.isnan(self.after).all()

    @cached_property
    def is_changed(self) -> bool:
        """Whether some row holds another value than the record in its place."""
        both = (self.marks == VALUE) & ~np.isnan(self.before)
        return bool((self.before[both] != self.after[both]).any())

    @property
    def is_intact(self) -> bool:
        """Whether every row holds exactly the cell of the record in its place."""
        return not self.is_recoded and np.array_equal(self.before, self.after, equal_nan=True)

    @property
    def is_recoded(self) -> bool:
        """Whether it holds stars, intervals or labels of its own."""
        return bool((self.marks > MISSING).any())

    @cached_property
    def is_foreseeable(self) -> bool:
        """Whether an attacker who has a record can tell its released cell, in paired rows.

        A mark, such as an interval, follows from the record. So does a label that was renamed.
        """
        if self.is_comparable and self.has_moved_missing:
            return False
        if not self.is_comparable or not self.is_changed:
            return True
        if not self.nominal:
            return False
        rows = len(self.cells)
        labels = classes_of([self.before], rows).max() + 1
        pairs = classes_of([self.before, self.cells], rows).max() + 1
        return bool(pairs == labels <= rows / 2)

    @cached_property
    def has_moved_missing(self) -> bool:
        """Whether some missing cells were filled, and some others emptied."""
        was, now = np.isnan(self.before), self.marks == MISSING
        return bool((was & ~now).any() and (now & ~was).any())

    @cached_property
    def has_original_values(self) -> bool:
        """Whether its values are the original's, in any order, or some of them."""
        values, counts = np.unique(self.after[self.marks == VALUE], return_counts=True)
        ordered = np.sort(self.before)
        available = np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)
        return bool((counts <= available).all())

    @cached_property
    def rare_answer(self) -> float | None:
        """Of a column with two values, the one that at most a tenth of the records have."""
        values, counts = np.unique(self.before[~np.isnan(self.before)], return_counts=True)
        is_rare = len(values) == 2 and counts.min() <= RARE * counts.sum()
        return float(values[counts.argmin()]) if is_rare else None

    @property
    def varies(self) -> bool:
        return bool(self.cells.any())

    @cached_property
    def filling(self) -> float:
        """What stands for a missing cell: the original's mean, or a label of its own."""
        return -1.0 if self.nominal else float(np.nan_to_num(known_means(self.before[:, None])[0]))

    def filled(self, values: Floats) -> Floats:
        """The values, with the filling in each missing cell and each that another tool filled."""
        is_filling = np.abs(values - self.filling) <= ROUNDING * abs(self.filling)
        return np.where(np.isnan(values) | is_filling, self.filling, values)


def compare(original: CodedTable, released: Iterable[ReleasedColumn]) -> list[Compared]:
    """Each released column beside the original's column of its name."""
    values = dict(zip(original.names, original.values.T, strict=True))
    absent = np.full(len(original), np.nan)
    return [
        Compared(
            column.name,
            column.nominal,
            np.ascontiguousarray(column.recoded(values.get(column.name, absent))),
            np.ascontiguousarray(column.values),
            column.cells,
            column.marks,
            column.spans,
        )
        for column in released
    ]


@dataclass(frozen=True)
class Comparison:
    """Both tables, and the roles of their columns."""

    original: CodedTable
    released: Sequence[ReleasedColumn]
    roles: Roles
    paired: bool  # whether row i is record i
    order_in_doubt: bool = False  # whether too few rows, or too much noise, leave that open
    intact_targets: tuple[Any, ...] = ()  # released as they were: still secrets, but not known

    def __post_init__(self) -> None:
        if not self.counted:
            raise InputError(
                "Every released column is kept or sensitive, so none is left to judge.",
                "Name fewer.",
                code="nothing-counted",
            )

    @cached_property
    def columns(self) -> list[Compared]:
        return compare(self.original, self.released)

    @property
    def records(self) -> int:
        return len(self.original)

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells)

    @cached_property
    def counted(self) -> list[Compared]:
        """The columns whose true values the attacker knows."""
        unknown = (*self.roles.keep, *self.roles.sensitive, *self.intact_targets)
        return [column for column in self.columns if column.name not in unknown]

    @property
    def kept(self) -> list[Compared]:
        return self._named((*self.roles.keep, *self.intact_targets))

    @property
    def sensitive(self) -> list[Compared]:
        return self._named(self.roles.sensitive)

    @cached_property
    def secrets(self) -> list[Compared]:
        """What the attacker wants to guess: sensitive columns, targets, and rare answers."""
        targets = [name for name in self.roles.target if name not in self.roles.keep]
        rare = [c.name for c in self.counted if c.varies and self._has_rare_answer(c)]
        return self._named((*self.roles.sensitive, *targets, *rare))

    def _has_rare_answer(self, column: Compared) -> bool:
        """Whether one of its two values is rare among the rows, or among the people."""
        person, given = self.original.person, ~np.isnan(column.before)
        if person is None or column.rare_answer is not None:
            return column.rare_answer is not None
        holders = pd.Series(person[given]).groupby(column.before[given]).nunique()
        return len(holders) == 2 and bool(holders.min() <= RARE * len(np.unique(person[given])))

    def _named(self, names: Sequence[Any]) -> list[Compared]:
        return [column for column in self.columns if column.name in names]


def missingness_columns(columns: Iterable[Compared]) -> Iterator[Compared]:
    """For each number with missing cells in both tables, a column that says where they are."""
    for column in columns:
        if not column.nominal and (column.marks == MISSING).any() and np.isnan(column.before).any():
            before, after = (np.isnan(x).astype(float) for x in (column.before, column.after))
            yield replace(column, nominal=True, before=before, after=after)


def classes_of(codes: Iterable[NDArray[Any]], rows: int) -> Indices:
    """A number for each row, shared by the rows that agree in all these columns."""
    classes = np.zeros(rows, np.intp)
    for column in codes:
        if classes.max() == rows - 1:
            break  # every row is alone already
        numbers, values = pd.factorize(column, use_na_sentinel=False)
        classes = pd.factorize(classes * len(values) + numbers)[0]
    return classes
