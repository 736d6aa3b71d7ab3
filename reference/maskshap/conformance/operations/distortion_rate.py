"""The distortion rate: the share of features that change place in the order of importance."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import (
    Book,
    Case,
    Inputs,
    Level,
    require,
    require_between,
    require_close,
)
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.shared.ranks import hard_pairs, no_ties, places, positive_pairs
from maskshap.conformance.special import drawn, small_counts
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def moved_share(case: Case) -> float:
    """The rate, counted place by place. A stable sort keeps ties in column order."""
    n = len(case.original)
    before = sorted(range(n), key=lambda i: -case.original[i])
    after = sorted(range(n), key=lambda i: -case.masked[i])
    return sum(i != j for i, j in zip(before, after, strict=True)) / n


def possible_rates(case: Case) -> tuple[float, float]:
    """The share of features that must move, whatever the rule for ties, and of those that may."""
    (first, last), (new_first, new_last) = places(case.original), places(case.masked)
    must = (last < new_first) | (new_last < first)
    may = np.ptp([first, last, new_first, new_last], axis=0) > 0
    return float(must.mean()), float(may.mean())


def unmasked(case: Case) -> list[Case]:
    return [case.but(masked=case.original)]


@law("distortion-rate.bounds")
def distortion_bounds(case: Case, rate: float) -> None:
    """The rate is m/n for a whole m from 0 to n, and m is never 1."""
    n = len(case.original)
    possible = np.delete(np.arange(n + 1), 1) / n
    off = np.abs(possible - rate).min()
    require(off <= case.precision.accuracy, "No order gives this rate.", possible, rate)


@law("distortion-rate.identity", also=unmasked)
def distortion_identity(case: Case, _: float, rate: float) -> None:
    """Equal importances give 0."""
    require_close("The second answer", rate, 0.0, case.precision.accuracy)


@law("distortion-rate.values", where=no_ties)
def distortion_values(case: Case, rate: float) -> None:
    """Without ties, the rate is the share of places that hold another feature than before."""
    require_close("The rate", rate, moved_share(case), case.precision.accuracy)


@law("distortion-rate.any-ties", where=lambda case: not no_ties(case))
def distortion_any_ties(case: Case, rate: float) -> None:
    """A feature counts if every rule for ties moves it, and does not if none does."""
    require_between("The rate", rate, *possible_rates(case), case.precision.accuracy)


@law("distortion-rate.ties", Level.CONVENTION, where=lambda case: not no_ties(case))
def distortion_ties(case: Case, rate: float) -> None:
    """Features of equal importance keep their column order."""
    require_close("The rate", rate, moved_share(case), case.precision.accuracy)


def seeded_importances(rng: Generator) -> Iterator[Inputs]:
    for original, masked in positive_pairs(rng):
        yield {"original": original, "masked": masked}


def importances_from(rng: Generator, X: Table) -> Inputs:
    original, masked = np.abs(X.T).copy()
    return {"original": original, "masked": masked}


ZEROS = {"zeros": drawn(importances_from, small_counts, 33, 2)}

OPERATION = Operation(
    name="distortion_rate",
    inputs=("original", "masked"),
    output=a_number(),
    page="distortion-rate",
    formula="distortion",
    own_laws=LAWS,
    seeded=seeded_importances,
    hard=ZEROS | hard_pairs(importances_from),
    mistakes={
        "This is a count, not a share.": lambda c: moved_share(c) * len(c.masked),
        "This is a percentage, not a share.": lambda c: moved_share(c) * 100,
    },
)
