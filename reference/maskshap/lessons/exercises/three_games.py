"""The exercises of lesson 2."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.games import Model, baseline_game, interventional_game
from maskshap.formulas.importance import importances
from maskshap.formulas.shapley import Game
from maskshap.lessons.answer import Call, Mistakes, StudentFunction

FLATS = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], [4, 1, 2, 3], axis=0)
BOTH = np.ones(2)


def rent(rows: Table) -> Vector:
    rows = np.asarray(rows)  # a model takes a list of rows too
    return np.where(rows[:, 0] > 0.5, np.where(rows[:, 1] > 0.5, 30.0, 10.0), 0.0)


def some_model(rows: Table) -> Vector:
    rows = np.asarray(rows)
    return np.asarray(rows[:, 0] * rows[:, 1] + rows[:, 2] ** 2 - np.abs(rows[:, 3]))


def random_calls(game: Callable[[Model, Vector, Table], Game], rng: Generator) -> list[Call]:
    x, background = rng.normal(size=4), rng.normal(size=(7, 4))
    worth = game(some_model, x, background)
    coalitions = [set(rng.permutation(4)[:size].tolist()) for size in range(5)]
    calls = [Call(some_model, x, background, S, gives=worth(frozenset(S))) for S in coalitions]
    return [*calls, Call(some_model, np.array([1.0, -9, 2, 3]), background, {0, 1, 2, 3}, gives=-8)]


def check_baseline_worth(answer: StudentFunction, rng: Generator) -> None:
    background = np.array([[0.0, 1], [1, 1], [1, 0], [1, 1]])
    calls = [Call(rent, BOTH, background, {0}, gives=30), Call(rent, BOTH, FLATS, set(), gives=0)]
    mistakes: Mistakes = {
        "An unknown feature takes the mean of its own column, and not 0.": (
            lambda f, x, rows, S: baseline_game(f, x, 0 * rows)(S)
        ),
        "That is the mean of the whole table. Take each column's mean: axis=0.": (
            lambda f, x, rows, S: baseline_game(f, x, 0 * rows + rows.mean())(S)
        ),
    }
    answer.expect(calls + random_calls(baseline_game, rng), mistakes)


def check_interventional_worth(answer: StudentFunction, rng: Generator) -> None:
    worths = (({0}, 18), ({1}, 15), (set[int](), 11))
    calls = [Call(rent, BOTH, FLATS, known, gives=worth) for known, worth in worths]
    mistakes: Mistakes = {
        "Before you predict, give every row x's value of each known feature.": (
            lambda f, x, rows, S: f(rows).mean()
        ),
        "That is the baseline game. Predict for every row first, and then take the mean.": (
            lambda f, x, rows, S: baseline_game(f, x, rows)(S)
        ),
    }
    answer.expect(calls + random_calls(interventional_game, rng), mistakes)


def check_importance(answer: StudentFunction, rng: Generator) -> None:
    values = rng.normal(size=(6, 3))
    calls = [
        Call(np.array([[4.0, 1], [-4, 3]]), gives=[4, 2]),
        Call(values, gives=importances(values)),
    ]
    mistakes: Mistakes = {
        "A push up and a push down must not cancel.": lambda values: values.mean(axis=0),
        "Take the sizes first, and then the mean.": lambda values: np.abs(values.mean(axis=0)),
    }
    answer.expect(calls, mistakes)
