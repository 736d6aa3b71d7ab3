"""TreeSHAP in all three games: the sum, over the leaves, of each leaf's own small game.

A leaf sees of a row only which of its n conditions the row meets. With more rows than the 2^n
such patterns, each pattern is solved once, and the rows look their answers up.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy import sparse

from maskshap.checks import Floats
from maskshap.fast import leaf_games
from maskshap.fast.leaves import Bits, Grove, Leaves, bits_at, groves, unpacked
from maskshap.fast.slices import Progress, silent, slices
from maskshap.models.forms import Flags, Forest, Indices

Solver: TypeAlias = Callable[[Flags], Floats]  # one of `leaf_games`
# Adds some leaves' part to the values, (features, outputs, rows), given their conditions met.
Adder: TypeAlias = Callable[[Floats, Bits], None]

_MOST_PATTERNS = 2**10
_HELD_BITS = 2**28  # of conditions met
_HELD_BACKGROUND_ROWS = 2**12
# Sizes of the blocks of work, found by timing: larger ones leave the processor's cache.
_SOLVED_CELLS = 2**16
_LOOKED_UP_CELLS = 2**18
_SCREENED_CELLS = 2**21


def forest_values(
    forest: Forest,
    X: Floats,
    background: Floats | None,
    shares: Floats | None = None,
    *,
    players: Indices | None = None,
    progress: Progress = silent,
) -> tuple[Floats, Floats]:
    """The values, as (rows, players, outputs), and the base value.

    The game is `interventional` with a background, and `tree_path` without one. `shares` are
    those of the background's rows. `players` names the player behind each feature.
    """
    players = np.arange(X.shape[1]) if players is None else players
    values, base = np.zeros((players.max() + 1, len(forest.offset), len(X))), forest.offset.copy()
    X, nodes = forest.seen(X), sum(len(tree.left) for tree in forest.trees)
    if background is not None:
        background = forest.seen(background)
        shares = np.full(len(background), 1 / len(background)) if shares is None else shares
    for grove in groves(forest, players):
        step = _HELD_BITS // len(grove.nodes.left)
        for rows in slices(len(X), step):
            met, expected = grove.met(X[rows]), grove.constant
            for leaves, add, reach in _games(grove, background, shares, step):
                add(values[:, grove.outputs, rows], met[leaves.conditions])
                expected = expected + reach @ leaves.value
            progress(len(grove.nodes.left) / nodes * (rows.stop - rows.start) / len(X))
        base[grove.outputs] += expected
    return values.transpose(2, 0, 1), base


def _games(
    grove: Grove, background: Floats | None, shares: Floats | None, step: int
) -> Iterator[tuple[Leaves, Adder, Floats]]:
    """Batches of leaves, their game, and each leaf's chance to be reached with nothing known."""
    if background is None or shares is None:
        for leaves in grove.batches:
            solve = partial(leaf_games.tree_path, leaves.share)
            yield leaves, partial(_add_all, leaves, solve), leaves.share.prod(axis=0)
        return
    for rows in slices(len(background), min(step, _HELD_BACKGROUND_ROWS)):
        met = grove.met(background[rows])
        for leaves in grove.batches:
            theirs = unpacked(met[leaves.conditions], slice(0, rows.stop - rows.start))
            reach = theirs.all(axis=0) @ shares[rows]
            if shares.tolist() == [1]:
                yield leaves, partial(_add_baseline, leaves, theirs[..., 0]), reach
            else:
                solve = partial(leaf_games.interventional, theirs, shares[rows])
                yield leaves, partial(_add_all, leaves, solve), reach


def _add_all(leaves: Leaves, solve: Solver, values: Floats, met: Bits) -> None:
    """Solve every leaf for every row."""
    features, outputs, size = *values.shape[:2], leaves.feature.size
    # This matrix scales each condition's value by its leaf's, and adds it to its feature.
    places = leaves.feature[..., None] * outputs + np.arange(outputs)
    scales = np.tile(leaves.value.ravel(), len(leaves.feature))
    starts = np.arange(size + 1) * outputs
    credit = sparse.csc_array((scales, places.ravel(), starts), shape=(features * outputs, size))
    table, each_leaf = _table(leaves, solve, values.shape[2]), np.arange(len(leaves.value))[:, None]
    cells = _SOLVED_CELLS if table is None else _LOOKED_UP_CELLS
    for rows in slices(values.shape[2], cells // size):
        mine = unpacked(met, rows)
        phi = solve(mine) if table is None else _look_up(table, each_leaf, mine)
        credited = np.asarray(credit @ phi.reshape(size, -1))
        values[..., rows] += credited.reshape(features, outputs, -1)


def _add_baseline(leaves: Leaves, theirs: Flags, values: Floats, met: Bits) -> None:
    """Solve a leaf only for the few rows that meet all the conditions that the baseline fails."""
    table = _table(leaves, partial(leaf_games.baseline, theirs[..., None]), values.shape[2])
    reachable = np.bitwise_and.reduce(met | theirs[..., None] * np.uint8(255), axis=0)
    for rows in slices(values.shape[2], _SCREENED_CELLS // max(theirs.size, len(values))):
        size = rows.stop - rows.start
        pairs = np.flatnonzero(unpacked(reachable, rows))
        leaf = pairs // size
        row = pairs - leaf * size
        mine = bits_at(met, leaf, row + rows.start)
        if table is None:
            phi = leaf_games.baseline(theirs.take(leaf, axis=1), mine)
        else:
            phi = _look_up(table, leaf, mine)
        places = (leaves.feature * size).take(leaf, axis=1)
        places += row
        for output, value in enumerate(leaves.value.T):
            sums = np.bincount(places.ravel(), (phi * value.take(leaf)).ravel(), len(values) * size)
            values[:, output, rows] += sums.reshape(-1, size)


def _table(leaves: Leaves, solve: Solver, rows: int) -> Floats | None:
    """The answers for all patterns, as (n, leaves, 2^n), unless they are too many to pay off."""
    n, count = leaves.conditions.shape
    if 2**n > min(rows, _MOST_PATTERNS):
        return None
    patterns = np.arange(2**n) >> np.arange(n)[:, None, None] & 1 == 1
    table = np.empty((n, count, 2**n))
    for part in slices(2**n, _SOLVED_CELLS // (n * count)):
        table[..., part] = solve(np.broadcast_to(patterns, table.shape)[..., part])
    return table


def _look_up(table: Floats, leaf: Indices, met: Flags) -> Floats:
    pattern = np.zeros(met.shape[1:], np.min_scalar_type(table.shape[2] - 1))
    for bit in met[::-1].view(np.uint8):
        pattern += pattern
        pattern += bit
    entries = leaf * table.shape[2] + pattern
    return np.asarray(table.reshape(len(table), -1).take(entries, axis=1))
