"""A forest as a sum of leaves, each of which pays its value to the rows that meet its conditions.

A path has one condition for each feature on it: to turn its way at all that feature's splits.
The condition goes by the number of the node where it was last narrowed.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.slices import slices
from maskshap.models.forms import Flags, Forest, Indices, Tree

Bits: TypeAlias = NDArray[np.uint8]  # (conditions, rows ÷ 8): which rows meet which conditions
Level: TypeAlias = tuple[Indices, Indices]  # the splits at one depth, and what each narrows

_GROVE_NODES = 2**14
_BATCH_LEAVES = 2**8
_COMPARED_CELLS = 2**16


@dataclass(frozen=True)
class Leaves:
    """Leaves that have n conditions each. All fields but `value` are (n, leaves)."""

    conditions: Indices
    feature: Indices
    share: Floats  # the product of the weight shares at that feature's splits
    value: Floats  # (leaves, outputs)


@dataclass(frozen=True)
class Grove:
    """A few trees, as a constant plus batches of leaves."""

    constant: Floats
    batches: list[Leaves]
    nodes: Tree
    levels: list[Level]
    outputs: slice

    def met(self, X: Floats) -> Bits:
        """The conditions that each row meets."""
        tree, rows = self.nodes, len(X)
        columns = np.ascontiguousarray(X.T)
        met = np.full((len(tree.left) + 1, (rows + 7) // 8), 255, np.uint8)
        has_nan = np.isnan(columns).any()
        for splits, narrowed in self.levels:
            for block in slices(len(splits), _COMPARED_CELLS // rows):
                split, before = splits[block], met[narrowed[block]]
                x = columns[tree.feature[split]]
                goes_left = x <= tree.threshold[split, None]
                for place, node in enumerate(split.tolist() if tree.categories else ()):
                    if node in tree.categories:
                        goes_left[place] = np.isin(np.trunc(x[place]), tree.categories[node])
                if has_nan:
                    goes_left |= np.isnan(x) & tree.missing_left[split, None]
                left = np.packbits(goes_left, axis=1)
                met[tree.left[split]], met[tree.right[split]] = before & left, before & ~left
        return met


def unpacked(met: Bits, rows: slice) -> Flags:
    """The bits of these rows, one to a byte."""
    flags = np.unpackbits(met[..., rows.start // 8 : (rows.stop + 7) // 8], axis=-1).view(bool)
    return flags[..., rows.start % 8 :][..., : rows.stop - rows.start]


def bits_at(met: Bits, leaf: Indices, row: Indices) -> Flags:
    """From the bits of (n, leaves, rows), those of single pairs of a leaf and a row."""
    octets = met.reshape(len(met), -1).take(leaf * met.shape[2] + (row >> 3), axis=1)
    return np.asarray(octets & np.uint8(128) >> (row.astype(np.uint8) & 7) != 0)


def groves(forest: Forest, players: Indices) -> Iterator[Grove]:
    """The forest's trees, a bounded number of nodes at a time, and at least one tree."""
    for output in sorted({tree.output for tree in forest.trees}):
        trees = [tree for tree in forest.trees if tree.output == output]
        group = np.cumsum([len(tree.left) for tree in trees]) // _GROVE_NODES
        for number in np.unique(group):
            nodes, roots, constant = _joined([trees[i] for i in np.flatnonzero(group == number)])
            batches, levels = _walk(nodes, roots, players)
            yield Grove(constant, batches, nodes, levels, slice(output, output + len(constant)))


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
    is_leaf, root = nodes.left < 0, np.repeat(roots, sizes)
    constants = nodes.value[np.lexsort([nodes.value[:, -1], ~is_leaf, root])[roots]]
    nodes.value[:] -= np.repeat(constants, sizes, axis=0)
    nodes.left[~is_leaf] += root[~is_leaf]
    nodes.right[:] += root
    return nodes, roots, constants.sum(axis=0)


def _walk(tree: Tree, roots: Indices, players: Indices) -> tuple[list[Leaves], list[Level]]:
    """Go down all trees at once, level by level. Each split narrows one condition of its path."""
    count = len(tree.left) + 1  # the extra condition, at −1, asks for nothing and pads the paths
    feature, share = np.full(count, -1), np.ones(count)
    levels, ends = [], defaultdict(list)
    nodes, paths = roots, np.full((len(roots), 1), -1)
    while len(nodes):
        lengths, splits = (paths >= 0).sum(axis=1), tree.left[nodes] >= 0
        pays = ~splits & tree.value[nodes].any(axis=1)
        for length in np.unique(lengths[pays]):
            chosen = pays & (lengths == length)
            ends[length].append(np.column_stack([nodes[chosen], paths[chosen, :length]]))
        nodes, paths, lengths = nodes[splits], paths[splits], lengths[splits]
        if (lengths == paths.shape[1]).any():
            paths = np.column_stack([paths, np.full(len(paths), -1)])
        seen = feature[paths] == players[tree.feature[nodes], None]
        slot = np.where(seen.any(axis=1), seen.argmax(axis=1), lengths)
        narrowed = paths[np.arange(len(nodes)), slot]
        levels.append((nodes, narrowed))
        children = np.stack([tree.left[nodes], tree.right[nodes]])
        weight = tree.weight[children]
        weight[:, ~weight.any(axis=0)] = 1  # no training row came here
        feature[children] = players[tree.feature[nodes]]
        share[children] = share[narrowed] * weight / weight.sum(axis=0)
        nodes, paths = children.ravel(), np.tile(paths, (2, 1))
        paths[np.arange(len(nodes)), np.tile(slot, 2)] = nodes
    batches = []
    for found in map(np.concatenate, ends.values()):
        for block in slices(len(found), _BATCH_LEAVES):
            leaves, conditions = found[block, 0], np.ascontiguousarray(found[block, 1:].T)
            batches.append(
                Leaves(conditions, feature[conditions], share[conditions], tree.value[leaves])
            )
    return batches, levels
