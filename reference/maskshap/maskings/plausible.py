"""Masked values made into values that their column could hold."""

from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.table.coding import SECONDS
from maskshap.table.column import Column
from maskshap.table.describe import LARGEST_EXACT

MOST_DECIMALS = 9  # a column with more was computed, and is not rounded
CROWD = 5  # an extreme that so many rows hold is no one's own
WITNESSES = 10  # rows that must bear a pattern out before it is taken for a rule of the table


def made_plausible(masked: Floats, original: Floats, column: Column) -> Floats:
    """One masked column, within the original's range and in its steps.

    Equal values stay equal, so no class of rows is split. Gaps stay.
    """
    known = original[~np.isnan(original)]
    if not known.size:
        return masked
    grid = _grid(known, column)
    if grid is None:
        return _within_range(masked, known)
    # Mirroring keeps a value on the grid, but for its last bit.
    return grid.nearest(_within_range(grid.nearest(masked), known))


def is_rule(witnesses: Floats) -> bool:
    """Whether these values are enough to show a pattern. The commonest one fits any pattern."""
    _, counts = np.unique(witnesses, return_counts=True)
    return bool(counts.sum() - counts.max(initial=0) >= WITNESSES)


@dataclass(frozen=True)
class _Grid:
    """Evenly spaced values. They are counted in ticks, such as cents or seconds, to be exact."""

    ticks: int  # in one unit of the column
    start: int = 0
    step: int = 1

    def nearest(self, x: Floats) -> Floats:
        steps = np.round((x * self.ticks - self.start) / self.step)
        return (self.start + steps * self.step) / self.ticks


def _grid(known: Floats, column: Column) -> _Grid | None:
    """The widest steps that reach all these values: tenths, halves, thousands or weeks."""
    ticks = SECONDS if column.has_time else _decimal_ticks(known, column)
    if ticks is None:
        return None
    counted = np.round(known * ticks)
    if np.abs(counted).max() > LARGEST_EXACT or not is_rule(known):
        return _Grid(ticks)
    step = int(np.gcd.reduce((counted - counted[0]).astype(np.int64)))
    return _Grid(ticks, int(counted[0]) % step, step)


def _decimal_ticks(known: Floats, column: Column) -> int | None:
    """10 to the power of the fewest decimals that spell all these values."""
    stored = np.float32 if getattr(column.dtype, "itemsize", 8) == 4 else np.float64
    for decimals in range(MOST_DECIMALS + 1):
        if np.array_equal(np.round(known, decimals).astype(stored), known.astype(stored)):
            return int(10**decimals)
    return None


def _within_range(x: Floats, known: Floats) -> Floats:
    """Values past an end of the range are mirrored back into it.

    Clipping would pile them on the extreme, and so publish it. They are clipped only to an end
    where the original has a larger pile already, such as a count of 0.
    """
    low, high = known.min(), known.max()
    for end, past in ((low, x < low), (high, x > high)):
        if int(np.sum(known == end)) >= max(CROWD, int(past.sum())) or low == high:
            x = np.where(past, end, x)
    outside = (x < low) | (x > high)
    if not outside.any():
        return x
    span = high - low
    mirrored = high - np.abs((x - low) % (2 * span) - span)
    return np.where(outside, np.clip(mirrored, low, high), x)  # rounding can overshoot by a bit
