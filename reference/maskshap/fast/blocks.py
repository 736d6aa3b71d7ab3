"""Cutting a large table into blocks of similar rows, to be masked one by one."""

from collections.abc import Iterator

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.fast.screen import scale_of


def blocks(X: Floats, k: int, unit: Floats, size: int) -> Iterator[Indices]:
    """Blocks of k to `size` rows, from halving along the principal axis. `size` is 2k or more.

    Cuts fall at multiples of k, so that only the last block has rows left over.
    """
    waiting = [np.arange(len(X))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= size:
            yield rows
            continue
        order = np.argsort(_along_principal_axis(X.take(rows, axis=0), unit), kind="stable")
        half = len(rows) // (2 * k) * k
        waiting += [np.sort(rows[order[half:]]), np.sort(rows[order[:half]])]


def _along_principal_axis(X: Floats, unit: Floats) -> Floats:
    Z = X - X.mean(axis=0)
    Z /= unit
    Z /= scale_of(Z)
    axis = np.linalg.eigh(Z.T @ Z).eigenvectors[:, -1]
    return np.asarray(Z @ (axis * np.sign(axis[np.abs(axis).argmax()])))  # LAPACK picks any sign
