"""How varied a column is within sets of rows, at a cost that does not grow with its values."""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices


class Spread:
    """A column of a whole table. Its methods take sets of rows: `rows[i]` is in set `sets[i]`.

    Sets are numbered from 0, none is empty, and they may overlap.
    """

    def __init__(self, values: Floats, *, ordered: bool = False) -> None:
        values = np.where(np.isnan(values), -np.inf, values)  # missing lies below every value
        distinct, self.value, counts = np.unique(values, return_inverse=True, return_counts=True)
        self.is_known, self.ordered = np.isfinite(distinct), ordered
        self.share = counts / len(values)
        self.below = counts.cumsum() / len(values)  # the share of rows at or below each value
        self.area = np.append(0, self.below.cumsum())

    def distinct(self, rows: Indices, sets: Indices) -> Floats:
        """Count the distinct values in each set.

        Missing values are not counted, but a set with nothing else counts as having one.
        """
        owner, value, _ = self._counted(rows, sets)
        return np.maximum(np.bincount(owner, self.is_known[value]), 1.0)

    def distance(self, rows: Indices, sets: Indices) -> Floats:
        """The earth mover's distance of each set's values from the whole table's.

        Missing counts as a value of its own here.
        """
        owner, value, counts = self._counted(rows, sets)
        sizes, m = np.bincount(sets), len(self.share)
        if not self.ordered:
            surplus = counts / sizes[owner] - self.share[value]
            return np.bincount(owner, np.maximum(surplus, 0)).astype(float)
        # A set's cumulative share stands still at `level` from one of its values to the next. The
        # table's rises, and crosses that level at most once.
        level = (counts.cumsum() - (sizes.cumsum() - sizes)[owner]) / sizes[owner]
        is_last = np.diff(owner, append=len(sizes)) > 0
        end = np.where(is_last, m, np.roll(value, -1))
        cross = np.clip(np.searchsorted(self.below, level), value, end)
        area = self.area
        between = level * (2 * cross - value - end) + area[value] + area[end] - 2 * area[cross]
        before_first = area[value[np.roll(is_last, 1)]]
        return np.asarray((before_first + np.bincount(owner, between)) / max(m - 1, 1))

    def _counted(self, rows: Indices, sets: Indices) -> tuple[Indices, Indices, Indices]:
        """Each set's values in rising order: the set, the value's place, and its count there."""
        pairs, counts = np.unique(sets * len(self.share) + self.value[rows], return_counts=True)
        owner, value = np.divmod(pairs, len(self.share))
        return owner, value, counts
