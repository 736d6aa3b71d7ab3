"""Mondrian: microaggregation by halving."""

import numpy as np

from maskshap.formulas.arrays import Groups, Rows, Table


def mondrian_groups(X: Table, k: int) -> Groups:
    """Each row's group, numbered from the lowest half to the highest.

    While a part has 2k rows, sort it by its widest column and halve it. A column's width is
    its range in the part over its range in the table.     (named in 2022, section 2.1)

    Ties go to the lower column and row number, and an odd row goes to the upper half.

    >>> mondrian_groups(np.array([[9.0], [1.0], [2.0], [8.0], [0.0]]), 2)
    array([1, 0, 1, 1, 0])
    """
    span = np.ptp(X, axis=0)
    unit = np.where(span > 0, span, np.inf)  # a constant column has no width

    def parts(rows: Rows) -> list[Rows]:
        if len(rows) < 2 * k:
            return [rows]
        widest = (np.ptp(X[rows], axis=0) / unit).argmax()
        ordered = rows[np.lexsort((rows, X[rows, widest]))]
        half = len(rows) // 2
        return parts(ordered[:half]) + parts(ordered[half:])

    groups = np.empty_like(X[:, 0], np.intp)
    for number, rows in enumerate(parts(np.arange(len(X)))):
        groups[rows] = number
    return groups
