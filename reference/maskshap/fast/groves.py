"""A few trees as one table of nodes, in order of depth, so that numpy can take a level at a time.

A path sets one condition for each player on it: to turn its way at all of that player's splits.
Conditions are numbered in the order in which their players first appear. That number is the slot.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.slices import slices
from maskshap.models.forms import Cells, Flags, Forest, Indices, Tree

Masks: TypeAlias = NDArray[Any]  # a bit for each slot; past 64 slots, Python's own integers
Level: TypeAlias = tuple[slice, slice, slice]  # splits, and their left and right children

_COMPARED_CELLS = 2**16


class Grove:
    """Nodes are numbered by depth, and so are the splits among them. Roots come first."""

    def __init__(self, tree: Tree, roots: Indices, players: Indices) -> None:
        self._tree, self._roots, self._players = tree, roots, players
        self.trees = len(roots)
        self._origin, self.levels = _by_depth(tree, roots)
        # For each node:
        self.value = tree.value.take(self._origin, axis=0)
        self.is_split = tree.left[self._origin] >= 0
        self.conditions = np.zeros(len(self.value), np.intp)  # how many its path sets
        # For each split:
        self.node = np.flatnonzero(self.is_split)
        self.left, self.right = children = self._children()
        split = self._origin[self.node]
        self.feature = tree.feature[split]
        self.player = players[self.feature]
        self.threshold, self.missing_left = tree.threshold[split], tree.missing_left[split]
        self.left_share = _share(*tree.weight.take(self._origin.take(children)))
        self.slot = np.empty(len(split), np.intp)
        self.share = np.empty(len(split))  # that its player's earlier splits have let through
        self._number_conditions()

    def _children(self) -> Indices:
        children = np.empty((2, len(self.node)), np.intp)
        for splits, left, right in self.levels:
            children[:, splits] = np.arange(left.start, right.stop).reshape(2, -1)
        return children

    def _number_conditions(self) -> None:
        narrowed = self._narrowed()
        slot, share = np.zeros(len(self.value), np.intp), np.ones(len(self.value))
        for splits, left, right in self.levels:
            earlier, count = narrowed[splits], self.conditions[self.node[splits]]
            is_new = earlier < self.trees
            self.slot[splits] = slot[left] = slot[right] = np.where(is_new, count, slot[earlier])
            self.conditions[left] = self.conditions[right] = count + is_new
            self.share[splits] = share[earlier]
            share[left] = self.share[splits] * self.left_share[splits]
            share[right] = self.share[splits] - share[left]

    def _narrowed(self) -> Indices:
        """For each split, the last node on its path that its player chose, or else the root."""
        parent, chooser = np.zeros(len(self.value), np.intp), np.zeros(len(self.value), np.int32)
        for splits, left, right in self.levels:
            parent[left] = parent[right] = self.node[splits]
            chooser[left] = chooser[right] = self.player[splits]
        found = self.node.copy()
        looking, nodes, players = np.arange(len(found)), self.node, self.player.astype(np.int32)
        while len(looking):
            (going,) = ((chooser.take(nodes) != players) & (nodes >= self.trees)).nonzero()
            looking, players = looking.take(going), players.take(going)
            found[looking] = nodes = parent.take(nodes.take(going))
        return found

    @cached_property
    def bit(self) -> Masks:
        """Each split's slot as a mask."""
        dtype = np.min_scalar_type(2 ** int(self.conditions.max()) - 1)
        return np.asarray(np.ones(1, dtype) << self.slot.astype(dtype))

    def expected(self) -> Floats:
        """The sum of the trees' mean leaves, by training weight."""
        mean = self.value.copy()
        for splits, left, right in reversed(self.levels):
            share = self.left_share[splits, None]
            mean[self.node[splits]] = share * mean[left] + (1 - share) * mean[right]
        return np.asarray(mean[: self.trees].sum(axis=0))

    def only(self, leaves: Flags) -> "Grove":
        """The same trees, with all other leaves worth 0 and the branches to them cut off."""
        needed = leaves.copy()
        for splits, left, right in reversed(self.levels):
            needed[self.node[splits]] = needed[left] | needed[right]
        lefts, value = self._tree.left.copy(), self._tree.value.copy()
        lefts[self._origin[~needed]], value[self._origin[~needed]] = -1, 0
        tree = replace(self._tree, left=lefts, value=value)
        return Grove(tree, self._roots[needed[: self.trees]], self._players)

    def goes_left(self, splits: Indices, x: Cells, gaps: bool) -> Flags:
        """Whether values go left, given as (rows, splits). `gaps` says if any may be NaN."""
        left = x <= self.threshold.take(splits)
        if self._tree.categories:
            members, start, size = self._sets
            by_set = np.flatnonzero(size.take(splits))
            sets = splits.take(by_set)
            codes = np.fmin(np.fmax(x[:, by_set], -1), size.take(sets) - 1).astype(np.intp)
            left[:, by_set] = members.take(start.take(sets) + codes)
        if gaps:
            left |= np.isnan(x) & self.missing_left.take(splits)
        return np.asarray(left)

    @cached_property
    def _sets(self) -> tuple[Flags, Indices, Indices]:
        """A flag for each code of each set. Each set ends with a False, for all other numbers."""
        sets = [self._tree.categories.get(node) for node in self._origin[self.node].tolist()]
        size = np.array([0 if codes is None else codes.max(initial=-1) + 2 for codes in sets], int)
        start, members = np.cumsum(size) - size, np.zeros(size.sum(), bool)
        for split in np.flatnonzero(size):
            members[start[split] + sets[split]] = True
        return members, start, size

    def turns(self, X: Cells) -> Flags:
        """Whether each row would go left at each split, as (splits, rows)."""
        columns, gaps = np.ascontiguousarray(X.T), bool(np.isnan(X).any())
        turns = np.empty((len(self.node), len(X)), bool)
        for block in slices(len(turns), _COMPARED_CELLS // len(X)):
            x = columns.take(self.feature[block], axis=0)
            turns[block] = self.goes_left(np.arange(block.start, block.stop), x.T, gaps).T
        return turns

    def failed(self, turns: Flags, among: Flags | None = None) -> Masks:
        """The conditions that each row fails, as (nodes, rows), at all splits or among some."""
        failed = np.zeros((len(self.value), turns.shape[1]), self.bit.dtype)
        for level, _, _ in self.levels:
            splits = level if among is None else level.start + np.flatnonzero(among[level])
            before, bit = failed.take(self.node[splits], axis=0), self.bit[splits, None]
            if_left = turns[splits].view(np.uint8).astype(bit.dtype, copy=False) * bit
            failed[self.right[splits]] = before | if_left
            if_left ^= bit
            before |= if_left
            failed[self.left[splits]] = before
        return failed


def _by_depth(tree: Tree, roots: Indices) -> tuple[Indices, list[Level]]:
    """The nodes level by level: the left children of the level above, and then the right ones."""
    found, levels, splits, nodes = [roots], [], 0, len(roots)
    while count := len(parents := found[-1][tree.left[found[-1]] >= 0]):
        found.append(np.concatenate([tree.left[parents], tree.right[parents]]))
        middle, end = nodes + count, nodes + 2 * count
        levels.append((slice(splits, splits + count), slice(nodes, middle), slice(middle, end)))
        splits, nodes = splits + count, end
    return np.concatenate(found), levels


def _share(left: Floats, right: Floats) -> Floats:
    """Half, where no training row came."""
    both = left + right
    return np.asarray(np.divide(left, both, out=np.full(len(both), 0.5), where=both != 0))


@dataclass(frozen=True)
class Part:
    """A grove and a constant, which add to some of a forest's outputs."""

    grove: Grove
    constant: Floats
    outputs: slice


def parts(forest: Forest, players: Indices, nodes: int) -> Iterator[Part]:
    """The forest's trees, about so many nodes at a time, and at least one tree."""
    for output in sorted({tree.output for tree in forest.trees}):
        trees = [tree for tree in forest.trees if tree.output == output]
        group = np.cumsum([len(tree.left) for tree in trees]) // nodes
        for number in np.unique(group):
            joined, roots, constant = _joined([trees[i] for i in np.flatnonzero(group == number)])
            joined = replace(joined, threshold=_rounded_down(joined.threshold, forest.precision))
            yield Part(
                Grove(joined, roots, players), constant, slice(output, output + len(constant))
            )


def _joined(trees: list[Tree]) -> tuple[Tree, Indices, Floats]:
    """All nodes in one table, the roots, and the sum of the constants taken out of the trees.

    Each tree is lowered by its least leaf. So leaves near 1e9 keep their precision, and the pure
    leaves of one class become zeros, which need no work.
    """
    sizes = [len(tree.left) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    arrays = ("left", "right", "feature", "threshold", "missing_left", "weight", "value")
    nodes = Tree(
        **{name: np.concatenate([getattr(tree, name) for tree in trees]) for name in arrays},
        categories={
            root + node: codes
            for tree, root in zip(trees, roots.tolist(), strict=True)
            for node, codes in tree.categories.items()
        },
        output=trees[0].output,
    )
    constant = np.zeros(nodes.value.shape[1])
    for root, size in zip(roots.tolist(), sizes, strict=True):
        left, right, value = (x[root : root + size] for x in (nodes.left, nodes.right, nodes.value))
        is_split = left >= 0
        least = value[np.where(is_split, np.inf, value[:, -1]).argmin()].copy()
        value -= least
        constant += least
        left += root * is_split
        right += root
    return nodes, roots, constant


def _rounded_down(thresholds: Cells, precision: type[np.floating]) -> Cells:
    """Thresholds in the rows' own precision, which part the rows as before."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(precision)
        return np.nextafter(near, -np.inf, out=near, where=near > thresholds)
