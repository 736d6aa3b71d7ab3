"""Mondrian on numbers and categories."""

import numpy as np

from maskshap.formulas.arrays import Groups, Table, Vector
from maskshap.formulas.extras.mixed import Scale, Scales


def extents(ordered: Table, scales: Scales) -> Vector:
    """Each sorted column's range or, if it is nominal, its number of labels less one."""
    changes = (ordered[1:] != ordered[:-1]).sum(axis=0)
    widths: Vector = np.where(scales == Scale.NOMINAL, changes, ordered[-1] - ordered[0])
    return widths


def cut(part: Table, k: int, scales: Scales, unit: Vector) -> tuple[int, int]:
    """The column to sort a part by, and how many of its rows then go to the lower side.

    It is the widest column that can be cut. Numbers are cut in half. A category is cut between
    two labels, as near to the half as leaves k rows on each side. Where no column that varies can
    be cut so, the widest is cut in half.
    """
    n, ordered = len(part), np.sort(part, axis=0)
    width = extents(ordered, scales) / unit
    places = np.arange(k, n - k + 1)
    between_labels = ordered[places] != ordered[places - 1]
    usable = np.where((scales == Scale.NUMERIC) | between_labels.any(axis=0), width, 0)
    if not usable.any():
        return int(width.argmax()), n // 2
    j = int(usable.argmax())
    if scales[j] == Scale.NUMERIC:
        return j, n // 2
    places = places[between_labels[:, j]]
    return j, int(places[np.abs(places - n / 2).argmin()])


def mixed_mondrian_groups(X: Table, k: int, scales: Scales) -> Groups:
    """Each row's group, numbered from the lowest side to the highest.

    While a part has 2k rows, it is cut in two. A column's width is its extent in the part over
    its extent in the table. Ties go to the lower column, place and row number.

    Halving would put a row of label 1 with the two of label 0:

    >>> X = np.array([[1.0], [0], [1], [0], [1], [1]])
    >>> mixed_mondrian_groups(X, 2, np.array([Scale.NOMINAL]))
    array([1, 0, 1, 0, 2, 2])
    """
    span = extents(np.sort(X, axis=0), scales)
    unit = np.where(span > 0, span, np.inf)  # a constant column has no width
    groups, formed = np.empty(len(X), np.intp), 0
    waiting = [np.arange(len(X))]
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * k:
            groups[rows] = formed
            formed += 1
        else:
            j, lower = cut(X[rows], k, scales, unit)
            ordered = rows[np.lexsort((rows, X[rows, j]))]
            waiting += [ordered[lower:], ordered[:lower]]
    return groups
