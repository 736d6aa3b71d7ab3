"""Information loss."""

import numpy as np

from maskshap.formulas.arrays import Table
from maskshap.formulas.zscores import z_units


def information_loss(X: Table, masked: Table) -> float:
    """The squared error of masking, as a percentage of the table's own, on z-scores.

        IL = 100 · SSE / SST     (the usual scale for 2024, Eq. 2)

    Here SSE = 4 and SST = 20, before both are divided by the variance:

    >>> X = np.array([[0.0], [2.0], [4.0], [6.0]])
    >>> round(information_loss(X, np.array([[1.0], [1.0], [5.0], [5.0]])), 9)
    20.0
    """
    unit = z_units(X)
    sse = (((X - masked) / unit) ** 2).sum()
    sst = len(X) * np.isfinite(unit).sum()  # the z-scores of a column that varies have variance 1
    return float(100 * sse / sst) if sst else 0.0
