"""Masked rows that happen to equal a record, as they can where columns have few values."""

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.classes import classes
from maskshap.formulas.extras.made_up_rows import without_copies
from maskshap.table.coded import CodedTable

BLOCK = 4096  # rows among which a replacement is sought


def lone_copies(new: Floats, X: Floats) -> NDArray[np.bool_]:
    """Which new rows equal a record, and no other new row.

    >>> lone_copies(np.array([[1.0], [2], [2], [7]]), np.array([[1.0], [2], [3], [4]])).tolist()
    [True, False, False, False]
    """
    both = np.nan_to_num(np.vstack([new, X]), nan=np.inf)  # two NaNs may differ in their bytes
    _, same_rows, sizes = classes(both)
    own = same_rows[: len(new)]
    return np.asarray((np.bincount(own)[own] == 1) & (sizes[own] > 1))


def replaced(masked: CodedTable, is_copy: NDArray[np.bool_]) -> CodedTable:
    """The table with each of these rows replaced by the nearest one that is no copy."""
    new, nominal = masked.values.copy(), [column.is_nominal for column in masked.columns]
    for rows in np.array_split(np.arange(len(new)), -(-len(new) // BLOCK)):
        if is_copy[rows].any():
            new[rows] = without_copies(new[rows], nominal, np.flatnonzero(is_copy[rows]))
    return masked.with_values(new)
