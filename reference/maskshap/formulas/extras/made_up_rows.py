"""New rows from the cells of old ones: steps 2 to 4 and 7 of distillation. Not from the papers.

A missing value is NaN, and a category is its number. A *nominal* column has no order.
"""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from maskshap.formulas.arrays import Groups, Rows, Table, Vector


def made_up_rows(
    X: Table, nominal: Sequence[bool], group: Callable[[Table], Groups], rng: np.random.Generator
) -> Table:
    """X with each column dealt out anew, so that the columns go together much as before.

    `group` gives each row of a table of scores its group, as MDAV does.

    >>> X = np.array([[1.0, 0.0], [2.0, 0.0], [8.0, 1.0], [9.0, 1.0]])
    >>> new = made_up_rows(X, [False, True], lambda Z: np.arange(4) // 2, np.random.default_rng(0))
    >>> sorted(new.tolist())
    [[1.0, 0.0], [2.0, 0.0], [8.0, 1.0], [9.0, 1.0]]
    """
    parts = [scores(x, is_nominal) for x, is_nominal in zip(X.T, nominal, strict=True)]
    Z = np.hstack(parts)
    ends = np.cumsum([part.shape[1] for part in parts])
    new_parts = np.hsplit(scattered(Z, group(Z), rng), ends[:-1])
    return np.column_stack([dealt(*column) for column in zip(X.T, nominal, new_parts, strict=True)])


def scores(x: Vector, nominal: bool) -> Table:
    """A column as numbers: an indicator for each label, or normal scores and one for missing.

    >>> scores(np.array([5.0, 3.0, 5.0]), nominal=True).tolist()
    [[0.0, 1.0], [1.0, 0.0], [0.0, 1.0]]
    >>> scores(np.array([70.0, np.nan, 10.0]), nominal=False).round(2).tolist()
    [[0.67, 0.0], [0.0, 1.0], [-0.67, 0.0]]
    """
    if nominal:
        labels, label_of_row = np.unique(x, return_inverse=True)  # missing is a label of its own
        return np.eye(len(labels))[label_of_row]
    missing = np.isnan(x)
    z = np.zeros(len(x))
    z[~missing] = normal_scores(x[~missing])
    return np.column_stack([z, missing])


def normal_scores(x: Vector) -> Vector:
    """Φ⁻¹((rank − ½) / n), where tied values share the average of their ranks.

    >>> normal_scores(np.array([1.0, 1000.0, 2.0])).round(2).tolist()
    [-0.97, 0.97, 0.0]
    """
    _, value_of_row, counts = np.unique(x, return_inverse=True, return_counts=True)
    shares = (np.cumsum(counts) - counts / 2) / len(x)
    return np.array([NormalDist().inv_cdf(share) for share in shares])[value_of_row]


def scattered(Z: Table, groups: Groups, rng: np.random.Generator) -> Table:
    """Each row's centroid, plus normal noise with the covariance that the groups have within.

    With W the rows less their centroids and W = QR, that covariance is WᵀW / n = RᵀR / n.

    >>> scattered(np.array([[1.0], [1.0], [7.0]]), np.array([0, 0, 1]), np.random.default_rng(0))
    array([[1.],
           [1.],
           [7.]])
    """
    sums = np.zeros((groups.max() + 1, Z.shape[1]))
    np.add.at(sums, groups, Z)
    centroids = (sums / np.bincount(groups)[:, None])[groups]
    R = np.linalg.qr(Z - centroids, mode="r")
    return np.asarray(centroids + rng.standard_normal((len(Z), len(R))) @ R / np.sqrt(len(Z)))


def dealt(x: Vector, nominal: bool, new_scores: Table) -> Vector:
    """The cells of x, each given to a row whose new scores ask for it. This undoes `scores`.

    >>> dealt(np.array([70, np.nan, 10]), False, np.array([[0, 0.9], [2, 0.1], [1, 0.2]])).tolist()
    [nan, 70.0, 10.0]
    """
    if nominal:
        return by_quota(x, new_scores)
    z, missing_score = new_scores.T
    by_missing_score = np.argsort(missing_score, stable=True)
    rows = by_missing_score[: np.count_nonzero(~np.isnan(x))]
    column = np.full(len(x), np.nan)
    column[rows[np.argsort(z[rows], stable=True)]] = np.sort(x)[: len(rows)]
    return column


def by_quota(x: Vector, label_scores: Table) -> Vector:
    """Each label of x, rarest first, goes to as many rows as had it: those that score it highest.

    `label_scores` has a column for each label, in sorted order.

    >>> by_quota(np.array([4.0, 7.0, 4.0]), np.array([[0.6, 0.4], [0.9, 0.1], [0.7, 0.3]])).tolist()
    [7.0, 4.0, 4.0]
    """
    labels, counts = np.unique(x, return_counts=True)
    column = np.empty(len(x))
    free = np.arange(len(x))
    for label in np.argsort(counts, stable=True):
        highest_first = free[np.argsort(-label_scores[free, label], stable=True)]
        chosen, free = np.split(highest_first, [counts[label]])
        column[chosen] = labels[label]
    return column


def without_copies(new: Table, nominal: Sequence[bool], copies: Rows) -> Table:
    """Each of the `copies` replaced by the nearest row that is none, if there is one.

    >>> without_copies(np.array([[1.0], [2.0], [8.0], [9.0]]), [False], np.array([0, 1])).tolist()
    [[8.0], [8.0], [8.0], [9.0]]
    >>> without_copies(np.array([[1.0], [2.0]]), [False], np.array([0, 1])).tolist()
    [[1.0], [2.0]]
    """
    Z = np.hstack([scores(x, is_nominal) for x, is_nominal in zip(new.T, nominal, strict=True)])
    others = np.setdiff1d(np.arange(len(new)), copies)
    source = np.arange(len(new))
    if others.size:
        candidates = Z[others]
        for row in copies:
            source[row] = others[((candidates - Z[row]) ** 2).sum(axis=1).argmin()]
    return new[source]
