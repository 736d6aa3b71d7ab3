"""The exercises of lesson 5."""

import numpy as np
from numpy.random import Generator

from maskshap.formulas.arrays import Table
from maskshap.formulas.linkage import linked_share
from maskshap.formulas.pca import pca
from maskshap.formulas.svd import svd
from maskshap.lessons.answer import Call, Mistakes, StudentFunction

ROWS = np.array([[0.0, 0], [1, 3], [3, 1], [4, 4]])
ON_THE_LINE = np.array([[0.0, 0], [2, 2], [2, 2], [4, 4]])


def check_project(answer: StudentFunction, rng: Generator) -> None:
    table, direction = rng.normal(size=(5, 3)), rng.normal(size=3)
    steps = np.linalg.lstsq(direction[:, None], table.T)[0]
    calls = [
        Call(ROWS, np.array([1.0, 1]), gives=ON_THE_LINE),
        Call(ROWS, np.array([-2.0, 0]), gives=[[0, 0], [1, 0], [3, 0], [4, 0]]),
        Call(table, direction, gives=np.outer(steps, direction)),
    ]
    mistakes: Mistakes = {
        "The formula wants a direction of length 1. Divide it by its length first.": (
            lambda table, u: np.outer(table @ u, u)
        ),
    }
    answer.expect(calls, mistakes)


def check_pca(answer: StudentFunction, rng: Generator) -> None:
    up = np.array([0, 10])
    calls = [Call(ROWS + up, 1, gives=ON_THE_LINE + up)]
    for k in (1, 2, 4):
        table = rng.normal([5, -3, 0, 9], [1, 2, 4, 8], (12, 4))
        calls.append(Call(table, k, gives=pca(table, k)))
    mistakes: Mistakes = {
        "Take the columns' means away first, and add them again at the end.": svd,
        "Add the columns' means again at the end.": (
            lambda table, k: pca(table, k) - table.mean(axis=0)
        ),
    }
    answer.barred += ["sklearn"]
    answer.expect(calls, mistakes)


def check_linkage(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(np.array([[0.0], [1], [2]]), np.ones((3, 1)), gives=1 / 3),
        Call(ROWS, ON_THE_LINE, gives=0.75),
        Call(np.array([[0.0], [1], [9]]), np.array([[1.0], [7], [1]]), gives=1 / 6),
        # In a straight line, (2, 2) is nearer to (0, 0) than (0, 3) is. Along the axes it is not.
        Call(np.array([[0.0, 0], [0, 4]]), np.array([[2.0, 2], [0, 3]]), gives=1),
        # But (3, 3) is farther than (0, 4), though its largest difference is smaller.
        Call(np.array([[0.0, 0], [3, 3]]), np.array([[0.0, 4], [3, 3]]), gives=1),
    ]
    for _ in range(3):
        table = rng.integers(0, 6, (20, 2)).astype(float)  # whole numbers, so that ties are exact
        masked = table + rng.integers(-1, 2, table.shape)
        calls.append(Call(table, masked, gives=linked_share(table, masked, np.ones(2))))

    def ties_count_whole(table: Table, masked: Table) -> float:
        distances = ((table[:, None] - masked) ** 2).sum(axis=2)
        return float(np.mean(distances.diagonal() == distances.min(axis=1)))

    hint = "Among t rows that are equally near, a guess is right with chance 1/t."
    answer.expect(calls, {hint: ties_count_whole})
