"""The four comparisons of two tables of Shapley values, in the order of FOUR."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require_between, require_close
from maskshap.conformance.operation import Operation, Output
from maskshap.conformance.shared.ranks import average_ranks
from maskshap.conformance.special import drawn, special_kinds, table, untied
from maskshap.formulas.arrays import Table, Vector

LAWS = Book()
law = LAWS.law

FOUR = ("distance_of_means", "mean_distance", "spearman_of_means", "mean_spearman")


def four_tolerances(case: Case) -> Vector:
    distance = case.precision.tolerance([case.original, case.masked])
    return np.repeat([distance, case.precision.accuracy], 2)


def mean_rho(A: Table, B: Table) -> float:
    """The mean of the rows' rank correlations, without the rows that have no order."""
    ordered = (np.ptp(A, axis=1) > 0) & (np.ptp(B, axis=1) > 0)
    if not ordered.any():
        return np.nan
    middle = (A.shape[1] - 1) / 2
    r, s = (np.array([*map(average_ranks, rows[ordered])]) - middle for rows in (A, B))
    return float(np.mean((r * s).sum(axis=1) / np.sqrt((r * r).sum(axis=1) * (s * s).sum(axis=1))))


def means_are_clear(case: Case) -> bool:
    """Whether rounding cannot change the order of the mean values."""
    gaps = np.diff(np.sort([case.original.mean(axis=0), case.masked.mean(axis=0)]))
    return len(case.masked) == 1 or bool((gaps > four_tolerances(case)[0]).all())


@law("comparisons.scipy")
def four_values(case: Case, values: Vector) -> None:
    """All four agree with plain distances and average ranks. A row with no ρ is left out."""
    A, B = case.original, case.masked
    of_means = mean_rho(A.mean(axis=0, keepdims=True), B.mean(axis=0, keepdims=True))
    expected = [
        np.hypot.reduce((A - B).mean(axis=0), initial=0),
        np.hypot.reduce(A - B, axis=1, initial=0).mean(),
        of_means if means_are_clear(case) else values[2],
        mean_rho(A, B),
    ]
    for name, got, right, within in zip(FOUR, values, expected, four_tolerances(case), strict=True):
        require_close(f"The answer's {name}", got, right, within)


@law("comparisons.bounds")
def four_bounds(case: Case, values: Vector) -> None:
    """0 ≤ distance of means ≤ mean distance, and each ρ is NaN or between −1 and 1."""
    require_between("The distance of means", values[0], 0, values[1], four_tolerances(case)[0])
    for name, rho in zip(FOUR[2:], values[2:], strict=True):
        if not np.isnan(rho):
            require_between(f"The answer's {name}", rho, -1, 1, case.precision.accuracy)


@law("comparisons.identity", also=lambda case: [case.but(masked=case.original)])
def four_identity(case: Case, _: Vector, same: Vector) -> None:
    """Equal explanations give distances of 0, and ρ = 1 wherever it is defined."""
    expected = np.r_[0, 0, np.where(np.isnan(same[2:]), np.nan, 1)]
    require_close("The second answer", same, expected, four_tolerances(case))


@law("comparisons.symmetry", also=lambda c: [c.but(original=c.masked, masked=c.original)])
def four_symmetry(case: Case, values: Vector, swapped: Vector) -> None:
    """Swapping the two explanations changes nothing."""
    require_close("The second answer", swapped, values, 2 * four_tolerances(case))


def seeded_explanations(rng: Generator) -> Iterator[Inputs]:
    """Signed values; then some with ties, and with rows that have no order."""
    for rows, features in [(1, 3), (2, 2), (3, 4), (8, 3), (12, 6)]:
        A = table(rng, rows, features)
        yield {"original": A, "masked": (A + table(rng, rows, features) / 2).round(3)}
        A, B = rng.integers(-1, 2, (2, rows, features)).astype(float)
        yield {"original": np.vstack([A, np.zeros(features)]), "masked": np.vstack([B, A[0]])}


def in_two_halves(rng: Generator, X: Table) -> Inputs:
    original, masked = np.split(X, 2)
    return {"original": original, "masked": masked}


OPERATION = Operation(
    name="comparisons",
    inputs=("original", "masked"),
    output=Output(
        f"four numbers: {', '.join(FOUR)}",
        lambda case: (4,),
        lambda case, _: four_tolerances(case),
        finite=False,
    ),
    page="comparisons",
    formula="comparisons",
    own_laws=LAWS,
    seeded=seeded_explanations,
    hard={
        **special_kinds(in_two_halves, rows=2 * 8, columns=4),
        "columns-65": drawn(in_two_halves, table, 2 * 5, 65),
        "rows-1025": drawn(in_two_halves, untied, 2 * 1025, 3),
    },
    shrinks_to=lambda case: case.masked.shape[1] > 1,
)
