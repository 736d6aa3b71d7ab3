"""One column is never above another, as a patient is admitted before being discharged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.maskings.plausible import ValidValues
from maskshap.maskings.rules.rule import MANY, Flags, Original

FIRST_LOOK = 200  # rows, in which nearly every pair of columns already breaks the order


@dataclass(frozen=True, eq=False)
class ColumnOrder:
    columns: tuple[int, int]  # the lower, and the upper
    valid: tuple[ValidValues, ValidValues]
    strict: bool  # whether the two are never equal either

    def broken(self, X: Floats) -> Flags:
        lower, upper = self.columns
        return self._wrong(X[:, lower], X[:, upper])

    def mended(self, X: Floats) -> Floats:
        """Swap the two values. If rounding then leaves them in the wrong order, step apart."""
        (lower, upper), (lowers, uppers) = self.columns, self.valid
        a, b = lowers.nearest(X[:, upper]), uppers.nearest(X[:, lower])
        b = np.where(self._wrong(a, b), uppers.next_to(b, 1), b)
        a = np.where(self._wrong(a, b), lowers.next_to(a, -1), a)
        X[:, lower], X[:, upper] = a, b
        return X

    def _wrong(self, a: Floats, b: Floats) -> Flags:
        return a >= b if self.strict else a > b


def find(original: Original) -> Iterator[ColumnOrder]:
    """The orders between two numbers or two dates that no row breaks, though chance often would."""
    numeric = original.numeric
    first = original.X[:FIRST_LOOK, numeric]
    for place, i in enumerate(numeric):
        for j in np.compress(~(first[:, [place]] > first).any(axis=0), numeric).tolist():
            if i == j or original.columns[i].is_quantity != original.columns[j].is_quantity:
                continue
            if original.valid[i].high < original.valid[j].low:  # the ranges see to it already
                continue
            rows = original.both_known(i, j)
            a, b = original.X[rows, i], original.X[rows, j]
            if not rows.size or (a > b).any():
                continue
            # How many rows would have a > b, if the values of b were dealt out at random.
            by_chance = np.searchsorted(np.sort(b), a).sum() / len(rows)
            if by_chance >= MANY:
                yield ColumnOrder((i, j), (original.valid[i], original.valid[j]), (a < b).all())
