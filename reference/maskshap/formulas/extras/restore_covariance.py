"""Giving a masked table the original's mean and covariance. Not from the papers.

Z and M are the original and the masked table, each centred, in the original's deviations.
"""

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.zscores import deviations, z_units

FLAT = 1e-10  # a direction with less than this share of the largest deviation is only rounding


def centred(X: Table) -> Table:
    near_zero = X - X[0]  # exact for close values, however large
    return np.asarray(near_zero - near_zero.mean(axis=0))


def axes(X: Table) -> tuple[Vector, Table]:
    """s and V with ZᵀZ = V s² Vᵀ, for the directions in which X varies.

    >>> s, V = axes(np.array([[0.0, 0.0], [2.0, 20.0]]))
    >>> s.round(9), (V**2).round(9).tolist()
    (array([2.]), [[0.5], [0.5]])
    """
    _, s, Vt = np.linalg.svd(centred(X) / z_units(X), full_matrices=False)
    varies = s > FLAT * s[0]
    return s[varies], Vt[varies].T


def kept_spread(masked: Table, X: Table) -> tuple[Vector, Table]:
    """σ and R with M V s⁻¹ = P σ Rᵀ: the share of X's deviation that is left in each direction.

    >>> kept_spread(np.array([[3.0], [5.0]]), np.array([[0.0], [8.0]]))[0].round(9)
    array([0.25])
    """
    s, V = axes(X)
    _, sigma, Rt = np.linalg.svd(centred(masked) / z_units(X) @ V / s, full_matrices=False)
    return sigma, Rt.T


def restore_covariance(masked: Table, X: Table) -> Table:
    """The affine image of the masked table that has X's mean and covariance, and moves least.

        M′ = P Q s Vᵀ,  where P = M V s⁻¹ R σ⁻¹

    P has orthonormal columns, so every orthogonal Q gives M′ᵀM′ = ZᵀZ. ‖M′ − M‖ is least for
    Q = U Wᵀ, from the SVD U Σ Wᵀ of PᵀM V s = σ Rᵀ s² (orthogonal Procrustes). No σ may be 0.

    The original has mean 4 and deviation 5, and the centroids are 4 from the mean:

    >>> X = np.array([[-3.0], [3.0], [5.0], [11.0]])
    >>> restore_covariance(np.array([[0.0], [0.0], [8.0], [8.0]]), X).round(9).ravel()
    array([-1., -1.,  9.,  9.])
    """
    (s, V), (sigma, R) = axes(X), kept_spread(masked, X)
    U, _, Wt = np.linalg.svd(sigma[:, None] * R.T * s**2)
    # Each distinct row is mapped once, as a matrix product may round equal rows differently.
    M, copies = np.unique(centred(masked) / z_units(X), axis=0, return_inverse=True)
    P = M @ V / s @ R / sigma
    mean = X[0] + (X - X[0]).mean(axis=0)
    return np.asarray(mean + deviations(X) * (P @ U @ Wt * s @ V.T))[copies.ravel()]
