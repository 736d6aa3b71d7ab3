"""A model's Shapley values without Eq. 1, and in time that does not double with each feature.

A term or a leaf is a product, and so is its game: v(S) = Π_{j ∈ S} a_j · Π_{j ∉ S} b_j, where a_j
is feature j's factor when it is known and b_j when it is not. By Owen's multilinear extension,

    φ_i = (a_i − b_i) ∫₀¹ Π_{j ≠ i} [t·a_j + (1 − t)·b_j] dt

The integrand is a polynomial, so Gauss's quadrature is exact.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from maskshap.conformance.model import CaseModel, CaseTree, goes_left
from maskshap.formulas.arrays import Table, Vector

# For each feature that a product reads: its factor in each row, and in each background row.
Factors: TypeAlias = dict[int, tuple[Vector, Vector]]
MOST_CELLS = 1_000_000  # in memory at once
FEW_ROWS = 16  # among so few, it does not pay to look for equal ones


def model_values(model: CaseModel, data: Table, background: Table | None) -> Table:
    """Each row's Shapley values. With no background, the game is `tree_path`."""
    phi = np.zeros((*data.shape, *model.class_axis))
    for coefficient, factors in products(model, data, background):
        if factors:
            phi[:, list(factors)] += np.multiply.outer(factor_values(factors), coefficient)
    return phi


def products(
    model: CaseModel, data: Table, background: Table | None
) -> Iterator[tuple[Any, Factors]]:
    """Each term and leaf of the model, as a coefficient and the factors of its features."""
    for term in model.terms:
        assert background is not None
        powers = zip(*np.unique(term.features, return_counts=True), strict=True)
        yield term.coefficient, {j: (data[:, j] ** n, background[:, j] ** n) for j, n in powers}
    for tree in model.trees:
        yield from leaves(tree, data, background)


def leaves(tree: CaseTree, data: Table, background: Table | None) -> Iterator[tuple[Any, Factors]]:
    """A leaf's factor is 1 if the feature's value passes every split on the way to it."""
    waiting: list[tuple[int, Factors]] = [(0, {})]
    while waiting:
        node, factors = waiting.pop()
        left, right, j = tree.left[node], tree.right[node], tree.feature[node]
        if left == -1:
            yield tree.value[node], factors
            continue
        known = goes_left(tree, node, data).astype(float)
        if background is None:
            weights = tree.weight[[left, right]]
            unknown_left, unknown_right = (weights / weights.sum())[:, None]
        else:
            unknown_left = goes_left(tree, node, background).astype(float)
            unknown_right = 1 - unknown_left
        a, b = factors.get(j, (1.0, 1.0))
        waiting.append((left, factors | {j: (a * known, b * unknown_left)}))
        waiting.append((right, factors | {j: (a * (1 - known), b * unknown_right)}))


def factor_values(factors: Factors) -> Table:
    """The Shapley values of one product, for each row, averaged over the background's rows."""
    known, unknown = (np.array(side).T for side in zip(*factors.values(), strict=True))
    if len(factors) == 1:
        return np.asarray(known - unknown.sum() / len(unknown))
    # A leaf sees only a few patterns, however many rows there are.
    a, pattern, _ = distinct_rows(known)
    b, _, counts = distinct_rows(unknown)
    t, weights = quadrature(len(factors) // 2 + 1)
    phi = np.empty(a.shape)
    batch = 1 + MOST_CELLS // (b.size * len(t))
    for start in range(0, len(a), batch):
        own = a[start : start + batch, None]  # the axes are row, background row and feature
        blend = np.multiply.outer(t, own) + np.multiply.outer(1 - t, b[None])
        integral = np.einsum("t,t...->...", weights, all_but_one(blend))
        phi[start : start + batch] = counts @ ((own - b) * integral)
    return np.asarray(phi[pattern] / len(unknown))


def distinct_rows(X: Table) -> tuple[Table, Any, Any]:
    """The distinct rows, which of them each row is, and their counts. np.unique(axis=0) is slow."""
    if len(X) <= FEW_ROWS:
        return X, np.arange(len(X)), np.ones(len(X))
    cells = np.ascontiguousarray(X).view(f"V{X.itemsize * X.shape[1]}").ravel()
    _, first, which, counts = np.unique(cells, True, True, True)
    return X[first], which, counts


def all_but_one(factors: Table) -> Table:
    """For each entry of the last axis, the product of the others."""
    before, after = np.ones(factors.shape), np.ones(factors.shape)
    before[..., 1:] = np.cumprod(factors[..., :-1], axis=-1)
    after[..., :-1] = np.cumprod(factors[..., :0:-1], axis=-1)[..., ::-1]
    return before * after


@cache
def quadrature(count: int) -> tuple[Vector, Vector]:
    """Points from 0 to 1 and their weights, exact up to degree 2·count − 1."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2
