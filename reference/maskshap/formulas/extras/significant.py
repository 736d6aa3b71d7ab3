"""Agreement on each row's most significant values. The 2022 paper leaves it to future work."""

import numpy as np

from maskshap.formulas.arrays import Table
from maskshap.formulas.comparisons import mean_spearman


def significant(phi: Table, m: int) -> Table:
    """Each row's m values that are largest in size, and any tied with them. The rest become 0.

    >>> significant(np.array([[1.0, -5.0, 3.0], [2.0, -2.0, 7.0]]), 2).tolist()
    [[0.0, -5.0, 3.0], [2.0, -2.0, 7.0]]
    """
    size = np.abs(phi)
    mth_largest = np.sort(size, axis=1)[:, [-m]]
    return np.where(size >= mth_largest, phi, 0.0)


def top_spearman(A: Table, B: Table, m: int) -> float:
    """The mean of ρ(s(φ(x)), s(φ′(x))), where s keeps the m most significant values.

    A swap among the small values does not count:

    >>> top_spearman(np.array([[9.0, -5.0, 1.0, 2.0]]), np.array([[9.0, -5.0, 2.0, 1.0]]), 2)
    1.0
    """
    return mean_spearman(significant(A, m), significant(B, m))
