"""The steps of a private release: the budget, the noise, the sensitivities and the estimates."""

from functools import reduce

import numpy as np
from hypothesis import strategies as st
from scipy import special, stats
from scipy.stats.contingency import crosstab

from maskshap.conformance.law import require, require_close
from maskshap.formulas.private import bounded_sums, budget, denoising, raking, teacher_step
from maskshap.maskings.private.noise import ExactNoise, SeededNoise
from tests.laws.strategies import generators
from tests.laws.subject import Subject

FEW = 15  # examples
RARE = 1e-9  # the chance that right noise fails one test of its distribution
SOURCES = {"seeded": lambda: SeededNoise(np.random.default_rng(0)), "OpenDP": ExactNoise}


def drawn(make):
    """Cases that a function of a random generator makes."""
    return generators.map(make)


def of_each_source(use):
    return {
        name: lambda source=source, **inputs: use(source(), **inputs)
        for name, source in SOURCES.items()
    }


claims = Subject(
    st.fixed_dictionaries(
        {"epsilon": st.floats(0.01, 50), "delta": st.sampled_from([1e-10, 1e-6, 1e-2])}
    ),
    of_each_source(lambda noise, epsilon, delta: noise.budget(epsilon, delta)),
    FEW,
)


@claims.law("private-noise.gaussian-curve")
def within_the_exact_curve(case, rho):
    """Normal noise that spends the budget has at most δ, by Balle and Wang's exact formula."""
    shift, epsilon = np.sqrt(2 * rho), case.epsilon
    above, below = stats.norm.cdf([shift / 2 - epsilon / shift, -shift / 2 - epsilon / shift])
    require(above - np.exp(epsilon) * below <= case.delta, "δ is exceeded")


@claims.law("private-noise.no-waste")
def beats_the_simple_bound(case, rho):
    """The budget is at least that of the simple bound ε = ρ + 2√(ρ ln(1/δ))."""
    require(rho + 2 * np.sqrt(rho * np.log(1 / case.delta)) >= case.epsilon, "ρ is too small")


sums = Subject(
    st.fixed_dictionaries({"sensitivity": st.integers(1, 2**30), "rho": st.floats(1e-5, 1e-3)}),
    of_each_source(
        lambda noise, sensitivity, rho: noise.sums(
            np.full(1000, 7), sensitivity, budget.noise_scale(sensitivity, rho)
        )
    ),
    4,
)


@sums.law("private-noise.sums")
def normal_noise(case, answer):
    """Noisy sums are whole numbers, normal around the sums with the variance Δ²/2ρ, and cost ρ."""
    noisy, cost = answer
    errors = (noisy - 7) * np.sqrt(2 * case.rho) / case.sensitivity
    require((noisy % 1 == 0).all(), "A sum is not whole")
    require(stats.kstest(errors, "norm").pvalue > RARE, "The noise is not normal")
    require(stats.chi2.cdf((errors**2).sum(), len(errors)) > RARE, "The noise is too weak")
    require_close("The cost", cost, (case.rho, 0), 1e-12)


choices = Subject(
    st.fixed_dictionaries({"scale": st.floats(5, 10)}),
    of_each_source(
        lambda noise, scale: [noise.best(np.array([0, 9]), 2, scale) for _ in range(200)]
    ),
    2,
)


@choices.law("private-noise.choice")
def by_softmax(case, answers):
    """A choice follows the softmax of score / scale, and costs Δ²/(2·scale²)."""
    places, costs = zip(*answers, strict=True)
    test = stats.binomtest(sum(places), len(places), special.expit(9 / case.scale))
    require(test.pvalue > RARE, "The chances are wrong")
    require_close("The cost", costs[0], (2 / case.scale**2, 0), 1e-12)


keys = Subject(
    st.fixed_dictionaries({"cap": st.integers(1, 4), "sigma": st.floats(0.3, 50)}),
    of_each_source(
        lambda noise, cap, sigma: noise.common(np.array([cap] * 500 + [999]), cap, sigma, 1e-12)
    ),
    4,
)


@keys.law("private-noise.keys")
def only_common_keys(case, answer):
    """A key that one person could hold does not pass, a common key does, and δ is not exceeded."""
    passed, cost = answer
    require(list(passed) == [500], "The wrong keys passed", [500], list(passed))
    require(cost.delta <= 1.01e-12, "δ is exceeded")  # OpenDP takes δ from 1, in steps of 1e-16
    require_close("The cost", cost.rho, (case.cap / case.sigma) ** 2 / 2, 1e-9)


def _rows(rng):
    rows, shape = rng.integers(1, 20), rng.integers(1, 5, 2)
    return {
        "cells": [rng.integers(size, size=rows) for size in shape],
        "bases": [rng.integers(-9, 10, (size, rng.integers(1, 4))) for size in shape],
        "residuals": rng.normal(size=(rows, rng.integers(1, 4))) * 10.0 ** rng.integers(-1, 4),
    }


def _without_first(case):
    return [case.but(cells=[each[1:] for each in case.cells], residuals=case.residuals[1:])]


def _table(cells, bases, residuals):
    return bounded_sums.cell_sums(cells, [len(basis) for basis in bases], None)


tables = Subject(drawn(_rows), {"literal": _table})


@tables.law("private-sums.counts")
def by_scipy(case, table):
    """The counts are scipy's cross table."""
    levels = [range(len(basis)) for basis in case.bases]
    require_close("A count", table, crosstab(*case.cells, levels=levels).count, 0)


@tables.law("private-sums.misfit", also=_without_first)
def misfit_moves_by_one(case, table, without):
    """One row moves a misfit by exactly 1."""
    expected = np.full(table.shape, 2)
    moved = bounded_sums.misfit(table, expected) - bounded_sums.misfit(without, expected)
    require(abs(moved) == 1, "The misfit moved otherwise", 1, moved)


def _gradient(cells, bases, residuals):
    whole = bounded_sums.clipped(residuals, 100)
    terms = [(cells, bases), (cells[:1], bases[:1])]
    return np.vstack([bounded_sums.term_sums(*term, whole) for term in terms])


gradients = Subject(drawn(_rows), {"literal": _gradient})


@gradients.law("private-sums.gradient")
def row_by_row(case, sums):
    """A term's sums add up, over rows, the Kronecker product of its bases times the residuals."""
    whole = bounded_sums.clipped(case.residuals, 100)
    entries = [
        reduce(np.kron, [basis[cell] for basis, cell in zip(case.bases, row, strict=True)])
        for row in zip(*case.cells, strict=True)
    ]
    expected = np.transpose(entries) @ whole
    require_close("A sum", sums[: len(expected)], expected, 0)


@gradients.law("private-sums.sensitivity", also=_without_first)
def within_sensitivity(case, sums, without):
    """One row moves the sums of all terms by at most Δ, however large its residuals are."""
    most = bounded_sums.term_sensitivity([case.bases, case.bases[:1]], 100)
    require(np.linalg.norm(sums - without) <= most * (1 + 1e-12), "A row moved them further")


histograms = Subject(
    drawn(lambda rng: {"counts": rng.integers(-3, 8, rng.integers(1, 12)), "toll": 2.5, "bar": 4}),
    {"literal": denoising.occupied},
)


@histograms.law("private-tables.occupied")
def no_run_is_missed(case, held):
    """Each run of occupied cells has a surplus above the bar, and no run of other cells has."""
    ends = np.flatnonzero(np.diff(held)) + 1
    for run, marks in zip(
        np.split(case.counts - case.toll, ends), np.split(held, ends), strict=True
    ):
        parts = [run[a:b].sum() for b in range(len(run) + 1) for a in range(b)]
        require(run.sum() > case.bar if marks[0] else max(parts) <= case.bar, "A run is wrong")


def _noisy_table(rng, truth):
    expected = np.outer(truth.sum(axis=1), truth.sum(axis=0)) / truth.sum()
    return {"noisy": truth + rng.uniform(-15, 15, truth.shape), "expected": expected, "sigma": 10}


rules = Subject(
    drawn(lambda rng: _noisy_table(rng, np.diag(rng.integers(300, 3000, rng.integers(2, 9))))),
    {"literal": denoising.denoised_table},
    FEW,
)


@rules.law("private-tables.rule")
def keeps_a_rule(case, table):
    """If one column determines the other in groups far above the noise, all else becomes 0."""
    require_close("A count's being 0", table == 0, 1 - np.eye(len(table)), 0)


def _independent(rng):
    expected = np.outer(rng.uniform(10, 20, 8), rng.uniform(10, 20, 8))
    return {"noisy": expected + rng.normal(0, 30, (8, 8)), "expected": expected, "sigma": 30}


def _shrunk(noisy, expected, sigma):
    return denoising.shrunk(noisy.ravel(), expected.ravel(), sigma).reshape(noisy.shape)


mere_noise = Subject(
    drawn(_independent), {"table": denoising.denoised_table, "histogram": _shrunk}, FEW
)


@mere_noise.law("private-tables.noise")
def removes_mere_noise(case, estimate):
    """Where counts differ from what was expected by noise alone, most of that noise is removed."""
    before, after = (
        ((each - case.inputs["expected"]) ** 2).sum() for each in (case.noisy, estimate)
    )
    require(after < before / 2, "Most of the noise is left")


def _trend(rng):
    x, y = np.linspace(-1, 1, rng.integers(2, 7)), np.linspace(-1, 1, rng.integers(2, 7))
    truth = 100 * np.exp(rng.uniform(-2, 2) * np.outer(x, y))
    independent = np.outer(truth.sum(axis=1), truth.sum(axis=0)) / truth.sum()
    return {"noisy": truth, "independent": independent, "x": x, "y": y}


trends = Subject(drawn(_trend), {"literal": raking.trend_table}, FEW)


@trends.law("private-tables.trend")
def finds_a_trend(case, table):
    """A table that is a trend is found again, but for the steps of the grid of θ."""
    require(np.abs(table - case.noisy).sum() < 0.07 * table.sum(), "The trend is missed")
    require_close("A column's sum", table.sum(axis=0), case.independent.sum(axis=0), 1e-6)


def _parents(rng):
    parents = [rng.integers(3, size=300), rng.integers(2, size=300)]
    truth = special.softmax(sum(rng.normal(size=(3, 4))[each] for each in parents), axis=1)
    tables = [np.eye(each.max() + 1)[each].T @ truth for each in parents]
    return {"parents": parents, "tables": tables, "sweeps": 50}


factors = Subject(drawn(_parents), {"literal": raking.fitted_factors}, FEW)


@factors.law("private-tables.factors")
def match_the_tables(case, fitted):
    """If some chances give all the wanted tables, the fitted factors give them."""
    chances = raking.chances(case.parents, fitted)
    for groups, table in zip(case.parents, case.tables, strict=True):
        require_close("A count", np.eye(len(table))[groups].T @ chances, table, 1e-3)


def _draws(rng):
    rows = rng.integers(1, 2000)
    chances = np.tile(rng.dirichlet([1, 1, 1]), (rows, 1))
    return {"chances": chances, "order": rng.permutation(rows), "rng": rng}


draws = Subject(drawn(_draws), {"literal": raking.evenly_drawn}, FEW)


@draws.law("private-tables.even")
def shares_out(case, groups):
    """Among n rows of equal chances, each group's count is within 2 + ln n of its expectation."""
    expected = case.chances.sum(axis=0)
    require_close("A count", np.bincount(groups, minlength=3), expected, 2 + np.log(len(groups)))


weights = Subject(
    drawn(lambda rng: {"chances": rng.dirichlet(np.ones(rng.integers(2, 6)), 5)}),
    {"literal": teacher_step.class_weights},
)


@weights.law("private-teacher.weights")
def longest_is_one(case, weight):
    """The longest weighted residual that any class could give a row has the length 1."""
    classes = case.chances.shape[1]
    residuals = (np.eye(classes)[:, None] - case.chances)[:, :, (1 if classes == 2 else 0) :]
    require_close("The length", weight * np.linalg.norm(residuals, axis=2).max(axis=0), 1, 1e-9)


def _observation(rng):
    size = rng.integers(1, 6)
    H, prior, noise = (a @ a.T + np.eye(size) for a in rng.normal(size=(3, size, size)))
    return {"z": rng.normal(size=size), "H": H, "prior": prior, "noise": noise}


steps = Subject(drawn(_observation), {"literal": teacher_step.posterior})


@steps.law("private-teacher.posterior")
def is_ridge_regression(case, answer):
    """The estimate is generalised ridge regression's, and prior − prior·Q·prior its covariance."""
    u, Q = answer
    weighted = case.H @ np.linalg.inv(case.noise)
    covariance = np.linalg.inv(weighted @ case.H + np.linalg.inv(case.prior))
    require_close("The estimate", case.prior @ u, covariance @ weighted @ case.z, 1e-8)
    require_close("The covariance", case.prior - case.prior @ Q @ case.prior, covariance, 1e-8)
