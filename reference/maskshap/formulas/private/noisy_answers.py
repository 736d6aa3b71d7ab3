"""Three ways to answer with noise. A release draws the same noise exactly, with OpenDP."""

from math import ceil
from statistics import NormalDist

import numpy as np

from maskshap.formulas.arrays import Rows, Vector


def noisy_sums(sums: Vector, sigma: float, rng: np.random.Generator) -> Vector:
    """Add normal noise to whole numbers, and round. It costs ρ = Δ²/2σ², for L2 sensitivity Δ.

    >>> noisy_sums(np.array([100, 0]), 5, np.random.default_rng(0))
    array([101.,  -1.])
    """
    return np.asarray(np.round(sums + sigma * rng.standard_normal(len(sums))))


def noisy_max(scores: Vector, scale: float, rng: np.random.Generator) -> int:
    """Choose i with a chance in proportion to exp(scoreᵢ / scale): the exponential mechanism.

    It costs ρ = Δ²/(2·scale²), if one person moves each score by at most Δ.

    >>> noisy_max(np.array([3, 90, 5]), 2, np.random.default_rng(0))
    1
    """
    return int(np.argmax(scores + scale * rng.gumbel(size=len(scores))))


def key_threshold(sigma: float, cap: int, delta: float) -> int:
    """The noisy count that the keys of one person alone pass with a chance of at most δ.

        T = cap + 1 + σ · Φ⁻¹(1 − δ/cap)

    A person has at most `cap` rows: so many keys, or so large a count. The 1 is for the rounding.

    >>> key_threshold(10, 1, 1e-6)
    50
    """
    return ceil(cap + 1 - sigma * NormalDist().inv_cdf(delta / cap))


def common_keys(
    counts: Vector, sigma: float, threshold: int, rng: np.random.Generator
) -> tuple[Rows, Vector]:
    """Which keys have a noisy count above the threshold, and those counts.

    >>> common_keys(np.array([1, 400, 2]), 10, 50, np.random.default_rng(0))
    (array([1]), array([399.]))
    """
    noisy = noisy_sums(counts, sigma, rng)
    passed = np.flatnonzero(noisy > threshold)
    return passed, noisy[passed]
