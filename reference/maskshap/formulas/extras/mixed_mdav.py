"""MDAV on numbers and categories."""

from collections.abc import Iterator

import numpy as np

from maskshap.formulas.arrays import Rows, Table, Vector
from maskshap.formulas.extras.mixed import Scale, Scales, centre, distances


def mixed_mdav_steps(X: Table, k: int, scales: Scales, unit: Vector) -> Iterator[Rows]:
    """MDAV's groups as they form, with the distance and the centre of `mixed.py`.

    While 2k rows are left: r is the farthest from their centre, and takes its k nearest. If 2k
    are still left, s is the farthest from r, and takes its k nearest. The rest are one group.
    Ties go to the lower row number.     (MDAV-generic: Domingo-Ferrer and Torra, 2005)

    The label outweighs the small steps between the numbers:

    >>> X = np.array([[0.0, 0], [1, 1], [2, 0], [3, 1]])
    >>> scales, unit = np.array([Scale.NUMERIC, Scale.NOMINAL]), np.array([2.0, 0.5])
    >>> [group.tolist() for group in mixed_mdav_steps(X, 2, scales, unit)]
    [[3, 1], [0, 2]]
    """
    # Near 1e9, a mean would lose its last digits.
    X = X - np.where(scales == Scale.NUMERIC, np.median(X, axis=0), 0)
    left = np.arange(len(X))

    def farthest(point: Vector) -> Vector:
        return np.asarray(X[left[distances(X[left], point, scales, unit).argmax()]])

    def take_nearest(point: Vector) -> Rows:
        nonlocal left
        group = left[np.argsort(distances(X[left], point, scales, unit), stable=True)[:k]]
        left = np.setdiff1d(left, group)
        return group

    while len(left) >= 2 * k:
        r = farthest(centre(X[left], scales))
        yield take_nearest(r)
        if len(left) >= 2 * k:
            yield take_nearest(farthest(r))
    yield left
