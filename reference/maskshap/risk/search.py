"""The attackers who link. `formulas/extras/attackers.py` has each in its literal form."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from maskshap.checks import Floats
from maskshap.fast import matching
from maskshap.fast.classes import Indices, classes
from maskshap.fast.linkage import chances
from maskshap.fast.slices import slices
from maskshap.formulas.extras.attackers import whole_ranks
from maskshap.risk.classes import Classes
from maskshap.risk.compared import VALUE, Compared, Flags
from maskshap.risk.views import Points, Space, beside

BACK = ", from the row"
CROWDED = 50  # rows in a window, beyond which it links too few to be worth the search


class Search:
    """The attackers. Each gives a chance for every record, or NaN for one that it did not seek."""

    def __init__(self, space: Space, blocks: Indices, found: Classes) -> None:
        self.space, self.blocks, self.found = space, blocks, found
        self.latest: dict[str, Points] = {}  # one view at a time, as each is a table's size

    def attackers(self) -> Iterator[tuple[str, Callable[[Indices], Floats]]]:
        for view in self.space.views:
            yield view, partial(self.by_nearest, view, backwards=False)
            yield view + BACK, partial(self.by_nearest, view, backwards=True)

    def cost_of_one(self) -> float:
        """The products that seeking one record takes at worst."""
        points = self.points("z-scores")
        return float(points.rows.size * (1 if self.found.people is None else 20))

    def points(self, view: str) -> Points:
        if view not in self.latest:
            self.latest = {view: self._within_blocks(self.space.points(view))}
        return self.latest[view]

    def _within_blocks(self, points: Points) -> Points:
        """One more coordinate sets the blocks farther apart than any record is from its row."""
        if not self.blocks.any():
            return points
        misses = np.linalg.norm((points.records - points.rows) / points.unit, axis=1)
        place = self.blocks[:, None] * (2 * misses.max() or 1.0)
        return beside([points, Points(place, place, points.outsiders[:, :1], np.ones(1))])

    def by_nearest(self, view: str, sought: Indices, *, backwards: bool) -> Floats:
        points = self.points(view)
        start, goal = (points.rows, points.records) if backwards else (points.records, points.rows)
        hits = chances(start, goal, points.unit, sought)
        if (people := self.found.people) is not None:
            hits = np.maximum(hits, _same_person(start, goal, points.unit, sought, people))
        return self._shared(sought, hits) if backwards else self._spread(sought, hits)

    def by_assignment(self, view: str, *, dense: bool) -> Floats:
        points = self.points(view).scaled()
        solve = matching.assignment if dense else matching.sparse_assignment
        return self._matched(solve(points.records, points.rows))

    def by_absolute_assignment(self, view: str) -> Floats:
        """The least sum of absolute misses, which suits noise with heavy tails, as Laplace's."""
        points = self.points(view).scaled()
        return self._matched(matching.cheapest(cdist(points.records, points.rows, "cityblock")))

    def by_assignment_in_windows(self) -> Floats:
        points = self.points("ranks").scaled()
        costs = cdist(points.records, points.rows, "sqeuclidean")
        barred = ~self._windows(np.arange(len(costs)))
        costs[barred] += 2 * np.trace(costs) + 1  # dearer than all the right links together
        return self._matched(matching.cheapest(costs))

    def by_window(self, sought: Indices) -> Floats:
        """Pick any row whose ranks are all within the most that masking moved one."""
        owner = np.arange(len(self.blocks)) if self.found.people is None else self.found.people
        hits = np.empty(len(sought))
        for chunk in slices(len(sought), max(matching.PAIRS // len(owner), 1)):
            inside = self._windows(sought[chunk])
            own = inside & (owner[sought[chunk], None] == owner)
            hits[chunk] = np.count_nonzero(own, axis=1) / np.count_nonzero(inside, axis=1)
        return self._spread(sought, hits)

    @cached_property
    def has_narrow_windows(self) -> bool:
        """Whether few rows would fall in a window, were the columns independent."""
        if not self.space.numbers:
            return False
        widths = self._ranks[2] / (2 * len(self.blocks))
        in_block = 1 / np.mean(1 / np.bincount(self.blocks)[self.blocks])
        return bool(in_block * np.prod(widths * (2 - widths)) <= CROWDED)

    @cached_property
    def _ranks(self) -> tuple[NDArray[np.int32], ...]:
        """Of the records and of the rows, a column in each line, and each column's largest move."""
        parts = self.space.raw.records, self.space.raw.rows
        records, rows = (np.ascontiguousarray(whole_ranks(part).T, np.int32) for part in parts)
        return records, rows, np.abs(rows - records).max(axis=1)

    def _windows(self, sought: Indices) -> Flags:
        """For each of these records, which rows lie in its window."""
        inside: Flags = self.blocks[sought, None] == self.blocks
        for records, rows, width in zip(*self._ranks, strict=True):
            inside &= rows >= records[sought, None] - width
            inside &= rows <= records[sought, None] + width
        return inside

    def _matched(self, matched: Indices) -> Floats:
        # The solver cannot tell equal rows apart, nor equal records: a hit among them is shared.
        found, everyone = self.found, np.arange(len(matched))
        hits = np.where(found.of_row[matched] == found.of_row, found.chances, 0.0)
        if found.people is not None:
            hits = np.maximum(hits, found.people[matched] == found.people)
        return self._spread(everyone, np.where(matched >= 0, hits, 0.0))

    def by_value(self, columns: Sequence[Compared]) -> Floats:
        """Look up the exact value in one column, or else in whichever has the fewest matches."""
        rows = len(self.blocks)
        options, fewest, chosen = [], np.full(rows, np.inf), np.zeros(rows)
        for column in columns:
            values = np.sort(column.after[column.marks == VALUE])
            first, last = (np.searchsorted(values, column.before, s) for s in ("left", "right"))
            matches = np.where(last > first, last - first, np.inf)
            spared = (column.marks == VALUE) & (column.before == column.after)
            options.append(spared / matches)
            chosen = np.where(matches < fewest, options[-1], chosen)
            fewest = np.minimum(fewest, matches)
        return self._spread(np.arange(rows), max([*options, chosen], key=np.sum))

    def _spread(self, sought: Indices, hits: Floats) -> Floats:
        risk = np.full(len(self.blocks), np.nan)
        risk[sought] = hits * self.found.shown[sought]
        return risk

    def _shared(self, sought: Indices, hits: Floats) -> Floats:
        """Equal rows all point to one record, which is no likelier to be in one than in another."""
        of_row = self.found.of_row[sought]
        return self._spread(sought, np.bincount(of_row, hits)[of_row] / np.bincount(of_row)[of_row])


def _same_person(
    start: Floats, goal: Floats, unit: Floats, sought: Indices, people: Indices
) -> Floats:
    """The share of the nearest rows that are the same person's, from whichever visit."""
    first, of_row, sizes = classes(goal / unit)
    nearest = matching.nearest(goal[first] / unit, start[sought] / unit)[0]
    width = people.max() + 1
    visits, wanted = np.sort(of_row * width + people), nearest * width + people[sought]
    own = np.searchsorted(visits, wanted, "right") - np.searchsorted(visits, wanted)
    return np.asarray(own / sizes[nearest])
