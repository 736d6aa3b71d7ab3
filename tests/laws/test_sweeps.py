"""Where the space is small, all of it is tried."""

from itertools import product

import numpy as np
import pytest

from maskshap.conformance.law import Case
from maskshap.conformance.operations.microaggregation import least_sse, optimum
from maskshap.fast import mdav as fast_mdav
from maskshap.fast import mondrian as fast_mondrian
from maskshap.formulas.mdav import mdav_steps
from maskshap.formulas.mondrian import mondrian_groups
from maskshap.formulas.sse import sse
from maskshap.formulas.zscores import z_units
from tests.conformance.literal import LITERAL_FORMULAS, OPERATIONS
from tests.conformance.public import PUBLIC_FUNCTIONS
from tests.laws.subject import hold

BOTH = pytest.mark.parametrize(
    "code", [LITERAL_FORMULAS, PUBLIC_FUNCTIONS], ids=["literal", "public"]
)
EVERY_K_AND_N = [(k, n) for n in range(1, 41) for k in range(1, n + 1)]
SMOOTH = np.random.default_rng(0).normal(size=(40, 2))


def laws_of(operation, *names):
    return [law for law in OPERATIONS[operation].laws if law.id.endswith(names)]


@BOTH
@pytest.mark.parametrize("operation", ["mdav", "mondrian"])
def test_sizes_show_from_outside_for_every_k_and_n_up_to_40(code, operation):
    anonymity, sizes = laws_of(operation, "k-anonymity", "group-sizes")
    for k, n in EVERY_K_AND_N:
        case = Case({"data": SMOOTH[:n], "k": k})
        masked = code[operation](**case.inputs)
        anonymity.check(case, masked)
        sizes.check(case, masked)


def by_steps(steps):
    return lambda X, k: list(steps(X, k, z_units(X)))


def by_labels(groups):
    def members(X, k):
        labels = groups(X, k)
        return [np.flatnonzero(labels == label) for label in np.unique(labels)]

    return members


@pytest.mark.parametrize(
    "groups_of",
    [
        pytest.param(by_steps(mdav_steps), id="mdav-literal"),
        pytest.param(by_steps(fast_mdav.mdav_steps), id="mdav-fast"),
        pytest.param(by_labels(mondrian_groups), id="mondrian-literal"),
        pytest.param(by_labels(fast_mondrian.mondrian_groups), id="mondrian-fast"),
    ],
)
@pytest.mark.parametrize("X", [np.zeros((40, 1)), np.sign(SMOOTH)], ids=["identical", "tied"])
def test_groups_with_equal_centroids_keep_their_sizes_for_every_k_and_n_up_to_40(groups_of, X):
    for k, n in EVERY_K_AND_N:
        groups = groups_of(X[:n], k)
        assert sorted(np.concatenate(groups)) == list(range(n))
        assert all(k <= len(group) < 2 * k for group in groups)


@BOTH
@pytest.mark.parametrize("operation", ["microaggregation", "mdav", "mondrian"])
def test_no_method_beats_the_optimum_for_any_k_and_n_up_to_9(code, operation):
    for k, n in EVERY_K_AND_N[:45]:
        case = Case({"data": SMOOTH[n : 2 * n], "k": k})
        optimum(case, code[operation](**case.inputs))


def partitions(n):
    """As labels, each at most one more than those before it."""
    if n == 0:
        return [[]]
    return [[*p, label] for p in partitions(n - 1) for label in range(max(p, default=-1) + 2)]


@pytest.mark.parametrize(("n", "k"), [(4, 1), (5, 2), (6, 2), (7, 2), (7, 3), (8, 3), (5, 5)])
def test_the_optimum_is_the_least_over_every_partition(n, k):
    allowed = [np.array(p) for p in partitions(n) if np.bincount(p).min() >= k]
    assert least_sse(SMOOTH[:n], k) == pytest.approx(min(sse(SMOOTH[:n], p) for p in allowed))


@BOTH
@pytest.mark.parametrize("n", [1, 2, 3])
def test_every_game_of_zeros_and_ones_obeys_the_axioms(code, n):
    axioms = laws_of(
        "shapley_values", "efficiency", "symmetry", "null-player", "linearity", "orders"
    )
    cases = [Case({"worth": np.array(worth)}) for worth in product([0.0, 1.0], repeat=2**n)]
    applied = {law.id for c in cases for law in axioms if hold(law, code["shapley_values"], c)}
    assert len(applied) == (5 if n > 1 else 4)
