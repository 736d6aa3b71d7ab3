"""Rank correlation of many pairs of vectors at once."""

import numpy as np

from maskshap.checks import Floats


def spearman_by_row(A: Floats, B: Floats) -> Floats:
    """ρ of each row of A with the same row of B; NaN where either is constant."""
    from scipy.stats import rankdata  # slow to import, and masking a table does not need it

    r, s = rankdata([A, B], axis=2) - (A.shape[1] + 1) / 2
    with np.errstate(invalid="ignore"):
        return np.asarray(np.vecdot(r, s) / np.sqrt(np.vecdot(r, r) * np.vecdot(s, s)))
