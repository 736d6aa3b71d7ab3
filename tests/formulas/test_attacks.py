"""The attackers' formulas, on tables small enough to work out by hand."""

import numpy as np
import pytest

from maskshap.formulas.extras import attackers, inference
from maskshap.formulas.extras.diversity import closeness, diversities, homogeneous
from maskshap.formulas.extras.membership import membership
from maskshap.formulas.extras.row_order import rolling_error


def table(*columns):
    return np.array(columns, dtype=float).T


def test_each_column_is_ranked_alone_and_ties_share_a_rank():
    X = table([5, 7, 5, 9], [1, 1, 0, 2])
    assert attackers.ranks(X).T.tolist() == [[2 / 8, 5 / 8, 2 / 8, 7 / 8], [0.5, 0.5, 1 / 8, 7 / 8]]
    assert attackers.whole_ranks(X).T.tolist() == [[2, 5, 2, 7], [4, 4, 1, 7]]


def test_a_column_with_a_correlation_of_24_in_25_misses_by_7_in_25():
    A = table([-1.4, 0.2, -0.2, 1.4], [-1, 1, -1, 1])  # both are in z-scores
    B = table([-1.4, -0.2, 0.2, 1.4], [-1, 1, -1, 1])
    expected, rows, miss = attackers.weighted(10 * A + [3, 50], 2 * B + [7, 0])
    assert expected == pytest.approx(A * [0.96, 1])
    assert rows == pytest.approx(B)
    assert miss == pytest.approx([0.28, attackers.LEAST_SPREAD])


def test_each_of_three_rows_is_expected_on_the_line_through_the_other_two():
    masked = table([0, 0, 3], [0, 1, 2])
    mean, sd = 1, np.sqrt([2, 2 / 3])
    expected, rows, miss = attackers.regressed(table([0, 1, 2]), masked)
    assert mean + sd * expected == pytest.approx(table([-3, 1.5, 0], [0, 1, 2]))
    assert mean + sd * rows == pytest.approx(masked)
    assert miss == pytest.approx([np.sqrt((9 + 2.25 + 9) / 3 / 2), attackers.LEAST_SPREAD])


def test_a_label_weighs_its_log_odds_ratio_and_never_less_than_nothing():
    # 3 of 4 records keep their label, and 1.5 rows have it: m = 3.5 / 5 and u = 2 / 5.
    weight = attackers.agreement_weight(np.array([2, 1, 0, 0]), np.array([1, 1, 0, 0]))
    assert weight == pytest.approx(2 * np.log((7 / 3) / (2 / 3)))
    assert attackers.agreement_weight(np.array([0, 1]), np.array([1, 0])) == 0


@pytest.mark.parametrize(
    ("masked", "unit", "options", "share"),
    [
        # Kept, the rows miss by (0, 0) and (3, 2). Exchanged, they miss by (1, 2) and (2, 4).
        ([[0, 0], [-2, 4]], [1, 1], {}, 1),  # 13 against 25
        ([[0, 0], [-2, 4]], [1, 4], {}, 0),  # 9.25 against 6.25
        ([[0, 0], [-2, 4]], [1, 4], {"power": 1}, 1),  # 3.5 against 4.5
        ([[0, 0], [-2, 4]], [1, 1.9], {}, 1),  # 10.1 against 10.5; cubes give 28.2 against 19.5
        ([[0, 0], [0, 0]], [1, 1], {}, 0.5),  # two equal rows cannot be told apart
        ([[1, 0], [0, 0]], [1, 1], {}, 0),  # but two that share one cell can
    ],
)
def test_assignment_takes_the_cheaper_of_two_orders(masked, unit, options, share):
    X = np.array([[0, 0], [1, 2]])
    assert attackers.by_assignment(X, np.array(masked), np.array(unit), **options) == share


def test_assignment_counts_each_record_that_gets_its_own_row():
    assert attackers.by_assignment(table([0, 1, 9]), table([1, 0, 9]), np.ones(1)) == 1 / 3


def test_a_value_is_looked_up_in_the_best_column_or_where_it_is_rarest():
    X = table([1, 2, 2], [4, 5, 6])
    assert attackers.by_exact_value(X, table([1, 2, 2], [0, 0, 0])) == (1 + 0.5 + 0.5) / 3
    assert attackers.by_exact_value(X, table([1, 2, 2], [0, 5, 0])) == (1 + 1 + 0.5) / 3
    # In the first column, the lookups find each other's rows. Always the second is better.
    assert attackers.by_exact_value(table([1, 2], [4, 4]), table([2, 1], [4, 4])) == 0.5


def test_a_row_must_lie_in_the_rank_window_of_every_column():
    # The windows reach 1 and 2 ranks. They hold rows 1 and 2; 1, 2 and 4; 1, 3 and 4; and 4.
    X, masked = table([1, 2, 3, 4], [1, 2, 3, 4]), table([2, 1, 4, 3], [3, 2, 1, 4])
    candidates = np.array([2, 3, 3, 1])
    assert attackers.by_rank_window(X, masked) == pytest.approx(np.mean(1 / candidates))


def test_a_class_is_the_rows_that_agree_in_every_column():
    masked = table([1, 1, 1], [2, 2, 3])
    assert attackers.class_sizes(masked).tolist() == [2, 2, 1]
    assert attackers.by_class(masked) == pytest.approx(2 / 3)


def test_a_gap_adds_no_diversity():
    classes, values = np.array([0, 0, 0, 1]), np.array([7, 8, np.nan, np.nan])
    assert diversities(classes, values) == [2, 2, 2, 1]


def test_homogeneous_counts_the_rows_of_classes_with_one_value():
    assert homogeneous(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 7, 7, 8])) == 3


def test_ordered_closeness_puts_a_gap_lowest_and_divides_by_the_steps():
    classes = np.array([0, 1, 1, 1])
    # The first class is all at the lowest value, and the table's running shares are 1/4 and 1/2.
    assert closeness(classes, np.array([np.nan, 1, 2, 2]), ordered=True) == (3 / 4 + 1 / 2) / 2
    assert closeness(classes, np.array([1, 2, 2, 2]), ordered=True) == 3 / 4


def test_the_nearest_class_is_by_squared_distance():
    # From (1, 1), the squares sum to 25, 18, 18, 20.25 and 45.
    rows = np.array([[-4, 1], [4, 4], [4, 4], [1, 5.5], [4, 7]])
    assert np.flatnonzero(inference.nearest_class(np.ones(2), rows)).tolist() == [1, 2]
    # Here they sum to 16 and 18. Cubes would sum to 64 and 54.
    assert inference.nearest_class(np.zeros(2), np.array([[4, 0], [3, 3]])).tolist() == [1, 0]


def test_a_vote_counts_for_more_if_its_label_is_rare():
    rows, shown = table([0, 0, 0, 9, 9, 9, 9]), np.array([5, 5, 3, 5, 5, 5, 5])
    # Near 0, two of the six 5s lose to the only 3.
    assert inference.by_vote(table([1, 8]), rows, shown, shown).tolist() == [3, 5]


def test_the_quarter_with_the_shortest_detour_is_suspected():
    rows, is_rare = table([0, 4, 20], [1, 1, 1]), np.array([False, True, True])
    X = table([0, 1, 1.5, 10, -1], [9, 1, 1, 1, 1])  # the detours are 16, 8, 4, 0 and 24
    assert inference.by_detour(X, rows, is_rare).tolist() == [False, False, True, True, False]


def test_each_label_has_an_equal_part_in_the_error():
    guesses, truth = np.array([0, 0, 1, 1]), np.array([0, 0, 0, 1])
    assert inference.label_error(guesses, truth) == pytest.approx((1 / 3 + 0) / 2)


def test_membership_compares_squared_distances_to_the_nearest_row():
    rows = np.array([[1, 1], [50, 50]])
    members = np.array([[4, 4], [5, 1]])  # 18 and 16
    outsiders = np.array([[5, 2], [1, 6], [4, 4]])  # 17, 25 and 18
    assert membership(members, outsiders, rows) == pytest.approx((-1 + 1 + 0 + 1 + 1 + 1) / 6)


@pytest.mark.parametrize(("unit", "offset"), [(1, 2**52), (1e-200, 0)])
def test_a_column_far_from_zero_or_in_tiny_units_gives_itself_away(unit, offset):
    x = np.arange(5.0)
    assert rolling_error(x, unit * x + offset, 1) == pytest.approx(0)
