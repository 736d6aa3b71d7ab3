"""TreeSHAP leaf by leaf: a forest is a sum of leaves, and each plays a small game of its own.

With few rows, a leaf is solved for each row. With many, it is solved once for each pattern that a
row can show, and the rows look their values up. Looking up is then the main cost, so the leaves
of a small subtree share their tables. All that a subtree sees of a row is which conditions the row
fails on the way to it, and which way it would turn at each split inside. These bits are the
row's pattern.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.linalg.blas import daxpy

from maskshap.checks import Floats
from maskshap.fast.leaf_games import BackgroundGames, PathGames
from maskshap.fast.nodes import Masks, Nodes
from maskshap.fast.slices import slices
from maskshap.fast.terms import Terms
from maskshap.models.forms import Cells, Indices

MOST_CONDITIONS = 18  # with a background, as a leaf then has sums for all sets of them

# Found by timing.
_ROWS_FOR_A_PATTERN = 12  # of a shared table. A leaf's own table pays with 8 times fewer.
_FEWEST_ROWS = 300  # for tables: each look-up takes a microsecond to start
_MOST_SHARED_BITS = 7
_MOST_BITS = 12
_SOLVED_CELLS = 2**17
_TABLE_CELLS = 2**19
_LOOKED_UP_ROWS = 2**13


def cost(n: Indices, rows: int, others: int, outputs: int) -> Floats:
    """About how many nanoseconds a leaf of n conditions takes, with so many background rows."""
    solved = np.where(
        n <= _most_bits(rows), 2.0**n + (rows + 1000) * outputs / 6, rows * (1 + outputs / 8)
    )
    return np.asarray(2.0**n * n / 2 + 4 * others + 2 * n * solved)


def _most_bits(rows: int) -> float:
    """The most conditions that a leaf may have to get a table."""
    if rows < _FEWEST_ROWS:
        return 0
    return min(float(np.log2(8 * rows / _ROWS_FOR_A_PATTERN)), _MOST_BITS)


def add_values(
    values: Floats,
    nodes: Nodes,
    terms: Terms,
    X: Cells,
    background: Cells | None = None,
    shares: Floats | None = None,
) -> None:
    """Add the trees' part to the values, which are (outputs × terms, rows)."""
    theirs = None if background is None else nodes.failed(nodes.turns(background))
    games = _Games(nodes, terms, theirs, shares)
    most_bits = _most_bits(len(X))
    has_table = nodes.conditions[nodes.paying] <= most_bits
    shared_bits = int(min(most_bits - 3, _MOST_SHARED_BITS))
    if not has_table.any():
        _solve_each(values, games, nodes.paying, nodes.failed(nodes.turns(X)))
        return
    subtrees = _Subtrees(nodes, max(shared_bits, 0))
    patterns = subtrees.patterns(X)
    _solve_each(values, games, nodes.paying[~has_table], patterns)
    for bits, leaves in subtrees.batches(nodes.paying[has_table], terms.pairs):
        _look_up(values, *_tables(games, subtrees, leaves, bits), patterns)


@dataclass(frozen=True)
class _Games:
    """What it takes to set up any leaf's game, and to credit its values."""

    nodes: Nodes
    terms: Terms
    theirs: Masks | None  # the conditions that the background's rows fail
    shares: Floats | None

    def batches(
        self, leaves: Indices, rows: int = 0
    ) -> Iterator[tuple[Indices, PathGames | BackgroundGames]]:
        """Some leaves with equally many conditions, and their games.

        A batch is sized to be solved for so many rows or, without `rows`, for all its patterns.
        """
        conditions, pairs = self.nodes.conditions.take(leaves), self.terms.pairs
        for n in np.flatnonzero(np.bincount(conditions)).tolist():
            alike = leaves.compress(conditions == n)
            cells = len(Terms(n, pairs)) * max(rows or 2**n, n // 2)
            if self.theirs is not None:
                cells = max(cells, 2**n)
            for part in slices(len(alike), _SOLVED_CELLS // cells):
                batch = alike[part]
                if self.theirs is None or self.shares is None:
                    yield batch, PathGames(self.nodes.shares(batch, n), pairs)
                else:
                    yield batch, BackgroundGames(self.theirs[batch], self.shares, n, pairs)

    def credits(self, leaves: Indices, n: int) -> tuple[Indices, Floats]:
        """For each term, leaf and output: the row of the values that it adds to, and its factor."""
        places = self.terms.places(self.nodes.players_on_path[:n].take(leaves, axis=1))
        value = self.nodes.value.take(leaves, axis=0)
        outputs = np.arange(value.shape[1])
        targets = places[..., None] + len(self.terms) * outputs
        return targets, np.tile(value, (len(targets), 1))


def _summing(targets: Indices, factors: Floats) -> sparse.csc_array:
    """A matrix that adds row i of an array, times factors[i], to each of the rows targets[i]."""
    starts = np.arange(0, factors.size + 1, factors.shape[1])
    shape = int(targets.max()) + 1, len(factors)
    matrix = sparse.csc_array((factors.ravel(), targets.ravel(), starts), shape)
    if factors.shape[1] > 1:
        matrix.eliminate_zeros()  # a pure leaf pays to few of its classes
    return matrix


def _without_empty_rows(matrix: sparse.csc_array) -> tuple[Indices, sparse.csc_array]:
    """The numbers of the rows that have entries, and the matrix of those rows."""
    used, places = np.unique(matrix.indices, return_inverse=True)
    return used.astype(np.intp), sparse.csc_array(
        (matrix.data, places, matrix.indptr), (len(used), matrix.shape[1])
    )


def _solve_each(values: Floats, games: _Games, leaves: Indices, failed: Masks) -> None:
    """Solve these leaves for each row."""
    for batch, game in games.batches(leaves, values.shape[1]):
        matrix = _summing(*games.credits(batch, game.terms.n))
        used: slice | Indices = slice(matrix.shape[0])
        if matrix.shape[0] > matrix.nnz / 2:  # as with hundreds of players, or their pairs
            used, matrix = _without_empty_rows(matrix)
        for rows in slices(values.shape[1], 2 * _SOLVED_CELLS // matrix.shape[1]):
            solved = game.solve(failed[batch, rows])
            values[used, rows] += matrix @ solved.reshape(matrix.shape[1], -1)


class _Subtrees:
    """The trees cut into subtrees of few bits, and leaves. Each is known by its top node."""

    def __init__(self, nodes: Nodes, bits: int) -> None:
        self.nodes, self.bits = nodes, bits
        below = np.zeros(len(nodes), np.intp)  # the splits under each node, with its own
        for splits, left, right in reversed(nodes.levels):
            below[nodes.node[splits]] = 1 + below[left] + below[right]
        self.is_inner = (nodes.conditions + below)[nodes.node] <= bits
        # The splits inside a subtree take the bits after those of its conditions.
        self.top, place = np.arange(len(nodes)), nodes.conditions.copy()
        for splits, _, _ in nodes.levels:
            inner = splits.start + np.flatnonzero(self.is_inner[splits])
            node, lefts, rights = nodes.node[inner], nodes.left[inner], nodes.right[inner]
            self.top[lefts] = self.top[rights] = self.top[node]
            place[lefts] = place[node] + 1
            place[rights] = place[lefts] + below[lefts]
        self.place = place[nodes.node]
        turns = (np.arange(2**bits) >> np.arange(bits + 1)[:, None] & 1).astype(np.uint8)
        self._failed_inside = nodes.failed(turns.take(self.place, 0, mode="clip"), self.is_inner)

    def patterns(self, X: Cells) -> Masks:
        """Each row's pattern, as (nodes, rows). Only those of top nodes mean anything."""
        nodes = self.nodes
        turns = nodes.turns(X)
        patterns = nodes.failed(turns, ~self.is_inner)
        for place in range(self.bits):
            splits = np.flatnonzero(self.is_inner & (self.place == place))
            patterns[self.top[nodes.node[splits]]] |= turns[splits] * np.uint8(1 << place)
        return patterns

    def failed(self, leaves: Indices) -> Masks:
        """The conditions that each pattern of its subtree fails, as (leaves, patterns)."""
        above = 2 ** self.nodes.conditions[self.top[leaves], None] - 1
        inside = self._failed_inside[leaves].astype(np.intp)
        return np.asarray(np.arange(2**self.bits) & above | inside)

    def batches(self, leaves: Indices, pairs: bool) -> Iterator[tuple[int, Indices]]:
        """The leaves of some subtrees, after the number of bits that their tables have."""
        leaves = leaves[np.argsort(self.top[leaves], kind="stable")]
        widths = np.maximum(self.nodes.conditions[leaves], self.bits)
        for bits in np.unique(widths).tolist():
            alike = leaves[widths == bits]
            n = int(self.nodes.conditions[alike].max())
            cells = 2**bits * len(Terms(n, pairs)) * self.nodes.value.shape[1]
            for part in slices(len(alike), _TABLE_CELLS // cells):
                yield bits, alike[part]


def _tables(
    games: _Games, subtrees: _Subtrees, leaves: Indices, bits: int
) -> tuple[Floats, Indices, Indices]:
    """A table for each subtree and each row of the values that it adds to, subtree by subtree.

    Returns the tables as (tables, patterns), and each one's top node and row of the values.
    """
    count = len(games.terms) * games.nodes.value.shape[1]  # of the rows of the values
    conditions = games.nodes.conditions[leaves]
    sizes = conditions * (conditions + 1) // 2 if games.terms.pairs else conditions
    solved, end, credits = np.empty((sizes.sum(), 2**bits)), 0, []
    for batch, game in games.batches(leaves):
        n, start, end = game.terms.n, end, end + len(game.terms) * len(batch)
        every = np.arange(2**n, dtype=games.nodes.bit.dtype)
        own = game.solve(np.tile(every, (len(batch), 1))).reshape(len(game.terms), -1)
        # From the leaf's own patterns to those of its subtree, which may be the leaf alone.
        cells = subtrees.failed(batch) if bits == subtrees.bits else np.arange(2**n)
        cells = cells + 2**n * np.arange(len(batch))[:, None]
        own.take(cells.ravel(), axis=1, out=solved[start:end].reshape(len(own), -1), mode="wrap")
        targets, factors = games.credits(batch, n)
        credits.append(((subtrees.top[batch, None] * count + targets).ravel(), factors))
    targets, factors = map(np.concatenate, zip(*credits, strict=True))
    used, matrix = _without_empty_rows(_summing(targets, factors))
    return matrix @ solved, *np.divmod(used, count)


def _look_up(
    values: Floats, tables: Floats, tops: Indices, targets: Indices, patterns: Masks
) -> None:
    """Add to each row's values the entry for its pattern in each table."""
    starts = np.flatnonzero(np.diff(tops, prepend=-1, append=-1)).tolist()
    for rows in slices(values.shape[1], _LOOKED_UP_ROWS):
        totals, places = values[:, rows], targets.tolist()
        for start, end in pairwise(starts):
            pattern = patterns[tops[start], rows].astype(np.intp)
            found = tables[start:end].take(pattern, axis=1, mode="wrap")
            for place, entries in zip(places[start:end], found, strict=True):
                daxpy(entries, totals[place])  # `+=`, but too brief to make way for other threads
