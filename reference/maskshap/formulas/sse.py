"""Microaggregation's last step, and its objective."""

import numpy as np

from maskshap.formulas.arrays import Groups, Table


def aggregate(X: Table, groups: Groups) -> Table:
    """Replace each row by the centroid of its group.     (2024, section 2.2.1)

    >>> aggregate(np.array([[0.0], [2.0], [7.0]]), np.array([0, 0, 1])).ravel()
    array([1., 1., 7.])
    """
    masked = np.empty(X.shape)
    for group in np.unique(groups):
        C = X[groups == group]
        # Measured from a member, as the plain mean of three 0.1s is not 0.1.
        masked[groups == group] = C[0] + (C - C[0]).mean(axis=0)
    return masked


def sse(X: Table, groups: Groups) -> float:
    """The squared distances of the rows from their centroids.

        SSE = Σ_i Σ_{x ∈ C_i} ‖x − x̄_i‖²     (2024, Eq. 2, which omits the square)

    0 and 2 are each 1 from their centroid, and 7 is alone:

    >>> sse(np.array([[0.0], [2.0], [7.0]]), np.array([0, 0, 1]))
    2.0
    """
    return float(((X - aggregate(X, groups)) ** 2).sum())
