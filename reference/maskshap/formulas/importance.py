"""A feature's importance, and its place among the others."""

import numpy as np

from maskshap.formulas.arrays import Rows, Table, Vector


def importances(phi: Table) -> Vector:
    """Each feature's mean |φ| over rows, summed over any outputs.     (2024, section 4.3)

    >>> importances(np.array([[1.0, -4.0], [-3.0, 2.0]]))
    array([2., 3.])
    """
    by_output = np.atleast_3d(np.abs(phi)).mean(axis=0)
    return np.asarray(by_output.sum(axis=1))


def places(importance: Vector) -> Rows:
    """Each feature's place, from 0 for the most important. Ties keep column order.

    >>> places(np.array([1, 5, 1]))
    array([1, 0, 2])
    """
    return np.argsort(np.argsort(-importance, stable=True))
