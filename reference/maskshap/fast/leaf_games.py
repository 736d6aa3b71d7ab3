"""The game that one leaf, worth 1, plays among the n players on its path, solved for every row.

A leaf sees of a row only which of its n conditions the row meets: one of 2^n patterns. A
coalition S is worth nothing unless the row meets all of S's conditions. It is then worth the
chance that all other conditions are met with their players unknown. So one table of 2^n such
chances holds the game of every row, and the three games differ in that table alone.

Sets of conditions are bit masks. Arrays are (sets, leaves).
"""

from math import comb

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.groves import Masks
from maskshap.fast.slices import slices

_COUNTED_CELLS = 2**18


def by_training_weight(shares: Floats) -> Floats:
    """The chances of `tree_path`, from each condition's share, given as (n, leaves)."""
    chances = np.ones((1, shares.shape[1]))
    for share in shares:
        chances = np.concatenate([chances * share, chances])
    return chances


def by_background(failed: Masks, shares: Floats, n: int) -> Floats:
    """The share of the background that fails nothing outside S. `failed` is (leaves, its rows)."""
    leaves, exactly = len(failed), np.zeros(2**n * len(failed))
    for rows in slices(len(shares), _COUNTED_CELLS // leaves):
        cells = failed[:, rows].astype(np.intp) * leaves + np.arange(leaves)[:, None]
        exactly += np.bincount(cells.ravel(), np.tile(shares[rows], leaves), len(exactly))
    return _over_subsets(exactly.reshape(2**n, leaves))


def values_by_pattern(chances: Floats) -> Floats:
    """Eq. 1, as (players, the conditions that a row fails, leaves).

    One condition, met by a quarter: a row that meets it gains the rest, and any other loses that.

    >>> values_by_pattern(by_training_weight(np.array([[0.25]]))).ravel().tolist()
    [0.75, -0.25]
    """
    sets, leaves = chances.shape
    n = sets.bit_length() - 1
    by_size = np.array([1 / (n * comb(n - 1, size)) for size in range(n)] + [0])
    weights = by_size[np.bitwise_count(np.arange(sets)), None]
    # A player whose condition is met gains by joining S. Any other takes away all of S's worth.
    terms = np.zeros((n + 1, sets, leaves))
    for i in range(n):
        without, with_it = _halves(chances, i)
        np.subtract(with_it, without, out=_halves(terms[i], i)[0])
    terms[n] = -chances
    terms *= weights
    sums = _over_subsets(terms)
    for i in range(n):
        _halves(sums[i], i)[0][:] = _halves(sums[n], i)[0]
    return sums[:n, ::-1]


def _halves(table: Floats, i: int) -> tuple[Floats, Floats]:
    """Views of the sets without i, and of the same sets with it."""
    pairs = table.reshape(-1, 2, 2**i * table.shape[-1])
    return pairs[:, 0], pairs[:, 1]


def _over_subsets(table: Floats) -> Floats:
    """Turn each set's entry into the sum over its subsets, in place."""
    for i in range(table.shape[-2].bit_length() - 1):
        without, with_it = _halves(table, i)
        with_it += without
    return table
