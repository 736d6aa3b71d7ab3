"""Missing cells, and the means that stand in for them."""

import numpy as np

from maskshap.formulas.arrays import Table, Vector


def known_means(X: Table) -> Vector:
    """Each column's mean over the cells that are not NaN. A column without any gives NaN.

    >>> known_means(np.array([[1, 0.1, np.nan], [np.nan, 0.1, np.nan], [2, 0.1, np.nan]])).tolist()
    [1.5, 0.1, nan]
    """
    known = np.maximum((~np.isnan(X)).sum(axis=0), 1)
    means = np.nansum(X, axis=0) / known
    # Rounding moves the mean of a constant column off its value: that of three 0.1s is not 0.1.
    return np.asarray(np.clip(means, np.fmin.reduce(X), np.fmax.reduce(X)))


def filled(X: Table, like: Table) -> Table:
    """X with each NaN set to its column's mean in `like`, or to 0 where `like` has no value.

    >>> filled(np.array([[np.nan, np.nan], [5, 6]]), like=np.array([[1, np.nan], [3, np.nan]]))
    array([[2., 0.],
           [5., 6.]])
    """
    return np.where(np.isnan(X), np.nan_to_num(known_means(like)), X)
