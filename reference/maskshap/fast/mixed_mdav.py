"""MDAV on numbers and categories, with the formula's groups and no column for each label.

The screen of `mdav.py` gives a nominal column one line, which says whether each row's label differs
from that of the point in hand. The line is rewritten when that label changes.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast import screen
from maskshap.fast.classes import Indices
from maskshap.fast.mdav import Left, steps_of
from maskshap.fast.mixed import NOMINAL, NUMERIC, ORDINAL


def mixed_mdav_steps(X: Floats, k: int, scales: Indices, unit: Floats) -> Iterator[Indices]:
    """MDAV's groups as they form. The rows within a group are in no special order."""
    shift = np.where(scales == NUMERIC, np.median(X, axis=0), 0)
    return steps_of(MixedLeft(X - shift, k, scales, unit))


class MixedLeft(Left):
    """The rows that have no group yet, with a count of their labels."""

    def __init__(self, X: Floats, k: int, scales: Indices, unit: Floats) -> None:
        self.is_nominal, self.has_numbers = scales == NOMINAL, NUMERIC in scales
        self.nominal, self.ordinal = (np.flatnonzero(scales == s) for s in (NOMINAL, ORDINAL))
        labelled = np.concatenate([self.nominal, self.ordinal])
        self.labels = np.ascontiguousarray(X[:, labelled].T, np.intp)  # a line for each column
        most = int(self.labels.max(initial=0))
        self.counts = np.zeros((len(labelled), most + 1), np.intp)
        for counts, labels in zip(self.counts, self.labels, strict=True):
            counts += np.bincount(labels, minlength=most + 1)
        self.lines = np.arange(len(labelled))[:, None]
        self.narrow = np.min_scalar_type(most)
        self.placed_unit = np.where(self.is_nominal, np.inf, unit)
        super().__init__(X, k, unit)

    def take(self, slots: Indices) -> Indices:
        rows = super().take(slots)
        np.subtract.at(self.counts, (self.lines, self.labels.take(rows, axis=1)), 1)
        return rows

    def _centroid(self) -> Floats:
        centroid, split = super()._centroid(), len(self.nominal)
        counts = self.counts[:split]
        commonest = counts == counts.max(axis=1, keepdims=True)
        centroid[self.nominal] = commonest.argmax(axis=1)
        for line in np.flatnonzero(commonest.sum(axis=1) > 1):
            first = (commonest[line].take(self.labels[line]) & self.free).argmax()
            centroid[self.nominal[line]] = self.labels[line, first]
        if len(self.ordinal):
            reached = self.counts[split:].cumsum(axis=1) > (self.count - 1) // 2
            centroid[self.ordinal] = reached.argmax(axis=1)
        return centroid

    def _offsets(self, rows: Floats, point: Floats) -> Floats:
        return np.where(self.is_nominal, rows != point, rows - point) / self.unit

    def _distances(self, rows: Indices, point: Floats) -> Floats:
        return np.asarray((self._offsets(self.X.take(rows, axis=0), point) ** 2).sum(axis=1))

    def _vacate(self, slot: int) -> None:
        size = self.size
        super()._vacate(slot)
        if self.size < size:  # the last row in play has moved here; an heir has the same labels
            self.in_play[:, slot] = self.in_play[:, self.size]

    def _passing(self, passes: NDArray[np.bool_]) -> Indices:
        """Among labels alone, a crowd of rows is truly tied, and a new screen would not help."""
        return super()._passing(passes) if self.has_numbers else passes.nonzero()[0]

    def _lay_out(self, values: Floats, dtype: type[np.floating[Any]]) -> None:
        Z, steps = (values - self.centre) / self.placed_unit, 1 / self.unit[self.nominal]
        self.scale = max(screen.scale_of(Z), self.drift, steps.max(initial=0))
        self.columns = screen.lifted(Z / self.scale, dtype)
        self.costs = (steps / self.scale) ** 2
        self.in_play = np.ascontiguousarray(values[:, self.nominal].T, self.narrow)
        self.compared = [-1] * len(self.nominal)  # the label that each line was compared with

    def _aim(self, point: Floats) -> None:
        probe = (point - self.centre) / self.placed_unit * (-2 / self.scale)
        self.probe[:-1], self.norm = probe, float(probe.dot(probe)) / 4
        self.probe[self.nominal] = self.costs
        for line, j in enumerate(self.nominal.tolist()):
            if (label := int(point[j])) != self.compared[line]:
                self.compared[line] = label
                self.columns[j, : self.size] = self.in_play[line, : self.size] != label
