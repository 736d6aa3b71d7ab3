"""Rank correlation."""

import numpy as np

from maskshap.formulas.arrays import Vector


def ranks(a: Vector) -> Vector:
    """Ranks from 1 for the smallest. Tied values share the average of their ranks.

    >>> ranks(np.array([10, 30, 30, 20]))
    array([1. , 3.5, 3.5, 2. ])
    """
    return np.array([(a < value).sum() + ((a == value).sum() + 1) / 2 for value in a])


def spearman(a: Vector, b: Vector) -> float:
    """The correlation of the ranks; NaN if a vector is constant, and so has no order.

        ρ = Σ r_i s_i / √(Σ r_i² · Σ s_i²),  for centred ranks r, s     (2022, section 3)

    >>> spearman(np.array([1, 2, 3]), np.array([10, 30, 20]))
    0.5
    """
    middle = (len(a) + 1) / 2
    r, s = ranks(a) - middle, ranks(b) - middle
    if not r.any() or not s.any():
        return np.nan
    return float(r @ s / np.sqrt((r @ r) * (s @ s)))
