"""The privacy budget ρ of zero-concentrated differential privacy, which adds up over answers."""

import numpy as np


def epsilon_of(rho: float, delta: float) -> float:
    """The ε for which a budget ρ gives (ε, δ)-differential privacy.

        ε = min over α > 1 of  αρ + ln(1 − 1/α) − ln(αδ) / (α − 1)     (CKS, Corollary 13)

    Any α gives a true bound, so a search over a grid errs on the safe side.

    >>> round(epsilon_of(0.0243, 1e-6), 2)
    1.0
    """
    alpha = 1 + np.geomspace(1e-3, 1e7, 2000)
    bounds = alpha * rho + np.log1p(-1 / alpha) - np.log(alpha * delta) / (alpha - 1)
    return max(0.0, float(bounds.min()))


def budget_for(epsilon: float, delta: float) -> float:
    """The largest ρ that gives (ε, δ)-differential privacy, found by bisection.

    >>> round(budget_for(1, 1e-6), 4)
    0.0244
    """
    enough, too_much = 0.0, epsilon + 1
    for _ in range(60):
        middle = (enough + too_much) / 2
        if epsilon_of(middle, delta) <= epsilon:
            enough = middle
        else:
            too_much = middle
    return enough


def noise_scale(sensitivity: float, rho: float) -> float:
    """The scale of noise that costs ρ, for an answer that one person moves by at most Δ.

        σ = Δ / √(2ρ)

    >>> noise_scale(3, 0.02)
    15.0
    """
    return float(sensitivity / np.sqrt(2 * rho))
