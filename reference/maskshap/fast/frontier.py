"""The games with a background, without tables: follow only where two rows part.

A walk takes a row and a background row down a tree together. Where they part at a player's split
for the first time, it forks: one walk takes that player from our row, and one from theirs. A leaf
that a walk reaches with p players ours and q theirs gives each of the p a share of its value, and
takes a share from each of the q. All walks advance together, one level at a time.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from math import comb

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.groves import Grove, Masks
from maskshap.fast.slices import slices
from maskshap.models.forms import Cells, Indices

_STEPS = 2**19  # taken for one block of pairs, found by timing
_HELD_CELLS = 2**21


def steps(trees: float, leaves: float) -> float:
    """About how many nodes one pair of rows visits: 15 in a tree of 64 leaves, 150 of 3,000."""
    return float(1.2 * trees * (leaves / trees) ** 0.6)


def add_values(values: Floats, grove: Grove, X: Cells, background: Cells, shares: Floats) -> None:
    """Add the grove's part to the values, which are (rows, players, outputs)."""
    pairs = int(min(_STEPS / steps(grove.trees, len(grove.node)), _HELD_CELLS / X.shape[1]))
    # A split goes by its number among the splits, and a leaf by ~node, which is negative.
    number = ~np.arange(len(grove.value))
    number[grove.node] = np.arange(len(grove.node))
    children = np.column_stack([number[grove.right], number[grove.left]]).ravel()
    for rows, others in product(slices(len(X), pairs // len(shares)), slices(len(shares), pairs)):
        both = np.stack(np.broadcast_arrays(X[rows, None], background[others]))
        walks = _walk(grove, children, both.reshape(2, -1, X.shape[1]))
        _credit(values[rows], grove, walks, shares[others])


@dataclass(frozen=True)
class _Forks:
    """Those of one level. Each ends a walk, and starts two."""

    walk: Indices
    pair: Indices
    split: Indices
    ours: slice  # the walks that take the split's player from our row
    theirs: slice


@dataclass(frozen=True)
class _Walks:
    taken: Masks  # (2, walks): the slots that each has taken from our row, and from theirs
    forks: list[_Forks]
    arrived: Indices  # the walks that end at a leaf
    leaf: Indices


def _walk(grove: Grove, children: Indices, both: Cells) -> _Walks:
    """Walk all trees with all pairs of rows, which are given as (2, pairs, features)."""
    (_, pairs, width), gaps = both.shape, bool(np.isnan(both).any())
    split, pair = np.indices((grove.levels[0][0].stop, pairs)).reshape(2, -1)
    walk, taken = np.arange(len(split)), np.zeros((2, len(split)), grove.bit.dtype)
    count, forks, arrived, leaf = len(walk), [], [], []
    while len(walk):
        cells = both.reshape(2, -1).take(pair * width + grove.feature.take(split), axis=1)
        left, their_left = grove.goes_left(split, cells, gaps)
        (apart,) = (left != their_left).nonzero()
        bit, so_far = grove.bit.take(split.take(apart)), taken.take(walk.take(apart), axis=1)
        is_ours, is_theirs = so_far & bit != 0
        left[apart.compress(is_theirs)] ^= True
        (undecided,) = (~(is_ours | is_theirs)).nonzero()
        new, bit, so_far = apart.take(undecided), bit.take(undecided), so_far.take(undecided, 1)

        ours, theirs = slice(count, count + len(new)), slice(count + len(new), count + 2 * len(new))
        forks.append(_Forks(walk.take(new), pair.take(new), split.take(new), ours, theirs))
        count = theirs.stop
        if count > taken.shape[1]:
            taken = np.hstack([taken, np.zeros((2, 2 * count), taken.dtype)])
        taken[:, ours] = taken[:, theirs] = so_far
        taken[0, ours] |= bit
        taken[1, theirs] |= bit
        walk[new] = np.arange(ours.start, ours.stop)
        walk = np.concatenate([walk, np.arange(theirs.start, theirs.stop)])
        pair, branch = np.concatenate([pair, forks[-1].pair]), split + split + left
        split = children.take(np.concatenate([branch, branch.take(new) ^ 1]))

        (done,), (going,) = (split < 0).nonzero(), (split >= 0).nonzero()
        arrived.append(walk.take(done))
        leaf.append(~split.take(done))
        split, pair, walk = split.take(going), pair.take(going), walk.take(going)
    return _Walks(taken[:, :count], forks, np.concatenate(arrived), np.concatenate(leaf))


def _credit(values: Floats, grove: Grove, walks: _Walks, shares: Floats) -> None:
    """Go back from the leaves, so that each fork credits its player once."""
    p, q = np.bitwise_count(walks.taken.take(walks.arrived, axis=1)).astype(np.intp)
    chances = _chances(int(grove.conditions.max()))
    gains, losses = chances.take(p * len(chances) + q), chances.take(q * len(chances) + p)
    backwards = walks.forks[::-1]
    pair = np.concatenate([forks.pair for forks in backwards])
    player = grove.player.take(np.concatenate([forks.split for forks in backwards]))
    row, other = np.indices((len(values), len(shares))).reshape(2, -1)
    places, share = (row * values.shape[1]).take(pair) + player, shares.take(other).take(pair)
    for output, value in enumerate(grove.value.T):
        gain, loss = np.empty(walks.taken.shape)  # of each walk, over all leaves that it leads to
        worth, credits = value.take(walks.leaf), []
        gain[walks.arrived], loss[walks.arrived] = worth * gains, worth * losses
        for forks in backwards:
            gain[forks.walk] = gain[forks.ours] + gain[forks.theirs]
            loss[forks.walk] = loss[forks.ours] + loss[forks.theirs]
            credits.append(gain[forks.ours] - loss[forks.theirs])
        sums = np.bincount(places, np.concatenate(credits) * share, values[..., output].size)
        values[..., output] += sums.reshape(len(values), -1)


@cache
def _chances(n: int) -> Floats:
    """At [p, q], the chance that a given one of p players is their last, and before q others."""
    return np.array([[p and 1 / (p * comb(p + q, p)) for q in range(n + 1)] for p in range(n + 1)])
