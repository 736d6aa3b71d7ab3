"""What to believe of noisy counts. These read no record, and so cost nothing."""

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas.arrays import Table, Vector


def occupied(counts: Vector, toll: float, bar: float) -> NDArray[np.bool_]:
    """Which cells of a noisy histogram hold rows: the runs whose Σ (count − toll) passes the bar.

    A thin tail beside a crowd is believed, and a lone cell of the same count is not:

    >>> occupied(np.array([3, 0, -1, 0, 3, 90, 0]), toll=2, bar=4).astype(int).tolist()
    [0, 0, 0, 0, 1, 1, 0]
    """
    surplus = np.concatenate([[0], np.cumsum(counts - toll)])
    gains = surplus - np.minimum.accumulate(surplus)
    stop = int(gains.argmax())
    if gains[stop] <= bar:
        return np.zeros(len(counts), bool)
    start = int(surplus[:stop].argmin())
    before, after = occupied(counts[:start], toll, bar), occupied(counts[stop:], toll, bar)
    return np.concatenate([before, np.ones(stop - start, bool), after])


def shrunk(noisy: Vector, expected: Vector, sigma: float) -> Vector:
    """Move noisy counts towards what was expected, as far as noise explains the difference.

        x = e + (y − e) · max(0, 1 − mσ² / Σ (y − e)²),  for m counts

    >>> shrunk(np.array([8.0, 12.0]), np.array([10.0, 10.0]), 1).tolist()
    [8.5, 11.5]
    """
    noise, squares = len(noisy) * sigma**2, ((noisy - expected) ** 2).sum()
    return np.asarray(expected + (noisy - expected) * (1 - noise / max(squares, noise)))


def denoised_table(noisy: Table, expected: Table, sigma: float) -> Table:
    """Estimate a two-way table in which some combinations may be impossible.

    A count is 0 with the chance π, and else normal around its expected count e, with the variance
    τe. π and τ are the likeliest on a grid. A count that is then probably 0 becomes 0, and each
    other is its posterior mean, e + (y − e) · τe / (τe + σ²).

    >>> noisy = np.array([[503.0, 8.0], [-6.0, 495.0]])
    >>> denoised_table(noisy, np.full((2, 2), 250.0), 10).round().tolist()
    [[503.0, 0.0], [0.0, 495.0]]
    """

    def log_density(mean: Table | float, variance: Table | float) -> Table:
        return np.asarray(-((noisy - mean) ** 2 / variance + np.log(variance)) / 2)

    pi = np.array([1e-4, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97]).reshape(-1, 1, 1, 1)
    tau = np.geomspace(1, 1 + expected.sum(), 24).reshape(1, -1, 1, 1)
    if_zero = np.log(pi) + log_density(0.0, sigma**2)
    if_not = np.log(1 - pi) + log_density(expected, tau * expected + sigma**2)
    likelihood = np.logaddexp(if_zero, if_not).sum(axis=(2, 3))
    p, t = np.unravel_index(likelihood.argmax(), likelihood.shape)
    spread = tau[0, t] * expected
    mean = expected + (noisy - expected) * spread / (spread + sigma**2)
    return np.where(if_zero[p, 0] > if_not[p, t], 0, np.maximum(mean, 0))
