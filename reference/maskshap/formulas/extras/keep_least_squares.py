"""Labels that give least squares a chosen fit: step 6 of distillation. Not from the papers.

D is a design: a row for each record, and a column of ones beside the features.
"""

import numpy as np

from maskshap.formulas.arrays import Table, Vector

FLAT = 1e-10  # a direction or a miss below this share of the largest is only rounding


def keep_least_squares(
    D: Table, y: Vector, fit: Vector, limits: tuple[float, float], ends: tuple[float, float]
) -> Vector:
    """y, moved so that least squares on D predicts `fit`; or y as it is, if that cannot be done.

    The move δ is the one with the least Σ δ_i² / h_i², where h_i is row i's leverage. So the
    outlying rows carry it: least squares heeds them most, and trees and kernels least.

        δ = W Q (QᵀW Q)⁻¹ Qᵀ(fit − y),  where Q spans D's columns, h_i = ‖Q_i‖² and W = diag(h²)

    A label that would pass one of the `limits` stays at that one of the `ends`, and the other rows
    make up for it.

    >>> D, y = np.array([[1.0, -1.0], [1.0, 0.0], [1.0, 1.0]]), np.array([0.0, 3.0, 0.0])
    >>> keep_least_squares(D, y, np.array([0.0, 1.0, 2.0]), (-9, 9), (-5, 5)).round(9).tolist()
    [-1.0, 3.0, 1.0]
    """
    U, s, _ = np.linalg.svd(D, full_matrices=False)
    Q = U[:, s > FLAT * s[0]]
    weights = (Q**2).sum(axis=1) ** 2
    moved = y
    while True:
        WQ = weights[:, None] * Q
        moved = moved + WQ @ np.linalg.lstsq(Q.T @ WQ, Q.T @ (fit - moved))[0]
        below, above = moved < limits[0], moved > limits[1]
        if not (below | above).any():
            break
        moved = np.select([below, above], ends, moved)
        weights = np.where(below | above, 0, weights)
    miss = np.linalg.norm(Q.T @ (fit - moved))
    return moved if miss <= FLAT * np.linalg.norm(fit) else y
