"""PRAM, the post-randomisation method, and randomised response as its case for a given ε.

A column has m labels, and x holds each row's label as a number from 0 to m − 1.
"""

import numpy as np

from maskshap.formulas.arrays import Vector


def pram(x: Vector, m: int, keep: float, rng: np.random.Generator) -> Vector:
    """Each label stays with probability p, and else becomes any of the others with equal chance.

        P(a → a) = p,  P(a → b) = (1 − p) / (m − 1),  where p = max(keep, 1/m)

    At p = 1/m the result says nothing of x. A lower p would say more again: with two labels,
    p = 0 only exchanges their names.

    >>> masked = pram(np.zeros(100_000), 3, 0.8, np.random.default_rng(0))
    >>> (np.bincount(masked.astype(int)) / 100_000).round(2).tolist()
    [0.8, 0.1, 0.1]
    """
    if m < 2:
        return x.copy()
    stays = rng.random(len(x)) < max(keep, 1 / m)
    another = (x + rng.integers(1, m, len(x))) % m
    return np.where(stays, x, another)


def keep_for_epsilon(epsilon: float, m: int) -> float:
    """The p at which a released label is e^ε times as likely from itself as from another.

        p = e^ε / (e^ε + m − 1)     (randomised response; named in 2024, section 2.2.2)

    >>> round(keep_for_epsilon(np.log(3), 2), 9)
    0.75
    """
    return float(1 / (1 + (m - 1) * np.exp(-epsilon)))  # e^ε itself overflows
