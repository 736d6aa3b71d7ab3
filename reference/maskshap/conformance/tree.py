"""A case's tree: building one, and following rows down it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas import tree_path
from maskshap.formulas.arrays import Rows, Table


@dataclass(frozen=True)
class Tree(tree_path.Tree):
    """With classes, `value` has a column for each."""

    # For each node, the codes that go left, or none if it splits on its threshold.
    # A tree without categorical splits has no entries at all.
    categories: tuple[tuple[int, ...], ...] = ()

    def codes(self, node: int) -> tuple[int, ...]:
        return self.categories[node] if self.categories else ()


def goes_left(tree: Tree, node: int, X: Table) -> NDArray[np.bool_]:
    x, codes = X[:, tree.feature[node]], tree.codes(node)
    known = np.isin(x, codes) if codes else x <= tree.threshold[node]
    return np.where(np.isnan(x), tree.missing_left[node] == 1, known)


def child_of(tree: Tree, node: int, X: Table) -> Rows:
    return np.asarray(np.where(goes_left(tree, node, X), tree.left[node], tree.right[node]))


def leaves_reached(tree: Tree, X: Table) -> Rows:
    reached = np.zeros(len(X), dtype=np.intp)
    for node in from_the_root(tree):
        if tree.left[node] != -1 and (rows := np.flatnonzero(reached == node)).size:
            reached[rows] = child_of(tree, node, X[rows])
    return reached


def from_the_root(tree: Tree) -> Iterator[int]:
    """The nodes level by level, with each right child just after its sibling."""
    queue = [0]
    for node in queue:
        yield node
        if tree.left[node] != -1:
            queue += [int(tree.left[node]), int(tree.right[node])]


def leaf(value: Any, weight: float) -> Tree:
    """A tree of one node."""
    none, zero = np.array([-1]), np.array([0])
    weights, values = np.array([weight], float), np.array([value], float)
    return Tree(none, none, none, np.zeros(1), zero, weights, values)


def split(
    feature: int,
    threshold: float,
    left: Tree,
    right: Tree,
    missing_left: int = 0,
    codes: tuple[int, ...] = (),
) -> Tree:
    """Two trees under a new root.

    >>> split(0, 0.5, leaf(0, 1), leaf(4, 3)).value
    array([3., 0., 4.])
    """
    second = 1 + len(left.left)
    weight = left.weight[0] + right.weight[0]
    mean = (left.weight[0] * left.value[0] + right.weight[0] * right.value[0]) / weight
    below = [side.codes(node) for side in (left, right) for node in range(len(side.left))]

    def moved(children: Rows, by: int) -> Rows:
        return np.where(children == -1, -1, children + by)

    return Tree(
        left=np.r_[1, moved(left.left, 1), moved(right.left, second)],
        right=np.r_[second, moved(left.right, 1), moved(right.right, second)],
        feature=np.r_[feature, left.feature, right.feature],
        threshold=np.r_[threshold, left.threshold, right.threshold],
        missing_left=np.r_[missing_left, left.missing_left, right.missing_left],
        weight=np.r_[weight, left.weight, right.weight],
        value=np.concatenate([[mean], left.value, right.value]),
        categories=(codes, *below) if codes or any(below) else (),
    )


def pruned(tree: Tree, cut: int, node: int = 0) -> Tree:
    """The tree from `node` down, with the node `cut` made a leaf."""
    if node == cut or tree.left[node] == -1:
        return leaf(tree.value[node], tree.weight[node])
    left, right = pruned(tree, cut, tree.left[node]), pruned(tree, cut, tree.right[node])
    feature, threshold = tree.feature[node], tree.threshold[node]
    return split(feature, threshold, left, right, tree.missing_left[node], tree.codes(node))
