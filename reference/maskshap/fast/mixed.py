"""The centres of all groups at once, in a table of numbers and categories."""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices, centroids

NUMERIC, ORDINAL, NOMINAL = range(3)  # as the formulas' `Scale` numbers them


def centres(X: Floats, groups: Indices, scales: Indices) -> Floats:
    """The centre of each group. Groups are numbered from 0, and none is empty."""
    points, sizes = centroids(X, groups), np.bincount(groups)
    starts = sizes.cumsum() - sizes
    for j in np.flatnonzero(scales == ORDINAL):
        points[:, j] = X[np.lexsort((X[:, j], groups))[starts + (sizes - 1) // 2], j]
    for j in np.flatnonzero(scales == NOMINAL):
        pairs = groups * (int(X[:, j].max()) + 1) + X[:, j].astype(np.intp)
        _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        points[:, j] = X[np.lexsort((-counts[pair], groups))[starts], j]
    return points
