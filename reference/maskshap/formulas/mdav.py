"""MDAV: maximum distance to average vector."""

from collections.abc import Iterator

import numpy as np

from maskshap.formulas.arrays import Groups, Rows, Table, Vector


def mdav_steps(X: Table, k: int, unit: Vector) -> Iterator[Rows]:
    """MDAV's groups as they form, each but the last led by the row that it formed around.

    While 3k rows are left: r is the farthest from their centroid, and takes its k nearest;
    s is the farthest from r, and takes its k nearest. If 2k are left, one more r takes its
    k nearest. The rest are one group.     (named in 2022, section 2.1, and 2024, section 2.2.1)

    Column j is measured in `unit[j]`, and ties go to the lower row number.

    >>> X = np.array([[0.0], [1.0], [2.0], [3.0], [100.0], [101.0], [102.0]])
    >>> [group.tolist() for group in mdav_steps(X, 3, np.ones(1))]
    [[6, 5, 4], [0, 1, 2, 3]]
    """
    X = X - np.median(X, axis=0)  # near 1e9, a centroid would lose its last digits
    left = np.arange(len(X))

    def distances(point: Vector) -> Vector:
        # Subtract before dividing, so that rounding does not split a tie such as 3 − 2 = 2 − 1.
        return np.asarray((((X[left] - point) / unit) ** 2).sum(axis=1))

    def farthest(point: Vector) -> Vector:
        return np.asarray(X[left[distances(point).argmax()]])

    def take_nearest(point: Vector) -> Rows:
        nonlocal left
        group = left[np.argsort(distances(point), stable=True)[:k]]
        left = np.setdiff1d(left, group)
        return group

    while len(left) >= 3 * k:
        r = farthest(X[left].mean(axis=0))
        yield take_nearest(r)
        s = farthest(r)
        yield take_nearest(s)
    if len(left) >= 2 * k:
        r = farthest(X[left].mean(axis=0))
        yield take_nearest(r)
    yield left


def mdav_groups(X: Table, k: int, unit: Vector) -> Groups:
    """Each row's group, numbered in the order in which the groups form.

    >>> mdav_groups(np.array([[0.0], [1.0], [2.0], [8.0], [9.0]]), 2, np.ones(1))
    array([1, 1, 1, 0, 0])
    """
    groups = np.empty_like(X[:, 0], np.intp)
    for number, rows in enumerate(mdav_steps(X, k, unit)):
        groups[rows] = number
    return groups
