"""What a seed does to rank swapping."""

import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy.stats import rankdata

import maskshap
from maskshap.conformance.law import require, require_close
from tests.conformance.literal import rank_swap
from tests.laws.strategies import generators, seeds, tables
from tests.laws.subject import Subject

SEEDED = {
    "literal": lambda data, percent, seed: rank_swap(data, percent, default_rng(seed)),
    "public": lambda data, percent, seed: maskshap.rank_swap(data, percent, rng=seed),
}


def subject(data, percents, examples):
    cases = {"data": data, "percent": st.sampled_from(percents), "seed": seeds}
    return Subject(st.fixed_dictionaries(cases), SEEDED, examples)


swapping = subject(tables() | tables(100), [20, 0, 3, 50, 100], examples=25)


@swapping.law("rank-swap.order", also=lambda case: [case.but(data=rankdata(case.data, axis=0))])
def only_order(case, masked, of_ranks):
    """Only the order of the values matters."""
    require_close("A rank", rankdata(masked, axis=0), of_ranks, 0)


wide = subject(generators.map(lambda rng: np.tile(rng.normal(size=(10, 1)), 400)), [40], 4)


@wide.law("rank-swap.seed", also=lambda case: [case.but(), case.but(seed=case.seed + 1)])
def reproducible(case, masked, again, other):
    """The same seed gives the same swaps, and another seed gives others."""
    require_close("A cell", again, masked, 0)
    require((other != masked).any(), "The seed is ignored.")
