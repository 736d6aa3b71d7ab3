"""The rules that every row of a table obeys, and how to make masked rows obey them too.

Each kind of rule has a module here with a `find` function. A rule looks at one row at a time, so
mending keeps equal rows equal, and with that k-anonymity. A missing value breaks no rule.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import classes
from maskshap.formulas.extras.mixed import Scales, distances
from maskshap.maskings.rules import determined, label_pairs, orders, totals
from maskshap.maskings.rules.rule import Flags, Original, Rule
from maskshap.maskings.space import RowSpace
from maskshap.table.coded import CodedTable

Finder = Callable[[Original], Iterable[Rule]]
FINDERS: tuple[Finder, ...] = (label_pairs.find, determined.find, orders.find, totals.find)
PASSES = 8  # over all the rules, as mending one may break another
MOST_DONORS = 1000  # possible rows that are searched for the nearest one


@dataclass(frozen=True, eq=False)
class TableRules:
    """The rules of one table.

    >>> import pandas as pd
    >>> room, drugs = np.random.default_rng(0).integers(10, 90, (2, 60))
    >>> bills = CodedTable.of(pd.DataFrame({"room": room, "drugs": drugs, "all": room + drugs}))
    >>> TableRules.of(bills).mended(np.array([[40.0, 30.0, 95.0]])).tolist()
    [[40.0, 30.0, 70.0]]
    """

    rules: Sequence[Rule]
    scales: Scales

    @classmethod
    def of(cls, table: CodedTable) -> "TableRules":
        original = Original.of(table)
        return cls([rule for find in FINDERS for rule in find(original)], table.scales)

    def broken(self, X: Floats) -> Flags:
        """Which rows break a rule."""
        broken = np.zeros(len(X), bool)
        for rule in self.rules:
            broken |= rule.broken(X)
        return broken

    def mended(self, X: Floats) -> Floats:
        """X with each row that breaks a rule changed until it breaks none."""
        X = X.copy()
        rows = np.flatnonzero(self.broken(X))
        for _ in range(PASSES):
            if not rows.size:
                return X
            part = X[rows]
            for rule in self.rules:
                if (broken := rule.broken(part)).any():
                    part[broken] = rule.mended(part[broken])
            X[rows] = part
            rows = rows[self.broken(part)]
        return self._from_nearest_possible(X) if rows.size else X

    def _from_nearest_possible(self, X: Floats) -> Floats:
        """Where rules pull against each other, copy their columns from the nearest possible row."""
        broken = self.broken(X)
        rows, donors = np.flatnonzero(broken), np.flatnonzero(~broken)
        if not donors.size:
            return X
        donors = donors[:: -(-len(donors) // MOST_DONORS)]
        ruled = sorted({j for rule in self.rules for j in rule.columns})
        cells, space = X[:, ruled], RowSpace.of(X[:, ruled], self.scales[ruled])
        firsts, same_rows, _ = classes(cells[rows])
        offered = space.X[donors]
        nearest = [
            distances(offered, point, space.scales, space.unit).argmin()
            for point in space.X[rows[firsts]]
        ]
        copied = cells[donors[nearest][same_rows]]
        X[rows[:, None], ruled] = np.where(np.isnan(cells[rows]), np.nan, copied)
        return X
