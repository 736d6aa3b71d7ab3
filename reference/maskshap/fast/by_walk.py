"""TreeSHAP with a background, for deep leaves or few rows: follow only where two rows part.

A walk takes a row and a background row down a tree together. Where they part at a player's split
for the first time, it forks: one walk takes that player from our row, and one from theirs. A leaf
that a walk reaches with p players ours and q theirs gives each of the p a share of its value, and
takes a share from each of the q. All walks advance together, one level at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import comb

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.nodes import Masks, Nodes
from maskshap.fast.slices import slices
from maskshap.fast.terms import Terms
from maskshap.models.forms import Cells, Indices

_STEPS = 2**19  # taken for one block of rows, found by timing
_HELD_CELLS = 2**21


def steps(trees: float, leaves: float) -> float:
    """About how many nodes two rows visit together: 15 in a tree of 64 leaves, 150 of 3,000."""
    return float(1.2 * trees * (leaves / trees) ** 0.6)


def add_values(
    values: Floats, nodes: Nodes, terms: Terms, X: Cells, background: Cells, shares: Floats
) -> None:
    """Add the trees' part to the values, which are (outputs × terms, rows)."""
    most = int(min(_STEPS / steps(nodes.trees, len(nodes.node)), _HELD_CELLS / X.shape[1]))
    # A split goes by its number among the splits, and a leaf by ~node, which is negative.
    number = ~np.arange(len(nodes))
    number[nodes.node] = np.arange(len(nodes.node))
    children = np.column_stack([number[nodes.right], number[nodes.left]]).ravel()
    for rows, others in product(slices(len(X), most // len(shares)), slices(len(shares), most)):
        both = np.stack(np.broadcast_arrays(X[rows, None], background[others]))
        walks = _walk(nodes, children, both.reshape(2, -1, X.shape[1]))
        _credit(values[:, rows], nodes, terms, walks, shares[others])


@dataclass(frozen=True)
class _Forks:
    """Those of one level. Each ends a walk, and starts two."""

    walk: Indices
    couple: Indices  # which row, with which background row
    split: Indices
    ours: slice  # the walks that take the split's player from our row
    theirs: slice


@dataclass(frozen=True)
class _Walks:
    taken: Masks  # (2, walks): the slots that each has taken from our row, and from theirs
    forks: list[_Forks]
    arrived: Indices  # the walks that end at a leaf
    leaf: Indices


def _walk(nodes: Nodes, children: Indices, both: Cells) -> _Walks:
    """Walk all trees with all couples of rows, which are given as (2, couples, features)."""
    (_, couples, width), has_nan = both.shape, bool(np.isnan(both).any())
    split, couple = np.indices((nodes.levels[0][0].stop, couples)).reshape(2, -1)
    walk, taken = np.arange(len(split)), np.zeros((2, len(split)), nodes.bit.dtype)
    count, forks, arrived, leaf = len(walk), [], [], []
    while len(walk):
        cells = both.reshape(2, -1).take(couple * width + nodes.feature.take(split), axis=1)
        left, their_left = nodes.goes_left(split, cells, has_nan)
        (apart,) = (left != their_left).nonzero()
        bit, so_far = nodes.bit.take(split.take(apart)), taken.take(walk.take(apart), axis=1)
        is_ours, is_theirs = so_far & bit != 0
        left[apart.compress(is_theirs)] ^= True
        (undecided,) = (~(is_ours | is_theirs)).nonzero()
        new, bit, so_far = apart.take(undecided), bit.take(undecided), so_far.take(undecided, 1)

        ours, theirs = slice(count, count + len(new)), slice(count + len(new), count + 2 * len(new))
        forks.append(_Forks(walk.take(new), couple.take(new), split.take(new), ours, theirs))
        count = theirs.stop
        if count > taken.shape[1]:
            taken = np.hstack([taken, np.zeros((2, 2 * count), taken.dtype)])
        taken[:, ours] = taken[:, theirs] = so_far
        taken[0, ours] |= bit
        taken[1, theirs] |= bit
        walk[new] = np.arange(ours.start, ours.stop)
        walk = np.concatenate([walk, np.arange(theirs.start, theirs.stop)])
        couple, branch = np.concatenate([couple, forks[-1].couple]), split + split + left
        split = children.take(np.concatenate([branch, branch.take(new) ^ 1]))

        (done,), (going,) = (split < 0).nonzero(), (split >= 0).nonzero()
        arrived.append(walk.take(done))
        leaf.append(~split.take(done))
        split, couple, walk = split.take(going), couple.take(going), walk.take(going)
    return _Walks(taken[:, :count], forks, np.concatenate(arrived), np.concatenate(leaf))


def _credit(values: Floats, nodes: Nodes, terms: Terms, walks: _Walks, shares: Floats) -> None:
    """Credit each fork's player, and its pairs with the players of the forks above it."""
    rows, n = values.shape[1], int(nodes.conditions.max())
    p, q = np.bitwise_count(walks.taken.take(walks.arrived, axis=1)).astype(np.intp)
    counts = p * (n + 1) + q
    couple = np.concatenate([forks.couple for forks in walks.forks])
    player = nodes.player.take(np.concatenate([forks.split for forks in walks.forks]))
    row, other = np.indices((rows, len(shares))).reshape(2, -1)
    row, share = row.take(couple), shares.take(other).take(couple)

    def add(output: int, cells: Indices, credits: Floats) -> None:
        sums = np.bincount(cells, credits, len(terms) * rows).reshape(-1, rows)
        values[output * len(terms) : (output + 1) * len(terms)] += sums

    cells, weights = player * rows + row, _weights(n, 1).take(counts, axis=1)
    for output, value in enumerate(nodes.value.T):
        add(output, cells, _gains(walks, weights * value.take(walks.leaf))[0] * share)
    if terms.pairs and len(player):
        fork, above, side = map(np.concatenate, zip(*_forks_above(walks), strict=True))
        cells = terms.place_of_pair(player[fork], player[above]) * rows + row[fork]
        weights = _weights(n, 2).take(counts, axis=1) / 2
        for output, value in enumerate(nodes.value.T):
            gains = _gains(walks, weights * value.take(walks.leaf)) * share
            gains[0] *= -1  # where the player above is theirs, knowing it loses the leaf
            add(output, cells, gains[side, fork])


def _gains(walks: _Walks, worths: Floats) -> Floats:
    """What each fork gains by our row's way over theirs, as (k, forks), summed over its leaves.

    `worths` is (k, arrived walks): the leaf's value, weighted for a term with k players ours.
    """
    sums = np.empty((len(worths), walks.taken.shape[1]))
    for total, worth in zip(sums, worths, strict=True):
        total[walks.arrived] = worth
        for forks in reversed(walks.forks):
            total[forks.walk] = total[forks.ours] + total[forks.theirs]
    gains = [sums[1:, forks.ours] - sums[:-1, forks.theirs] for forks in walks.forks]
    return np.concatenate(gains, axis=1)


def _forks_above(walks: _Walks) -> Iterator[tuple[Indices, Indices, Indices]]:
    """Forks, a fork above each, and 1 if they lie on our side of it. One step up at a time."""
    start, side = np.full(walks.taken.shape[1], -1), np.zeros(walks.taken.shape[1], np.intp)
    count = 0
    for forks in walks.forks:
        start[forks.ours] = start[forks.theirs] = count + np.arange(len(forks.walk))
        side[forks.ours] = 1
        count += len(forks.walk)
    ended = np.concatenate([forks.walk for forks in walks.forks])
    fork, walk = np.arange(count), ended
    while len(fork):
        has_more = start[walk] >= 0
        fork, walk = fork[has_more], walk[has_more]
        yield fork, start[walk], side[walk]
        walk = ended[start[walk]]


@cache
def _weights(n: int, size: int) -> Floats:
    """Eq. 1's weight of a leaf for a term of `size` players, k of them ours, as (k, p and q).

    It is the chance that the rest of the p come before the term, and the rest of the q after it.
    """
    weights = np.zeros((size + 1, n + 1, n + 1))
    for k, before, after in product(range(size + 1), range(n), range(n)):
        if before + after + size <= n:
            chance = 1 / ((before + after + 1) * comb(before + after, before))
            weights[k, before + k, after + size - k] = chance
    return weights.reshape(size + 1, -1)
