"""The model that a case explains: plain fields, so that any language can predict from them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from unittest import SkipTest

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas.arrays import Rows, Table, Vector

TEXT_FORMATS = ("xgboost", "lightgbm")
FEW_ROWS = 50  # up to here, plain Python finds the leaves faster than numpy does


@dataclass(frozen=True)
class CaseTree:
    """A tree with exactly the fields of the protocol, each with an entry for every node.

    With classes, `value` has a column for each. The code under test reads these fields, so they
    stay as they are whatever becomes of the package's own `Tree`.
    """

    left: Rows  # −1 at a leaf
    right: Rows
    feature: Rows
    threshold: Vector
    missing_left: Rows  # 1 where NaN goes left
    weight: Vector
    value: Vector
    # For each node, the codes that go left, or none if it splits on its threshold.
    # A tree without categorical splits has no entries at all.
    categories: tuple[tuple[int, ...], ...] = ()

    def codes(self, node: int) -> tuple[int, ...]:
        return self.categories[node] if self.categories else ()


@dataclass(frozen=True)
class Monomial:
    """A coefficient times the product of some features. With none, it is an intercept."""

    coefficient: float
    features: Rows


@dataclass(frozen=True)
class CaseModel:
    """The sum of some terms and some trees. A model with classes has only trees.

    Each `to_` method takes the table's number of columns. It raises SkipTest, and so skips the
    case, if the library cannot hold this model.

    >>> CaseModel(terms=(Monomial(8.0, np.array([0, 1])),)).predict([[1, 1], [2, 3]])
    array([ 8., 48.])
    """

    terms: tuple[Monomial, ...] = ()
    trees: tuple[CaseTree, ...] = ()

    @property
    def class_axis(self) -> tuple[int, ...]:
        """(3,) for three classes, and () for a model that predicts one number."""
        return self.trees[0].value.shape[1:] if self.trees else ()

    def predict(self, data: Any) -> Vector:
        """One number for each row of a table or, with classes, one for each row and class."""
        X = np.asarray(data, dtype=float)
        if X.ndim != 2:
            raise ValueError(f"predict takes a table of rows, not shape {X.shape}. Pass [row].")
        total = np.zeros((len(X), *self.class_axis))
        for term in self.terms:
            total += term.coefficient * X.take(term.features, axis=1).prod(axis=1)
        find_leaves = leaves_row_by_row if len(X) <= FEW_ROWS else leaves_node_by_node
        for tree in self.trees:
            total += tree.value.take(find_leaves(tree, X), axis=0)
        return total

    def to_xgboost(self, columns: int) -> bytearray:
        """XGBoost's JSON, for `xgboost.Booster(model_file=...)`."""
        from maskshap.conformance.export import xgboost_json

        return bytearray(xgboost_json(only_trees(self), columns), "ascii")

    def to_lightgbm(self, columns: int) -> str:
        """LightGBM's text, for `lightgbm.Booster(model_str=...)`."""
        from maskshap.conformance.export import lightgbm_text

        return lightgbm_text(only_trees(self), columns)

    def to_sklearn(self, columns: int) -> Any:
        """A fitted `RandomForestRegressor`, with an output for each class."""
        from maskshap.conformance.export import sklearn_forest

        return sklearn_forest(only_trees(self), columns)

    def as_text(self, library: str, columns: int) -> str:
        """The text of a model file of one of the `TEXT_FORMATS`."""
        if library == "xgboost":
            return self.to_xgboost(columns).decode()
        return self.to_lightgbm(columns)


def only_trees(model: CaseModel) -> tuple[CaseTree, ...]:
    if model.terms:
        raise SkipTest("The model has terms, and the library takes only trees.")
    return model.trees


def parts(model: CaseModel) -> list[CaseModel]:
    """Each term and each tree, as a model of its own."""
    return [CaseModel(terms=(t,)) for t in model.terms] + [
        CaseModel(trees=(t,)) for t in model.trees
    ]


def features_read(model: CaseModel) -> set[int]:
    by_terms = {int(j) for term in model.terms for j in term.features}
    return by_terms | {int(j) for tree in model.trees for j in tree.feature[tree.left != -1]}


def goes_left(tree: CaseTree, node: int, X: Table) -> NDArray[np.bool_]:
    x, codes = X[:, tree.feature[node]], tree.codes(node)
    known = np.isin(x, codes) if codes else x <= tree.threshold[node]
    return np.where(np.isnan(x), tree.missing_left[node] == 1, known)


def child_of(tree: CaseTree, node: int, X: Table) -> Rows:
    return np.asarray(np.where(goes_left(tree, node, X), tree.left[node], tree.right[node]))


def leaves_node_by_node(tree: CaseTree, X: Table) -> Rows:
    """The leaf that each row reaches, found by parting the rows at each node."""
    reached, waiting = np.zeros(len(X), dtype=np.intp), [(0, np.arange(len(X)))]
    for node, rows in waiting:
        if tree.left[node] == -1:
            reached[rows] = node
        elif rows.size:
            left = goes_left(tree, node, X.take(rows, axis=0))
            waiting += [(tree.left[node], rows[left]), (tree.right[node], rows[~left])]
    return reached


def leaves_row_by_row(tree: CaseTree, X: Table) -> list[int]:
    """The same, for plain code that calls `predict` on a few rows for each coalition."""
    left, right = tree.left.tolist(), tree.right.tolist()
    feature, threshold, reached = tree.feature.tolist(), tree.threshold.tolist(), []
    for row in X.tolist():
        node = 0
        while left[node] != -1:
            x = row[feature[node]]
            if math.isnan(x):
                is_left = tree.missing_left[node] == 1
            elif tree.categories and tree.categories[node]:
                is_left = x in tree.categories[node]
            else:
                is_left = x <= threshold[node]
            node = left[node] if is_left else right[node]
        reached.append(node)
    return reached


def from_the_root(tree: CaseTree) -> Iterator[int]:
    """The nodes level by level, with each right child just after its sibling."""
    queue = [0]
    for node in queue:
        yield node
        if tree.left[node] != -1:
            queue += [int(tree.left[node]), int(tree.right[node])]


def leaf(value: Any, weight: float) -> CaseTree:
    """A tree of one node."""
    none, zero = np.array([-1]), np.array([0])
    weights, values = np.array([weight], float), np.array([value], float)
    return CaseTree(none, none, none, np.zeros(1), zero, weights, values)


def split(
    feature: int,
    threshold: float,
    left: CaseTree,
    right: CaseTree,
    missing_left: int = 0,
    codes: tuple[int, ...] = (),
) -> CaseTree:
    """Two trees under a new root.

    >>> split(0, 0.5, leaf(0, 1), leaf(4, 3)).value
    array([3., 0., 4.])
    """
    second = 1 + len(left.left)
    weight = left.weight[0] + right.weight[0]
    mean = (left.weight[0] * left.value[0] + right.weight[0] * right.value[0]) / weight
    below = [side.codes(node) for side in (left, right) for node in range(len(side.left))]

    def joined(root: Any, *sides: Any) -> Any:
        return np.concatenate([[root], *sides])

    def moved(children: Rows, by: int) -> list[int]:
        return [-1 if child == -1 else child + by for child in children.tolist()]

    return CaseTree(
        left=joined(1, moved(left.left, 1), moved(right.left, second)),
        right=joined(second, moved(left.right, 1), moved(right.right, second)),
        feature=joined(feature, left.feature, right.feature),
        threshold=joined(threshold, left.threshold, right.threshold),
        missing_left=joined(missing_left, left.missing_left, right.missing_left),
        weight=joined(weight, left.weight, right.weight),
        value=joined(mean, left.value, right.value),
        categories=(codes, *below) if codes or any(below) else (),
    )


def pruned(tree: CaseTree, cut: int, node: int = 0) -> CaseTree:
    """The tree from `node` down, with the node `cut` made a leaf."""
    if node == cut or tree.left[node] == -1:
        return leaf(tree.value[node], tree.weight[node])
    left, right = pruned(tree, cut, tree.left[node]), pruned(tree, cut, tree.right[node])
    feature, threshold = tree.feature[node], tree.threshold[node]
    return split(feature, threshold, left, right, tree.missing_left[node], tree.codes(node))
