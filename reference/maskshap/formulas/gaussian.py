"""Gaussian noise."""

import numpy as np

from maskshap.formulas.arrays import Table
from maskshap.formulas.zscores import deviations


def gaussian_noise(X: Table, variance_ratio: float, rng: np.random.Generator) -> Table:
    """Add to each cell a normal draw whose variance is a multiple of its column's.

        x′ = x + N(0, σ²),  where σ = √(variance · ratio)     (2022, section 2.1)

    A column of 1s and 5s has variance 4, so a ratio of 9 gives σ = 6:

    >>> X = np.tile([[1.0], [5.0]], (50_000, 1))
    >>> round(float((gaussian_noise(X, 9, np.random.default_rng(0)) - X).std()), 1)
    6.0
    """
    sigma = deviations(X) * np.sqrt(variance_ratio)
    return np.asarray(X + sigma * rng.standard_normal(X.shape))
