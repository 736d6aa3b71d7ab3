"""Sampled KernelSHAP. Any sampler will do, so its estimates are judged over many seeds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, Level, require, require_close
from maskshap.conformance.operation import Operation
from maskshap.conformance.operations.shapley_values import (
    ONE_A_PLAYER,
    by_places,
    game_tolerance,
    players,
)
from maskshap.conformance.special import InputsFrom, drawn, special_kinds, table
from maskshap.formulas.arrays import Table, Vector

LAWS = Book()
law = LAWS.law

SEEDS = 40
# By Student's t, the mean of 40 normal estimates lies 1.4 of their deviations off with a chance of
# 1e-10. The rest allows for the bias of a fit, which falls faster than its deviation does.
MOST_DEVIATIONS = 2


@lru_cache(maxsize=8)
def degree(case: Case) -> int:
    """The size of the largest set of players that interact: that has a Harsanyi dividend."""
    dividends = case.worth.reshape([2] * players(case.worth))
    for axis in range(dividends.ndim):
        dividends = np.diff(dividends, axis=axis, prepend=0)
    sets = np.flatnonzero(np.abs(dividends) > game_tolerance(case) / 100)
    return int(np.bitwise_count(sets).max(initial=0))


@law("kernel-shap.efficiency")
def efficiency(case: Case, phi: Vector) -> None:
    """Whatever the sample, the estimates sum to v(N) − v(∅)."""
    within = len(phi) * game_tolerance(case)
    require_close("The sum", phi.sum(), case.worth[-1] - case.worth[0], within)


@law("kernel-shap.additive", where=lambda case: degree(case) <= 1)
def additive(case: Case, phi: Vector) -> None:
    """If no players interact, any sample gives Eq. 1."""
    require_close("A value", phi, by_places(case.worth), game_tolerance(case))


def other_seeds(case: Case) -> list[Case]:
    return [case.but(seed=case.seed + step) for step in range(1, SEEDS)]


def needs_many_samples(case: Case) -> bool:
    return degree(case) > 2


@law("kernel-shap.centred", where=needs_many_samples, also=other_seeds)
def centred_on_eq_1(case: Case, *estimates: Vector) -> None:
    """Over 40 seeds, each mean estimate lies within two of the estimates' deviations of Eq. 1."""
    within = MOST_DEVIATIONS * np.std(estimates, axis=0, ddof=1) + game_tolerance(case)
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
    require_close("A value", phi, by_places(case.worth), game_tolerance(case))


@law("kernel-shap.seed", Level.CONVENTION, also=lambda case: [replace(case, repeat=1)])
def same_seed(case: Case, phi: Vector, again: Vector) -> None:
    """The same seed gives the same estimates."""
    require_close("The second answer", again, phi, game_tolerance(case))


def interacting(rng: Generator, n: int, degree: int) -> Table:
    """A game in which sets of 1 to `degree` players earn a bonus once they are all present."""
    S, worth = np.arange(2**n), np.full(2**n, rng.normal())
    for size in np.resize(np.arange(1, degree + 1), 2 * n):
        team = np.sum(1 << rng.choice(n, size, replace=False))
        worth += rng.integers(1, 10) * rng.choice([-1, 1]) * (S & team == team)
    return worth.round(2)


def seeded_games(rng: Generator) -> Iterator[Inputs]:
    for n, degree, samples in [(8, 1, 100), (9, 2, 200), (10, 8, 600)]:
        worth = interacting(rng, n, degree)
        yield {"worth": worth, "samples": samples, "seed": int(rng.integers(1000))}


def additive_game(samples: int) -> InputsFrom:
    """Each player adds its number in the table's first column, so any sample gives Eq. 1."""

    def inputs_from(rng: Generator, X: Table) -> Inputs:
        present = np.arange(2 ** len(X))[:, None] >> np.arange(len(X)) & 1
        return {"worth": present @ X[:, 0] + X[0, 1], "samples": samples, "seed": 0}

    return inputs_from


OPERATION = Operation(
    name="sampled_kernel_shap",
    inputs=("worth", "samples", "seed"),
    output=ONE_A_PLAYER,
    page="kernel-shap",
    formula="kernel_shap",
    own_laws=LAWS,
    seeded=seeded_games,
    hard={
        **special_kinds(additive_game(samples=100), rows=8, columns=2),
        "players-14": drawn(additive_game(samples=300), table, 14, 2),
    },
    random=True,
)
