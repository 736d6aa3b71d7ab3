"""Some trees as one table of nodes, in order of depth, so that numpy can take a level at a time.

A path sets one condition for each player on it: to turn its way at all of that player's splits.
Conditions are numbered in the order in which their players first appear. That number is the slot.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.slices import slices
from maskshap.models.forms import Cells, Flags, Indices
from maskshap.models.tree import Tree

Masks: TypeAlias = NDArray[Any]  # a bit for each slot; past 64 slots, Python's own integers
Level: TypeAlias = tuple[slice, slice, slice]  # splits, and their left and right children

_COMPARED_CELLS = 2**16


class Nodes:
    """Nodes are numbered by depth, and so are the splits among them. Roots come first."""

    def __init__(self, tree: Tree, roots: Indices, players: Indices) -> None:
        self._tree, self._roots, self._players = tree, roots, players
        self.trees = len(roots)
        self._origin, self.levels = _by_depth(tree, roots)
        # For each node:
        self.value = tree.value.take(self._origin, axis=0)
        self.is_split = tree.left.take(self._origin) >= 0
        self.conditions = np.zeros(len(self), np.intp)  # how many its path sets
        # For each split:
        self.node = np.flatnonzero(self.is_split)
        self.left, self.right = self._children()
        split = self._origin.take(self.node)
        self.feature = tree.feature.take(split)
        self.player = players.take(self.feature)
        self.threshold, self.missing_left = tree.threshold.take(split), tree.missing_left[split]
        self.slot = np.empty(len(split), np.intp)
        # For each slot and node:
        self.players_on_path = self._number_conditions()

    def __len__(self) -> int:
        return len(self.value)

    def _children(self) -> Indices:
        children = np.empty((2, len(self.node)), np.intp)
        for splits, left, right in self.levels:
            children[:, splits] = np.arange(left.start, right.stop).reshape(2, -1)
        return children

    def _number_conditions(self) -> Indices:
        """Fill in `slot` and `conditions`, and return each slot's player, or −1 if it has none."""
        count = int(self._players.max()) + 1
        slots = np.arange(min(len(self.levels), count), dtype=np.min_scalar_type(-count))[:, None]
        on_path = np.full((len(slots), len(self)), -1, slots.dtype)
        for depth, (splits, left, right) in enumerate(self.levels, 1):
            node, player = self.node[splits], self.player[splits].astype(slots.dtype)
            above, so_far = on_path[:depth].take(node, axis=1), self.conditions.take(node)
            is_its_own = above == player
            is_new = ~is_its_own.any(axis=0)
            slot = self.slot[splits] = (is_its_own * slots[:depth]).max(axis=0) + is_new * so_far
            above.put(slot * len(node) + np.arange(len(node)), player)
            on_path[:depth, left] = on_path[:depth, right] = above
            self.conditions[left] = self.conditions[right] = so_far + is_new
        return on_path

    @cached_property
    def paying(self) -> Indices:
        """The leaves that have something to share out, and someone to share it among."""
        return np.flatnonzero(~self.is_split & self.value.any(axis=1) & (self.conditions > 0))

    @cached_property
    def bit(self) -> Masks:
        """Each split's slot as a mask."""
        dtype = np.min_scalar_type(2 ** int(self.conditions.max()) - 1)
        return np.asarray(np.ones(1, dtype) << self.slot.astype(dtype))

    @cached_property
    def left_share(self) -> Floats:
        """Of each split's training weight. Half, where no training row came."""
        weight = self._tree.weight.take(self._origin)
        left = weight.take(self.left)
        both = left + weight.take(self.right)
        return np.asarray(np.divide(left, both, out=np.full(len(both), 0.5), where=both != 0))

    @cached_property
    def _narrowed(self) -> tuple[Indices, Floats]:
        """The last node that narrowed each (slot, node), and the share that it lets through."""
        last = np.zeros((self.conditions.max(), len(self)), np.min_scalar_type(len(self)))
        share = np.ones(len(self))
        for depth, (splits, left, right) in enumerate(self.levels, 1):
            above, count = last[:depth].take(self.node[splits], axis=1), left.stop - left.start
            cells = self.slot[splits] * count + np.arange(count)
            so_far = share.take(above.take(cells))
            share[left] = so_far * self.left_share[splits]
            share[right] = so_far - share[left]
            for side in (left, right):
                above.put(cells, np.arange(side.start, side.stop))
                last[:depth, side] = above
        return last, share

    def shares(self, leaves: Indices, n: int) -> Floats:
        """The share of the training weight that meets each condition, as (n, leaves)."""
        last, share = self._narrowed
        return share.take(last[:n].take(leaves, axis=1))

    def shares_so_far(self) -> Floats:
        """For each split, the share that its player's earlier splits have let through."""
        last, share = self._narrowed
        return share.take(last.take(self.slot * len(self) + self.node))

    def expected(self) -> Floats:
        """The sum of the trees' mean leaves, by training weight."""
        reach = np.ones(len(self))
        for splits, left, right in self.levels:
            here = reach.take(self.node[splits])
            reach[left] = here * self.left_share[splits]
            reach[right] = here - reach[left]
        reach[self.node] = 0
        return np.asarray(reach @ self.value)

    def only(self, leaves: Indices) -> "Nodes":
        """The same trees, with all other leaves worth 0 and the branches to them cut off."""
        needed = np.zeros(len(self), bool)
        needed[leaves] = True
        for splits, left, right in reversed(self.levels):
            needed[self.node[splits]] = needed[left] | needed[right]
        lefts, value = self._tree.left.copy(), self._tree.value.copy()
        lefts[self._origin[~needed]], value[self._origin[~needed]] = -1, 0
        tree = replace(self._tree, left=lefts, value=value)
        return Nodes(tree, self._roots[needed[: self.trees]], self._players)

    def goes_left(self, splits: Indices, x: Cells, has_nan: bool) -> Flags:
        """Whether values go left, given as (rows, splits). `has_nan` says if any may be NaN."""
        left = x <= self.threshold.take(splits)
        if self._tree.categories:
            members, start, size = self._sets
            by_set = np.flatnonzero(size.take(splits))
            sets = splits.take(by_set)
            codes = np.fmin(np.fmax(x[:, by_set], -1), size.take(sets) - 1).astype(np.intp)
            left[:, by_set] = members.take(start.take(sets) + codes)
        if has_nan:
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

    def turns(self, X: Cells) -> NDArray[np.uint8]:
        """1 where a row would go left at a split, and else 0, as (splits, rows)."""
        columns, has_nan = np.ascontiguousarray(X.T), bool(np.isnan(X).any())
        turns = np.empty((len(self.node), len(X)), bool)
        for block in slices(len(turns), _COMPARED_CELLS // len(X)):
            x = columns.take(self.feature[block], axis=0)
            turns[block] = self.goes_left(np.arange(block.start, block.stop), x.T, has_nan).T
        return turns.view(np.uint8)

    def failed(self, turns: NDArray[np.uint8], among: Flags | None = None) -> Masks:
        """The conditions that each row fails, as (nodes, rows), at all splits or among some."""
        failed = np.zeros((len(self), turns.shape[1]), self.bit.dtype)
        for level, left, right in self.levels:
            splits: Any = level
            if among is not None:
                splits = level.start + np.flatnonzero(among[level])
                left, right = self.left[splits], self.right[splits]
            before, bit = failed.take(self.node[splits], axis=0), self.bit[splits, None]
            if_left = turns[splits].astype(bit.dtype, copy=False) * bit
            failed[right] = before | if_left
            if_left ^= bit
            before |= if_left
            failed[left] = before
        return failed


def _by_depth(tree: Tree, roots: Indices) -> tuple[Indices, list[Level]]:
    """The nodes level by level: the left children of the level above, and then the right ones."""
    found, levels, splits, nodes = [roots], [], 0, len(roots)
    while count := len(parents := found[-1].compress(tree.left.take(found[-1]) >= 0)):
        found.append(np.concatenate([tree.left.take(parents), tree.right.take(parents)]))
        middle, end = nodes + count, nodes + 2 * count
        levels.append((slice(splits, splits + count), slice(nodes, middle), slice(middle, end)))
        splits, nodes = splits + count, end
    return np.concatenate(found), levels


def joined(
    trees: list[Tree], players: Indices, precision: type[np.floating]
) -> tuple[Nodes, Floats]:
    """The nodes of all these trees, and the sum of the constants that are taken out of them.

    Each tree is lowered by its least leaf. So leaves near 1e9 keep their precision, and the pure
    leaves of one class become zeros, which need no work.
    """
    sizes = np.array([len(tree.left) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    left, right, feature, threshold, missing_left, weight, value = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("left", "right", "feature", "threshold", "missing_left", "weight", "value")
    )
    categories = {
        root + node: codes
        for tree, root in zip(trees, roots.tolist(), strict=True)
        for node, codes in tree.categories.items()
    }
    is_split, root_of, value = left >= 0, roots.repeat(sizes), value.reshape(len(left), -1)
    height = np.where(is_split, np.inf, value[:, -1])
    lowest = np.flatnonzero(height == np.minimum.reduceat(height, roots).repeat(sizes))
    least = value[lowest[lowest.searchsorted(roots)]]
    value -= least.repeat(sizes, axis=0)
    left += root_of * is_split
    right += root_of
    threshold, missing_left = _rounded_down(threshold, precision), missing_left.astype(bool)
    tree = Tree(left, right, feature, threshold, missing_left, weight, value, categories)
    return Nodes(tree, roots, players), least.sum(axis=0)


def _rounded_down(thresholds: Cells, precision: type[np.floating]) -> Cells:
    """Thresholds in the rows' own precision, which part the rows as before."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(precision)
        too_high = np.flatnonzero(near > thresholds)
        near[too_high] = np.nextafter(near[too_high], -np.inf)
    return near
