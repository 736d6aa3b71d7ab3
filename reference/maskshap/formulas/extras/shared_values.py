"""A column with no value of one record's own: step 1 of distillation. Not from the papers.

A gap is NaN, and a category is its number.
"""

import numpy as np

from maskshap.formulas.arrays import Vector


def neighbour_means(x: Vector, k: int) -> Vector:
    """Each value replaced by the mean of its run of k sorted values. The last run takes the rest.

    Gaps stay gaps. Fewer than k values make no run, and become gaps too.

    >>> neighbour_means(np.array([9, 1, np.nan, 3, 5, 7]), 2).tolist()
    [7.0, 2.0, nan, 2.0, 7.0, 7.0]
    >>> neighbour_means(np.array([9, np.nan]), 2).tolist()
    [nan, nan]
    """
    means = np.full(len(x), np.nan)
    known = np.count_nonzero(~np.isnan(x))
    if known >= k:
        rows = np.argsort(x, stable=True)[:known]  # NaN sorts last
        run = np.minimum(np.arange(known) // k, known // k - 1)
        least = x[rows[run * k]]  # measured from here, as the mean of three 0.1s is not 0.1
        means[rows] = least + (np.bincount(run, x[rows] - least) / np.bincount(run))[run]
    return means


def common_labels(x: Vector, k: int) -> Vector:
    """Each label that fewer than k rows have, replaced by the commonest; by a gap if that is rare.

    >>> common_labels(np.array([0, 0, 1, 2, 2, 2, np.nan]), 2).tolist()
    [0.0, 0.0, 2.0, 2.0, 2.0, 2.0, nan]
    """
    labels, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    if not (counts >= k).any():
        return np.full(len(x), np.nan)
    return np.where(np.isin(x, labels[counts < k]), labels[counts.argmax()], x)
