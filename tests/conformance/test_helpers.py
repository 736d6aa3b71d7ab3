"""The judge's own helpers, against hand arithmetic and other libraries."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from maskshap.conformance.law import Broken, Case, Undecided
from maskshap.conformance.operations import (
    distortion_rate,
    irregularity,
    linkage,
    mondrian,
    pram,
    sampled_kernel_shap,
)
from maskshap.conformance.shared import chance, noise, replay
from maskshap.formulas.sse import aggregate
from tests.conformance.sources.explaining import worths
from tests.conformance.sources.vector import column


def holds(check, case, answer):
    try:
        check(case, answer)
    except Broken:
        return False
    return True


def every_mdav(Z, k, left, r=None):
    """The groups under every way to settle the ties, by brute force."""
    if len(left) < 2 * k:
        yield [left]
        return
    far = ((Z[left] - (Z[left].mean(axis=0) if r is None else Z[r])) ** 2).sum(axis=1)
    for leader in np.array(left)[np.isclose(far, far.max())]:
        near = ((Z - Z[leader]) ** 2).sum(axis=1)
        for group in map(list, combinations(left, k)):
            if leader in group and np.isclose(near[group].sum(), np.sort(near[left])[:k].sum()):
                rest = [row for row in left if row not in group]
                yield from (
                    [group, *more] for more in every_mdav(Z, k, rest, leader if r is None else None)
                )


def every_partition(rows, k):
    if len(rows) < 2 * k:
        yield [rows]
        return
    for group in map(list, combinations(rows, k)):
        rest = [row for row in rows if row not in group]
        yield from ([group, *more] for more in every_partition(rest, k))


def released(data, groups):
    labels = np.empty(len(data))
    for number, rows in enumerate(groups):
        labels[rows] = number
    return tuple(map(tuple, aggregate(data, labels).round(9)))


@pytest.mark.parametrize(("rows", "k"), [(5, 2), (6, 2), (7, 2), (7, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_the_replay_accepts_what_some_rule_for_ties_gives_and_nothing_else(rows, k, seed):
    data = np.random.default_rng(seed).permuted(np.tile(np.arange(rows) % 3.0, (2, 1)), axis=1).T
    case, everyone = Case({"data": data, "k": k}), list(range(rows))
    possible = {released(data, groups) for groups in every_mdav(data, k, everyone)}
    answers = {released(data, groups) for groups in every_partition(everyone, k)}
    assert {a for a in answers if holds(replay.steps, case, np.array(a))} == possible


def test_a_replay_with_too_many_ties_is_left_undecided():
    data = np.eye(250)
    with pytest.raises(Undecided, match="too many ties"):
        replay.steps(Case({"data": data, "k": 5}), np.full(data.shape, 1 / 250))


def test_a_space_has_a_centre_for_each_tie_of_labels():
    data = np.array([[0.0, 0, 0, 0], [1, 1, 0, 1], [2, 5, 7, 1], [9, 8, 7, 2]])
    space = replay.Geometry(Case({"data": data, "scales": np.array([0, 1, 2, 2])}))
    assert space.centres(np.arange(4)).tolist() == [[3, 1, 0, 1], [3, 1, 7, 1]]
    assert (space.unit**2).tolist() == pytest.approx([50 / 4, 66 / 4, 2 / 4, 2 / 4])


@pytest.mark.parametrize(
    ("data", "masked", "allowed"),
    [
        ([1, 2, 3, 4], [2.5] * 4, False),
        ([1, 2, 2, 4], [2.25] * 4, True),
        ([1, 1, 3, 3], [2] * 4, False),
        ([1, 2, 2, 4, 6], [3] * 5, True),
        ([0, 1, 3, 3, 8], [3] * 5, True),
        ([1, 1, 3, 5, 5], [3] * 5, False),
        ([1, 2, 3, 4], [2, 3, 2, 3], False),
        ([1, 2, 2, 4], [1.5, 3, 1.5, 3], True),
    ],
)
def test_mondrian_may_stop_only_at_a_tied_median_and_never_interleaves(data, masked, allowed):
    assert holds(mondrian.boxes, Case({"data": column(*data), "k": 2}), column(*masked)) == allowed


def test_the_possible_distortion_rates_hold_those_of_every_rule_for_ties():
    def rates(original, masked):
        return distortion_rate.possible_rates(
            Case({"original": np.array(original), "masked": np.array(masked)})
        )

    assert rates([0, 0, 1], [2, 1, 3]) == (0, 2 / 3)
    assert rates([0, 0, 1, 2], [1, 1, 0, 2]) == (1 / 4, 3 / 4)
    assert rates([0, 0, 5, 5], [5, 5, 0, 0]) == (1, 1)


@pytest.mark.parametrize(
    ("value", "allowed"), [(1.9, False), (2, True), (1e9, True), (np.nan, True)]
)
def test_a_ratio_over_0_may_be_left_out_or_count_for_anything(value, allowed):
    case = Case({"original": np.array([4.0, 1]), "masked": np.array([2.0, 0])})
    assert holds(irregularity.irregularity_any_ties, case, np.array(value)) == allowed


def test_a_record_halfway_between_two_rows_may_be_linked_or_not():
    case = Case({"data": column(0, 2, 10, 12), "masked": column(1, 3, 11, 11)})
    assert linkage.possible_shares(case) == ((1 + 0 + 0.5 + 0.5) / 4, (1 + 1 + 0.5 + 0.5) / 4)


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_the_degree_of_a_game_is_its_largest_team(size):
    worth = worths(lambda S: 7 + sum(S) + (set(range(size)) <= set(S)) / 100, range(6))
    assert sampled_kernel_shap.degree(Case({"worth": np.array(worth)})) == size


@pytest.mark.parametrize(
    ("family", "peer"), [(noise.LAPLACE, stats.laplace), (noise.NORMAL, stats.norm)]
)
def test_a_familys_tails_and_misfit_are_scipys(family, peer):
    assert family.beyond(np.array([0.5, -3])) == pytest.approx(2 * peer.sf([0.5, 3]))
    z = np.random.default_rng(0).uniform(-1, 1, (900, 1))
    distance = stats.kstest(z.ravel() / family.scale_of(z), peer.cdf).statistic
    limit = np.sqrt(np.log(2e9) / 1800)
    assert noise.misfit(family, z) * limit == pytest.approx(distance, abs=1.01 / 900)


@pytest.mark.parametrize("tests", [1, 10])
def test_a_count_is_refused_just_past_the_binomials_limits(tests):
    low, high = stats.binom.interval(1 - 1e-9 / tests, 1000, 0.3)
    for count, allowed in [(low - 1, False), (low, True), (high, True), (high + 1, False)]:
        counts = np.array([300] * (tests - 1) + [int(count)])
        assert chance.unlikeliest(counts, 1000, 0.3) == (tests - 1, allowed)


def noise_case(columns):
    return Case({"data": np.zeros((5000, columns)), "scale": 1.0})


@pytest.mark.parametrize(("factor", "allowed"), [(0.995, True), (1.005, False)])
def test_noise_is_refused_just_past_the_limit_of_its_mean(factor, allowed):
    bias = factor * stats.norm.isf(1e-9 / 3 / 2) * np.sqrt(2 / 5000)
    assert holds(noise.zero_mean, noise_case(3), np.tile([0, 0, bias], (5000, 1))) == allowed


@pytest.mark.parametrize(("factor", "allowed"), [(0.995, True), (1.005, False)])
@pytest.mark.parametrize("side", [stats.gamma.ppf, stats.gamma.isf])
def test_noise_is_refused_just_past_the_limit_of_its_scale(side, factor, allowed):
    scale = 1 + factor * (side(1e-9 / 8, 5000) / 5000 - 1)
    assert holds(noise.right_scale, noise_case(3), np.tile([1, 1, scale], (5000, 1))) == allowed


@pytest.mark.parametrize(("count", "allowed"), [(4000, True), (3999, False)])
def test_four_draws_in_five_must_be_distinct(count, allowed):
    draws = np.resize(np.arange(count) * 1e-9, (5000, 1))
    assert holds(noise.distinct_draws, noise_case(1), draws) == allowed


def test_pram_counts_each_change_of_label():
    stay, moves = pram.changes(0, np.array([0.0, 0, 0, 1, 2]), np.array([0.0, 1, 1, 1, 0]), 0.5)
    assert (stay.happened, stay.trials, stay.chances) == (2, 5, 0.5)
    assert moves.happened.tolist() == [[1, 2, 0], [0, 1, 0], [1, 0, 0]]
    assert moves.trials.tolist() == [[3], [1], [1]]
    assert moves.chances.tolist() == [[0.5, 0.25, 0.25], [0.25, 0.5, 0.25], [0.25, 0.25, 0.5]]
    assert moves.words(6) == "cells of column 0 go from 2 to 0"
