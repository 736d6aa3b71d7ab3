"""Rank swapping: rows exchange values that are close in rank."""

import numpy as np

from maskshap.formulas.arrays import Vector


def reach(n: int, percent: float) -> int:
    """How many ranks a value may move: that percentage of the n rows, rounded down.

    >>> reach(50, 5), reach(1000, 0.7)
    (2, 7)
    """
    return int(round(n * percent / 100, 9))  # 1000 · 0.7 / 100 falls just short of 7


def rank_swap(x: Vector, percent: float, rng: np.random.Generator) -> Vector:
    """From the lowest rank up, each value not yet swapped is swapped with another such value.

    That one is drawn evenly from the next `reach` ranks. A value that finds none stays. Equal
    values are ranked at random, so that the order of the rows has no effect.

    With a reach of one rank, neighbours change places:

    >>> rank_swap(np.array([30.0, 10.0, 40.0, 20.0]), 25, np.random.default_rng(0)).tolist()
    [40.0, 20.0, 30.0, 10.0]
    """
    n, w = len(x), reach(len(x), percent)
    row = np.lexsort((rng.random(n), x))  # the row at each rank
    draws = rng.random(n)
    masked, swapped = x.copy(), np.zeros(n, bool)
    for i in range(n):
        free = i + 1 + np.flatnonzero(~swapped[i + 1 : i + 1 + w])
        if not swapped[i] and free.size:
            j = free[int(draws[i] * free.size)]
            masked[row[i]], masked[row[j]] = x[row[j]], x[row[i]]
            swapped[j] = True
    return masked
