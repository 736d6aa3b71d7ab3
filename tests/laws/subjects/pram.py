"""PRAM and randomised response. Each column of `data` has the labels 0 to m − 1."""

import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng

from maskshap.conformance.law import Case, require, require_close
from maskshap.conformance.operations.pram import transitions
from maskshap.conformance.shared.chance import LONG
from maskshap.formulas.extras.pram import keep_for_epsilon, pram
from maskshap.maskings.randomising import pram as public
from tests.conformance.literal import each_column_by_pram
from tests.laws.strategies import labels, seeds
from tests.laws.subject import Subject


def sizes(data):
    return data.max(axis=0).astype(int) + 1


def literal_private(data, epsilon, seed):
    rng, share = default_rng(seed), epsilon / data.shape[1]
    columns = zip(data.T, sizes(data), strict=True)
    return np.column_stack([pram(x, m, keep_for_epsilon(share, m), rng) for x, m in columns])


def cases(**strength):
    return st.fixed_dictionaries({"data": labels(LONG), "seed": seeds, **strength})


by_keep = Subject(
    cases(keep=st.sampled_from([0.8, 0.1, 0.5, 1.0, 0.0])),
    {
        "literal": lambda data, keep, seed: each_column_by_pram(data, keep, default_rng(seed)),
        "public": lambda data, keep, seed: public(data, keep=keep, rng=seed),
    },
    examples=10,
)
by_epsilon = Subject(
    cases(epsilon=st.sampled_from([2.0, 0.0, 0.5, 6.0])),
    {
        "literal": literal_private,
        "public": lambda data, epsilon, seed: public(data, epsilon=epsilon, rng=seed),
    },
    examples=10,
)


@by_keep.law(
    "pram.seed",
    where=lambda case: case.keep < 1,
    also=lambda case: [case.but(), case.but(seed=case.seed + 1)],
)
def reproducible(case, masked, again, other):
    """The same seed gives the same labels, and another seed gives others."""
    require_close("A cell", again, masked, 0)
    require((other != masked).any(), "The seed is ignored.")


@by_epsilon.law("pram.epsilon")
def epsilon_is_shared(case, masked):
    """By ε, in each of d columns a label stays e^(ε/d) times as often as it becomes another."""
    odds = np.exp(case.epsilon / case.data.shape[1])
    for j, m in enumerate(sizes(case.data)):
        transitions(
            Case({"data": case.data[:, [j]], "keep": odds / (odds + m - 1)}), masked[:, [j]]
        )
