"""Exact arithmetic in Eq. 1, and KernelSHAP."""

from fractions import Fraction
from itertools import permutations

import numpy as np
from hypothesis import strategies as st

import maskshap
from maskshap.conformance.law import require, require_close, tolerance
from maskshap.conformance.lawbook.shapley import players
from maskshap.formulas.kernel_shap import kernel_shap, sampled_kernel_shap
from maskshap.formulas.shapley import shapley_values
from tests.conformance.literal import game
from tests.laws.strategies import games, generators, seeds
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


@st.composite
def sampled_games(draw):
    """Too many coalitions for the sample, so that `explain` does not enumerate them."""
    n, degree, rng = draw(st.integers(8, 9)), draw(st.integers(1, 3)), draw(generators)
    S = np.arange(2**n)
    terms = [(1 << rng.choice(n, degree, replace=False)).sum() for _ in range(20)]
    worth = sum(rng.normal() * ((S & term) == term) for term in terms) + rng.normal()
    return {"worth": worth, "degree": degree, "samples": 200, "seed": draw(seeds)}


def literal_sampled(worth, degree, samples, seed):
    return sampled_kernel_shap(*game(worth), samples, np.random.default_rng(seed))


def public_sampled(worth, degree, samples, seed):
    """The game, as a model that is explained at a row of ones against a row of zeros."""
    bits = 2 ** np.arange(players(worth))
    one, zero = np.ones((1, len(bits))), np.zeros((1, len(bits)))
    result = maskshap.explain(
        lambda X: worth[(X @ bits).astype(int)], one, background=zero, samples=samples, rng=seed
    )
    return result.values[0], result.standard_errors[0]


sampled = Subject(sampled_games(), {"literal": literal_sampled, "public": public_sampled}, 12)


@sampled.law("kernel-shap.efficiency")
def sampled_efficiency(case, estimate):
    """Whatever the sample, the estimates sum to v(N) − v(∅)."""
    require_close("The sum", estimate[0].sum(), case.worth[-1] - case.worth[0], 1e-9)


@sampled.law("kernel-shap.pairs", where=lambda case: case.degree <= 2)
def exact_for_pairs(case, estimate):
    """If players interact at most in pairs, any sample gives Eq. 1, with standard errors of 0."""
    require_close("A value", estimate[0], shapley_values(*game(case.worth)), 1e-9)
    require_close("A standard error", estimate[1], 0, 1e-9)


def other_seeds(case):
    return [case.but(seed=case.seed + step) for step in range(1, 30)]


@sampled.law("kernel-shap.errors", where=lambda case: case.degree == 3, also=other_seeds)
def honest_errors(case, *estimates):
    """Over 30 seeds, the standard errors are within a factor of 1.5 of the real errors."""
    phi, errors = np.swapaxes(estimates, 0, 1)
    # About 200 degrees of freedom leave the ratio a deviation of 5%, so 1.5 is far beyond chance.
    ratio = np.linalg.norm(errors) / np.linalg.norm(phi - shapley_values(*game(case.worth)))
    require(1 / 1.5 < ratio < 1.5, "The errors mislead.", 1, ratio)


@sampled.law("kernel-shap.seed", also=lambda case: [case.but()])
def same_seed(case, estimate, again):
    """The same seed gives the same estimates."""
    require_close("An estimate", again, estimate, 0)
