"""Answers known by hand or from numpy, for what no law pins down."""

import numpy as np
import pytest
from numpy.random import default_rng

from maskshap.formulas.extras.rank_swap import reach
from maskshap.formulas.extras.refined_mdav import nearest_rows, refinements, sweep
from maskshap.formulas.extras.restore_covariance import centred, restore_covariance
from maskshap.formulas.gaussian import gaussian_noise
from maskshap.formulas.irregularity import irregularity_bounded
from maskshap.formulas.laplace import laplace_noise
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.mondrian import mondrian_groups
from maskshap.formulas.zscores import deviations

X = np.array([[1.0, 0.0], [5.0, 6.0]])  # the deviations are 2 and 3


def test_a_seed_gives_the_noise_that_numpy_gives():
    assert gaussian_noise(X, 4, default_rng(0)) == pytest.approx(default_rng(0).normal(X, [4, 6]))
    assert laplace_noise(X, 3, default_rng(0)) == pytest.approx(default_rng(0).laplace(X, 3))


def test_two_explanations_of_all_zeros_are_identical():
    assert irregularity_bounded(np.zeros(3), np.zeros(3)) == 0


def test_groups_are_whole_numbers_in_the_order_of_forming():
    column, names = np.array([[0.0], [1.0], [2.0], [8.0], [9.0]]), np.array(["a", "b"])
    assert "".join(names[mdav_groups(column, 2, np.ones(1))]) == "bbbaa"
    assert "".join(names[mondrian_groups(column, 2)]) == "aabbb"


def test_a_swap_that_gains_nothing_is_not_made():
    Z, groups = np.zeros((4, 1)), np.array([0, 0, 1, 1])
    assert sweep(Z, groups, 2, nearest_rows(Z, 4), [0], leeway=0).tolist() == [0, 0, 1, 1]


def test_each_round_lowers_its_leeway_and_settles_with_none(monkeypatch):
    leeways = []

    def idle_sweep(Z, groups, k, near, rows, leeway):
        leeways.append(leeway)
        return groups

    monkeypatch.setattr("maskshap.formulas.extras.refined_mdav.sweep", idle_sweep)
    list(refinements(X, np.array([0, 0]), 2, nearest_rows(X, 2)))
    assert leeways[:21] == pytest.approx(np.arange(20, -1, -1) / 20)
    assert leeways[-10:] == pytest.approx([*np.arange(8, -1, -1) / 16, 0])


def test_centring_keeps_the_last_bit_of_large_values():
    assert centred(np.array([[0.0], [1.0]]) + 2**52).tolist() == [[-0.5], [0.5]]


@pytest.mark.parametrize("table", [X[:1], np.hstack([X, X])], ids=["one-row", "wide"])
def test_a_table_with_fewer_rows_than_columns_is_restored_to_itself(table):
    assert restore_covariance(table, table) == pytest.approx(table)


def test_a_tiny_column_keeps_its_deviation_beside_an_ordinary_one():
    assert deviations(X * [1e-200, 1]) == pytest.approx([2e-200, 3], rel=1e-12, abs=0)


def test_a_reach_is_rounded_to_nine_places_before_it_is_rounded_down():
    assert (reach(100, 2 - 3e-10), reach(100, 2 - 3e-9)) == (2, 1)
