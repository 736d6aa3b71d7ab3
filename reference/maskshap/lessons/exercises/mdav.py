"""The exercises of lesson 3."""

import numpy as np
from numpy.random import Generator

from maskshap.formulas.anonymity import smallest_class
from maskshap.formulas.arrays import Table
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.sse import aggregate
from maskshap.formulas.zscores import z_units
from maskshap.lessons.answer import Call, Mistakes, StudentFunction


def column(*values: float) -> Table:
    return np.array(values, dtype=float)[:, None]


def check_smallest_class(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(column(1, 1, 5, 5, 5), gives=2),
        Call(np.array([[1.0, 7], [1, 8], [2, 7], [2, 8]]), gives=1),
        Call(np.array([[1.0, 2], [2, 1], [1, 2], [2, 1], [1, 2]]), gives=2),
    ]
    for rows, columns in ((20, 2), (40, 2), (60, 3)):
        table = rng.integers(0, 2, (rows, columns)).astype(float)
        calls.append(Call(table, gives=smallest_class(table)))
    mistakes: Mistakes = {
        "That is the number of classes. k is the size of the smallest.": (
            lambda table: len(np.unique(table, axis=0))
        ),
        "That is the largest class. The members of the smallest are the least hidden.": (
            lambda table: np.unique(table, axis=0, return_counts=True)[1].max()
        ),
    }
    answer.expect(calls, mistakes)


def check_z_scores(answer: StudentFunction, rng: Generator) -> None:
    table = rng.normal(size=(8, 3)) * [0.1, 10, 1000]
    calls = [
        Call(np.array([[20.0, 1000], [40, 5000]]), gives=[[-1, -1], [1, 1]]),
        Call(np.array([[20.0, 7], [40, 7]]), gives=[[-1, 0], [1, 0]]),
        Call(table, gives=(table - table.mean(axis=0)) / z_units(table)),
    ]
    mistakes: Mistakes = {
        "Divide each column by its own standard deviation, which is std(axis=0).": (
            lambda table: table - table.mean(axis=0)
        ),
        "A constant column has a deviation of 0. Divide it by 1 instead.": (
            lambda table: (table - table.mean(axis=0)) / table.std(axis=0)
        ),
    }
    answer.barred += ["scipy.stats", "sklearn"]
    answer.expect(calls, mistakes)


def check_mdav(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(column(1, 2, 6), 2, gives=column(3, 3, 3)),
        Call(column(20, 22, 30, 33, 36, 60, 70), 2, gives=column(21, 21, 33, 33, 33, 65, 65)),
        Call(column(0, 1, 2, 3, 20, 40, 41), 2, gives=column(0.5, 0.5, *[25 / 3] * 3, 40.5, 40.5)),
    ]
    # Two rows are equally far from their mean, but k is never 1, so no choice is a tie.
    for k in (2, 3, 4):
        # A mistake in a last step often gives the right groups, so those sizes come several times.
        sizes = [k, 2 * k - 1, 2 * k, 3 * k - 1, *[3 * k, 5 * k - 1, 7 * k - 1] * 3]
        # In a skewed table, the mean of the rows that are left moves far. In an even one, a small
        # move of the mean changes which row is farthest.
        tables = [*(rng.lognormal(size=(rows, 3)) for rows in sizes), rng.random((20 * k, 3))]
        for table in (each * [1, -10, 1000] for each in tables):
            groups = mdav_groups(table, k, z_units(table))
            calls.append(Call(table, k, gives=aggregate(table, groups)))
    mistakes: Mistakes = {
        "Measure the distances on z-scores.": (
            lambda table, k: aggregate(table, mdav_groups(table, k, np.ones(table.shape[1])))
        ),
    }
    answer.expect(calls, mistakes)
