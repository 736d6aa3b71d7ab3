"""Masked values made into values that their column could hold."""

import numpy as np

from maskshap.checks import Floats
from maskshap.kinds import Column, Kind

MOST_DECIMALS = 9  # a column with more was computed, and is not rounded
CROWD = 5  # an extreme that so many rows hold is no one's own


def made_plausible(masked: Floats, original: Floats, column: Column) -> Floats:
    """One masked column, within the original's range and with its number of decimals.

    Equal values stay equal, so no class of rows is split. Gaps stay.
    """
    known = original[~np.isnan(original)]
    if not known.size:
        return masked
    decimals = _decimals(known, column)
    inside = _within_range(_rounded(masked, decimals), known)
    return _rounded(inside, decimals) + 0.0  # no −0


def _rounded(x: Floats, decimals: int | None) -> Floats:
    return x if decimals is None else np.round(x, decimals)


def _decimals(known: Floats, column: Column) -> int | None:
    """The fewest decimals that spell all these values."""
    if column.kind == Kind.DATE:
        return None if column.has_time else 0
    stored = np.float32 if getattr(column.dtype, "itemsize", 8) == 4 else np.float64
    for decimals in range(MOST_DECIMALS + 1):
        if np.array_equal(np.round(known, decimals).astype(stored), known.astype(stored)):
            return decimals
    return None


def _within_range(x: Floats, known: Floats) -> Floats:
    """Values past an end of the range are mirrored back into it.

    Clipping would pile them on the extreme, and so publish it. They are clipped only to an end
    where the original has a larger pile already, such as a count of 0.
    """
    low, high = known.min(), known.max()
    for end, past in ((low, x < low), (high, x > high)):
        if np.count_nonzero(known == end) >= max(CROWD, np.count_nonzero(past)) or low == high:
            x = np.where(past, end, x)
    outside = (x < low) | (x > high)
    if not outside.any():
        return x
    span = high - low
    mirrored = high - np.abs((x - low) % (2 * span) - span)
    return np.where(outside, np.clip(mirrored, low, high), x)  # rounding can overshoot by a bit
