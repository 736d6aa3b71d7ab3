"""The four comparisons of two tables of Shapley values, in the order of FOUR."""

import numpy as np

from maskshap.conformance.law import Book, Case, require_between, require_close
from maskshap.formulas.arrays import Table, Vector

LAWS = Book()
law = LAWS.law

FOUR = ("distance_of_means", "mean_distance", "spearman_of_means", "mean_spearman")


def four_tolerances(case: Case) -> Vector:
    distance = case.precision.tolerance([case.original, case.masked])
    return np.repeat([distance, case.precision.accuracy], 2)


def mean_rho(A: Table, B: Table) -> float:
    from scipy.stats import rankdata  # slow to import

    ordered = (np.ptp(A, axis=1) > 0) & (np.ptp(B, axis=1) > 0)
    r, s = (rankdata(rows[ordered], axis=1) - (A.shape[1] + 1) / 2 for rows in (A, B))
    rho = (r * s).sum(axis=1) / np.sqrt((r * r).sum(axis=1) * (s * s).sum(axis=1))
    return float(rho.mean()) if ordered.any() else np.nan


def means_are_clear(case: Case) -> bool:
    """Whether rounding cannot change the order of the mean values."""
    gaps = np.diff(np.sort([case.original.mean(axis=0), case.masked.mean(axis=0)]))
    return len(case.masked) == 1 or bool((gaps > four_tolerances(case)[0]).all())


@law("comparisons.scipy")
def four_values(case: Case, values: Vector) -> None:
    """All four agree with plain distances and scipy's ranks. A row with no ρ is left out."""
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
