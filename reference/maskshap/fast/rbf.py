"""Exact Shapley values of an RBF model, at any width.

exp(−γ‖x − s‖²) is a product over the features. So each centre s and background row make one
product game, with a_j = exp(−γ(x_j − s_j)²) from the row and b_j likewise from the background.
"""

from itertools import product

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import classes
from maskshap.fast.products import FLOOR, product_values
from maskshap.fast.slices import slices
from maskshap.models.forms import Rbf

_FACTORS = 2**16  # worked on at once, found by timing: more leave the processor's cache
_HELD_BACKGROUND_ROWS = 32


def rbf_values(model: Rbf, X: Floats, background: Floats) -> Floats:
    """The interventional game's values, as (rows, features, outputs)."""
    # A microaggregated table repeats each row k times, so equal rows are merged first.
    first, kind, _ = classes(model.centres)
    centres, weights = model.centres[first], np.zeros((len(first), model.weights.shape[1]))
    np.add.at(weights, kind, model.weights)
    first, _, counts = classes(background)
    others, shares = background[first], counts / len(background)
    n = X.shape[1]
    values = np.zeros((n, len(X), weights.shape[1]))
    parts = slices(len(centres), _FACTORS // n)
    for part, held in product(parts, slices(len(others), _HELD_BACKGROUND_ROWS)):
        s = np.ascontiguousarray(centres[part].T)
        b = _factors(others[held], s, model.gamma)
        for rows in slices(len(X), _FACTORS // s.size):
            ab = np.empty((2, n, rows.stop - rows.start, s.shape[1]))
            _factors(X[rows], s, model.gamma, out=ab[0])
            for other, share in enumerate(shares[held]):
                ab[1] = b[:, other, None]
                values[:, rows] += product_values(ab) @ (share * weights[part])
    return values.transpose(1, 0, 2)


def _factors(X: Floats, s: Floats, gamma: float, out: Floats | None = None) -> Floats:
    """The kernel's factors, as (features, rows, centres)."""
    powers = np.subtract(X.T[:, :, None], s[:, None, :], out=out)
    powers *= powers
    powers *= -gamma
    return np.exp(np.maximum(powers, np.log(FLOOR), out=powers), out=powers)
