"""MDAV with the formula's groups, ties included: screen every row, and measure only a few."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast import screen
from maskshap.fast.classes import Indices, classes

SHORTLIST = 128  # rows kept in view as the farthest from the centroid, which moves slowly
CROWD = 256  # more candidates than this, and a 32nd of the rows, mean that the screen has failed
PATIENCE = 16  # failures before the screen turns from float32 to float64


def mdav_steps(X: Floats, k: int, unit: Floats) -> Iterator[Indices]:
    """MDAV's groups as they form. The rows within a group are in no special order."""
    return steps_of(Left(X - np.median(X, axis=0), k, unit))


def steps_of(left: "Left") -> Iterator[Indices]:
    k = left.k
    while left.count >= 2 * k:
        r = left.farthest_from_centroid()
        yield left.take_nearest(r)
        if left.count >= 2 * k:
            yield left.take_nearest(left.farthest(r))
    yield np.flatnonzero(left.free)


class Left:
    """The rows that have no group yet.

    Those in play fill the first `size` slots. Of equal rows only the first k are in play, since
    ties go to them; when one is taken, the next in line inherits its slot.
    """

    def __init__(self, X: Floats, k: int, unit: Floats) -> None:
        self.X, self.k, self.unit = X, k, unit
        self.free, self.count = np.ones(len(X), bool), len(X)
        _, self.kind, copies = classes(X)
        line = np.argsort(self.kind, kind="stable")
        self.last_copy = line[copies.cumsum() - 1]
        queues = self.kind[line[k:]] == self.kind[line[:-k]]
        self.heir = np.full(len(X), -1)
        self.heir[line[:-k][queues]] = line[k:][queues]
        self.rows = np.delete(np.arange(len(X)), line[k:][queues])
        self.size, self.failures = len(self.rows), 0
        self.almost = 1 - screen.precision(X.shape[1], np.float64)
        # Whole numbers less a median are halves, and add up exactly in any order.
        self.adds_exactly = not (X % 0.5).any() and np.abs(X).sum() < 2**51
        self._fit_screen()

    def farthest_from_centroid(self) -> Floats:
        """From the shortlist if it has a clear winner, or else by the formula's own centroid."""
        if self.size == self.k:  # and more rows wait in line, so all are equal
            return np.asarray(self.X[self.rows[0]])
        if self.stale:
            self._fit_screen()
        centroid = self._centroid()
        winner = self._clear_winner(centroid)
        if winner is None:
            self._draw_shortlist(centroid)
            winner = self._clear_winner(centroid)
        if winner is None:
            if not self.adds_exactly:
                centroid = self._exact_centroid()
            self._screen(centroid)
            winner = self.farthest(centroid)
        return winner

    def farthest(self, point: Floats) -> Floats:
        """The row farthest from `point`, which must be the last point screened."""
        rough = self.rough[: self.size]
        top = float(rough[rough.argmax()])
        rows = self.rows[self._passing(rough >= top - 2 * self._slack(top))]
        if len(rows) > 1:
            far = self._distances(rows, point)
            rows = np.sort(rows[far == far.max()])
        return np.asarray(self.X[rows[0]])

    def take_nearest(self, point: Floats) -> Indices:
        return self.take(self.nearest(point, self.k))

    def nearest(self, point: Floats, count: int, *, in_order: bool = False) -> Indices:
        """The slots of so many rows nearest to `point`."""
        rough = self._screen(point)
        kth = screen.kth_at_most(rough, count)
        slots = self._passing(rough <= kth + 2 * self._slack(kth))
        if len(slots) > count or in_order:
            rows = self.rows[slots]
            near = self._distances(rows, point)
            slots = slots[np.lexsort((rows, near))[:count]]
        return slots

    def take(self, slots: Indices) -> Indices:
        """Take the rows in these slots out of play, and return them."""
        rows = self.rows[slots]
        for slot in sorted(slots.tolist(), reverse=True):
            self._vacate(slot)
        return rows

    def _centroid(self) -> Floats:
        return np.asarray(self.total / self.count)

    def _offsets(self, rows: Floats, point: Floats) -> Floats:
        """How far these rows are from the point in each column, in its unit."""
        return (rows - point) / self.unit

    def _distances(self, rows: Indices, point: Floats) -> Floats:
        """Squared distances, rounded exactly as the formula rounds them."""
        return screen.distances(self.X.take(rows, axis=0), point, self.unit)

    def _vacate(self, slot: int) -> None:
        row = self.rows.item(slot)
        self.free[row] = False
        self.count -= 1
        self.total -= self.X[row]
        if self.heir[row] >= 0:
            self.rows[slot] = self.heir[row]
        else:
            self.size = last = self.size - 1
            self.rows[slot], self.rough[slot] = self.rows[last], self.rough[last]
            self.columns[:, slot] = self.columns[:, last]

    def _draw_shortlist(self, centroid: Floats) -> None:
        """A row of each of the farthest kinds, and `bar`, a distance that no other exceeds."""
        rough = self._screen(centroid)
        cut = -screen.kth_at_most(-rough, min(SHORTLIST + self.k, self.size))
        self.shortlist = self.last_copy[
            np.unique(self.kind[self.rows[self._passing(rough >= cut)]])
        ]
        # The centroid that the bar is measured from comes along, to see how far it has moved.
        self.listed = np.vstack([self.X.take(self.shortlist, axis=0), centroid])
        others = cut + self.norm + self._slack(cut) if rough.min() < cut else 0
        self.bar = self.scale * math.sqrt(others)

    def _clear_winner(self, centroid: Floats) -> Floats | None:
        """The shortlisted row that is the farthest wherever the formula's centroid may lie."""
        if not len(self.shortlist):
            return None
        Z = self._offsets(self.listed, centroid)
        squares = np.einsum("ij,ij->i", Z, Z)
        far = squares[:-1] * self.free[self.shortlist]
        best = far.argmax()
        top, far[best] = far[best], 0
        runner_up = max(math.sqrt(far[far.argmax()]), self.bar + math.sqrt(squares[-1]))
        clear = math.sqrt(top) * self.almost > runner_up + 2 * self.drift / self.count
        return self.listed[best] if clear else None

    def _exact_centroid(self) -> Floats:
        """The centroid as the formula rounds it. The running total starts afresh from here."""
        rest = self.X.compress(self.free, axis=0)
        self.total = rest.sum(axis=0)
        # Adding n numbers is off by at most n·ε/2·Σ|x|. That happens here, in taking rows off
        # the total, and in the formula; the last term is for distances that underflow.
        sizes = np.ones(self.count) @ np.abs(rest) / self.unit
        self.drift = self.count * (2 * screen.EPSILON * math.hypot(*sizes) + 1e-150)
        return self._centroid()

    def _fit_screen(self) -> None:
        """Centre and scale the screen on the rows in play."""
        dtype = np.float32 if self.failures < PATIENCE else np.float64
        values = self.X.take(self.rows[: self.size], axis=0)
        width = values.shape[1]
        self.centre = np.median(values[:: self.size // 64 + 1], axis=0)
        self._exact_centroid()
        self._lay_out(values, dtype)
        self.probe: screen.Rough = np.ones(width + 1, dtype)
        self.rough: screen.Rough = np.empty(self.size, dtype)
        self.gamma = screen.precision(width, dtype)
        self.shortlist, self.stale = np.empty(0, np.intp), False

    def _lay_out(self, values: Floats, dtype: type[np.floating[Any]]) -> None:
        Z = (values - self.centre) / self.unit
        self.scale = max(screen.scale_of(Z), self.drift)  # so that any centroid is within ±2
        self.columns = screen.lifted(Z / self.scale, dtype)

    def _screen(self, point: Floats) -> screen.Rough:
        self._aim(point)
        return np.matmul(self.probe, self.columns[:, : self.size], out=self.rough[: self.size])

    def _aim(self, point: Floats) -> None:
        probe = (point - self.centre) / self.unit * (-2 / self.scale)
        self.probe[:-1], self.norm = probe, float(probe.dot(probe)) / 4

    def _slack(self, rough: float) -> float:
        return float(screen.slack(self.gamma, self.norm, rough + self.norm))

    def _passing(self, passes: NDArray[np.bool_]) -> Indices:
        slots = passes.nonzero()[0]
        if len(slots) > CROWD + 4 * self.k + self.size // 32:
            self.failures += 1
            self.stale = True
        return slots
