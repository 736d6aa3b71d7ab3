"""Rows that belong together: their centroids, and classes of equal rows."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats

Indices: TypeAlias = NDArray[np.intp]


def centroids(X: Floats, groups: Indices) -> Floats:
    """The mean of each group. Groups are numbered from 0, and none is empty."""
    sizes = np.bincount(groups)
    first = np.full(len(sizes), len(X))
    np.minimum.at(first, groups, np.arange(len(X)))
    means = X.take(first, axis=0)
    for column, mean in zip(X.T, means.T, strict=True):
        # Measured from a member, as the plain mean of three 0.1s is not 0.1.
        mean += np.bincount(groups, column - mean[groups]) / sizes
    return means


def aggregate(X: Floats, groups: Indices) -> Floats:
    """Each row replaced by the centroid of its group."""
    return centroids(X, groups).take(groups, axis=0)


def classes(X: Floats) -> tuple[Indices, Indices, Indices]:
    """The classes of equal rows: a row of each, each row's class, and their sizes."""
    cells = np.ascontiguousarray(X + 0.0)  # −0 equals 0, but its bytes differ
    rows = cells.view(np.dtype((np.void, cells[0].nbytes))).ravel()
    return np.unique(rows, return_index=True, return_inverse=True, return_counts=True)[1:]


def smallest_class(masked: Floats) -> int:
    """How often the rarest row occurs."""
    return int(classes(masked)[2].min())
