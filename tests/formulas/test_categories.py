"""The formulas for categories and gaps, on tables small enough to work out by hand."""

from types import SimpleNamespace

import numpy as np
import pytest

from maskshap.formulas.extras.gaps import known_means
from maskshap.formulas.extras.label_points import corners, points
from maskshap.formulas.extras.mixed import Scale, column_loss
from maskshap.formulas.extras.mixed_mdav import mixed_mdav_steps
from maskshap.formulas.extras.mixed_mondrian import cut, extents
from maskshap.formulas.extras.pram import pram

TWO_NOMINAL = np.full(2, Scale.NOMINAL)


def test_the_mean_of_a_constant_column_is_its_value():
    # In floating point, the first sum is too high and the second too low.
    assert known_means(np.tile([0.1, 0.7], (3, 1))).tolist() == [0.1, 0.7]


def test_32_labels_get_an_axis_each():
    assert corners(32) == pytest.approx(np.eye(32) / np.sqrt(2))


def test_more_labels_get_the_upper_bits_of_the_golden_number_s_multiples():
    bits = [[int(bit) for bit in f"{upper:032b}"[::-1]] for upper in (0, 0x9E3779B9, 0x3C6EF372)]
    assert (4 * corners(33)[:3]).tolist() == bits


def test_a_number_is_measured_from_its_median_and_a_label_along_its_axis():
    X, scales = np.array([[1.0, 7], [3, 5], [11, 7]]), np.array([Scale.NUMERIC, Scale.NOMINAL])
    far = np.sqrt(2)  # 1/√2 in units of ½
    expected = np.array([[-1, 0, far], [0, far, 0], [4, 0, far]])
    assert points(X, scales, np.array([2, 0.5])) == pytest.approx(expected)
    with pytest.raises(ValueError, match="shorter"):
        points(X, scales[:1], np.ones(1))


def test_a_label_that_became_a_gap_counts_as_the_commonest():
    labels, masked = np.array([0.0, 0, 0, 1, 2]), np.array([np.nan, 0, 0, np.nan, 2])
    assert column_loss(labels, masked, Scale.NOMINAL) == pytest.approx(100 * 1 / 2)


def test_mixed_mdav_keeps_the_last_bit_of_large_values():
    X = np.zeros((4, 3))
    X[:, 0] = np.array([2, 2, 1, 0]) + 2**52  # the 0 is farthest from 1.25, but not from 1
    steps = mixed_mdav_steps(X, 2, np.full(3, Scale.NUMERIC), np.ones(3))
    assert [group.tolist() for group in steps] == [[3, 2], [0, 1]]


def test_mixed_mdav_takes_the_first_of_many_tied_rows():
    X = np.tile([[0.0], [1.0]], (200, 1))
    steps = mixed_mdav_steps(X, 50, np.array([Scale.NUMERIC]), np.ones(1))
    assert next(steps).tolist() == list(range(0, 100, 2))


def test_a_nominal_column_s_extent_is_its_number_of_labels_less_one():
    assert extents(np.array([[0, 0], [5, 0], [5, 0], [9, 4]]), TWO_NOMINAL).tolist() == [2, 1]


def test_a_category_whose_cut_would_leave_too_few_rows_is_passed_over():
    part = np.array([[0, 0], [0, 0], [0, 1], [1, 1]])
    assert cut(part, 2, TWO_NOMINAL, np.ones(2)) == (1, 2)


def test_a_label_stays_on_a_draw_below_keep_and_else_moves_up_by_the_drawn_step():
    draws = SimpleNamespace(
        random=lambda n: np.array([0.49, 0.5, 0.9]), integers=lambda *_: np.array([1, 1, 2])
    )
    assert pram(np.array([0, 0, 2]), 3, 0.5, draws).tolist() == [0, 1, 1]
