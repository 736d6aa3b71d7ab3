"""Exact arithmetic in Eq. 1, and KernelSHAP."""

from fractions import Fraction
from itertools import permutations

import numpy as np
from hypothesis import strategies as st

import maskshap
from maskshap.conformance.law import require, require_close, tolerance
from maskshap.conformance.operations.sampled_kernel_shap import degree
from maskshap.formulas.kernel_shap import kernel_shap
from maskshap.formulas.shapley import shapley_values
from tests.conformance import literal, public
from tests.conformance.literal import game
from tests.laws.strategies import games, sampled_games
from tests.laws.subject import Subject

numbers = st.fractions(max_denominator=99) | st.integers(-(10**30), 10**30)
rational_games = st.integers(1, 4).flatmap(
    lambda n: st.lists(numbers, min_size=2**n, max_size=2**n)
)

exact = Subject(
    st.fixed_dictionaries({"worth": rational_games}),
    {
        "literal": lambda worth: shapley_values(*game(worth)),
        "public": lambda worth: maskshap.shapley_values(*game(worth)),
    },
)


@exact.law("shapley.exact")
def stays_exact(case, phi):
    """Whole numbers and Fractions give Fractions, equal to the average over all orders."""
    v, n = game(case.worth)
    orders = list(permutations(range(n)))
    before = [[order[: order.index(i)] for order in orders] for i in range(n)]
    expected = [sum(v((*S, i)) - v(S) for S in before[i]) / Fraction(len(orders)) for i in range(n)]
    require(
        phi == expected and {type(value) for value in phi} == {Fraction}, "Inexact.", expected, phi
    )


kernel = Subject(games(), {"literal": lambda worth: kernel_shap(*game(worth))})


@kernel.law("kernel-shap.exact")
def equals_eq_1(case, phi):
    """Fitted to all coalitions, it gives the values of Eq. 1."""
    require_close("A value", phi, shapley_values(*game(case.worth)), tolerance(case.worth))


sampled = Subject(sampled_games(), {"literal": literal.sampled, "public": public.sampled}, 12)


@sampled.law("kernel-shap.no-errors", where=lambda case: degree(case) <= 2)
def no_errors_for_pairs(case, estimate):
    """If players interact at most in pairs, the standard errors are 0."""
    require_close("A standard error", estimate[1], 0, 1e-9)


def other_seeds(case):
    return [case.but(seed=case.seed + step) for step in range(1, 30)]


@sampled.law("kernel-shap.errors", where=lambda case: degree(case) == 3, also=other_seeds)
def honest_errors(case, *estimates):
    """Over 30 seeds, the standard errors are within a factor of 1.5 of the real errors."""
    phi, errors = np.swapaxes(estimates, 0, 1)
    # About 200 degrees of freedom leave the ratio a deviation of 5%, so 1.5 is far beyond chance.
    ratio = np.linalg.norm(errors) / np.linalg.norm(phi - shapley_values(*game(case.worth)))
    require(1 / 1.5 < ratio < 1.5, "The errors mislead.", 1, ratio)
