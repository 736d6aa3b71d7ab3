"""Masking by principal components."""

import numpy as np

from maskshap.formulas.arrays import Table
from maskshap.formulas.svd import svd


def pca(X: Table, k: int) -> Table:
    """Rebuild the table from its mean and its first k principal components.

        X′ = x̄ + SVD_k(X − x̄)     (2022, section 2.1)

    The first column varies most, so the second falls to its mean:

    >>> pca(np.array([[0.0, 5.0], [8.0, 5.0], [4.0, 4.0], [4.0, 6.0]]), 1).round(9) + 0
    array([[0., 5.],
           [8., 5.],
           [4., 5.],
           [4., 5.]])
    """
    mean = X[0] + (X - X[0]).mean(axis=0)  # from a row, so that a constant column centres to 0
    return np.asarray(mean + svd(X - mean, k))
