"""The exercises of lesson 5."""

import numpy as np
from numpy.random import Generator

from maskshap.formulas.linkage import linked_share
from maskshap.formulas.pca import pca
from maskshap.lessons.answer import Answer

ROWS = np.array([[0.0, 0], [1, 3], [3, 1], [4, 4]])
ON_THE_LINE = np.array([[0.0, 0], [2, 2], [2, 2], [4, 4]])


def check_project(answer: Answer, rng: Generator) -> None:
    hint = "The formula wants a direction of length 1. Divide it by its length first."
    answer.expect(ROWS, np.array([1.0, 1]), gives=ON_THE_LINE, hint=hint)
    table, direction = rng.normal(size=(5, 3)), rng.normal(size=3)
    steps = np.linalg.lstsq(direction[:, None], table.T)[0]
    answer.expect(table, direction, gives=np.outer(steps, direction))


def check_pca(answer: Answer, rng: Generator) -> None:
    hint = "Take the columns' means away first, and add them again at the end."
    up = np.array([0, 10])
    answer.expect(ROWS + up, 1, gives=ON_THE_LINE + up, hint=hint)
    for k in (1, 2, 4):
        table = rng.normal([5, -3, 0, 9], [1, 2, 4, 8], (12, 4))
        answer.expect(table, k, gives=pca(table, k), hint=hint)


def check_linkage(answer: Answer, rng: Generator) -> None:
    hint = "Among t rows that are equally near, a guess is right with chance 1/t."
    answer.expect(np.array([[0.0], [1], [2]]), np.ones((3, 1)), gives=1 / 3, hint=hint)
    answer.expect(ROWS, ON_THE_LINE, gives=0.75, hint=hint)
    hint = "A tie counts for nothing if the person's own row is not in it."
    answer.expect(np.array([[0.0], [1], [9]]), np.array([[1.0], [7], [1]]), gives=1 / 6, hint=hint)
    for _ in range(3):
        table = rng.integers(0, 6, (20, 2)).astype(float)  # whole numbers, so that ties are exact
        masked = table + rng.integers(-1, 2, table.shape)
        answer.expect(table, masked, gives=linked_share(table, masked, np.ones(2)), hint=hint)
