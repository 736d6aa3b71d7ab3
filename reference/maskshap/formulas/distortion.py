"""The distortion rate."""

import numpy as np

from maskshap.formulas.arrays import Vector
from maskshap.formulas.importance import places


def distortion_rate(original: Vector, masked: Vector) -> float:
    """How many of the n features stand at another place after masking, as a share.

        DR = Σ m_i / n,  where m_i is 1 if feature i changed place, else 0     (2024, Eq. 3)

    The last of four features overtakes one other, so two have moved:

    >>> distortion_rate(np.array([9, 7, 5, 3]), np.array([9, 7, 5, 6]))
    0.5
    """
    m = places(original) != places(masked)
    return float(np.mean(m))
