"""A forest's Shapley values, where a missing feature takes both branches by their weights."""

from typing import Any

import numpy as np

from maskshap.conformance.law import Book, Case, require_close
from maskshap.conformance.model import child_of, from_the_root, pruned
from maskshap.conformance.operation import Operation
from maskshap.conformance.shared.explaining import (
    ONE_A_FEATURE,
    each_part,
    has_unread_feature,
    is_a_forest,
    is_additive,
    mean_leaf,
    misread_trees,
    model_tolerance,
    null_feature,
    require_additive,
    require_sum,
    same_branches_in_float32,
    sum_of_trees,
    tree_path,
    with_trees,
)
from maskshap.conformance.shared.mistakes import rounded
from maskshap.conformance.shared.models import (
    LARGE_FORESTS,
    SMALL_FORESTS,
    WEIGHTS,
    seeded_forests,
    without_backgrounds,
)
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


@law("tree-path.efficiency")
def tree_path_efficiency(case: Case, phi: Table) -> None:
    """A row's values sum to its prediction, less each tree's weighted mean leaf."""
    require_sum(case, phi, mean_leaf(case.model))


law("tree-path.null-feature", where=has_unread_feature)(null_feature)


@law("tree-path.additive", where=is_additive)
def tree_path_additive(case: Case, phi: Table) -> None:
    """A tree that reads one feature gives it the tree's prediction, less its weighted mean leaf."""
    require_additive(case, phi, mean_leaf)


@law("tree-path.values")
def tree_path_values(case: Case, phi: Table) -> None:
    """The values are Eq. 1 of the game that takes both branches by their training weight."""
    require_close("A value", phi, tree_path(case), model_tolerance(case))


law("tree-path.sum-of-trees", where=is_a_forest, also=each_part)(sum_of_trees)


def along_the_path(case: Case) -> Any:
    """Saabas's values: each split's feature gets the change of the mean along the path."""
    phi = np.zeros((*case.data.shape, *case.model.class_axis))
    for tree in (pruned(tree, cut=-1) for tree in case.model.trees):  # for the inner nodes' means
        reached = np.zeros(len(case.data), dtype=np.intp)
        for node in (node for node in from_the_root(tree) if tree.left[node] != -1):
            rows = np.flatnonzero(reached == node)
            reached[rows] = child_of(tree, node, case.data[rows])
            phi[rows, tree.feature[node]] += tree.value[reached[rows]] - tree.value[node]
    return phi


OPERATION = Operation(
    name="tree_path_shap",
    inputs=("model", "data"),
    output=ONE_A_FEATURE,
    page="tree-path",
    formula="tree_path",
    own_laws=LAWS,
    seeded=seeded_forests,
    hard=without_backgrounds(SMALL_FORESTS | WEIGHTS | LARGE_FORESTS),
    mistakes={
        "Each split gets the change along the row's own path. That is one order, not all.": (
            along_the_path
        ),
        "Both branches count alike. Weigh them by `weight`.": with_trees(
            tree_path, lambda tree: {"weight": np.ones(len(tree.weight))}
        ),
        **dict(misread_trees(tree_path)),
        **rounded(tree_path),
    },
    shrinks_to=same_branches_in_float32,
)
