"""Distance, centre and information loss in a table of numbers and categories.

A category is coded as its label's number. An *ordinal* one has labels in an order, and a
*nominal* one has not.     (after Domingo-Ferrer and Torra, 2005)
"""

from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas.arrays import Groups, Table, Vector
from maskshap.formulas.zscores import z_units

Scales: TypeAlias = NDArray[np.intp]  # the Scale of each column


class Scale(IntEnum):
    NUMERIC = 0
    ORDINAL = 1
    NOMINAL = 2


def centre(X: Table, scales: Scales) -> Vector:
    """The mean of numbers, the median of ordinal labels and the commonest nominal label.

    Of two medians it is the lower. Of labels that are equally common it is the first in the rows,
    so that none is favoured for its spelling.

    >>> X = np.array([[0.0, 0, 0], [1, 1, 5], [2, 4, 7], [9, 4, 7]])
    >>> centre(X, np.array([Scale.NUMERIC, Scale.ORDINAL, Scale.NOMINAL])).tolist()
    [3.0, 1.0, 7.0]
    """
    point = X.mean(axis=0)
    for j in np.flatnonzero(scales == Scale.ORDINAL):
        point[j] = np.sort(X[:, j])[(len(X) - 1) // 2]
    for j in np.flatnonzero(scales == Scale.NOMINAL):
        _, label, counts = np.unique(X[:, j], return_inverse=True, return_counts=True)
        point[j] = X[counts[label].argmax(), j]
    return np.asarray(point)


def differences(A: Table, B: Table, scales: Scales) -> Table:
    """a − b, cell by cell. Two nominal labels differ by 0 if they are equal, and else by 1."""
    return np.where(scales == Scale.NOMINAL, A != B, A - B)


def units(X: Table, scales: Scales) -> Vector:
    """Each column's root mean square difference from its centre. For numbers, that is the sd.

    One label in four is not the commonest, so the unit is √¼. A constant column weighs nothing.

    >>> units(np.array([[0.0], [0.0], [0.0], [5.0]]), np.array([Scale.NOMINAL])).tolist()
    [0.5]
    """
    unit, labelled = z_units(X), scales != Scale.NUMERIC
    C, kinds = X[:, labelled], scales[labelled]
    spread = np.sqrt((differences(C, centre(C, kinds), kinds) ** 2).mean(axis=0))
    unit[labelled] = np.where(spread > 0, spread, np.inf)
    return unit


def distances(X: Table, point: Vector, scales: Scales, unit: Vector) -> Vector:
    """Each row's squared distance from a point, or from its own row of a second table.

        d²(x, y) = Σ_j (difference(x_j, y_j) / unit_j)²

    >>> scales = np.array([Scale.NUMERIC, Scale.NOMINAL])
    >>> distances(np.array([[3.0, 0], [0, 7]]), np.zeros(2), scales, np.array([1, 0.5])).tolist()
    [9.0, 4.0]
    """
    return np.asarray(((differences(X, point, scales) / unit) ** 2).sum(axis=1))


def aggregate(X: Table, groups: Groups, scales: Scales) -> Table:
    """Replace each row by the centre of its group."""
    masked = np.empty(X.shape)
    for group in np.unique(groups):
        masked[groups == group] = centre(X[groups == group], scales)
    return masked


def column_loss(x: Vector, masked: Vector, scale: Scale) -> float | None:
    """A column's squared error, as a percentage of the error of leaving only its centre c.

        IL = 100 · Σ difference(x, x′)² / Σ difference(x, c)²

    Rows in which x is missing do not count, and a value that went missing counts as c. A column
    that does not vary has nothing to lose, and gives None.

    One label changed, and two are not the commonest:

    >>> labels, masked = np.array([0.0, 0, 0, 1, 2]), np.array([0.0, 0, 0, 1, 1])
    >>> round(column_loss(labels, masked, Scale.NOMINAL), 9)
    50.0
    """
    known, scales = ~np.isnan(x), np.array([scale])
    X, M = x[known, None], masked[known, None]
    if len(np.unique(X)) < 2:
        return None
    M = np.where(np.isnan(M), centre(X, scales), M)
    return float(100 * ((differences(X, M, scales) / units(X, scales)) ** 2).mean())
