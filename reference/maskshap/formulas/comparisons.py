"""The four comparisons of 2022, section 3. A and B hold signed Shapley values, a row a record."""

import numpy as np

from maskshap.formulas.arrays import Table
from maskshap.formulas.spearman import spearman


def distance_of_means(A: Table, B: Table) -> float:
    """‖φ̄ − φ̄′‖: how far the mean explanation moves. Opposite moves cancel:

    >>> distance_of_means(np.zeros((2, 2)), np.array([[3.0, 4.0], [-3.0, -4.0]]))
    0.0
    """
    return float(np.linalg.norm(A.mean(axis=0) - B.mean(axis=0)))


def spearman_of_means(A: Table, B: Table) -> float:
    """ρ(φ̄, φ̄′): how well the mean explanation keeps its order.

    >>> spearman_of_means(np.array([[1.0, 2.0, 3.0]]), np.array([[1.0, 3.0, 2.0]]))
    0.5
    """
    return spearman(A.mean(axis=0), B.mean(axis=0))


def mean_distance(A: Table, B: Table) -> float:
    """Σ_x ‖φ(x) − φ′(x)‖ / |X|: how far a record's explanation moves.

    >>> mean_distance(np.zeros((2, 2)), np.array([[3.0, 4.0], [-3.0, -4.0]]))
    5.0
    """
    return float(np.linalg.norm(A - B, axis=1).mean())


def mean_spearman(A: Table, B: Table) -> float:
    """The mean of ρ(φ(x), φ′(x)) over the records that have one; NaN if none has.

    >>> mean_spearman(np.array([[1.0, 2.0], [1.0, 2.0]]), np.array([[2.0, 1.0], [7.0, 7.0]]))
    -1.0
    """
    rho = np.array([spearman(A[x], B[x]) for x in range(len(A))])
    defined = rho[~np.isnan(rho)]
    return float(defined.mean()) if defined.size else np.nan
