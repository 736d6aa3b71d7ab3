"""The game that one leaf, worth 1, plays among the n players on its path.

A leaf sees of a row only which of its n conditions the row fails, as a bit mask. A coalition is
worth nothing if the row fails one of its conditions. Otherwise it is worth the chance that all the
other conditions are met with their players unknown. The games differ in that chance alone.

Each class here holds the games of some leaves with equally many conditions. Its `solve` takes
masks as (leaves, rows), and gives values as (terms, leaves, rows).
"""

from functools import cache
from math import comb

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.nodes import Masks
from maskshap.fast.products import quadrature
from maskshap.fast.slices import even_slices, slices
from maskshap.fast.terms import Terms

_LEAST_SHARE = 1e-18  # stands for 0, which has no logarithm; no sum of values can tell them apart
_COUNTED_CELLS = 2**18
_BITS_AT_ONCE = 4  # found by timing
_SETS = np.arange(2**_BITS_AT_ONCE)
_IS_SUBSET = (_SETS[:, None] & ~_SETS == 0).astype(float)


class PathGames:
    """`tree_path`: an unknown player meets its condition with the chance r, its training share.

    This is a product game (see `products.py`), with a = m and b = r, where m is 1 for a condition
    that the row meets and else 0. With h = 1 / (t + (1 − t)·r), its integral is

        φ_i = ∫₀¹ P(t) · (m_i·h_i − 1) / (1 − t) dt,  where P(t) = ∏_j (t·m_j + (1 − t)·r_j)

    The logarithm of P is linear in m, so two matrix products solve a leaf for all rows.

    One condition, met by a quarter: a row that meets it gains the rest, and any other loses that.

    >>> PathGames(np.array([[0.25]]), pairs=False).solve(np.array([[0, 1]])).round(9).tolist()
    [[[0.75, -0.25]]]
    """

    def __init__(self, shares: Floats, pairs: bool) -> None:
        self.shares = np.maximum(shares, _LEAST_SHARE)  # (n, leaves)
        self.terms = _terms(len(shares), pairs)

    def solve(self, failed: Masks) -> Floats:
        n, pairs = self.terms.n, self.terms.pairs
        is_met = failed & _bits(self.terms, failed.dtype) == 0  # for a pair: both its conditions
        mixes, weights = quadrature(n)
        t, rest = mixes.T
        # A last condition, which every row meets, carries the constant of each sum.
        m = np.empty((n + 1, *failed.shape))
        m[:n], m[n] = is_met[:n], 1
        if_failed = rest[:, None, None] * self.shares
        h, logs = np.ones((2, len(t), n + 1, len(failed)))
        h[:, :n] = 1 / (t[:, None, None] + if_failed)
        logs[:, :n] = -np.log(h[:, :n] * if_failed)
        logs[:, n] = np.log(self.shares).sum(axis=0) + n * np.log(rest)[:, None]
        P = _for_each_leaf(logs, m)
        np.exp(P, out=P)
        h = h.swapaxes(0, 1)
        parts = _for_each_leaf(h * (weights / rest)[:, None], P)
        parts *= m
        values = parts[:n]
        values -= parts[n]
        if not pairs:
            return values
        # A pair's integrand has two factors (m·h − 1) / (1 − t), which we multiply out.
        i, j = (member[n:] for member in self.terms.members)
        weighted = h * (weights / rest**2 / 2)[:, None]
        one = _for_each_leaf(weighted, P) * m
        both = _for_each_leaf(weighted[i] * h[j], P) * is_met[n:]
        return np.concatenate([values, both - one[i] - one[j] + one[n]])


def _for_each_leaf(A: Floats, B: Floats) -> Floats:
    """The matrix products (a, leaves, rows) of A, (a, b, leaves), and B, (b, leaves, rows)."""
    products = np.empty((len(A), *B.shape[1:]))
    np.matmul(A.transpose(2, 0, 1).copy(), B.swapaxes(0, 1), out=products.swapaxes(0, 1))
    return products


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
        self.starts = 2**n * np.arange(len(theirs))[:, None]  # of each leaf's sets in a table
        exactly = np.zeros(2**n * len(theirs))
        for rows in slices(len(shares), _COUNTED_CELLS // len(theirs)):
            met = (theirs[:, rows] ^ (2**n - 1)).astype(np.intp) + self.starts
            exactly += np.bincount(met.ravel(), np.tile(shares[rows], len(met)), len(exactly))
        chances = _over_supersets(exactly.reshape(-1, 2**n))
        self.sums = [_over_supersets(chances * weights) for weights in _weights(n, pairs)]

    def solve(self, failed: Masks) -> Floats:
        n, bits = self.terms.n, _bits(self.terms, np.dtype(np.intp))
        F = failed.astype(np.intp) + self.starts
        with_term = F | bits
        A, B, *of_pairs = self.sums
        values = A.take(with_term, mode="wrap")  # the quickest mode; no index is out of range
        values[:n] -= B.take(F)
        if of_pairs:
            i, j = (member[n:] for member in self.terms.members)
            both, one = of_pairs[0].take(with_term[n:]), of_pairs[1].take(with_term[:n])
            values[n:] = both - one[i] - one[j] + of_pairs[2].take(F)
        # A player whose condition both sides meet has no say. It gets 0, and no rounding error.
        idle = self.always_met & bits[..., 0].astype(self.always_met.dtype)
        term, leaf = np.nonzero(idle)
        values[term, leaf] *= idle[term, leaf, None] & ~failed[leaf] == 0
        return np.asarray(values)


_terms = cache(Terms)


@cache
def _bits(terms: Terms, dtype: np.dtype[np.generic]) -> Masks:
    """The conditions of each term's players, as masks of shape (terms, 1, 1)."""
    i, j = (member.tolist() for member in terms.members)
    return np.array([1 << a | 1 << b for a, b in zip(i, j, strict=True)], dtype)[:, None, None]


@cache
def _weights(n: int, pairs: bool) -> list[Floats]:
    """The weight of each set U in A and B, and in the three like sums that give Φ_ij."""
    known = n - np.bitwise_count(np.arange(2**n)).astype(np.intp)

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
    """Each set's sum over its supersets, for a table of (leaves, sets).

    The conditions can be summed over one after the other. A matrix product takes a few at once.
    """
    sums, below = table, 1
    n = table.shape[1].bit_length() - 1
    for part in even_slices(n, -(-n // _BITS_AT_ONCE)):
        size = 2 ** (part.stop - part.start)
        is_subset = _IS_SUBSET[:size, :size]
        if below == 1:
            sums = sums.reshape(-1, size) @ is_subset.T.copy()
        else:
            sums = is_subset @ sums.reshape(-1, size, below)
        below *= size
    return sums.reshape(table.shape)
