"""Exact Shapley values of an RBF model, at any width.

exp(−γ‖x − s‖²) is a product over the features. So each centre s and background row make one
product game, with a_j = exp(−γ(x_j − s_j)²) from the row and b_j likewise from the background.
"""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.products import FLOOR, product_values
from maskshap.models.forms import Rbf

_BLOCK = 2**13  # factors at one node of the quadrature; all nodes together stay in the cache


def rbf_values(model: Rbf, X: Floats, background: Floats) -> Floats:
    """The interventional game's values, as (rows, features, outputs)."""
    n = X.shape[1]
    values = np.zeros((n, len(X), model.weights.shape[1]))
    others, counts = np.unique(background, axis=0, return_counts=True)
    width = max(_BLOCK // n, 1)
    for first in range(0, len(model.centres), width):
        centres = np.ascontiguousarray(model.centres[first : first + width].T)
        weights = model.weights[first : first + width] / len(background)
        step = max(width // len(weights), 1)
        for other, count in zip(others, counts, strict=True):
            b = _factors(other[None], centres, model.gamma)
            for start in range(0, len(X), step):
                a = _factors(X[start : start + step], centres, model.gamma)
                ab = np.stack(np.broadcast_arrays(a, b))
                values[:, start : start + step] += product_values(ab) @ (count * weights)
    return values.transpose(1, 0, 2)


def _factors(X: Floats, centres: Floats, gamma: float) -> Floats:
    """The kernel's factors, as (features, rows, centres)."""
    gaps = X.T[:, :, None] - centres[:, None, :]
    return np.asarray(np.exp(np.maximum(-gamma * gaps**2, np.log(FLOOR))))
