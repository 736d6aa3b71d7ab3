"""The twins of the maskings and measures give the literal formulas' answers."""

from itertools import islice
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maskshap.fast import classes, linkage, mdav, mondrian, neighbours, screen
from maskshap.fast.spearman import spearman_by_row
from maskshap.formulas.anonymity import smallest_class
from maskshap.formulas.extras.refined_mdav import nearest_rows
from maskshap.formulas.linkage import linked_share
from maskshap.formulas.mdav import mdav_steps
from maskshap.formulas.mondrian import mondrian_groups
from maskshap.formulas.spearman import spearman
from maskshap.formulas.sse import aggregate
from maskshap.formulas.zscores import deviations, z_units
from tests.fast.awkward import KINDS, tables

every_kind = pytest.mark.parametrize("kind", KINDS)
few = settings(max_examples=settings().max_examples // 4)  # as each test runs for every kind


def units(X):
    return z_units(X), np.ones(X.shape[1])


def steps(function, X, k, unit, most=None):
    return [sorted(group.tolist()) for group in islice(function(X, k, unit), most)]


@every_kind
@few
@given(st.data(), st.sampled_from([3, 1, 2, 5, 17]), st.sampled_from([-30, mdav.CROWD]))
def test_mdav_forms_the_same_groups_in_the_same_order(kind, data, k, crowd):
    X = data.draw(tables(kind, most=200))
    k = min(k, len(X))
    # A crowd below 0 has the screen refitted, and then turned to float64.
    with patch.multiple(mdav, CROWD=crowd, SHORTLIST=data.draw(st.sampled_from([8, 1, 128]))):
        for unit in units(X):
            assert steps(mdav.mdav_steps, X, k, unit) == steps(mdav_steps, X, k, unit)


@every_kind
def test_mdav_forms_the_same_first_groups_on_a_table_that_it_screens_in_runs(kind):
    rng = np.random.default_rng(1)
    X = KINDS[kind](rng.normal(size=(2000, 4)), rng)
    for k, unit in zip((2, 3), units(X), strict=True):
        assert steps(mdav.mdav_steps, X, k, unit, 100) == steps(mdav_steps, X, k, unit, 100)


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"tiny", "two clusters", "heavy tails"}))
def test_mdav_measures_few_rows_exactly(kind):
    rng = np.random.default_rng(2)
    X = KINDS[kind](rng.normal(size=(1500, 13)), rng)
    for unit in units(X):
        with patch.object(screen, "distances", wraps=screen.distances) as exact:
            groups = list(mdav.mdav_steps(X, 5, unit))
        measured = sum(len(call.args[0]) for call in exact.call_args_list)
        assert measured < 40 * len(groups)  # the formula measures 1,500 rows for each group


@every_kind
@few
@given(st.data(), st.integers(1, 9))
def test_mondrian_gives_the_same_groups_and_centroids(kind, data, k):
    X = data.draw(tables(kind))
    groups = mondrian_groups(X, k)
    np.testing.assert_array_equal(mondrian.mondrian_groups(X, k), groups)
    error = np.abs(classes.aggregate(X, groups) - aggregate(X, groups))
    assert (error <= 1e-12 * np.ptp(X, axis=0)).all()


@every_kind
@few
@given(st.data(), st.sampled_from([5, 1, 64]))
def test_each_row_has_the_same_neighbours_in_the_same_order(kind, data, m):
    Z = data.draw(tables(kind, most=100))
    np.testing.assert_array_equal(neighbours.nearest_rows(Z, m), nearest_rows(Z, m))


MASKS = {
    "none": lambda X, rng: X,
    "groups": lambda X, rng: aggregate(X, mondrian_groups(X, 2)),
    "light noise": lambda X, rng: X + 0.05 * deviations(X) * rng.normal(size=X.shape),
    "heavy noise": lambda X, rng: X + rng.laplace(size=X.shape),
    "whole steps": lambda X, rng: X + rng.integers(-1, 2, size=X.shape),
    "shuffled": lambda X, rng: rng.permutation(X),
}


@every_kind
@pytest.mark.parametrize("mask", MASKS)
@settings(max_examples=settings().max_examples // 8)
@given(st.data(), st.sampled_from([16, 3, linkage.BOX]))
def test_linkage_and_the_smallest_class_are_the_same(kind, mask, data, box):
    X = data.draw(tables(kind, most=150))
    masked = MASKS[mask](X, np.random.default_rng(0))
    assert classes.smallest_class(masked) == smallest_class(masked)
    for unit in units(X):
        with np.errstate(over="ignore"):  # noise of 1 is 1e160 deviations of a tiny table
            expected = linked_share(X, masked, unit)
        with patch.multiple(linkage, BOX=box, CHUNK=40):
            assert linkage.linked_share(X, masked, unit) == expected


def test_zero_and_minus_zero_are_one_class():
    assert classes.smallest_class(np.array([[0.0], [-0.0]])) == 2


@every_kind
@few
@given(st.data())
def test_whole_array_spearman_is_that_of_each_row(kind, data):
    A = data.draw(tables(kind, most=20))
    B = np.random.default_rng(0).permuted(A, axis=0)
    expected = [spearman(a, b) for a, b in zip(A, B, strict=True)]
    np.testing.assert_allclose(spearman_by_row(A, B), expected, atol=1e-12)
