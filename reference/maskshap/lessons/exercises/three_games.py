"""The exercises of lesson 2."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.games import Model, baseline_game, interventional_game
from maskshap.formulas.importance import importances
from maskshap.formulas.shapley import Game
from maskshap.lessons.answer import Answer

FLATS = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], [4, 1, 2, 3], axis=0)
BOTH = np.ones(2)


def rent(rows: Table) -> Vector:
    return np.where(rows[:, 0] > 0.5, np.where(rows[:, 1] > 0.5, 30.0, 10.0), 0.0)


def some_model(rows: Table) -> Vector:
    return np.asarray(rows[:, 0] * rows[:, 1] + rows[:, 2] ** 2 - np.abs(rows[:, 3]))


def try_at_random(
    answer: Answer, rng: Generator, game: Callable[[Model, Vector, Table], Game]
) -> None:
    x, background = rng.normal(size=4), rng.normal(size=(7, 4))
    for size in range(5):
        known = frozenset(rng.permutation(4)[:size].tolist())
        worth = game(some_model, x, background)(known)
        answer.expect(some_model, x, background, set(known), gives=worth)


def check_baseline_worth(answer: Answer, rng: Generator) -> None:
    background = np.array([[0.0, 1], [1, 1], [1, 0], [1, 1]])
    hint = "An unknown feature takes the mean of its own column: here 0.75."
    answer.expect(rent, BOTH, background, {0}, gives=30, hint=hint)
    answer.expect(rent, BOTH, FLATS, set(), gives=0, hint="Take each column's mean: axis=0.")
    try_at_random(answer, rng, baseline_game)


def check_interventional_worth(answer: Answer, rng: Generator) -> None:
    hint = "Predict for every background row, and take the mean of the predictions."
    for known, worth in (({0}, 18), ({1}, 15), (set[int](), 11)):
        answer.expect(rent, BOTH, FLATS, known, gives=worth, hint=hint)
    try_at_random(answer, rng, interventional_game)


def check_importance(answer: Answer, rng: Generator) -> None:
    hint = "A push up and a push down must not cancel. Take the sizes first, and then the mean."
    answer.expect(np.array([[4.0, 1], [-4, 3]]), gives=[4, 2], hint=hint)
    values = rng.normal(size=(6, 3))
    answer.expect(values, gives=importances(values))
