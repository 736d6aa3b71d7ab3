"""Irregularity, as printed and as we repair it. I and I′ are importances before and after."""

import numpy as np

from maskshap.formulas.arrays import Vector
from maskshap.formulas.distortion import distortion_rate


def irregularity(original: Vector, masked: Vector) -> float:
    """The distortion rate plus the ratios of the importances, with 0/0 = 1 and x/0 = ∞.

        DR + Σ I_i / I′_i     (2024, Eq. 4)

    Identical explanations of n features give n, although the paper calls 0 the best:

    >>> irregularity(np.array([3.0, 1.0, 0.0]), np.array([3.0, 1.0, 0.0]))
    3.0
    """
    with np.errstate(all="ignore"):
        ratios = np.where(original == masked, 1.0, original / masked)
        return distortion_rate(original, masked) + float(ratios.sum())


def irregularity_bounded(original: Vector, masked: Vector) -> float:
    """Our repair, not the paper's: from 0 for identical explanations to 2.

        DR + Σ |I_i − I′_i| / Σ (I_i + I′_i)

    >>> irregularity_bounded(np.array([3.0, 1.0]), np.array([1.0, 3.0]))
    1.5
    """
    change, total = np.abs(original - masked).sum(), (original + masked).sum()
    return distortion_rate(original, masked) + (float(change / total) if total else 0.0)
