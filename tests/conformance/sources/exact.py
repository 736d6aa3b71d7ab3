"""Answers in fractions, or in decimals of 60 digits. None of this calls maskshap or LAPACK."""

from decimal import Decimal, localcontext
from fractions import Fraction
from math import comb

import numpy as np


def mdav(data, k):
    """For a table without ties. A squared z-score needs no root, so it is a fraction."""
    X = np.vectorize(Fraction)(data)
    variances = ((X - X.mean(axis=0)) ** 2).mean(axis=0)
    weights = np.array([1 / variance if variance else 0 for variance in variances])
    left, masked = set(range(len(X))), X.copy()

    def by_distance(point):
        return sorted(left, key=lambda row: (X[row] - point) ** 2 @ weights)

    def release(rows):
        masked[rows] = X[rows].mean(axis=0)
        left.difference_update(rows)

    while len(left) >= 2 * k:
        r = X[by_distance(X[list(left)].mean(axis=0))[-1]]
        release(by_distance(r)[:k])
        if len(left) >= 2 * k:
            release(by_distance(X[by_distance(r)[-1]])[:k])
    release(list(left))
    return masked


def strongest_parts(X, k):
    """Squaring XᵀX again and again leaves only the projection on its strongest direction."""
    rest = X
    for _ in range(k):
        projection = rest.T @ rest
        for _ in range(30):
            projection = projection @ projection
            projection = projection / projection.trace()
        rest = rest - rest @ projection
    return X - rest


def svd(data, k):
    with localcontext(prec=60):
        return np.round(strongest_parts(np.vectorize(Decimal)(data), k).astype(float), 12) + 0.0


def pca(data, k):
    with localcontext(prec=60):
        X = np.vectorize(Decimal)(data)
        means = X.sum(axis=0) / len(X)
        return np.round((means + strongest_parts(X - means, k)).astype(float), 12) + 0.0


def shapley_values(worth):
    n = len(worth).bit_length() - 1
    return [
        sum(
            Fraction(worth[S | 1 << i] - worth[S], n * comb(n - 1, S.bit_count()))
            for S in range(2**n)
            if not S >> i & 1
        )
        for i in range(n)
    ]


def interaction_values(worth):
    """Half of what j's presence adds to i's Shapley value, among the other players."""
    n = len(worth).bit_length() - 1
    Phi = []
    for j, phi in enumerate(shapley_values(worth)):
        gains = [worth[S | 1 << j] - worth[S] for S in range(2**n) if not S >> j & 1]
        row = [value / 2 for value in shapley_values(gains)]
        Phi.append([*row[:j], phi - sum(row), *row[j:]])
    return Phi
