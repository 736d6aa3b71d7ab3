"""A forest's Shapley interaction values in the game `tree_path`, in the convention of shap."""

from functools import partial

import numpy as np

from maskshap.conformance.law import Book, Case, require_close
from maskshap.conformance.operation import Operation
from maskshap.conformance.shared.explaining import (
    each_part,
    has_unread_feature,
    is_a_forest,
    is_additive,
    misread_trees,
    model_output,
    model_tolerance,
    null_feature,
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
    long_path,
    seeded_forests,
    without_backgrounds,
)
from maskshap.conformance.shared.products import factor_values, products
from maskshap.conformance.special import HardCase
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def pair_values(case: Case) -> Table:
    """The matrices, with zeros on their diagonals.

    For a leaf, whose game is a product, Φ_ij is half of (a_i − b_i) times the Shapley value of j
    in the product without i. See `shared/products.py` for a and b.
    """
    rows, features = case.data.shape
    Phi = np.zeros((rows, features, features, *case.model.class_axis))
    for value, factors in products(case.model, case.data, None):
        for i, (a, b) in factors.items():
            if others := {j: factor for j, factor in factors.items() if j != i}:
                half = (a - b)[:, None] / 2 * factor_values(others)
                Phi[:, i, list(others)] += np.multiply.outer(half, value)
    return Phi


def with_diagonal(Phi: Table, diagonal: Table) -> Table:
    features = np.arange(Phi.shape[1])
    Phi = Phi.copy()
    Phi[:, features, features] = diagonal
    return Phi


def completed(case: Case, pairs: Table) -> Table:
    """The matrices whose diagonals hold what these pairs leave of each Shapley value."""
    return with_diagonal(pairs, tree_path(case) - pairs.sum(axis=2))


def interactions(case: Case) -> Table:
    return completed(case, pair_values(case))


@law("interactions.symmetry")
def symmetry(case: Case, Phi: Table) -> None:
    """A pair's effect is split evenly, so Φ_ij = Φ_ji."""
    require_close("A value", Phi, Phi.swapaxes(1, 2), 2 * model_tolerance(case))


@law("interactions.row-sums")
def row_sums(case: Case, Phi: Table) -> None:
    """Row i of a matrix sums to feature i's Shapley value in the game `tree_path`."""
    within = Phi.shape[2] * model_tolerance(case)
    require_close("The sum of a matrix's row", Phi.sum(axis=2), tree_path(case), within)


law("interactions.null-feature", where=has_unread_feature)(null_feature)


@law("interactions.additive", where=is_additive)
def additive(case: Case, Phi: Table) -> None:
    """If each tree reads one feature, all values off the diagonal are 0."""
    pairs = with_diagonal(Phi, np.zeros(1))
    require_close("A pair's value", pairs, np.zeros(Phi.shape), model_tolerance(case))


@law("interactions.values")
def values(case: Case, Phi: Table) -> None:
    """Φ_ij is half of the pair's Shapley interaction index, and Φ_ii is what pairs leave of φ_i."""
    require_close("A value", Phi, interactions(case), model_tolerance(case))


law("interactions.sum-of-trees", where=is_a_forest, also=each_part)(sum_of_trees)

OPERATION = Operation(
    name="shap_interactions",
    inputs=("model", "data"),
    output=model_output("a matrix of features by features for each row", feature_axes=2),
    page="interactions",
    formula="interactions",
    own_laws=LAWS,
    seeded=seeded_forests,
    hard=without_backgrounds(
        SMALL_FORESTS
        | WEIGHTS
        # Each pair costs a pass over the coalitions, so the long path is a shorter one.
        | {"depth-9": HardCase(partial(long_path, width=9))}
        | {name: hard for name, hard in LARGE_FORESTS.items() if name != "depth-13"}
    ),
    mistakes={
        "A pair's whole effect is in both of its cells. Give each cell half.": lambda c: completed(
            c, 2 * pair_values(c)
        ),
        "The diagonal holds the whole Shapley values. Take the row's pairs off it.": (
            lambda c: with_diagonal(pair_values(c), tree_path(c))
        ),
        "The diagonal is 0. It holds what the pairs leave of each Shapley value.": pair_values,
        "Both branches count alike. Weigh them by `weight`.": with_trees(
            interactions, lambda tree: {"weight": np.ones(len(tree.weight))}
        ),
        **dict(misread_trees(interactions)),
        **rounded(interactions),
    },
    shrinks_to=same_branches_in_float32,
)
