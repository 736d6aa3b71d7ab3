"""The games that one leaf, worth 1, plays among the features of its path.

Each takes which conditions each row meets and gives the values, both as (n, leaves, rows).
"""

from functools import cache
from math import comb

import numpy as np
from scipy import sparse

from maskshap.checks import Floats
from maskshap.fast.products import FLOOR, product_values
from maskshap.fast.slices import slices
from maskshap.models.forms import Flags

_PAIRS = 2**20  # of a row and a background row at a leaf, held at once


def tree_path(shares: Floats, met: Flags) -> Floats:
    """A product game: a known feature passes the leaf's value or not, an unknown one its share."""
    ab = np.empty((2, *met.shape))
    ab[0], ab[1] = met, np.maximum(shares, FLOOR)[..., None]
    return product_values(ab)


def baseline(theirs: Flags, mine: Flags) -> Floats:
    """Against one other row, where `theirs` says what that row meets.

    A mix of the two can reach the leaf only if no condition fails both. It must then take from
    our row the p features where the other fails, and none of the q where ours fails.
    """
    p, q, chances = (~theirs).sum(axis=0), (~mine).sum(axis=0), _chances(len(mine))
    reachable = (theirs | mine).all(axis=0)
    return np.asarray(~theirs * (reachable * chances[p, q]) - ~mine * (reachable * chances[q, p]))


def interventional(theirs: Flags, shares: Floats, mine: Flags) -> Floats:
    """The sum of `baseline` over many background rows, each by its share.

    Only the pairs of a row and a background row that can reach the leaf are listed.
    """
    n, leaves, rows = mine.shape
    my_fails = np.ascontiguousarray(~mine.transpose(1, 2, 0), np.float32)
    values, chances = np.zeros((leaves * rows, n)), _chances(n)
    for block in slices(theirs.shape[2], _PAIRS // len(values)):
        fails = np.ascontiguousarray(~theirs[..., block].transpose(1, 2, 0), np.float32)
        row, other = np.divmod(np.flatnonzero(my_fails @ fails.mT == 0), fails.shape[1])
        share = shares[block].take(other)
        other += row // rows * fails.shape[1]
        p, q = (~theirs[..., block]).sum(axis=0).take(other), (~mine).sum(axis=0).take(row)
        gains = sparse.coo_array(
            (share * chances[p, q], (row, other)), (len(values), fails.size // n)
        )
        values += gains @ fails.reshape(-1, n)
        values -= np.bincount(row, share * chances[q, p], len(values))[:, None] * my_fails.reshape(
            -1, n
        )
    return values.T.reshape(mine.shape)


@cache
def _chances(n: int) -> Floats:
    """At [p, q], the chance that a given one of p players is their last, and before q others."""
    return np.array([[p and 1 / (p * comb(p + q, p)) for q in range(n + 1)] for p in range(n + 1)])
