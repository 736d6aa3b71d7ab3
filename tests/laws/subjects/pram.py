"""PRAM and randomised response. Each column of `data` has the labels 0 to m − 1."""

from itertools import combinations, pairwise

import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy.stats import binom

from maskshap.conformance.law import Level, require, require_close
from maskshap.formulas.extras.pram import keep_for_epsilon, pram
from maskshap.maskings.randomising import pram as public
from tests.laws.strategies import generators, seeds
from tests.laws.subject import Subject

ROWS = 6000
FALSE_ALARM = 1e-11  # for each count; a case has fewer than 1,000


@st.composite
def labels(draw):
    """Labels that are far from equally common, and that all occur."""
    [rng] = draw(generators).spawn(1)  # a stream that no masking's seed repeats
    sizes = draw(st.lists(st.sampled_from([3, 2, 7]), min_size=1, max_size=3))
    shares = [np.arange(1, m + 1) ** 2 for m in sizes]
    return np.column_stack([rng.choice(len(p), ROWS, p=p / p.sum()) for p in shares]).astype(float)


def sizes(data):
    return data.max(axis=0).astype(int) + 1


def literal(data, keep, seed):
    rng = default_rng(seed)
    return np.column_stack(
        [pram(x, m, keep, rng) for x, m in zip(data.T, sizes(data), strict=True)]
    )


def literal_private(data, epsilon, seed):
    rng, share = default_rng(seed), epsilon / data.shape[1]
    columns = zip(data.T, sizes(data), strict=True)
    return np.column_stack([pram(x, m, keep_for_epsilon(share, m), rng) for x, m in columns])


def cases(**strength):
    return st.fixed_dictionaries({"data": labels(), "seed": seeds, **strength})


by_keep = Subject(
    cases(keep=st.sampled_from([0.8, 0.1, 0.5, 1.0, 0.0])),
    {"literal": literal, "public": lambda data, keep, seed: public(data, keep=keep, rng=seed)},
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


def require_chance(what, happened, chance):
    low, high = binom.interval(1 - FALSE_ALARM, len(happened), chance)
    require(
        low <= happened.sum() <= high, f"{what} is too rare or common.", chance, happened.mean()
    )


def require_transitions(x, masked, m, stays):
    for a, b in np.ndindex(m, m):
        chance = stays if a == b else (1 - stays) / (m - 1)
        require_chance(f"The change from {a} to {b}", masked[x == a] == b, chance)


def columns(case, masked):
    return zip(case.data.T, masked.T, sizes(case.data), strict=True)


@by_keep.law("pram.labels")
def only_labels(case, masked):
    """Every released cell is one of its column's labels."""
    require(all(set(y) <= set(x) for x, y, _ in columns(case, masked)), "A label is new.")


def above_chance(case):
    return case.keep >= 1 / sizes(case.data).min()


@by_keep.law("pram.transitions", where=above_chance)
def transitions(case, masked):
    """Each label stays with chance `keep`, and becomes each other label with an equal chance."""
    for x, y, m in columns(case, masked):
        require_transitions(x, y, m, case.keep)


@by_keep.law("pram.floor", Level.CONVENTION, where=lambda case: not above_chance(case))
def floor(case, masked):
    """Among m labels, a `keep` below 1/m counts as 1/m."""
    for x, y, m in columns(case, masked):
        require_transitions(x, y, m, max(case.keep, 1 / m))


@by_keep.law("pram.independence", where=above_chance)
def independence(case, masked):
    """Whether a cell stays depends neither on the rest of its row nor on the row before."""
    stays = (masked == case.data).T
    for first, second in [*combinations(stays, 2), *pairwise(stays[0].reshape(-1, 2).T)]:
        require_chance("That two cells stay", first & second, case.keep**2)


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
    for x, y, m in columns(case, masked):
        require_transitions(x, y, m, odds / (odds + m - 1))
