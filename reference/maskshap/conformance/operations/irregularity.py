"""Irregularity: the distortion rate, plus the ratios of the importances."""

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, Level, require_between, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.operations.distortion_rate import (
    ZEROS,
    importances_from,
    moved_share,
    possible_rates,
    seeded_importances,
    unmasked,
)
from maskshap.conformance.shared.ranks import hard_pairs, no_ties
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def positive(case: Case) -> bool:
    return bool(case.original.all() and case.masked.all())


def ratios(case: Case) -> float:
    """Σ I/I′, where 0/0 counts as 1 and x/0 as infinity."""
    pairs = zip(case.original.tolist(), case.masked.tolist(), strict=True)
    return float(sum(a / b if b else np.inf if a else 1 for a, b in pairs))


def require_eq_4(case: Case, irregularity: float) -> None:
    expected = moved_share(case) + ratios(case)
    within = case.precision.accuracy * expected if np.isfinite(expected) else 0
    require_close("The irregularity", irregularity, expected, within)


@law("irregularity.bounds", where=positive)
def irregularity_bounds(case: Case, irregularity: float) -> None:
    """Irregularity exceeds the sum of the ratios I/I′ by 0 to 1."""
    low = ratios(case)
    require_between("It", irregularity, low, low + 1, case.precision.accuracy * (low + 1))


@law("irregularity.identity", where=positive, also=unmasked)
def irregularity_identity(case: Case, _: float, irregularity: float) -> None:
    """Equal importances of n features give n, not 0."""
    n = len(case.original)
    require_close("The second answer", irregularity, n, case.precision.accuracy * n)


@law("irregularity.values", where=lambda case: positive(case) and no_ties(case))
def irregularity_values(case: Case, irregularity: float) -> None:
    """Without ties or zeros, irregularity is the distortion rate plus Σ I/I′."""
    require_eq_4(case, irregularity)


@law("irregularity.any-ties", where=lambda case: not (positive(case) and no_ties(case)))
def irregularity_any_ties(case: Case, irregularity: float) -> None:
    """With ties or zeros, it is still a possible distortion rate plus the ratios that exist."""
    defined = case.masked > 0
    total = np.sum(case.original[defined] / case.masked[defined])
    least, most = possible_rates(case)
    if not defined.all():
        if np.isnan(irregularity):
            return
        least, most = 0, np.inf  # such a feature may be left out, or count for any amount
    within = case.precision.accuracy * (total + 1)
    require_between("It", irregularity, total + least, total + most, within)


@law("irregularity.zeros", Level.CONVENTION, where=lambda case: not positive(case))
def irregularity_zeros(case: Case, irregularity: float) -> None:
    """A ratio of 0/0 counts as 1, and x/0 as infinity."""
    require_eq_4(case, irregularity)


def positive_importances_from(rng: Generator, X: Table) -> Inputs:
    """What a ratio over 0 counts for is only a convention, so there is one case for that."""
    return importances_from(rng, np.where(X == 0, 0.5, X))


OPERATION = Operation(
    name="irregularity",
    inputs=("original", "masked"),
    output=a_number(finite=False),
    page="irregularity",
    formula="irregularity",
    own_laws=LAWS,
    seeded=seeded_importances,
    hard=ZEROS | hard_pairs(positive_importances_from),
    mistakes={
        "The distortion rate is missing.": ratios,
        "The ratios are upside down. Divide the original by the masked.": lambda c: (
            moved_share(c) + (c.masked / c.original).sum()
        ),
    },
    shrinks_to=positive,
)
