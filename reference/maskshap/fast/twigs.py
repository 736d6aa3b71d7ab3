"""TreeSHAP by tables: solve each leaf once for each pattern, and let the rows look values up.

Looking up is the main cost, so neighbouring leaves share a table. A twig is a leaf, or a subtree
with few splits. All that it sees of a row is which conditions the row fails on the way to the
twig, and which way it would turn at each split inside. Those few bits are the row's pattern.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from maskshap.checks import Floats
from maskshap.fast import leaf_games
from maskshap.fast.groves import Grove, Masks
from maskshap.fast.slices import slices
from maskshap.models.forms import Cells, Indices

MOST_CONDITIONS = 18  # a leaf's table then takes 40 MB

# Found by timing.
_FEW_COLUMNS = 48  # players × outputs. A twig's table has them all, so with more, leaves stay apart
_MOST_BITS = 8
_ROWS_FOR_A_PATTERN = 8  # with fewer, a shared table costs more than it saves
_BATCH_TWIGS = 64
_BATCH_LOOK_UPS = 2**17
_BATCH_CELLS = 2**19
_LOOKED_UP_CELLS = 2**17
_PATTERN_CELLS = 2**21


def cost(n: Indices, rows: int, players: int, outputs: int) -> Floats:
    """About how many nanoseconds a leaf of n conditions takes."""
    if _shares_tables(rows, players * outputs):
        return np.asarray(
            2.0**n * (n * n + 2 * players * outputs) + rows * (1.5 + players * outputs / 5)
        )
    return 2.0**n * n * n + rows * n * (2 + outputs / 2)


def _shares_tables(rows: int, columns: int) -> bool:
    return columns <= _FEW_COLUMNS and rows >= max(2**6, 8 * columns) * _ROWS_FOR_A_PATTERN


def add_values(
    values: Floats,
    grove: Grove,
    X: Cells,
    background: Cells | None = None,
    shares: Floats | None = None,
) -> None:
    """Add the grove's part to the values, which are (rows, players, outputs)."""
    shared = _shares_tables(len(X), values[0].size)
    most_bits = min(int(np.log2(len(X) / _ROWS_FOR_A_PATTERN)), _MOST_BITS) if shared else 0
    twigs = _Twigs(grove, most_bits)
    patterns, (player, share) = twigs.patterns(X), _conditions(grove)
    theirs = None if background is None else grove.failed(grove.turns(background))
    step = max(_BATCH_TWIGS, _BATCH_LOOK_UPS // len(X)) if shared else 4 * _BATCH_TWIGS
    for batch, leaves in twigs.batches(step, values[0].size if shared else 8):
        n = grove.conditions[leaves].max()
        if theirs is None or shares is None:
            chances = leaf_games.by_training_weight(share[leaves, :n].T)
        else:
            chances = leaf_games.by_background(theirs[leaves], shares, n)
        solved = _Solved(
            leaf_games.values_by_pattern(chances), player[leaves, :n], grove.value[leaves]
        )
        if shared:
            tables = twigs.tables(leaves, solved.by_player(values.shape[1]))
            values += _look_up(tables, patterns[batch]).reshape(values.shape)
        else:
            solved.add_each(values, patterns[batch])


@dataclass(frozen=True)
class _Solved:
    """Some leaves' games."""

    table: Floats  # (conditions, patterns, leaves), for leaves that are worth 1
    player: Indices  # (leaves, conditions)
    value: Floats  # (leaves, outputs)

    def by_player(self, players: int) -> Floats:
        """The values as (leaves, patterns, players × outputs)."""
        credit = (self.player[..., None] == np.arange(players))[..., None] * self.value[
            :, None, None
        ]
        return np.asarray(
            np.ascontiguousarray(self.table.T) @ credit.reshape(*self.player.shape, -1)
        )

    def add_each(self, values: Floats, patterns: Masks) -> None:
        """Look each leaf up by itself. This takes no longer for more players."""
        (leaves, n), outputs = self.player.shape, values.shape[2]
        places = self.player.T[..., None] * outputs + np.arange(outputs)
        credit = sparse.csc_array(
            (np.tile(self.value.ravel(), n), places.ravel(), np.arange(n * leaves + 1) * outputs),
            shape=(values[0].size, n * leaves),
        )
        table = self.table.reshape(n, -1)
        for rows in slices(len(values), _LOOKED_UP_CELLS // max(credit.shape)):
            entries = patterns[:, rows].astype(np.intp) * leaves + np.arange(leaves)[:, None]
            found = credit @ table.take(entries, axis=1).reshape(n * leaves, -1)
            values[rows] += found.T.reshape(values[rows].shape)


class _Twigs:
    """A grove cut into twigs, each of which goes by its top node."""

    def __init__(self, grove: Grove, most_bits: int) -> None:
        self.grove, self.most_bits = grove, most_bits
        below = np.zeros(len(grove.value), np.intp)  # the splits in each subtree
        for splits, left, right in reversed(grove.levels):
            below[grove.node[splits]] = 1 + below[left] + below[right]
        self.bits = grove.conditions + below
        self.is_inner = self.bits[grove.node] <= most_bits
        # The splits inside a twig take the bits after those of its conditions.
        self.top, place = np.arange(len(below)), grove.conditions.copy()
        for splits, _, _ in grove.levels:
            inner = splits.start + np.flatnonzero(self.is_inner[splits])
            node, lefts, rights = grove.node[inner], grove.left[inner], grove.right[inner]
            self.top[lefts] = self.top[rights] = self.top[node]
            place[lefts] = place[node] + 1
            place[rights] = place[lefts] + below[lefts]
        self.place = place[grove.node]
        turns = np.arange(2**most_bits) >> np.arange(most_bits + 1)[:, None] & 1 == 1
        self.failed_inside = grove.failed(turns.take(self.place, 0, mode="clip"), self.is_inner)
        leaves = np.flatnonzero(~grove.is_split & grove.value.any(axis=1))
        self.leaves = leaves[np.lexsort([self.top[leaves], self.bits[self.top[leaves]]])]
        self.first = np.flatnonzero(np.diff(self.top[self.leaves], prepend=-1, append=-1))
        self.tops = self.top[self.leaves[self.first[:-1]]]  # in order of their bits

    def patterns(self, X: Cells) -> Masks:
        """Each row's pattern, as (twigs, rows)."""
        grove, places = self.grove, range(self.most_bits)
        patterns = np.empty((len(self.tops), len(X)), grove.bit.dtype)
        by_place = [np.flatnonzero(self.is_inner & (self.place == place)) for place in places]
        for rows in slices(len(X), _PATTERN_CELLS // len(grove.value)):
            turns = grove.turns(X[rows])
            found = grove.failed(turns, ~self.is_inner)
            for place, splits in enumerate(by_place):
                found[self.top[grove.node[splits]]] |= turns[splits].view(np.uint8) * (1 << place)
            patterns[:, rows] = found[self.tops]
        return patterns

    def batches(self, most: int, columns: int) -> Iterator[tuple[slice, Indices]]:
        """Some twigs with equally many bits, and their leaves."""
        found = np.unique(self.bits[self.tops], return_index=True, return_counts=True)
        for bits, start, count in np.transpose(found).tolist():
            for block in slices(count, min(most, _BATCH_CELLS // (2**bits * columns))):
                batch = slice(start + block.start, start + block.stop)
                yield batch, self.leaves[self.first[batch.start] : self.first[batch.stop]]

    def tables(self, leaves: Indices, of_leaves: Floats) -> Floats:
        """The twigs' tables, each the sum of its leaves' tables."""
        top, leaf = self.top[leaves], np.arange(len(leaves))
        if (top == leaves).all():
            return of_leaves
        _, twig, counts = np.unique(top, return_inverse=True, return_counts=True)
        patterns = np.arange(2 ** self.bits[top[0]])
        failed = patterns & (2 ** self.grove.conditions[top, None] - 1)
        failed |= self.failed_inside[leaves, : len(patterns)]
        entries = np.full((len(counts), len(patterns), counts.max()), -1, np.int32)
        entries[twig, :, leaf - np.searchsorted(twig, twig)] = (
            leaf[:, None] * of_leaves.shape[1] + failed
        )
        sums = _sums(of_leaves, entries[entries >= 0], counts.repeat(len(patterns)))
        return sums.reshape(len(counts), len(patterns), -1)


def _conditions(grove: Grove) -> tuple[Indices, Floats]:
    """Each condition's player and share, as (nodes, slots). An unused slot is always met."""
    shape = len(grove.value), grove.conditions.max()
    player, share = np.empty(shape, np.intp), np.ones(shape)
    player[: grove.trees] = grove.player[0]
    for splits, left, right in grove.levels:
        node, slot, lefts = grove.node[splits], grove.slot[splits], grove.left_share[splits]
        for side, part in ((left, lefts), (right, 1 - lefts)):
            player[side], share[side] = player[node], share[node]
            children = np.arange(side.start, side.stop)
            player[children, slot] = grove.player[splits]
            share[children, slot] *= part
    return player, share


def _look_up(tables: Floats, patterns: Masks) -> Floats:
    """Each row's sum of one entry from each table."""
    entries = patterns.T.astype(np.int32, order="C")
    entries += np.arange(len(tables), dtype=np.int32) * tables.shape[1]
    return _sums(tables, entries, np.full(len(entries), len(tables)))


def _sums(tables: Floats, entries: NDArray[np.int32], counts: Indices) -> Floats:
    """Sums of the tables' rows, of so many entries each. A sparse product takes one pass."""
    rows = tables.reshape(-1, tables.shape[-1])
    starts = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=starts[1:])
    picks = sparse.csr_array(
        (np.ones(starts[-1]), entries.ravel(), starts), (len(counts), len(rows))
    )
    return np.asarray(picks @ rows)
