"""Interaction values of any game, held to another definition than the formula's."""

from itertools import combinations

import numpy as np

import maskshap
from maskshap.conformance.law import require_close, tolerance
from maskshap.formulas.interactions import interaction_values
from maskshap.formulas.shapley import shapley_values
from tests.conformance.literal import game
from tests.laws.strategies import games
from tests.laws.subject import Subject


def explained(worth):
    """The game as a model of 0s and 1s, where a known feature is 1."""
    n = game(worth)[1]

    def model(X):
        return np.asarray(worth)[X.astype(int) @ 2 ** np.arange(n)]

    options = {"background": np.zeros((1, n)), "interactions": True}
    return maskshap.explain(model, np.ones((1, n)), **options).interactions[0]


def literal(worth):
    return np.array(interaction_values(*game(worth)), float)


matrices = Subject(games(), {"literal": literal, "public": explained}, 20)


@matrices.law("interactions.dividends")
def shares_dividends(case, Phi):
    """A pair's value is half the sum, over the coalitions T that hold both, of T's dividend over |T| − 1."""  # noqa: E501
    v, n = game(case.worth)
    dividends, expected = {}, np.zeros((n, n))
    for size in range(n + 1):
        for T in map(frozenset, combinations(range(n), size)):
            dividends[T] = v(T) - sum(d for S, d in dividends.items() if S < T)
            for i, j in combinations(sorted(T), 2):
                expected[i, j] += dividends[T] / (size - 1) / 2
    require_close("A pair's value", np.triu(Phi, 1), expected, tolerance(case.worth))


@matrices.law("interactions.matrix")
def is_symmetric_and_adds_up(case, Phi):
    """The matrix is symmetric, and each row sums to that player's Shapley value."""
    phi = np.array(shapley_values(*game(case.worth)), float)
    require_close("A mirrored value", Phi, Phi.T, tolerance(case.worth))
    require_close("A row's sum", Phi.sum(axis=1), phi, tolerance(case.worth))
