"""The model that a case explains: plain fields, so that any language can predict from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.formulas.arrays import Rows, Table, Vector
from maskshap.formulas.tree_path import Tree


@dataclass(frozen=True)
class Term:
    """A coefficient times the product of some features. With none, it is an intercept."""

    coefficient: float
    features: Rows


@dataclass(frozen=True)
class Model:
    """The sum of some terms and some trees.

    >>> Model(terms=(Term(8.0, np.array([0, 1])),)).predict([[1, 1], [2, 3]])
    array([ 8., 48.])
    """

    terms: tuple[Term, ...] = ()
    trees: tuple[Tree, ...] = ()

    def predict(self, data: Any) -> Vector:
        """One number for each row of a table."""
        X = np.asarray(data, dtype=float)
        if X.ndim != 2:
            raise ValueError(f"predict takes a table of rows, not shape {X.shape}. Pass [row].")
        total = np.zeros(len(X))
        for term in self.terms:
            total += term.coefficient * X[:, term.features].prod(axis=1)
        for tree in self.trees:
            total += tree.value[leaves_reached(tree, X)]
        return total


def leaves_reached(tree: Tree, X: Table) -> Rows:
    node = np.zeros(len(X), dtype=np.intp)
    while (rows := np.flatnonzero(tree.left[node] != -1)).size:
        at = node[rows]
        x = X[rows, tree.feature[at]]
        goes_left = np.where(np.isnan(x), tree.missing_left[at] == 1, x <= tree.threshold[at])
        node[rows] = np.where(goes_left, tree.left[at], tree.right[at])
    return node


def parts(model: Model) -> list[Model]:
    """Each term and each tree, as a model of its own."""
    return [Model(terms=(t,)) for t in model.terms] + [Model(trees=(t,)) for t in model.trees]


def features_read(model: Model) -> set[int]:
    by_terms = {int(j) for term in model.terms for j in term.features}
    return by_terms | {int(j) for tree in model.trees for j in tree.feature[tree.left != -1]}


def leaf(value: float, weight: float) -> Tree:
    """A tree of one node."""
    none, zero = np.array([-1]), np.array([0])
    return Tree(
        none, none, none, np.zeros(1), zero, np.full(1, weight, float), np.full(1, value, float)
    )


def split(feature: int, threshold: float, left: Tree, right: Tree, missing_left: int = 0) -> Tree:
    """Two trees under a new root.

    >>> split(0, 0.5, leaf(0, 1), leaf(4, 3)).value
    array([3., 0., 4.])
    """
    second = 1 + len(left.left)
    weight = left.weight[0] + right.weight[0]
    mean = (left.weight[0] * left.value[0] + right.weight[0] * right.value[0]) / weight

    def moved(children: Rows, by: int) -> Rows:
        return np.where(children == -1, -1, children + by)

    return Tree(
        left=np.r_[1, moved(left.left, 1), moved(right.left, second)],
        right=np.r_[second, moved(left.right, 1), moved(right.right, second)],
        feature=np.r_[feature, left.feature, right.feature],
        threshold=np.r_[threshold, left.threshold, right.threshold],
        missing_left=np.r_[missing_left, left.missing_left, right.missing_left],
        weight=np.r_[weight, left.weight, right.weight],
        value=np.r_[mean, left.value, right.value],
    )


def pruned(tree: Tree, cut: int, node: int = 0) -> Tree:
    """The tree from `node` down, with the node `cut` made a leaf."""
    if node == cut or tree.left[node] == -1:
        return leaf(tree.value[node], tree.weight[node])
    left, right = pruned(tree, cut, tree.left[node]), pruned(tree, cut, tree.right[node])
    return split(tree.feature[node], tree.threshold[node], left, right, tree.missing_left[node])
