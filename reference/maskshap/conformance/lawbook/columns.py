"""What many laws need to know of a table."""

import numpy as np
from numpy.typing import NDArray

from maskshap.conformance.law import Case
from maskshap.formulas.arrays import Groups, Table, Vector


def classes(masked: Table) -> Groups:
    """A number for each row, shared by equal rows. Groups with one centroid look like one."""
    return np.unique(masked, axis=0, return_inverse=True)[1].ravel()


def members(labels: Groups) -> list[Groups]:
    """The rows that have each label."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def centred(X: Table) -> Table:
    near_zero = X - X[0]  # exact for close values, however large
    return np.asarray(near_zero - near_zero.mean(axis=0))


def spread(X: Table) -> Vector:
    """Each column's standard deviation; exactly 0 for a constant one."""
    return np.asarray(np.hypot.reduce(centred(X), axis=0) / np.sqrt(len(X)))


def varies(X: Table) -> NDArray[np.bool_]:
    return np.asarray(np.ptp(X, axis=0) > 0)


def units(X: Table) -> Vector:
    """What a difference is divided by to give z-scores. A constant column weighs nothing."""
    return np.where(varies(X), spread(X), np.inf)


def cell_tolerance(case: Case) -> Vector:
    """For a cell of a masked table, column by column."""
    return np.asarray(case.precision.tolerance(case.data, axis=0))


def has_constant_column(case: Case) -> bool:
    return not varies(case.data).all()


def some_column_varies(case: Case) -> bool:
    return bool(varies(case.data).any())
