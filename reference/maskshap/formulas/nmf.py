"""Masking by non-negative matrix factorisation."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from maskshap.formulas.arrays import Table

STEPS = 200  # sklearn's default too; specs/formulas/nmf.md compares the errors


def improve(V: Table, W: Table, H: Table) -> Table:
    """An H that is no worse for V ≈ WH: each row in turn becomes the best non-negative one.

        h_l ← max(0, h_l + w_lᵀ(V − WH) / w_lᵀw_l)     (hierarchical alternating least squares)

    >>> improve(np.array([[2.0, 6.0]]), np.array([[2.0]]), np.array([[5.0, 5.0]]))
    array([[1., 3.]])
    """
    H, WtV, WtW = H.copy(), W.T @ V, W.T @ W
    for row in np.flatnonzero(WtW.diagonal()):
        H[row] = np.maximum(0, H[row] + (WtV[row] - WtW[row] @ H) / WtW[row, row])
    return H


def factorisations(V: Table, k: int) -> Iterator[tuple[Table, Table]]:
    """Ever better non-negative W and H with V ≈ WH, from the sizes of V's singular vectors."""
    U, sigma, Vt = np.linalg.svd(V, full_matrices=False)
    W, H = np.abs(U[:, :k] * sigma[:k]), np.abs(Vt[:k])
    while True:
        yield W, H
        W = improve(V.T, H.T, W.T).T
        H = improve(V, W, H)


def nmf(X: Table, k: int) -> Table:
    """Scale each column to [0, 1], rebuild the table from k non-negative parts, and scale back.

        X′ = low + (high − low) · WH     (2022, Algorithm 1, transposed; it does not scale back)

    Both columns scale to 0, ½, 1, so one part is enough:

    >>> nmf(np.array([[-1.0, 10.0], [0.0, 20.0], [1.0, 30.0]]), 1).round(9) + 0
    array([[-1., 10.],
           [ 0., 20.],
           [ 1., 30.]])
    """
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    V = (X - low) / np.where(span > 0, span, np.inf)
    W, H = next(islice(factorisations(V, k), STEPS, None))
    return np.asarray(low + span * (W @ H))


def nmf_family(X: Table, K: int) -> list[Table]:
    """Algorithm 1's whole output: the masked tables for k = 1 … K."""
    return [nmf(X, k) for k in range(1, K + 1)]
