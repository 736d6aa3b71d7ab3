"""Record linkage without all pairs.

A record's distance to its own masked row is known, so the only question is whether another row
is as near. The masked rows are halved into boxes, and a box is searched only for the records
that it could reach and that no row has beaten yet.
"""

from collections.abc import Iterator

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import screen
from maskshap.fast.classes import Indices, classes
from maskshap.fast.slices import slices

BOX = 512  # masked rows in a box, at most
CHUNK = 512  # records in one product, which then fits the processor's cache
REACH = 1 + 1e-9  # a sum of a few dozen gaps rounds by far less


def linked_share(X: Floats, masked: Floats, unit: Floats) -> float:
    """The share of records whose nearest masked row is their own; 1/t where t rows tie."""
    return float(np.mean(chances(X, masked, unit, np.arange(len(X)))))


def chances(X: Floats, masked: Floats, unit: Floats, records: Indices) -> Floats:
    """For each of these records, the chance that a nearest masked row is its own."""
    # A unit near 1e-200 can overflow a distance. Every test below then leaves the pair in doubt.
    with np.errstate(over="ignore", invalid="ignore"):
        attack = _Attack(X, np.where(np.isfinite(unit), masked, 0), unit, records)
        # A record's own box is the likeliest to beat it, and so to spare it the others.
        attack.search(home=True)
        attack.search(home=False)
    return np.asarray(attack.unbeaten / attack.ties)


class _Attack:
    def __init__(self, X: Floats, masked: Floats, unit: Floats, records: Indices) -> None:
        first, own, self.copies = classes(masked)
        self.X, self.own, self.points, self.unit = X[records], own[records], masked[first], unit
        self.distance = screen.distances(masked[records], self.X, unit)
        self.place = np.zeros(len(first), np.intp)  # of each point in its box
        self.ties = self.copies[self.own]
        self.unbeaten = np.ones(len(records), bool)

    def search(self, *, home: bool) -> None:
        """Search each box for the records that lie in it, or else for those within reach."""
        reach = np.zeros(len(self.X)) if home else self.distance * REACH
        space = np.full((2, self.X.shape[1]), [[-np.inf], [np.inf]])
        everything = np.arange(len(self.points)), np.arange(len(self.X)), np.zeros(len(self.X))
        for box, records, gap in self._boxes(*everything, space, reach):
            self._search_box(box, records[(gap == 0) == home])

    def _boxes(
        self, box: Indices, records: Indices, gap: Floats, walls: Floats, reach: Floats
    ) -> Iterator[tuple[Indices, Indices, Floats]]:
        """The smallest boxes within these walls, the records near each, and their squared gaps."""
        near = np.flatnonzero(self.unbeaten[records] & ~(gap > reach[records]))
        records, gap = records[near], gap[near]
        if not len(records):
            return
        if len(box) <= BOX:
            yield box, records, gap
            return
        sample = self.points[box[:: len(box) // 64 + 1]]
        j = ((sample - sample[0]) / self.unit).std(axis=0).argmax()
        half = len(box) // 2
        box = box[np.argpartition(self.points[box, j], half)]
        x = self.X[records, j]

        def outside(walls: Floats) -> Floats:
            return np.asarray(((x - x.clip(*walls[:, j])) / self.unit[j]) ** 2)

        before = outside(walls)
        for side, part in ((1, box[:half]), (0, box[half:])):
            inner = walls.copy()
            inner[side, j] = self.points[box[half], j]
            yield from self._boxes(part, records, gap + (outside(inner) - before), inner, reach)

    def _search_box(self, box: Indices, records: Indices) -> None:
        if not len(records):
            return
        centre = np.sort(self.points[box], axis=0)[len(box) // 2]
        Z = np.vstack([self.points[box], self.X.take(records, axis=0)])
        Z -= centre
        Z /= self.unit
        Z /= (scale := screen.scale_of(Z))
        columns, probes = np.hsplit(screen.lifted(Z, np.float32), [len(box)])
        norm = probes[-1].astype(np.float64)
        columns[:-1] *= -2
        probes[-1] = 1

        own = self.own[records]
        self.place[box] = np.arange(len(box))
        place = self.place[own].clip(max=len(box) - 1)
        rival = np.empty(len(records))
        for chunk in slices(len(records), CHUNK):
            rough = columns.T @ probes[:, chunk]
            inside = np.flatnonzero(box[place[chunk]] == own[chunk])
            rough[place[chunk][inside], inside] = np.inf
            rival[chunk] = rough.min(axis=0)

        distance = self.distance[records] / scale / scale
        slack = screen.slack(screen.precision(len(centre), np.float32), norm, distance)
        low, high = distance - norm - slack, distance - norm + slack
        self.unbeaten[records[rival < low]] = False
        in_doubt = np.flatnonzero(~(rival < low) & ~(rival > high))
        for chunk in slices(len(in_doubt), CHUNK):
            some = in_doubt[chunk]
            point, record = np.nonzero(~(columns.T @ probes[:, some] > high[some]))
            self._settle(box[point], records[some[record]])

    def _settle(self, points: Indices, records: Indices) -> None:
        exact = screen.distances(self.points[points], self.X[records], self.unit)
        self.unbeaten[records[exact < self.distance[records]]] = False
        tied = (exact == self.distance[records]) & (points != self.own[records])
        np.add.at(self.ties, records[tied], self.copies[points[tied]])
