"""Classes of equal rows, and what they give away: k, l, t and copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.fast.secrets import Spread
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
        return self.distinct(self.people.astype(float)).astype(np.intp)

    def distinct(self, values: Floats) -> Floats:
        """For each row, how many different values its class has."""
        return Spread(values).distinct(np.arange(len(values)), self.of_row)[self.of_row]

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


def diversities(classes: Classes, column: Compared) -> Floats:
    """For each row that is shown, the different values in its class. A gap or a star is none."""
    given = (column.marks != GAP) & (column.marks != STAR)
    return classes.distinct(np.where(given, column.cells, np.nan))[classes.shown]


def closeness(classes: Classes, column: Compared) -> float:
    """The largest distance between a class's values and the whole table's."""
    ordered = not column.nominal and not column.is_recoded
    spread = Spread(column.after if ordered else column.cells.astype(float), ordered=ordered)
    distances = spread.distance(np.arange(len(column.cells)), classes.of_row)
    return float(distances[classes.of_row[classes.shown]].max())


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
