"""MDAV with the formula's groups, ties included: screen every row, and measure only a few."""

import math
from collections.abc import Iterator

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import screen
from maskshap.fast.classes import Indices, classes

CROWD = 256  # more candidates than this, and a 32nd of the rows, mean that the screen has failed
PATIENCE = 16  # failures before the screen turns from float32 to float64


def mdav_steps(X: Floats, k: int, unit: Floats) -> Iterator[Indices]:
    """MDAV's groups as they form, each but the last led by the row that it formed around."""
    left = _Left(X - np.median(X, axis=0), k, unit)
    while left.count >= 2 * k:
        r = left.farthest_from_centroid()
        yield left.take_nearest(r)
        if left.count >= 2 * k:
            yield left.take_nearest(left.farthest_from_last(r))
    yield np.flatnonzero(left.free)


class _Left:
    """The rows that have no group yet.

    Those in play fill the first `size` slots. Of equal rows only the first k are in play, since
    ties go to them; when one is taken, the next in line inherits its slot.
    """

    def __init__(self, X: Floats, k: int, unit: Floats) -> None:
        self.X, self.k, self.unit = X, k, unit
        self.free, self.count = np.ones(len(X), bool), len(X)
        self.kind = classes(X)[1]
        line = np.argsort(self.kind, kind="stable")
        queues = self.kind[line[k:]] == self.kind[line[:-k]]
        self.heir = np.full(len(X), -1)
        self.heir[line[:-k][queues]] = line[k:][queues]
        self.rows = np.delete(np.arange(len(X)), line[k:][queues])
        self.size, self.failures = len(self.rows), 0
        self._fit_screen()

    def farthest_from_centroid(self) -> Floats:
        if self.stale:
            self._fit_screen()
        centroid = self.total / self.count
        doubt = self.drift / self.count
        self._screen(centroid)
        rows = self._far_rows(doubt)
        if len(rows) > 1:
            far = np.sqrt(screen.distances(self.X.take(rows, axis=0), centroid, self.unit))
            rows = rows[far >= far.max() * self.almost - 2 * doubt]
            if len(rows) > 1 and np.ptp(self.kind[rows]):
                return self._farthest(rows, self._exact_centroid())
        return np.asarray(self.X[rows[0]])

    def farthest_from_last(self, point: Floats) -> Floats:
        """The row farthest from the point that `take_nearest` has just screened."""
        return self._farthest(self._far_rows(0), point)

    def take_nearest(self, point: Floats) -> Indices:
        self._screen(point)
        rough = self.rough[: self.size]
        kth = screen.kth_at_most(rough, self.k)
        slots = self._passing(rough <= kth + 2 * self._slack(kth))
        rows = self.rows[slots]
        values = self.X.take(rows, axis=0)
        nearest = np.lexsort((rows, screen.distances(values, point, self.unit)))[: self.k]
        self.total -= values.take(nearest, axis=0).sum(axis=0)
        self._vacate(slots[nearest])
        return rows[nearest]

    def _vacate(self, slots: Indices) -> None:
        self.count -= len(slots)
        for slot in sorted(slots.tolist(), reverse=True):
            row = self.rows[slot]
            self.free[row] = False
            if self.heir[row] >= 0:
                self.rows[slot] = self.heir[row]
            else:
                self.size = last = self.size - 1
                self.rows[slot], self.rough[slot] = self.rows[last], self.rough[last]
                self.columns[:, slot] = self.columns[:, last]

    def _farthest(self, rows: Indices, point: Floats) -> Floats:
        if len(rows) > 1:
            far = screen.distances(self.X.take(rows, axis=0), point, self.unit)
            rows = np.sort(rows[far == far.max()])
        return np.asarray(self.X[rows[0]])

    def _far_rows(self, doubt: float) -> Indices:
        """The rows that may be the farthest from a point within `doubt` of the screened one."""
        rough = self.rough[: self.size]
        top, shift = float(rough[rough.argmax()]), doubt / self.scale
        slack = self._slack(top)
        margin = 2 * slack + 4 * shift * math.sqrt(abs(top + self.norm) + slack)
        return self.rows[self._passing(rough >= top - min(margin, 1e30))]

    def _exact_centroid(self) -> Floats:
        """The centroid as the formula rounds it. The running total starts afresh from here."""
        rest = self.X.compress(self.free, axis=0)
        self.total = rest.sum(axis=0)
        # Adding n numbers is off by at most n·ε/2·Σ|x|. That happens here, in taking rows off
        # the total, and in the formula; the last term is for distances that underflow.
        sizes = np.ones(self.count) @ np.abs(rest) / self.unit
        self.drift = self.count * (2 * screen.EPSILON * math.hypot(*sizes) + 1e-150)
        return np.asarray(self.total / self.count)

    def _fit_screen(self) -> None:
        """Centre and scale the screen on the rows in play."""
        dtype = np.float32 if self.failures < PATIENCE else np.float64
        values = self.X.take(self.rows[: self.size], axis=0)
        width = values.shape[1]
        self.centre = np.median(values[:: self.size // 64 + 1], axis=0)
        Z = (values - self.centre) / self.unit
        self._exact_centroid()
        self.scale = max(screen.scale_of(Z), self.drift)  # so that any centroid is within ±2
        self.columns = screen.lifted(Z / self.scale, dtype)
        self.probe: screen.Rough = np.ones(width + 1, dtype)
        self.rough: screen.Rough = np.empty(self.size, dtype)
        self.gamma = screen.precision(width, dtype)
        self.almost = 1 - screen.precision(width, np.float64)
        self.stale = False

    def _screen(self, point: Floats) -> None:
        probe = (point - self.centre) / self.unit * (-2 / self.scale)
        self.probe[:-1], self.norm = probe, float(probe.dot(probe)) / 4
        np.matmul(self.probe, self.columns[:, : self.size], out=self.rough[: self.size])

    def _slack(self, rough: float) -> float:
        return float(screen.slack(self.gamma, self.norm, rough + self.norm))

    def _passing(self, passes: np.typing.NDArray[np.bool_]) -> Indices:
        slots = passes.nonzero()[0]
        if len(slots) > CROWD + 4 * self.k + self.size // 32:
            self.failures += 1
            self.stale = True
        return slots
