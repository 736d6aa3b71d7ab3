"""Laplace noise, with its three ways to set the scale b."""

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.zscores import deviations


def laplace_noise(X: Table, b: float | Vector, rng: np.random.Generator) -> Table:
    """Add to each cell a Laplace draw, whose mean absolute value is b and variance 2b².

        x′ = x + L(0, b)     (2024, section 2.2.2)

    >>> noise = laplace_noise(np.zeros((100_000, 1)), 3, np.random.default_rng(0))
    >>> round(float(np.abs(noise).mean()), 1)
    3.0
    """
    return X + b * rng.laplace(size=X.shape)


def scale_for_variance_ratio(X: Table, variance_ratio: float) -> Vector:
    """The scale at which the noise's variance, 2b², is a multiple of the column's.

        b = √(variance · ratio / 2)     (2022, section 2.1, which gives the deviation)

    >>> scale_for_variance_ratio(np.array([[1.0], [5.0]]), 0.5)
    array([1.])
    """
    return np.asarray(deviations(X) * np.sqrt(variance_ratio / 2))


def private_noise(
    X: Table, epsilon: float, low: Vector, high: Vector, rng: np.random.Generator
) -> Table:
    """Clip each of d columns to its bounds, and spend ε/d on it.

        b = Δ / (ε/d),  where Δ = high − low     (2024, section 2.2.2)

    Two columns from 0 to 3 and ε = 2 give b = 3:

    >>> low, high = np.zeros(2), np.full(2, 3.0)
    >>> noise = private_noise(np.zeros((100_000, 2)), 2, low, high, np.random.default_rng(0))
    >>> round(float(np.abs(noise).mean()), 1)
    3.0
    """
    d = X.shape[1]
    b = (high - low) / (epsilon / d)
    return laplace_noise(np.clip(X, low, high), b, rng)
