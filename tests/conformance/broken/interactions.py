"""Interaction values."""

import numpy as np

from tests.conformance.broken.register import broken
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT


def parts_of(model, data):
    """The pairs with zeros on the diagonal, and the Shapley values as a diagonal matrix."""
    Phi, eye = RIGHT["shap_interactions"](model, data), np.eye(data.shape[1])
    return Phi * (1 - eye), Phi.sum(axis=2, keepdims=True) * eye


def completed(pairs, diagonal):
    return pairs + diagonal - pairs.sum(axis=2, keepdims=True) * np.eye(pairs.shape[1])


@broken("shap_interactions", "interactions.values", "Give each cell half")
def pairs_not_halved(model, data):
    pairs, diagonal = parts_of(model, data)
    return completed(2 * pairs, diagonal)


@broken("shap_interactions", "interactions.row-sums", "holds the whole Shapley values")
def whole_values_on_the_diagonal(model, data):
    return sum(parts_of(model, data))


@broken("shap_interactions", "interactions.symmetry")
def upper_triangle_only(model, data):
    pairs, diagonal = parts_of(model, data)
    return completed(np.triu(2 * pairs), diagonal)


@broken("shap_interactions", "interactions.additive")
def each_value_spread_over_its_row(model, data):
    return (
        np.repeat(RIGHT["tree_path_shap"](model, data)[..., None], data.shape[1], 2) / data.shape[1]
    )
