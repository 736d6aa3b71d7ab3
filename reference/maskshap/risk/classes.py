"""Classes of equal rows, and what they give away: k, l, t and copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.fast.secrets import Spread
from maskshap.formulas.extras.diversity import is_secret, levels
from maskshap.risk.compared import Compared, Comparison, Flags, classes_of
from maskshap.table.released import MISSING, OTHER, STAR, VALUE

GROUPED = 0.9  # of the rows must share their class, for a file to count as one of groups


@dataclass(frozen=True)
class RowClasses:
    of_row: Indices
    shown: Flags  # false for a suppressed row, which is in no class
    people: Indices | None = None  # whose each row is, if a person may have several
    most_rows: int = 1  # of one person, where nothing says whose each row is

    @cached_property
    def sizes(self) -> Indices:
        """For each row, the people in its class, or the fewest that it could hold."""
        if self.people is not None:
            return self.distinct(self.people.astype(float)).astype(np.intp)
        return np.ceil(np.bincount(self.of_row) / self.most_rows).astype(np.intp)[self.of_row]

    @property
    def smallest(self) -> int:
        return int(self.sizes[self.shown].min())

    @cached_property
    def chances(self) -> Floats:
        """For an attacker who finds a record's class, the chance of picking the right person."""
        return np.where(self.shown, 1 / self.sizes, 0.0)

    def distinct(self, values: Floats) -> Floats:
        """For each row, the different values in its class. NaN is none, but the least is 1."""
        return Spread(values).distinct(np.arange(len(values)), self.of_row)[self.of_row]


def classes_in(columns: Sequence[Compared], tables: Comparison) -> RowClasses:
    """The classes of released rows that are equal in these columns."""
    of_row = classes_of((column.cells for column in columns), tables.rows)
    shown, person = ~_suppressed(columns, tables.rows), tables.original.person
    if tables.paired or person is None:
        return RowClasses(of_row, shown, person)
    return RowClasses(of_row, shown, most_rows=int(np.bincount(person).max()))


def _suppressed(columns: Sequence[Compared], rows: int) -> Flags:
    """Rows that hold only stars and missing cells, unless a record was that blank to begin with."""
    blank, starred = np.ones(rows, bool), np.ones(rows, bool)
    for column in columns:
        blank &= (column.marks == MISSING) | (column.marks == STAR)
        starred &= column.marks == STAR
    if blank.all() or not blank.any():
        return np.zeros(rows, bool)
    blank_records = np.all([np.isnan(column.before) for column in columns], axis=0)
    return starred if blank_records.any() else blank


def _values_of(secret: Compared) -> Floats:
    """A number for each different value, whatever its spelling. A star counts as missing."""
    if not secret.is_recoded:
        return secret.after
    codes = classes_of([secret.after, secret.marks], len(secret.marks))
    return np.where((secret.marks == VALUE) | (secret.marks >= OTHER), codes, np.nan)


def diversities(classes: RowClasses, secrets: Sequence[Compared]) -> Floats:
    """For each row that is shown, the fewest different values of a secret in its class."""
    each = [classes.distinct(_values_of(secret))[classes.shown] for secret in secrets]
    return np.asarray(np.min(each, axis=0))


def revealed(classes: RowClasses, secrets: Sequence[Compared], amounts: Sequence[bool]) -> int:
    """The rows whose class gives a secret away. `amounts` says which secrets are numbers.

    Where rows stand alone, as after noise, no class can be looked up. Inference judges that.
    """
    shares_a_class = np.bincount(classes.of_row)[classes.of_row] > 1
    if shares_a_class[classes.shown].mean() < GROUPED:
        return 0
    given_away = np.zeros(len(classes.of_row), bool)
    for secret, is_amount in zip(secrets, amounts, strict=True):
        values = levels(_values_of(secret), numeric=is_amount and not secret.is_recoded)
        given_away |= is_secret(values) & (classes.distinct(values) == 1)
    return int(given_away[classes.shown].sum())


def closeness(classes: RowClasses, secret: Compared) -> float:
    """The largest distance between a class's values and the whole table's."""
    spread = Spread(_values_of(secret), ordered=not secret.nominal and not secret.is_recoded)
    distances = spread.distance(np.arange(len(secret.cells)), classes.of_row)
    return float(distances[classes.of_row[classes.shown]].max())


def copies(classes: RowClasses, columns: Sequence[Compared], k: int) -> int:
    """Rows that equal a record in these columns, and stand in a class smaller than k."""
    comparable = [column for column in columns if column.is_in_original]
    suspects = classes.shown & (classes.sizes < k)
    for column in comparable:
        suspects &= column.marks <= MISSING
    if not comparable or not suspects.any():
        return 0
    pairs = [(c.filled(c.before), c.filled(c.after)[suspects]) for c in comparable]
    return int(among(pairs).sum())


def among(columns: Sequence[tuple[Floats, Floats]]) -> Flags:
    """For each row of the second table, whether the first has it too."""
    first, second = map(len, columns[0])
    together = classes_of((np.concatenate(pair) + 0.0 for pair in columns), first + second)
    return np.isin(together[first:], together[:first])
