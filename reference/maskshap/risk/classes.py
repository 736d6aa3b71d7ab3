"""Classes of equal rows, and what they give away: k, l, t and copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.risk.compared import GAP, STAR, Compared, Flags, classes_of


@dataclass(frozen=True)
class Classes:
    of_row: Indices
    shown: Flags  # false for a suppressed row, which is in no class
    people: Indices | None  # whose each row is

    @cached_property
    def rows(self) -> Indices:
        """How many rows each class has."""
        return np.bincount(self.of_row)

    @cached_property
    def sizes(self) -> Indices:
        """For each row, the rows in its class, or the people if those are known."""
        if self.people is None:
            return self.rows[self.of_row]
        return distinct_within(self.of_row, self.people, len(self.rows))[self.of_row]

    @property
    def smallest(self) -> int:
        return int(self.sizes[self.shown].min())

    @cached_property
    def chances(self) -> Floats:
        """For an attacker who finds a record's class, the chance of picking that person's row."""
        own = np.ones(len(self.of_row), np.intp)
        if self.people is not None:
            visits = classes_of([self.of_row, self.people], len(own))
            own = np.bincount(visits)[visits]
        return np.where(self.shown, own / self.rows[self.of_row], 0.0)


def classes_in(columns: Sequence[Compared], rows: int, people: Indices | None) -> Classes:
    of_row = classes_of((column.cells for column in columns), rows)
    return Classes(of_row, ~_suppressed(columns, rows), people)


def _suppressed(columns: Sequence[Compared], rows: int) -> Flags:
    """Rows that hold only stars and gaps, unless a record was as blank as that to begin with."""
    blank, starred = np.ones(rows, bool), np.ones(rows, bool)
    for column in columns:
        blank &= (column.marks == GAP) | (column.marks == STAR)
        starred &= column.marks == STAR
    if blank.all() or not blank.any():
        return np.zeros(rows, bool)
    blank_records = np.all([np.isnan(column.before) for column in columns], axis=0)
    return starred if blank_records.any() else blank


def distinct_within(classes: Indices, values: Indices, count: int) -> Indices:
    """How many different values each of `count` classes has."""
    width = int(values.max(initial=0)) + 1
    return np.bincount(np.unique(classes * width + values) // width, minlength=count)


def diversities(classes: Classes, column: Compared) -> Indices:
    """For each row that is shown, the different values in its class. A gap or a star is none."""
    given = (column.marks != GAP) & (column.marks != STAR)
    counts = distinct_within(classes.of_row[given], column.cells[given], len(classes.rows))
    return np.maximum(counts, 1)[classes.of_row[classes.shown]]


def closeness(classes: Classes, column: Compared) -> float:
    """The largest distance between a class's values and the whole table's."""
    ordered = not column.nominal and not column.is_recoded
    values = np.nan_to_num(column.after, nan=-np.inf) if ordered else column.cells
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(counts) == 1:
        return 0.0
    # One entry for each value that a class has, sorted by class and then by value.
    entries, tallies = np.unique(classes.of_row * len(counts) + places, return_counts=True)
    owner, place = np.divmod(entries, len(counts))
    if ordered:
        distances = _ordered_distances(owner, place, tallies, counts)
    else:
        excess = tallies / classes.rows[owner] - counts[place] / len(places)
        distances = np.bincount(owner, np.maximum(excess, 0))
    return float(distances[classes.of_row[classes.shown]].max())


def _ordered_distances(owner: Indices, place: Indices, tallies: Indices, counts: Indices) -> Floats:
    """Σ |F_class − F_table| / (m − 1), without a table of all classes by all values.

    A class's cumulative share is level from one of its values to the next, while the table's
    rises. So each such stretch is summed in two parts: before and after the two cross.
    """
    m = len(counts)
    table = np.cumsum(counts) / counts.sum()
    area = np.concatenate([[0], np.cumsum(table)])
    sizes = np.bincount(owner, tallies)
    level = (np.cumsum(tallies) - (np.cumsum(sizes) - sizes)[owner]) / sizes[owner]
    is_first = np.diff(owner, prepend=-1) > 0
    end = np.where(np.roll(is_first, -1), m, np.roll(place, -1))
    cross = np.searchsorted(table, level).clip(place, end)
    below = level * (cross - place) - (area[cross] - area[place])
    above = (area[end] - area[cross]) - level * (end - cross)
    return np.asarray((area[place[is_first]] + np.bincount(owner, below + above)) / (m - 1))


def copies(classes: Classes, columns: Sequence[Compared], k: int) -> int:
    """Rows that equal a record in these columns, and stand in a class smaller than k."""
    comparable = [column for column in columns if column.is_in_original]
    suspects = classes.shown & (classes.sizes < k)
    for column in comparable:
        suspects &= column.marks <= GAP
    if not comparable or not suspects.any():
        return 0
    pairs = [(c.filled(c.before), c.filled(c.after)[suspects]) for c in comparable]
    return int(among(pairs).sum())


def among(columns: Sequence[tuple[Floats, Floats]]) -> Flags:
    """For each row of the second table, whether the first has it too."""
    first, second = map(len, columns[0])
    together = classes_of((np.concatenate(pair) + 0.0 for pair in columns), first + second)
    return np.isin(together[first:], together[:first])
