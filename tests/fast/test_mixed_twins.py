"""The twins for tables with categories give the literal formulas' answers."""

from itertools import islice
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from maskshap.fast import mdav, mixed, mixed_mdav, rank_swap
from maskshap.fast.secrets import Spread
from maskshap.formulas.extras.diversity import closeness, diversity
from maskshap.formulas.extras.mixed import Scale, aggregate, units
from maskshap.formulas.extras.mixed_mdav import mixed_mdav_steps
from maskshap.formulas.extras.rank_swap import partners, reach
from tests.fast.awkward import KINDS, tables
from tests.laws.mixed_tables import mixed_tables
from tests.laws.strategies import generators, seeds, vectors


def with_labels(X, rng, count):
    """Categories of 1 to 300 labels, in among the numbers."""
    sizes = rng.choice([1, 2, 3, 8, 300], count)
    table = np.column_stack([X, np.floor(sizes * rng.random((len(X), count)) ** 2)])
    scales = np.append([Scale.NUMERIC] * X.shape[1], rng.integers(1, 3, count)).astype(int)
    order = rng.permutation(len(scales))
    return np.ascontiguousarray(table[:, order]), scales[order]


def assert_same_steps(X, k, scales, most=None):
    fast, literal = (
        [sorted(rows.tolist()) for rows in islice(steps(X, k, scales, units(X, scales)), most)]
        for steps in (mixed_mdav.mixed_mdav_steps, mixed_mdav_steps)
    )
    assert fast == literal


def test_the_twins_number_the_scales_as_the_formulas_do():
    assert list(Scale) == [mixed.NUMERIC, mixed.ORDINAL, mixed.NOMINAL]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8)
@given(st.data(), generators, st.sampled_from([3, 1, 2, 7]), st.sampled_from([-30, mdav.CROWD]))
def test_mixed_mdav_forms_the_same_groups_in_the_same_order(kind, data, rng, k, crowd):
    X, scales = with_labels(data.draw(tables(kind, most=120)), rng, rng.integers(1, 5))
    with patch.multiple(mdav, CROWD=crowd, SHORTLIST=data.draw(st.sampled_from([8, 1, 128]))):
        assert_same_steps(X, min(k, len(X)), scales)


@pytest.mark.parametrize("numbers", [0, 2])
@pytest.mark.parametrize("seed", range(3))
def test_mixed_mdav_agrees_on_a_long_table_with_many_equal_rows(numbers, seed):
    rng = default_rng(seed)
    X, scales = with_labels(rng.normal(size=(2000, numbers)).round(), rng, 4)
    assert_same_steps(X, 3, scales, most=80)


@given(mixed_tables(20), generators)
def test_the_centres_of_all_groups_are_those_of_each(inputs, rng):
    X, scales = inputs["data"], inputs["scales"]
    groups = np.unique(rng.integers(5, size=len(X)), return_inverse=True)[1]
    got, expected = mixed.centres(X, groups, scales)[groups], aggregate(X, groups, scales)
    np.testing.assert_allclose(got, expected, rtol=1e-12, atol=1e-12 * np.ptp(X))


@given(st.integers(0, 60).flatmap(vectors), st.sampled_from([10, 0, 1, 35, 100]), seeds)
def test_rank_swapping_finds_the_same_partners(x, percent, seed):
    fast = rank_swap.partners(x, reach(len(x), percent), default_rng(seed))
    assert fast.tolist() == partners(x, percent, default_rng(seed)).tolist()


@given(vectors(30), generators, st.booleans())
def test_a_set_is_as_varied_and_as_close_as_the_formulas_say(x, rng, ordered):
    x = np.where(rng.random(len(x)) < rng.choice([0, 0.3]), np.nan, x)
    sets = np.unique(rng.integers(5, size=len(x)), return_inverse=True)[1]
    spread, rows = Spread(x, ordered=ordered), np.arange(len(x))
    assert spread.distinct(rows, sets).min() == diversity(sets, x)
    assert spread.distance(rows, sets).max() == pytest.approx(closeness(sets, x, ordered=ordered))
