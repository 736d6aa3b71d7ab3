"""The game that one leaf, worth 1, plays among the n players on its path.

A leaf sees of a row only which of its n conditions the row fails, as a bit mask. A coalition is
worth nothing if the row fails one of its conditions. Otherwise it is worth the chance that all the
other conditions are met with their players unknown. The games differ in that chance alone.

Each class here holds the games of some leaves with equally many conditions. Its `solve` takes
masks as (leaves, rows), and gives values as (leaves, terms, rows).
"""

from functools import cache
from math import comb

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.nodes import Masks
from maskshap.fast.products import product_values, quadrature
from maskshap.fast.slices import slices
from maskshap.fast.terms import Terms

_LEAST_SHARE = 1e-18  # stands for 0, which has no logarithm; no sum of values can tell them apart
_FEW_ROWS = 8  # with fewer, taking the logarithms costs more than it saves
_COUNTED_CELLS = 2**18


class PathGames:
    """`tree_path`: an unknown player meets its condition with the chance r, its training share.

    This is a product game (see `products.py`), with a = m and b = r, where m is 1 for a condition
    that the row meets and else 0. With h = 1 / (t + (1 − t)·r), its integral is

        φ_i = ∫₀¹ P(t) · (m_i·h_i − 1) / (1 − t) dt,  where P(t) = ∏_j (t·m_j + (1 − t)·r_j)

    The logarithm of P is linear in m, so two matrix products solve a leaf for all rows.

    One condition, met by a quarter: a row that meets it gains the rest, and any other loses that.

    >>> PathGames(np.array([[0.25]]), pairs=False).solve(np.array([[0, 1]])).tolist()
    [[[0.75, -0.25]]]
    """

    def __init__(self, shares: Floats, pairs: bool) -> None:
        self.shares = np.maximum(shares, _LEAST_SHARE)  # (leaves, n)
        self.terms = _terms(shares.shape[1], pairs)

    def solve(self, failed: Masks) -> Floats:
        n, pairs = self.terms.n, self.terms.pairs
        bits = _bits(self.terms, failed.dtype)
        if failed.shape[1] < _FEW_ROWS:
            ab = np.empty((2, n, *failed.shape))
            ab[0], ab[1] = failed & bits[:n, None, None] == 0, self.shares.T[..., None]
            return product_values(ab, pairs).transpose(1, 0, 2)
        mixes, weights = quadrature(n)
        t, rest = mixes.T
        # A last condition, which every row meets, carries the constant of each sum.
        met = np.ones((len(failed), n + 1, failed.shape[1]))
        met[:, :n] = failed[:, None] & bits[:n, None] == 0
        if_failed = rest[:, None, None] * self.shares
        h, logs = np.ones((2, len(t), len(failed), n + 1))
        h[..., :n] = 1 / (t[:, None, None] + if_failed)
        logs[..., :n] = -np.log(h[..., :n] * if_failed)
        logs[..., n] = np.log(self.shares).sum(axis=1) + n * np.log(rest)[:, None]
        P = logs.transpose(1, 0, 2) @ met
        np.exp(P, out=P)
        h = h.transpose(1, 2, 0)
        one = (h * (weights / rest)) @ P
        one *= met
        values = np.empty((len(failed), len(self.terms), failed.shape[1]))
        np.subtract(one[:, :n], one[:, n:], out=values[:, :n])
        if pairs:  # the integrand has two factors (m·h − 1) / (1 − t), which we multiply out
            i, j = (member[n:] for member in self.terms.members)
            weighted = h * (weights / rest**2 / 2)
            one = weighted @ P * met
            both = (weighted[:, i] * h[:, j]) @ P * (failed[:, None] & bits[n:, None] == 0)
            values[:, n:] = both - one[:, i] - one[:, j] + one[:, n:]
        return values


class BackgroundGames:
    """With a background: the chance c(U) is the share of its rows that meet all conditions in U.

    U is the set of unknown players, and must hold the set F that the row fails. So Eq. 1 is a
    weighted sum of c over the supersets of F. Those with and without i differ in their weights:

        φ_i = A(F ∪ {i}) − B(F)

    where A and B are two such sums. They are found for all 2ⁿ sets at once, and serve every row.
    """

    def __init__(self, theirs: Masks, shares: Floats, n: int, pairs: bool) -> None:
        """`theirs` is what the background's rows fail, as (leaves, rows)."""
        self.terms = _terms(n, pairs)
        self.always_met = ~np.bitwise_or.reduce(theirs, axis=1)
        # Tables are (sets, leaves). With 2^k leaves, an index takes in a set's bit by `|`.
        self.stride = 1 << (len(theirs) - 1).bit_length()
        exactly = np.zeros(2**n * self.stride)
        for rows in slices(len(shares), _COUNTED_CELLS // len(theirs)):
            met = self._cells(theirs[:, rows] ^ (2**n - 1))
            exactly += np.bincount(met.ravel(), np.tile(shares[rows], len(met)), len(exactly))
        chances = _over_supersets(exactly.reshape(2**n, -1))
        self.sums = [_over_supersets(chances * weights) for weights in _weights(n, pairs)]

    def _cells(self, sets: Masks) -> Masks:
        cells = sets.astype(np.intp)
        cells *= self.stride
        cells += np.arange(len(sets))[:, None]
        return cells

    def solve(self, failed: Masks) -> Floats:
        n, bits = self.terms.n, _bits(self.terms, np.dtype(np.intp))
        F = self._cells(failed)[:, None]
        with_term = F | bits[:, None] * self.stride
        A, B, *of_pairs = self.sums
        values = A.take(with_term, mode="wrap")
        values[:, :n] -= B.take(F)
        if of_pairs:
            i, j = (member[n:] for member in self.terms.members)
            both, one = of_pairs[0].take(with_term[:, n:]), of_pairs[1].take(with_term[:, :n])
            values[:, n:] = both - one[:, i] - one[:, j] + of_pairs[2].take(F)
        # A player whose condition both sides meet has no say. It gets 0, and no rounding error.
        idle = self.always_met[:, None] & bits.astype(self.always_met.dtype)
        leaf, term = np.nonzero(idle)
        values[leaf, term] *= idle[leaf, term, None] & ~failed[leaf] == 0
        return values


_terms = cache(Terms)


@cache
def _bits(terms: Terms, dtype: np.dtype[np.generic]) -> Masks:
    """The conditions of each term's players, as a mask."""
    i, j = (member.tolist() for member in terms.members)
    return np.array([1 << a | 1 << b for a, b in zip(i, j, strict=True)], dtype)


@cache
def _weights(n: int, pairs: bool) -> list[Floats]:
    """The weight of each set U in A and B, and in the three like sums that give Φ_ij."""
    known = n - np.bitwise_count(np.arange(2**n)[:, None]).astype(np.intp)

    def by_size(others: int, fewer: int) -> Floats:
        """Eq. 1's weight, among so many other players, of the known ones less `fewer`."""
        weights = np.zeros(n + 3)  # a size below 0 reads the zeros at the end
        weights[: others + 1] = [1 / ((others + 1) * comb(others, s)) for s in range(others + 1)]
        return weights[known - fewer]

    joining, joined = by_size(n - 1, 0), by_size(n - 1, 1)
    if not pairs:
        return [-joining - joined, -joined]
    neither, one, both = (by_size(n - 2, fewer) / 2 for fewer in range(3))
    return [-joining - joined, -joined, neither + 2 * one + both, one + both, both]


def _over_supersets(table: Floats) -> Floats:
    """Turn each set's entry into the sum over its supersets, in place."""
    for i in range(len(table).bit_length() - 1):
        halves = table.reshape(-1, 2, 2**i * table.shape[1])
        without = halves[:, 0]
        without += halves[:, 1]
    return table
