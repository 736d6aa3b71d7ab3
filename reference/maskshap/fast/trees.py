"""TreeSHAP in all three games: the sum, over the leaves, of each leaf's own small game.

A leaf sees of a row only which of its n conditions the row meets. With more rows than the 2^n
such patterns, each pattern is solved once, and the rows look their answers up.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from maskshap.checks import Floats
from maskshap.fast import leaf_games
from maskshap.fast.leaves import Bits, Grove, Leaves, groves, unpacked
from maskshap.fast.slices import slices
from maskshap.models.forms import Flags, Forest

Solver: TypeAlias = Callable[[Flags], Floats]  # one of `leaf_games`

_MOST_PATTERNS = 2**10
_HELD_BITS = 2**28  # of conditions met
_HELD_BACKGROUND_ROWS = 2**12
# Sizes of the blocks of work, found by timing: larger ones leave the processor's cache.
_SOLVED_CELLS = 2**16
_LOOKED_UP_CELLS = 2**19


def forest_values(forest: Forest, X: Floats, background: Floats | None) -> tuple[Floats, Floats]:
    """The values, as (rows, features, outputs), and the base value.

    The game is `interventional` with a background, and `tree_path` without one.
    """
    values, base = np.zeros((X.shape[1], len(forest.offset), len(X))), forest.offset
    for grove in groves(forest):
        step = _HELD_BITS // len(grove.nodes.left)
        for rows in slices(len(X), step):
            met, expected = grove.met(X[rows]), grove.constant
            for leaves, solve, reach in _games(grove, background, step):
                _add(values[..., rows], leaves, solve, met[leaves.conditions])
                expected = expected + reach @ leaves.value
        base = base + expected
    return values.transpose(2, 0, 1), base


def _games(
    grove: Grove, background: Floats | None, step: int
) -> Iterator[tuple[Leaves, Solver, Floats]]:
    """Batches of leaves, their game, and each leaf's chance to be reached with nothing known."""
    if background is None:
        for leaves in grove.batches:
            yield leaves, partial(leaf_games.tree_path, leaves.share), leaves.share.prod(axis=0)
        return
    weight = 1 / len(background)
    for rows in slices(len(background), min(step, _HELD_BACKGROUND_ROWS)):
        met = grove.met(background[rows])
        for leaves in grove.batches:
            theirs = unpacked(met[leaves.conditions], slice(0, rows.stop - rows.start))
            reach = theirs.all(axis=0).sum(axis=1) / len(background)
            yield leaves, partial(leaf_games.interventional, theirs, weight), reach


def _add(values: Floats, leaves: Leaves, solve: Solver, met: Bits) -> None:
    """Add these leaves' part to `values`, which is (features, outputs, rows)."""
    n, count = leaves.conditions.shape
    if 2**n > min(values.shape[2], _MOST_PATTERNS):
        _add_all(values, leaves, solve, met, _SOLVED_CELLS)
        return
    patterns = np.arange(2**n) >> np.arange(n)[:, None, None] & 1 == 1
    table = np.empty((n, count, 2**n))
    for block in slices(2**n, _SOLVED_CELLS // (n * count)):
        table[..., block] = solve(np.broadcast_to(patterns, table.shape)[..., block])

    def look_up(flags: Flags) -> Floats:
        entries = _numbers(flags) + (np.arange(count)[:, None] << n)
        return np.asarray(table.reshape(n, -1).take(entries, axis=1))

    matters = table.any(axis=0)
    if matters.mean() < 0.5:
        _add_few(values, leaves, table, met, needed=(patterns | ~matters).all(axis=2))
    else:
        _add_all(values, leaves, look_up, met, _LOOKED_UP_CELLS)


def _add_all(values: Floats, leaves: Leaves, solve: Solver, met: Bits, cells: int) -> None:
    features, outputs, size = *values.shape[:2], leaves.feature.size
    # This matrix scales each condition's value by its leaf's, and adds it to its feature.
    places = leaves.feature[..., None] * outputs + np.arange(outputs)
    scales = np.tile(leaves.value.ravel(), len(leaves.feature))
    starts = np.arange(size + 1) * outputs
    credit = sparse.csc_array((scales, places.ravel(), starts), shape=(features * outputs, size))
    for rows in slices(values.shape[2], cells // size):
        phi = solve(unpacked(met, rows)).reshape(size, -1)
        values[..., rows] += np.reshape(credit @ phi, (features, outputs, -1))


def _add_few(values: Floats, leaves: Leaves, table: Floats, met: Bits, needed: Flags) -> None:
    """Look up only the rows that meet a leaf's `needed` conditions. All others would add 0.

    Under `baseline` that is about a tenth: a row must meet all that the baseline fails.
    """
    n, count = leaves.conditions.shape
    mask = _numbers(needed)[:, None]
    tables = [(table * value[:, None]).reshape(n, -1) for value in leaves.value.T]
    for rows in slices(values.shape[2], _LOOKED_UP_CELLS // max(count, len(values))):
        numbers = _numbers(unpacked(met, rows))
        size = numbers.shape[1]
        hits = np.flatnonzero(numbers & mask == mask)  # leaf · size + row
        leaf = hits // size
        entries = (leaf << n) + numbers.take(hits)
        places = ((leaves.feature - np.arange(count)) * size).take(leaf, axis=1)
        places += hits  # feature · size + row
        for output, paid in enumerate(tables):
            sums = np.bincount(
                places.ravel(), paid.take(entries, axis=1).ravel(), len(values) * size
            )
            values[:, output, rows] += sums.reshape(-1, size)


def _numbers(met: Flags) -> NDArray[Any]:
    """Each pattern as a number, whose bit j says whether condition j is met."""
    numbers = np.zeros(met.shape[1:], np.min_scalar_type(2 ** len(met) - 1))
    for bit in met[::-1].view(np.uint8):
        numbers += numbers
        numbers += bit
    return numbers
