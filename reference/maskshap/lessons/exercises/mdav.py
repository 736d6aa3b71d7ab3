"""The exercises of lesson 3."""

import numpy as np
from numpy.random import Generator

from maskshap.formulas.anonymity import smallest_class
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.sse import aggregate
from maskshap.formulas.zscores import z_units
from maskshap.lessons.answer import Answer


def check_smallest_class(answer: Answer, rng: Generator) -> None:
    hint = "k is the size of the smallest class, as its members are the least hidden."
    answer.expect(np.array([[1.0], [1], [5], [5], [5]]), gives=2, hint=hint)
    hint = "Rows are in one class only if they are equal in every column."
    answer.expect(np.array([[1.0, 7], [1, 8], [2, 7], [2, 8]]), gives=1, hint=hint)
    for rows in (20, 40, 60):
        table = rng.integers(0, 2, (rows, 2)).astype(float)
        answer.expect(table, gives=smallest_class(table))


def check_z_scores(answer: Answer, rng: Generator) -> None:
    hint = "Divide each column by its own standard deviation, which is std(axis=0)."
    answer.expect(np.array([[20.0, 1000], [40, 5000]]), gives=[[-1, -1], [1, 1]], hint=hint)
    hint = "A constant column has a deviation of 0. Divide it by 1 instead."
    answer.expect(np.array([[20.0, 7], [40, 7]]), gives=[[-1, 0], [1, 0]], hint=hint)
    table = rng.normal(size=(8, 3)) * [0.1, 10, 1000]
    answer.expect(table, gives=(table - table.mean(axis=0)) / z_units(table))


def check_mdav(answer: Answer, rng: Generator) -> None:
    def column(*values: float) -> object:
        return np.array(values, dtype=float)[:, None]

    hint = "With fewer than 2k rows left, they all form the last group."
    answer.expect(column(1, 2, 6), 2, gives=column(3, 3, 3), hint=hint)
    ages = column(20, 22, 30, 33, 36, 60, 70)
    answer.expect(ages, 2, gives=column(21, 21, 33, 33, 33, 65, 65), hint=hint)
    hint = "The second group forms around the row farthest from r, not from the mean."
    values = column(0, 1, 2, 3, 20, 40, 41)
    answer.expect(values, 2, gives=column(0.5, 0.5, *[25 / 3] * 3, 40.5, 40.5), hint=hint)
    hint = "Measure on z-scores, and look at the steps when just 2k or 3k rows are left."
    for k in (2, 3, 4):
        # Two rows are equally far from their mean, but k is never 1, so no choice is a tie.
        for rows in (k, 2 * k - 1, 2 * k, 3 * k - 1, 3 * k, 4 * k, 5 * k + 1, 9 * k + 1):
            table = rng.normal(size=(rows, 3)) * [1, 10, 1000]
            groups = mdav_groups(table, k, z_units(table))
            answer.expect(table, k, gives=aggregate(table, groups), hint=hint)
