"""Rank swapping: rows exchange values that are close in rank."""

import numpy as np

from maskshap.formulas.arrays import Rows, Vector


def reach(n: int, percent: float) -> int:
    """How many ranks a value may move: that percentage of the n rows, rounded down.

    Any percentage above 0 reaches the next rank, so that a short column is masked too.

    >>> reach(50, 5), reach(1000, 0.7), reach(4, 5), reach(4, 0)
    (2, 7, 1, 0)
    """
    ranks = int(round(n * percent / 100, 9))  # the product can fall just short of a whole number
    return max(ranks, 1) if percent else 0


def partners(x: Vector, percent: float, rng: np.random.Generator) -> Rows:
    """For each row, the row whose value it takes. The masked column is x[partners].

    From the lowest rank up, each value not yet swapped is swapped with another such value, drawn
    evenly from the next `reach` ranks. A value that finds none stays. Equal values are ranked at
    random, so that the order of the rows has no effect.     (named in 2022, section 2.1)

    With a reach of one rank, neighbours change places:

    >>> x = np.array([30.0, 10.0, 40.0, 20.0])
    >>> x[partners(x, 25, np.random.default_rng(0))].tolist()
    [40.0, 20.0, 30.0, 10.0]
    """
    n, w = len(x), reach(len(x), percent)
    row = np.lexsort((rng.random(n), x))  # the row at each rank
    partner, swapped = np.arange(n), np.zeros(n, bool)
    for i, draw in enumerate(rng.random(n)):
        free = i + 1 + np.flatnonzero(~swapped[i + 1 : i + 1 + w])
        if not swapped[i] and free.size:
            j = free[int(draw * free.size)]
            partner[row[i]], partner[row[j]] = row[j], row[i]
            swapped[j] = True
    return partner
