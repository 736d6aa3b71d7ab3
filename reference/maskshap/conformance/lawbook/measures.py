"""The distortion rate, irregularity and rank correlation."""

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require, require_between, require_close
from maskshap.formulas.arrays import Rows, Vector

LAWS = Book()
law = LAWS.law


def distinct(*vectors: Vector) -> bool:
    return all(len(set(vector)) == len(vector) for vector in vectors)


def no_ties(case: Case) -> bool:
    return distinct(*case.inputs.values())


def moved_share(case: Case) -> float:
    """Counted from the two rankings, place by place. A stable sort keeps ties in column order."""
    n = len(case.original)
    before = sorted(range(n), key=lambda i: -case.original[i])
    after = sorted(range(n), key=lambda i: -case.masked[i])
    return sum(i != j for i, j in zip(before, after, strict=True)) / n


def places(values: Vector) -> tuple[Rows, Rows]:
    """The first and the last place, from the least value up, that a rule for ties could give."""
    ordered = np.sort(values)
    return ordered.searchsorted(values, "left"), ordered.searchsorted(values, "right") - 1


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


def positive(case: Case) -> bool:
    return bool(case.original.all() and case.masked.all())


def ratios(case: Case) -> float:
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


def both_vary(case: Case) -> bool:
    return bool(np.ptp(case.a) > 0 and np.ptp(case.b) > 0)


@law("spearman.bounds", where=both_vary)
def spearman_bounds(case: Case, rho: float) -> None:
    """ρ lies between −1 and 1."""
    require_between("ρ", rho, -1, 1, case.precision.accuracy)


@law("spearman.identity", where=both_vary, also=lambda c: [c.but(b=c.a), c.but(b=-c.a)])
def spearman_identity(case: Case, _: float, same: float, opposite: float) -> None:
    """A vector has ρ = 1 with itself, and −1 with its negative."""
    require_close(
        "The second or third answer", [same, opposite], [1.0, -1.0], case.precision.accuracy
    )


def squared_ranks(case: Case) -> list[Case]:
    return [case.but(a=np.unique(case.a, return_inverse=True)[1] ** 2.0)]


@law("spearman.order-only", where=both_vary, also=squared_ranks)
def spearman_order_only(case: Case, rho: float, stretched: float) -> None:
    """Other values in the same order give the same ρ."""
    require_close("The second answer", stretched, rho, case.precision.accuracy)


@law("spearman.values", where=lambda case: both_vary(case) and no_ties(case))
def spearman_values(case: Case, rho: float) -> None:
    """Without ties, ρ = 1 − 6 Σ d² / (n³ − n), where d is the difference of the ranks."""
    n, d = len(case.a), case.a.argsort().argsort() - case.b.argsort().argsort()
    require_close("ρ", rho, 1 - 6 * np.sum(d**2.0) / (n**3 - n), case.precision.accuracy)


@law("spearman.ties", where=lambda case: both_vary(case) and not no_ties(case))
def spearman_ties(case: Case, rho: float) -> None:
    """Tied values share the average of their ranks, and ρ is the correlation of the ranks."""
    r, s = (np.mean(places(values), axis=0) for values in (case.a, case.b))
    require_close("ρ", rho, np.corrcoef(r, s)[0, 1], case.precision.accuracy)


@law("spearman.constant", where=lambda case: not both_vary(case))
def spearman_constant(case: Case, rho: float) -> None:
    """A constant vector has no order, so ρ is NaN."""
    require(np.isnan(rho), "A number stands for an undefined correlation.", np.nan, rho)
