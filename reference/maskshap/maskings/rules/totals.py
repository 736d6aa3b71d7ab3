"""One column is the total of others, as a bill is the room plus the drugs.

A part may also be subtracted, and a constant added: percentages that add up to 100 are a total.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.maskings.plausible import WITNESSES, ValidValues, shows_a_rule
from maskshap.maskings.rules.rule import Flags, Original

DEPENDENT = 1e-6  # of a column's spread that the others leave unexplained, for it to be looked at
EXACT = 1e-13  # of the size of its terms, by which a sum of floats may be off


@dataclass(frozen=True, eq=False)
class Total:
    """total = constant + Σ sign · part"""

    total: int
    signs: dict[int, int]  # by each part's place; the part with the most values comes first
    constant: float
    valid: tuple[ValidValues, ...]  # of all the table's columns

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.total, *self.signs)

    def broken(self, X: Floats) -> Flags:
        size = np.abs(X[:, self.columns]).sum(axis=1)
        return np.asarray(np.abs(self.term(X, self.total) - self.sum(X)) > EXACT * size)

    def mended(self, X: Floats) -> Floats:
        """Work the total out again. If it would leave its range, the parts give up the excess."""
        totals = self.valid[self.total]
        for part, sign in self.signs.items():
            total = self.sum(X)
            excess = total - total.clip(totals.low, totals.high)
            smaller = self.valid[part].nearest(X[:, part] - sign * excess)
            X[:, part] = np.where(excess != 0, smaller, X[:, part])
        X[:, self.total] = totals.rounded(self.sum(X).clip(totals.low, totals.high))
        return X

    def sum(self, X: Floats) -> Floats:
        terms = [sign * self.term(X, part) for part, sign in self.signs.items()]
        return np.asarray(np.sum(terms, axis=0) + self.constant)

    def term(self, X: Floats, j: int) -> Floats:
        """Column j, with the decimals that a float32 stands for."""
        steps = self.valid[j].steps
        return X[:, j] if steps is None else steps.exact(X[:, j])


def find(original: Original) -> Iterator[Total]:
    """The columns that are sums of others in every row."""
    found: dict[int, Total] = {}
    for places, X in _complete_parts(original):
        found = {rule.total: rule for rule in _totals_among(original, places, X)} | found
    yield from found.values()


def _totals_among(original: Original, places: list[int], X: Floats) -> Iterator[Total]:
    """The totals among these columns, of which X holds the complete rows.

    The columns go in order of their means, as a total is larger than its parts. In a QR
    decomposition, a column that the earlier ones explain has a zero on the diagonal.
    """
    rising = np.argsort(X.mean(axis=0), stable=True)
    places, X = [places[j] for j in rising], X[:, rising]
    centred = X - X.mean(axis=0)
    sizes = np.where(np.ptp(X, axis=0) > 0, np.linalg.norm(centred, axis=0), np.inf)
    R = np.asarray(np.linalg.qr(centred / np.where(sizes > 0, sizes, np.inf), mode="r"))
    free = np.abs(R.diagonal()) > DEPENDENT
    for j in np.flatnonzero(~free & (sizes < np.inf)).tolist():
        weights = np.linalg.lstsq(R[:, free], R[:, j])[0] * sizes[j] / sizes[free]
        signs = dict(zip(np.compress(free, places).tolist(), np.round(weights), strict=True))
        if set(signs.values()) <= {-1, 0, 1} and any(signs.values()):
            parts = [part for part, sign in signs.items() if sign]
            parts.sort(key=lambda part: -original.columns[part].distinct)
            if total := _if_exact(original, places[j], {part: int(signs[part]) for part in parts}):
                yield total


def _complete_parts(original: Original) -> Iterator[tuple[list[int], Floats]]:
    """Numeric columns, with the rows that are complete in them. The emptiest columns stay out.

    First come as many columns as leave half the rows, and then as many as leave just enough.
    """
    missing = np.isnan(original.X)
    places = sorted(original.numeric, key=lambda j: missing[:, j].sum())
    complete = np.logical_and.accumulate(
        ~missing[:, places], axis=1
    )  # in the first 1, 2, … columns
    rows = complete.sum(axis=0)
    enough = rows > np.arange(len(places)) + WITNESSES
    for count in sorted({np.sum(enough & (2 * rows >= len(missing))), np.sum(enough)} - {0, 1}):
        yield places[:count], original.X[:, places[:count]][complete[:, count - 1]]


def _if_exact(original: Original, total: int, signs: dict[int, int]) -> Total | None:
    rule = Total(total, signs, 0, original.valid)
    X = original.X[~np.isnan(original.X[:, rule.columns]).any(axis=1)]
    if rule.broken(X).any():
        constant = float(np.median(rule.term(X, total) - rule.sum(X)))
        rule = Total(total, signs, constant, original.valid)
    is_rule = shows_a_rule(np.unique(X[:, total], return_counts=True)[1])
    return rule if is_rule and not rule.broken(X).any() else None
