"""Masking by a truncated singular value decomposition."""

import numpy as np

from maskshap.formulas.arrays import Table


def svd(X: Table, k: int) -> Table:
    """Rebuild the table from its k largest singular values.

        X′ = U_k Σ_k V_kᵀ,  where X = U Σ Vᵀ     (2022, section 2.1)

    >>> svd(np.array([[3.0, 0.0], [0.0, 1.0]]), 1)
    array([[3., 0.],
           [0., 0.]])
    """
    U, sigma, Vt = np.linalg.svd(X, full_matrices=False)
    return np.asarray((U[:, :k] * sigma[:k]) @ Vt[:k])
