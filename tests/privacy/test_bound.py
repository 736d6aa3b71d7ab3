"""The lower bound on ε, against scipy and against the definition."""

import math

import numpy as np
import pytest
from scipy import stats

from maskshap.formulas.extras.epsilon_bound import epsilon_bound, least_chance


@pytest.mark.parametrize(("hits", "runs"), [(0, 9), (1, 9), (9, 9), (37, 100), (9_000, 25_000)])
@pytest.mark.parametrize("alpha", [0.05, 1e-4])
def test_the_lower_limit_is_scipys(hits, runs, alpha):
    wanted = stats.binomtest(hits, runs, alternative="greater").proportion_ci(1 - alpha).low
    assert least_chance(hits, runs, alpha) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(("delta", "tests"), [(0, 1), (0.1, 1), (1e-6, 5)])
def test_the_bound_is_the_ratio_of_scipys_limits(delta, tests):
    share = 0.001 / (2 * tests)
    p_low, q_high = stats.beta.ppf(share, 500, 501), stats.beta.isf(share, 185, 816)
    wanted = math.log((p_low - delta) / q_high)
    assert epsilon_bound(500, 184, 1000, delta, 0.001, tests) == pytest.approx(wanted)


def test_an_event_that_always_tells_gives_the_bound_worked_by_hand():
    # Two hits in two have the chance p² = 0.81 at p = 0.9, and so ε ≥ ln(0.9 / 0.1).
    assert epsilon_bound(2, 0, 2, delta=0, alpha=2 * 0.81) == pytest.approx(math.log(9))


@pytest.mark.parametrize(
    ("hits", "other_hits", "delta"), [(0, 0, 0), (50, 50, 0), (10, 90, 0), (40, 0, 0.4)]
)
def test_no_evidence_gives_zero(hits, other_hits, delta):
    assert epsilon_bound(hits, other_hits, 100, delta, 0.001) == 0


@pytest.mark.parametrize("q", [0.05, 0.2, 0.33])
def test_the_bound_exceeds_the_true_epsilon_with_a_chance_of_at_most_alpha(q):
    runs, alpha, delta = 20, 0.4, 0.02
    counts = np.arange(runs + 1)
    chances = np.outer(
        stats.binom.pmf(counts, runs, math.e * q + delta), stats.binom.pmf(counts, runs, q)
    )
    likely = np.argwhere(chances > 1e-4)
    too_high = sum(chances[k, m] for k, m in likely if epsilon_bound(k, m, runs, delta, alpha) > 1)
    assert 0 < too_high < alpha - chances[chances <= 1e-4].sum()
