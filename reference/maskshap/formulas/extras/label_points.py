"""Rows of numbers and categories as points in space, where refined MDAV can search."""

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.extras.mixed import Scale, Scales

MOST_AXES = 32  # for one column, however many labels it has
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio; its multiples scatter well


def corners(m: int) -> Table:
    """A point for each of m labels, every two of which are 1 apart.

    Up to 32 labels each get an axis. More are scattered over the corners of a cube, where two
    differ on half of the 32 axes on average, and so are only about 1 apart.

    >>> first, second = corners(2)
    >>> round(float(np.linalg.norm(first - second)), 9)
    1.0
    """
    if m <= MOST_AXES:
        return np.asarray(np.eye(m) / np.sqrt(2))
    scattered = np.arange(m, dtype=np.uint64) * GOLDEN
    bits = (scattered[:, None] >> np.arange(64 - MOST_AXES, 64, dtype=np.uint64)) % 2
    return np.asarray(bits / np.sqrt(MOST_AXES / 2))


def points(X: Table, scales: Scales, unit: Vector) -> Table:
    """Points whose distances are those of `mixed.py`. A table of numbers gives its z-scores."""
    axes = []
    for x, scale, size in zip(X.T, scales, unit, strict=True):
        if scale == Scale.NOMINAL:
            labels, label = np.unique(x, return_inverse=True)
            axes.append(corners(len(labels))[label] / size)
        else:
            axes.append((x - np.median(x)) / size)
    return np.column_stack(axes)
