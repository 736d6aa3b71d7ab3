"""Turn masked numbers and dates into values that their column could hold.

Noise gives ages of −16.6, and a mean gives 0.4 children or a diagnosis code that does not exist.
Rows that are equal stay equal here, so k-anonymity is kept.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.classes import Indices, classes
from maskshap.maskings.holders import CROWD, has_few_values, holders, nearest_of
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind
from maskshap.table.dates import SECONDS
from maskshap.table.describe import LARGEST_EXACT

MOST_DECIMALS = 9  # a column with more was computed, and is not rounded
WITNESSES = 10  # rows that must bear a pattern out before it is taken for a rule of the table


@dataclass(frozen=True)
class Steps:
    """Evenly spaced values. They are counted in ticks, such as cents or seconds, to be exact."""

    ticks: int  # in one unit of the column
    start: int = 0
    step: int = 1
    stored_as: type[np.floating[Any]] = np.float64  # a float32's 1.7 arrives as 1.70000005

    def exact(self, x: Floats, steps_on: int = 0) -> Floats:
        """The nearest step, or so many steps on from there."""
        count = np.round((x * self.ticks - self.start) / self.step) + steps_on
        return (self.start + count * self.step) / self.ticks

    def nearest(self, x: Floats, steps_on: int = 0) -> Floats:
        """The same, as the column stores it."""
        return self.exact(x, steps_on).astype(self.stored_as).astype(float)


@dataclass(frozen=True, eq=False)
class ValidValues:
    """The values that a column of numbers or dates can hold, as the original shows them."""

    low: float
    high: float
    at_ends: tuple[int, int]  # how many people hold the lowest and the highest
    steps: Steps | None  # its steps, unless its values were computed
    own: Floats | None  # all its values in rising order, if it has few

    @classmethod
    def of(cls, x: Floats, column: Column, people: Indices | None) -> "ValidValues":
        values, counts = holders(x, people)
        if not values.size:
            return cls(-np.inf, np.inf, (0, 0), None, None)
        few = column.kind == Kind.CATEGORY or (column.is_quantity and has_few_values(counts, 2))
        steps = _steps(values, counts, column)
        return cls(values[0], values[-1], (counts[0], counts[-1]), steps, values if few else None)

    def rounded(self, x: Floats) -> Floats:
        """The nearest step, whatever the range."""
        return x if self.steps is None else self.steps.nearest(x)

    def nearest(self, x: Floats) -> Floats:
        """The nearest valid value."""
        if self.own is not None:
            return nearest_of(self.own, x)
        return self.rounded(x.clip(self.low, self.high))

    def next_to(self, x: Floats, direction: int) -> Floats:
        """The next valid value above (1) or below (−1) valid ones, where there is a next one."""
        if self.own is not None:
            return self.own.take(np.searchsorted(self.own, x) + direction, mode="clip")
        return x if self.steps is None else self.nearest(self.steps.nearest(x, direction))

    def reflected(self, x: Floats) -> Floats:
        """The nearest valid value, after mirroring those past an end of the range back into it.

        Clipping would pile them on the extreme, and so publish it. They are clipped only to an end
        where the original has a larger pile already, such as a cap of 100%.
        """
        x, low, high = self.rounded(x), self.low, self.high
        for end, pile, past in zip((low, high), self.at_ends, (x < low, x > high), strict=True):
            if pile >= max(CROWD, int(past.sum())) or low == high:
                x = np.where(past, end, x)
        if (outside := (x < low) | (x > high)).any():
            span = high - low
            x = np.where(outside, high - np.abs((x - low) % (2 * span) - span), x)
        return self.nearest(x)


def made_plausible(masked: CodedTable, original: CodedTable) -> CodedTable:
    """Give each number and date its column's range and steps, and each column its share of zeros.

    >>> gain = np.array([[0], [0], [0], [0], [0], [0], [700], [901]])
    >>> means = np.array([[0], [0], [0], [0], [233.3], [233.3], [567.2], [567.2]])
    >>> table = CodedTable.of_numbers(gain)
    >>> made_plausible(table.with_values(means), table).values.ravel().tolist()
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 567.0, 567.0]
    """
    new, same_rows = masked.values.copy(), None
    for j, column in enumerate(original.columns):
        if column.kind == Kind.CATEGORY:
            continue
        before, after = original.values[:, j], masked.values[:, j]
        valid = ValidValues.of(before, column, original.person)
        new[:, j] = valid.reflected(after)
        if column.is_quantity and (zeros := int(np.sum(before == 0))) >= CROWD:
            same_rows = classes(masked.values)[1] if same_rows is None else same_rows
            share = zeros / np.sum(~np.isnan(before))
            is_zero = _nearest_to_zero(after, valid, share, same_rows)
            new[:, j] = np.where(is_zero, 0, _off_zero(new[:, j], after, valid))
    return masked.with_values(new)


def _nearest_to_zero(
    x: Floats, valid: ValidValues, share: float, same_rows: Indices
) -> NDArray[np.bool_]:
    """Choose the given share of the known cells, nearest to zero first, in whole classes."""
    distance = np.abs(x)
    if not valid.low < 0 < valid.high:  # zero is an end of the range, and past it is nearer still
        distance = x if valid.high > 0 else -x
    known = np.flatnonzero(~np.isnan(x))
    in_order = known[np.lexsort((same_rows[known], distance[known]))]
    class_starts = np.flatnonzero(np.diff(same_rows[in_order], prepend=-1, append=-1))
    count = class_starts[np.abs(class_starts - share * len(known)).argmin()]
    chosen = np.zeros(len(x), bool)
    chosen[in_order[:count]] = True
    return chosen


def _off_zero(x: Floats, unrounded: Floats, valid: ValidValues) -> Floats:
    """Move each zero to the next valid value, on the side that it was rounded from."""
    up, down = (valid.next_to(np.zeros(1), direction)[0] for direction in (1, -1))
    goes_up = (down == 0) | ((unrounded > 0) & (up != 0))
    return np.where(x == 0, np.where(goes_up, up, down), x)


def shows_a_rule(counts: Indices) -> bool:
    """Whether values with these counts can show a pattern. The commonest one fits any pattern."""
    return bool(counts.sum() - counts.max(initial=0) >= WITNESSES)


def _steps(values: Floats, counts: Indices, column: Column) -> Steps | None:
    """The widest steps that reach all these values: tenths, halves, thousands or weeks."""
    finest = Steps(SECONDS) if column.has_time else _decimals(values)
    if finest is None:
        return None
    counted = np.round(values * finest.ticks)
    if np.abs(counted).max() > LARGEST_EXACT or not shows_a_rule(counts):
        return finest
    step = max(int(np.gcd.reduce((counted - counted[0]).astype(np.int64))), 1)
    return replace(finest, start=int(counted[0]) % step, step=step)


def _decimals(values: Floats) -> Steps | None:
    """Steps of the fewest decimals that spell all these values."""
    with np.errstate(over="ignore"):
        are_float32 = (values.astype(np.float32) == values).all()
    for decimals in range(MOST_DECIMALS + 1):
        rounded = np.round(values, decimals)
        if np.array_equal(rounded, values):
            return Steps(10**decimals)
        if are_float32 and np.array_equal(rounded.astype(np.float32), values):
            return Steps(10**decimals, stored_as=np.float32)
    return None
