"""Attackers who link records to released rows, beyond the 2022 paper's nearest row.

Row i of the masked table belongs to record i. Each attacker gives the share of right links.
"""

from itertools import permutations

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.linkage import linked_share
from maskshap.formulas.zscores import z_units

LEAST_SPREAD = 1e-6  # in z-scores; a column that is kept better than this counts as exact


def standardised(X: Table) -> Table:
    """A table in its own z-scores.

    >>> standardised(np.array([[10.0], [30.0]])).tolist()
    [[-1.0], [1.0]]
    """
    return np.asarray((X - X.mean(axis=0)) / z_units(X))


def quantiles(values: Vector, among: Vector) -> Vector:
    """For each value, the share of `among` that is smaller. An equal one counts half.

    >>> quantiles(np.array([5.0, 7.0]), np.array([1.0, 5.0, 5.0, 9.0])).tolist()
    [0.5, 0.75]
    """
    ordered = np.sort(among)
    smaller, not_larger = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    return np.asarray((smaller + not_larger) / (2 * len(among)))


def ranks(X: Table) -> Table:
    """Each value's quantile in its own column."""
    return np.column_stack([quantiles(x, x) for x in X.T])


def whole_ranks(X: Table) -> Table:
    """The same, counted in half rows, so that their differences are exact."""
    return np.round(2 * len(X) * ranks(X))


def weighted(X: Table, masked: Table) -> tuple[Table, Table, Vector]:
    """Where each record's row is expected, the rows, and the usual miss in each column.

    In z-scores, a column with correlation r is expected at r·x, and misses by √(1 − r²).
    """
    A, B = standardised(X), standardised(masked)
    expected = (A * B).mean(axis=0) * A
    miss = np.sqrt(((B - expected) ** 2).mean(axis=0))
    return expected, B, np.maximum(miss, LEAST_SPREAD)


def regressed(X: Table, masked: Table) -> tuple[Table, Table, Vector]:
    """The same, where a least-squares fit to the other records predicts the whole row."""
    A, B = np.column_stack([np.ones(len(X)), standardised(X)]), standardised(masked)
    expected = np.empty_like(B)
    for i in range(len(X)):
        others = np.arange(len(X)) != i
        expected[i] = A[i] @ np.linalg.lstsq(A[others], B[others])[0]
    miss = np.sqrt(((B - expected) ** 2).mean(axis=0))
    return expected, B, np.maximum(miss, LEAST_SPREAD)


def agreement_weight(labels: Vector, masked: Vector) -> float:
    """The squared distance that another label adds: twice the log of the odds ratio of m to u.

    m is how often a record's own row has its label, and u how often any row does. Half a record
    is added on each side, so that neither is 0 or 1.

    >>> agreement_weight(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]))
    0.0
    """
    n, ordered = len(labels), np.sort(masked)
    equal_rows = np.searchsorted(ordered, labels, "right") - np.searchsorted(ordered, labels)
    own, by_chance = (labels == masked).sum(), equal_rows.mean()
    m, u = (own + 0.5) / (n + 1), (by_chance + 0.5) / (n + 1)
    return max(0.0, float(2 * np.log(m / (1 - m) * (1 - u) / u)))


def both_ways(X: Table, masked: Table, unit: Vector) -> tuple[float, float]:
    """Seeking each record's nearest row, and each row's nearest record.

    >>> both_ways(np.array([[0.0], [4.0]]), np.array([[1.0], [9.0]]), np.ones(1))
    (0.5, 1.0)
    """
    return linked_share(X, masked, unit), linked_share(masked, X, unit)


def by_assignment(X: Table, masked: Table, unit: Vector, power: int = 2) -> float:
    """Give each record a row of its own, so that the sum of squared distances is least.

    A `power` of 1 sums absolute misses instead. This tries all n! ways. Both records below are
    nearest to the first row, but only one gets it:

    >>> by_assignment(np.array([[0.0], [1.0]]), np.array([[2.0], [3.0]]), np.ones(1))
    1.0
    """

    def cost(order: tuple[int, ...]) -> float:
        return float((np.abs((masked[list(order)] - X) / unit) ** power).sum())

    best = min(permutations(range(len(X))), key=cost)
    own_class = (masked[list(best)] == masked).all(axis=1)
    return float(np.mean(own_class / class_sizes(masked)))


def by_exact_value(X: Table, masked: Table) -> float:
    """Look a value up: always in one column, or in the one where the fewest rows have it.

    >>> by_exact_value(np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([[1.0, 9.0], [8.0, 4.0]]))
    1.0
    """
    matches = np.array([(masked == x).sum(axis=0) for x in X], dtype=float)
    matches[matches == 0] = np.inf
    chances = (masked == X) / matches
    in_rarest = chances[np.arange(len(X)), matches.argmin(axis=1)]
    return float(max(*chances.mean(axis=0), in_rarest.mean()))


def by_rank_window(X: Table, masked: Table) -> float:
    """Pick any row whose ranks are all within the most that masking moved a rank in that column.

    Neighbours were swapped here, so the outer records have two candidates, and the inner three:

    >>> round(by_rank_window(np.array([[1], [2], [3], [4]]), np.array([[2], [1], [4], [3]])), 3)
    0.417
    """
    A, B = whole_ranks(X), whole_ranks(masked)
    width = np.abs(B - A).max(axis=0)
    return float(np.mean([1 / (np.abs(B - a) <= width).all(axis=1).sum() for a in A]))


def by_class(masked: Table) -> float:
    """Find each record's class, and pick one of its rows. No attacker can do better.

    >>> by_class(np.array([[1.0], [1.0], [5.0], [5.0]]))
    0.5
    """
    return float(np.mean(1 / class_sizes(masked)))


def class_sizes(masked: Table) -> Vector:
    """For each row, how many rows equal it, itself included."""
    return np.array([(masked == row).all(axis=1).sum() for row in masked])
