"""The unit in which each column is measured."""

import numpy as np

from maskshap.formulas.arrays import Table, Vector


def deviations(X: Table) -> Vector:
    """Each column's standard deviation, dividing by n; exactly 0 for a constant column.

    >>> deviations(np.array([[1.0, 0.1], [5.0, 0.1]]))
    array([2., 0.])
    """
    # X.std() gives 1e-17 for a column of 0.1s, and 0 for a column of values near 1e-200.
    span = np.ptp(X, axis=0)
    within_0_and_1 = (X - X.min(axis=0)) / np.where(span > 0, span, np.inf)
    return np.asarray(span * within_0_and_1.std(axis=0))


def z_units(X: Table) -> Vector:
    """What a difference is divided by to give z-scores. A constant column weighs nothing.

    >>> z_units(np.array([[1.0, 0.1], [5.0, 0.1]]))
    array([ 2., inf])
    """
    sd = deviations(X)
    return np.where(sd > 0, sd, np.inf)
