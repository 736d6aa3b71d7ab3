"""Distillation's steps, on tables small enough to work out by hand."""

import numpy as np
import pytest
from numpy.random import default_rng

from maskshap.formulas.extras.keep_least_squares import FLAT, keep_least_squares
from maskshap.formulas.extras.made_up_rows import by_quota, dealt, scattered, without_copies
from maskshap.formulas.extras.shared_values import neighbour_means

ALTERNATING = np.tile([0.0, 1.0], 200)  # enough ties for an unstable sort to reorder them


@pytest.mark.parametrize(
    ("D", "y", "fit", "expected"),
    [
        # A mean of 5 asks for 2, 3 and 10. The 10 goes back to 8, and the others gain 1 each.
        pytest.param(np.ones((3, 1)), [0, 1, 8], [5, 5, 5], [3, 4, 8], id="past-a-limit"),
        pytest.param(np.eye(2), [4, 4], [0, 9], [0, 9], id="on-the-limits"),
        pytest.param(np.eye(2), [4, 4], [0, 0], [0, 0], id="a-fit-of-zeros"),
        pytest.param(4 * np.diag([1, FLAT]), [4, 4], [5, 5], [5, 4], id="a-flat-direction"),
    ],
)
def test_labels_move_to_the_fit(D, y, fit, expected):
    moved = keep_least_squares(D, np.array(y), np.array(fit), limits=(0, 9), ends=(1, 8))
    assert moved == pytest.approx(expected)


def test_tiny_labels_stay_if_the_fit_is_out_of_reach():
    y, fit = np.zeros(1), np.array([2e-6])
    assert keep_least_squares(np.eye(1), y, fit, (0, 1e-6), (0, 1e-6)).tolist() == [0]


def test_a_seed_scatters_rows_by_the_noise_that_numpy_gives():
    Z = np.array([[3.0], [7.0]])  # the mean is 5, and the deviation 2
    expected = default_rng(0).normal(5, 2, (2, 1))
    assert scattered(Z, np.array([0, 0]), default_rng(0)) == pytest.approx(expected)


def test_rows_with_tied_scores_are_dealt_values_in_order_and_gaps_last():
    x, zeros = np.arange(400.0), np.zeros(400)
    column = dealt(x, False, np.column_stack([ALTERNATING, zeros]))
    assert [*column[::2], *column[1::2]] == x.tolist()

    x[100:] = np.nan
    column = dealt(x, False, np.column_stack([np.arange(400), ALTERNATING]))
    assert np.flatnonzero(~np.isnan(column)).tolist() == list(range(0, 200, 2))


def test_of_rows_that_score_a_label_alike_the_first_get_it():
    x = np.repeat([4.0, 7.0], [100, 300])
    column = by_quota(x, np.column_stack([ALTERNATING, ALTERNATING]))
    assert np.flatnonzero(column == 4).tolist() == list(range(1, 200, 2))


def test_of_equally_rare_labels_the_lowest_chooses_first():
    x = np.repeat(np.arange(100.0), [1, 2] * 50)
    column = by_quota(x, np.zeros((150, 100)))
    assert column.tolist() == [*range(0, 100, 2), *np.repeat(range(1, 100, 2), 2)]


def test_a_copy_becomes_the_row_that_shares_most_of_its_labels():
    new, first = np.array([[0.0, 0], [1, 1], [9, 0]]), np.array([0])
    assert without_copies(new, [True, True], first).tolist() == [[9, 0], [1, 1], [9, 0]]
    with pytest.raises(ValueError, match="shorter"):
        without_copies(new, [True], first)


def test_exactly_k_rows_are_enough_to_share_a_value():
    assert neighbour_means(np.array([1.0, 3.0]), 2).tolist() == [2, 2]


def test_of_equal_values_the_first_rows_join_the_lower_run():
    means = neighbour_means(ALTERNATING, 150)  # the last run has 50 zeros and 200 ones
    assert means[::2] == pytest.approx([0] * 150 + [0.8] * 50)
