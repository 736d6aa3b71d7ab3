"""Refined MDAV's search, against one that follows its page and works every SSE out afresh."""

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from maskshap.conformance.law import Level, require
from maskshap.formulas.extras.refined_mdav import nearest_rows, refinements
from tests.laws.strategies import generators
from tests.laws.subject import Subject

ROUNDS = [(1, 20, 1), *((1 / 8, 8, 1 - step / 22) for step in range(12)), (1, 0, 0)]


@st.composite
def starts(draw):
    """Smooth cells, so that no two steps cost the same, in groups of any allowed sizes."""
    rng, k, m = draw(generators), draw(st.integers(2, 3)), draw(st.sampled_from([6, 2]))
    groups = rng.permutation(np.repeat(np.arange(12), rng.integers(k, 2 * k, 12)))
    return {"Z": rng.normal(size=(len(groups), 6)), "groups": groups, "k": k, "m": m}


def literal_search(Z, groups, k, m):
    return list(refinements(Z, groups, k, nearest_rows(Z, m)))[-1]


search = Subject(starts(), {"literal": literal_search}, examples=8)


def together(groups):
    return groups[..., None] == groups[..., None, :]


def shares(D, groups):
    """For each row, the SSE per row of its group, from the squared distances D of all pairs."""
    same = together(groups)
    return (same * (same * D).sum(axis=-1)[..., None, :]).sum(axis=-1) / 2 / same.sum(axis=-1) ** 2


def steps(groups, k, i, neighbours):
    size = np.bincount(groups)
    for j in neighbours[groups[neighbours] != groups[i]]:
        swapped, moved = groups.copy(), groups.copy()
        swapped[[i, j]], moved[i] = groups[[j, i]], groups[j]
        yield swapped
        if size[groups[i]] > k and size[groups[j]] < 2 * k - 1:
            yield moved


def plain_search(case):
    D = cdist(case.Z, case.Z, "sqeuclidean")

    def sse(groups):
        return shares(D, groups).sum(axis=-1)

    def swept(groups, rows, leeway):
        limits = leeway * shares(D, groups)
        for i in rows:
            if options := list(steps(groups, case.k, i, D[i].argsort()[: case.m])):
                now, *after = sse(np.array([groups, *options]))
                groups = options[np.argmin(after)] if min(after) - now < limits[i] else groups
        return groups

    best = case.groups
    for share, sweeps, first in ROUNDS:
        groups, rows = best, np.argsort(-shares(D, best), kind="stable")[: round(share * len(D))]
        for done in range(sweeps):
            groups = swept(groups, rows, first * (1 - done / sweeps))
        while sse(after := swept(groups, rows, 0)) < sse(groups):
            groups = after
        best = groups if sse(groups) < sse(best) else best
    return best


@search.law("refined-mdav.rounds")
def follows_the_rounds(case, groups):
    """Without ties, the groups are those of the rounds above, with every SSE worked out afresh."""
    expected = plain_search(case)
    require((together(groups) == together(expected)).all(), "Other groups.", expected, groups)


neighbours = Subject(
    generators.map(lambda rng: {"Z": rng.integers(0, 4, (40, 2)).astype(float), "m": 9}),
    {"literal": nearest_rows},
    examples=10,
)


@neighbours.law("refined-mdav.neighbours", Level.CONVENTION)
def nearest_first(case, near):
    """A row's neighbours are the nearest rows, and ties go to the lower row number."""
    D = cdist(case.Z, case.Z, "sqeuclidean")
    expected = [sorted(range(len(D)), key=d.item)[: case.m] for d in D]
    require(near.tolist() == expected, "Other neighbours.", expected, near)
