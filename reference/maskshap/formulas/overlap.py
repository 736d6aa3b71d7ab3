"""The overlap of the most important features."""

import numpy as np

from maskshap.formulas.arrays import Vector
from maskshap.formulas.importance import places


def top_overlap(original: Vector, masked: Vector, m: int) -> float:
    """The share of the top m features that stay in the top m.     (2024, section 4.3)

    >>> top_overlap(np.array([4, 3, 2, 1]), np.array([4, 1, 2, 3]), 2)
    0.5
    """
    kept = (places(original) < m) & (places(masked) < m)
    return float(np.sum(kept) / m)
