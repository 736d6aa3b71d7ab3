"""A forest as a sum of boxes: a leaf pays its value to the rows that meet all its conditions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Flags, Indices, Tree

_GROUP_NODES = 2**15


@dataclass(frozen=True)
class Leaves:
    """Leaves with the same number of conditions: one for each feature on the path from the root.

    All fields but `value` are (conditions, leaves).
    """

    feature: Indices
    low: Floats  # the condition is low < x ≤ high
    high: Floats
    takes_nan: Flags
    share: Floats  # the product of the weight shares at this feature's splits
    value: Floats  # (leaves, outputs)

    def __getitem__(self, part: slice) -> "Leaves":
        conditions = self.feature, self.low, self.high, self.takes_nan, self.share
        return Leaves(*(field[:, part] for field in conditions), self.value[part])

    def met(self, columns: Floats) -> Flags:
        """Which conditions each row meets, as (conditions, leaves, rows), from X transposed."""
        x = columns[self.feature]
        met = (x > self.low[..., None]) & (x <= self.high[..., None])
        if np.isnan(columns).any():
            met |= np.isnan(x) & self.takes_nan[..., None]
        return met


def leaves_of(trees: list[Tree]) -> Iterator[Leaves]:
    """The leaves of all trees that split, read a bounded number of nodes at a time."""
    group = np.cumsum([len(tree.left) for tree in trees]) // _GROUP_NODES
    for number in np.unique(group):
        yield from _walk([trees[i] for i in np.flatnonzero(group == number)])


def _walk(trees: list[Tree]) -> Iterator[Leaves]:
    """Go down all trees at once, level by level, narrowing one condition at each step."""
    sizes = [len(tree.left) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    all_nodes = Tree(*map(np.concatenate, zip(*(vars(t).values() for t in trees), strict=True)))
    splits = all_nodes.left >= 0
    children = np.stack([all_nodes.left, all_nodes.right]) + np.repeat(roots, sizes)

    # A node's condition is on its parent's feature. The extra last one is the empty condition.
    count = len(splits) + 1
    feature, takes_nan, share = np.full(count, -1), np.ones(count, bool), np.ones(count)
    low, high = np.full(count, -np.inf), np.full(count, np.inf)
    nodes, paths = roots, np.full((len(roots), 1), -1)  # the conditions that hold at each node
    found: dict[int, list[tuple[Indices, Indices]]] = {}
    while len(nodes):
        lengths = (paths >= 0).sum(axis=1)
        ends = ~splits[nodes]
        for length in np.unique(lengths[ends]):
            chosen = ends & (lengths == length)
            found.setdefault(length, []).append((nodes[chosen], paths[chosen, :length]))
        nodes, paths, lengths = nodes[~ends], paths[~ends], lengths[~ends]
        if (lengths == paths.shape[1]).any():
            paths = np.column_stack([paths, np.full(len(paths), -1)])
        seen = feature[paths] == all_nodes.feature[nodes, None]
        slot = np.where(seen.any(axis=1), seen.argmax(axis=1), lengths)
        old, both = paths[np.arange(len(nodes)), slot], children[:, nodes]
        threshold, missing_left = all_nodes.threshold[nodes], all_nodes.missing_left[nodes]
        feature[both] = all_nodes.feature[nodes]
        low[both] = low[old], np.maximum(low[old], threshold)
        high[both] = np.minimum(high[old], threshold), high[old]
        takes_nan[both] = takes_nan[old] & [missing_left, ~missing_left]
        share[both] = share[old] * all_nodes.weight[both] / all_nodes.weight[both].sum(axis=0)
        nodes, paths = both.ravel(), np.tile(paths, (2, 1))
        paths[np.arange(len(nodes)), np.tile(slot, 2)] = nodes
    for parts in found.values():
        leaves, paths = map(np.concatenate, zip(*parts, strict=True))
        conditions = (field[paths.T] for field in (feature, low, high, takes_nan, share))
        yield Leaves(*conditions, all_nodes.value[leaves])
