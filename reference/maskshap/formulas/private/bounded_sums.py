"""Sums over rows that one row can move only so far. They are whole numbers, and so exact."""

from collections.abc import Sequence
from math import prod, sqrt
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas.arrays import Groups, Table

Wholes: TypeAlias = NDArray[np.int64]


def cell_sums(cells: Sequence[Groups], shape: Sequence[int], weights: Wholes | None) -> Wholes:
    """For each combination of cells, the sum of its rows' weights, or else its number of rows.

    >>> cell_sums([np.array([0, 0, 1]), np.array([1, 1, 0])], (2, 2), None).tolist()
    [[0, 2], [1, 0]]
    """
    combination = cells[0]
    for more, size in zip(cells[1:], shape[1:], strict=True):
        combination = combination * size + more
    return np.bincount(combination, weights, prod(shape)).astype(np.int64).reshape(shape)


def misfit(sums: Wholes, expected: Wholes) -> int:
    """The L1 distance of a table of sums from what a public model expects.

    A row of weight w moves one sum by |w|, and so the distance by at most |w|.

    >>> misfit(np.array([[0, 2], [1, 0]]), np.array([[1, 1], [1, 1]]))
    3
    """
    return int(np.abs(sums - expected).sum())


def clipped(residuals: Table, length: int) -> Wholes:
    """Each row cut to an L2 length of 1, multiplied by `length`, and rounded towards 0.

    >>> clipped(np.array([[3.0, -4.0], [0.25, 0.0]]), 10).tolist()
    [[6, -8], [2, 0]]
    """
    lengths = np.linalg.norm(residuals, axis=1, keepdims=True)
    return np.asarray(np.trunc(length * residuals / np.maximum(lengths, 1)), np.int64)


def term_sums(cells: Sequence[Groups], bases: Sequence[Wholes], residuals: Wholes) -> Wholes:
    """The gradient of one term of a model: Σ over rows of φ(row) · residual(row).

    A basis has a row for each cell of its column. φ is the Kronecker product of the bases' rows
    for the row's cells. The result has a row for each entry of φ, and a column for each residual.

    >>> slope = np.array([[-1], [1]])
    >>> term_sums([np.array([0, 1, 1])], [slope], np.array([[5], [7], [1]])).tolist()
    [[3]]
    """
    gradients = []
    for residual in residuals.T:
        sums = cell_sums(cells, [len(basis) for basis in bases], residual)
        for basis in bases:
            sums = np.tensordot(sums, basis, axes=(0, 0))
        gradients.append(sums.ravel())
    return np.column_stack(gradients)


def term_sensitivity(terms: Sequence[Sequence[Wholes]], length: int) -> float:
    """How far, in L2, a row whose residuals are at most `length` long moves all the terms' sums.

        Δ = length · √(Σ over terms Π over its bases max ‖row of the basis‖²)

    >>> term_sensitivity([[np.array([[3, 0], [1, 1]])], [np.array([[2]]), np.array([[2]])]], 10)
    50.0
    """
    squares = [prod(int((basis**2).sum(axis=1).max()) for basis in bases) for bases in terms]
    return length * sqrt(sum(squares))
