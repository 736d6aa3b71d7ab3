"""Utility: how well a model predicts unmasked test rows.     (2024, section 5)"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas.arrays import Vector


def r_squared(y: Vector, predicted: Vector) -> float:
    """1 − Σ (y − ŷ)² / Σ (y − ȳ)²; NaN if y is constant, and so has nothing to predict.

    >>> r_squared(np.array([0.0, 2.0]), np.array([0.0, 1.0]))
    0.5
    """
    if np.ptp(y) == 0:
        return np.nan
    return float(1 - ((y - predicted) ** 2).sum() / ((y - y.mean()) ** 2).sum())


def accuracy(y: NDArray[Any], predicted: NDArray[Any]) -> float:
    """The share of labels predicted rightly.

    >>> accuracy(np.array(["a", "b"]), np.array(["a", "a"]))
    0.5
    """
    return float(np.mean(y == predicted))
