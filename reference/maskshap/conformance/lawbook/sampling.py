"""Sampled KernelSHAP. Any sampler will do, so its estimates are judged over many seeds."""

from dataclasses import replace

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require, require_close
from maskshap.conformance.lawbook.shapley import by_places, players, value_tolerance
from maskshap.formulas.arrays import Vector

LAWS = Book()
law = LAWS.law

SEEDS = 40
# By Student's t, the mean of 40 normal estimates lies 1.4 of their deviations off with a chance of
# 1e-10. The rest allows for the bias of a fit, which falls faster than its deviation does.
MOST_DEVIATIONS = 2


def degree(case: Case) -> int:
    """The size of the largest set of players that interact: that has a Harsanyi dividend."""
    dividends = case.worth.reshape([2] * players(case.worth))
    for axis in range(dividends.ndim):
        dividends = np.diff(dividends, axis=axis, prepend=0)
    sets = np.flatnonzero(np.abs(dividends) > value_tolerance(case) / 100)
    return int(np.bitwise_count(sets).max(initial=0))


@law("kernel-shap.efficiency")
def efficiency(case: Case, phi: Vector) -> None:
    """Whatever the sample, the estimates sum to v(N) − v(∅)."""
    within = len(phi) * value_tolerance(case)
    require_close("The sum", phi.sum(), case.worth[-1] - case.worth[0], within)


@law("kernel-shap.additive", where=lambda case: degree(case) <= 1)
def additive(case: Case, phi: Vector) -> None:
    """If no players interact, any sample gives Eq. 1."""
    require_close("A value", phi, by_places(case.worth), value_tolerance(case))


def other_seeds(case: Case) -> list[Case]:
    return [case.but(seed=case.seed + step) for step in range(1, SEEDS)]


def needs_many_samples(case: Case) -> bool:
    return degree(case) > 2


@law("kernel-shap.centred", where=needs_many_samples, also=other_seeds)
def centred_on_eq_1(case: Case, *estimates: Vector) -> None:
    """Over 40 seeds, each mean estimate lies within two of the estimates' deviations of Eq. 1."""
    within = MOST_DEVIATIONS * np.std(estimates, axis=0, ddof=1) + value_tolerance(case)
    require_close("A mean estimate", np.mean(estimates, axis=0), by_places(case.worth), within)


@law("kernel-shap.spread", where=needs_many_samples, also=other_seeds)
def narrow_enough(case: Case, *estimates: Vector) -> None:
    """Over 40 seeds, an estimate's deviation is at most twice the range of v, over √samples."""
    deviation = np.std(estimates, axis=0, ddof=1).max()
    most = 2 * np.ptp(case.worth) / np.sqrt(case.samples)
    require(
        deviation <= most, "The estimates scatter too widely.", f"{most:.3g} or less", deviation
    )


@law("kernel-shap.pairs", Level.CONVENTION, where=lambda case: degree(case) == 2)
def exact_for_pairs(case: Case, phi: Vector) -> None:
    """Coalitions come with their complements, so players who interact only in pairs get Eq. 1."""
    require_close("A value", phi, by_places(case.worth), value_tolerance(case))


@law("kernel-shap.seed", Level.CONVENTION, also=lambda case: [replace(case, repeat=1)])
def same_seed(case: Case, phi: Vector, again: Vector) -> None:
    """The same seed gives the same estimates."""
    require_close("The second answer", again, phi, value_tolerance(case))
