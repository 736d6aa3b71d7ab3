"""Two games for any model f and row x. They differ in what stands for a missing feature."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.shapley import Coalition, Game

Model: TypeAlias = Callable[[Table], Vector]  # one prediction for each row


def interventional_game(f: Model, x: Vector, background: Table) -> Game:
    """A missing feature takes each background row's value, and the predictions are averaged.

        v(S) = mean over rows b of f(x_S, b_rest)     (KernelSHAP's game; 2024, section 2.1.1)

    >>> v = interventional_game(lambda X: X.prod(axis=1), np.ones(2), np.array([[0, 0], [4, 4]]))
    >>> v(frozenset()), v(frozenset({0})), v(frozenset({0, 1}))
    (8.0, 2.0, 1.0)
    """

    def v(S: Coalition) -> float:
        known = [j in S for j in range(len(x))]
        return float(f(np.where(known, x, background)).mean())

    return v


def baseline_game(f: Model, x: Vector, background: Table) -> Game:
    """A missing feature takes the background's mean.

        v(S) = f(x_S, b̄_rest)     (2022, section 3, which subtracts v(∅); that changes no φ)

    >>> v = baseline_game(lambda X: X.prod(axis=1), np.ones(2), np.array([[0, 0], [4, 4]]))
    >>> v(frozenset()), v(frozenset({0})), v(frozenset({0, 1}))
    (4.0, 2.0, 1.0)
    """
    return interventional_game(f, x, background.mean(axis=0, keepdims=True))
