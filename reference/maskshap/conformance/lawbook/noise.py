"""Noise is judged by statistical tests, on tables long enough to show a scale that is 10% off."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maskshap.conformance.law import Book, Broken, Case, Level, require, require_close
from maskshap.conformance.lawbook.columns import cell_tolerance, has_constant_column, spread, varies
from maskshap.formulas.arrays import Table, Vector

LAWS = Book()
law = LAWS.law

LONG = 5000  # rows, of the tables that are drawn
ENOUGH = 200  # rows, for a mean to be as good as normal
MOST_ROWS = 16_384  # that are searched for dependence
# The chance that one law rejects right noise on one table, shared among the law's tests.
# The pages promise 1e-8, which leaves room for the approximations named below.
FALSE_ALARM = 1e-9


@dataclass(frozen=True)
class Family:
    """A distribution at scale 1, for which |z|^power / power is Gamma(1 / power)."""

    name: str
    power: int
    deviation: float
    causes: Callable[[Case], dict[str, Any]]  # mistakes, by the factor that they put on the scale

    def scale_of(self, z: Table) -> Vector:
        return np.asarray((np.abs(z) ** self.power).mean(axis=0) ** (1 / self.power))

    def beyond(self, z: Any, n: int = 1) -> Any:
        """The chance that n draws show a larger scale than |z|."""
        from scipy.special import gammaincc  # slow to import, and only noise needs it

        return gammaincc(n / self.power, n * np.abs(z) ** self.power / self.power)


def laplace_causes(case: Case) -> dict[str, Any]:
    return {
        "Your scale is a standard deviation. Laplace noise of scale b has deviation b·√2.": 2**-0.5,
        "Your scale is √2 too large: b is the mean absolute noise.": 2**0.5,
    }


def gaussian_causes(case: Case) -> dict[str, Any]:
    sd, root = spread(case.data), np.sqrt(case.variance_ratio)
    return {
        "Your ratio multiplies the deviation. It must multiply the variance.": root,
        "You pass a variance where the generator wants a deviation.": root * sd[sd > 0],
        "Your noise ignores the variance of its column.": 1 / sd[sd > 0],
    }


LAPLACE = Family("Laplace", 1, 2**0.5, laplace_causes)
NORMAL = Family("normal", 2, 1.0, gaussian_causes)


def wanted(case: Case) -> tuple[Family, Vector]:
    """The distribution, and each column's scale."""
    if "scale" in case.inputs:
        return LAPLACE, np.full(case.data.shape[1], case.scale)
    return NORMAL, spread(case.data) * np.sqrt(case.variance_ratio)


def standard_noise(case: Case, masked: Table) -> tuple[Family, Table]:
    """The noise over its scale, in the columns that get any."""
    family, scale = wanted(case)
    return family, (masked - case.data)[:, scale > 0] / scale[scale > 0]


def is_long(case: Case) -> bool:
    return len(case.data) >= ENOUGH and bool(wanted(case)[1].any())


@law("gaussian.zero-mean", where=is_long)
@law("laplace.zero-mean", where=is_long)
def zero_mean(case: Case, masked: Table) -> None:
    """In every column the noise has mean 0."""
    family, z = standard_noise(case, masked)
    mean = z.mean(axis=0)
    chance = NORMAL.beyond(mean * np.sqrt(len(z)) / family.deviation)  # by the central limit
    problem = "The noise is not centred. These are its means, over its scale."
    require(chance.min() >= FALSE_ALARM / len(mean), problem, np.zeros_like(mean), mean)


def has_scale_1(family: Family, z: Table) -> bool:
    each, together = family.scale_of(z), family.scale_of(z.ravel())
    chances = np.r_[family.beyond(each, len(z)), family.beyond(together, z.size)]
    return bool(np.minimum(chances, 1 - chances).min() >= FALSE_ALARM / (2 * len(chances)))


@law("gaussian.scale", where=is_long)
@law("laplace.scale", where=is_long)
def right_scale(case: Case, masked: Table) -> None:
    """In every column, and in all together, the noise has the scale that was asked for."""
    family, z = standard_noise(case, masked)
    if not has_scale_1(family, z):
        # A mistake is named only if the noise passes this very test at the scale that it gives.
        fits = [why for why, by in family.causes(case).items() if has_scale_1(family, z / by)]
        cause = fits[0] if len(fits) == 1 else ""
        if not z.any():
            cause = "The table came back with no noise."
        problem = "The noise has the wrong size. These are its scales, over the right ones."
        raise Broken(problem, np.ones(z.shape[1]), family.scale_of(z), cause)


def misfit(family: Family, z: Table) -> float:
    """The Kolmogorov–Smirnov distance, at the noise's own scale, over the most that chance gives.

    The limit is Dvoretzky, Kiefer and Wolfowitz's. Fitting the scale only makes it safer.
    """
    draws = np.sort((z / np.maximum(family.scale_of(z), np.finfo(float).tiny)).ravel())
    places = np.arange(0, z.size, 1 + z.size // 1000)  # the distance between is at most 0.001 more
    cdf = 0.5 + np.sign(draws[places]) * (1 - family.beyond(draws[places])) / 2
    distance = np.abs(cdf - places / z.size).max()
    return float(distance / np.sqrt(np.log(2 / FALSE_ALARM) / (2 * z.size)))


@law("gaussian.shape", where=is_long)
@law("laplace.shape", where=is_long)
def right_shape(case: Case, masked: Table) -> None:
    """Whatever its scale, the noise follows the named distribution."""
    family, z = standard_noise(case, masked)
    if (excess := misfit(family, z)) > 1:
        other = NORMAL if family is LAPLACE else LAPLACE
        raise Broken(
            f"The noise is {excess:.2f} times as far from {family.name} as chance allows.",
            cause=f"This looks like {other.name} noise." if misfit(other, z) <= 1 else "",
        )


def unlikeliest(counts: Any, trials: Any, chances: Any) -> tuple[int, bool]:
    """Of some binomial counts, the one that is least likely, and whether chance still allows it."""
    from scipy.special import bdtr, bdtrc

    tails = np.minimum(bdtr(counts, trials, chances), bdtrc(counts - 1, trials, chances))
    return int(tails.argmin()), bool(tails.min() >= FALSE_ALARM / (2 * len(tails)))


@law("gaussian.tails", where=is_long)
@law("laplace.tails", where=is_long)
def right_tails(case: Case, masked: Table) -> None:
    """Beyond 2 to 30 times its scale, the noise has as many draws as the distribution gives."""
    family, z = standard_noise(case, masked)
    limits = np.concatenate([np.arange(2, 10, 0.5), np.arange(10, 31, 5)])
    counts = z.size - np.sort(np.abs(z), axis=None).searchsorted(limits)
    shares = family.beyond(limits)
    at, plausible = unlikeliest(counts, z.size, shares)
    problem = f"The wrong number of draws lies beyond {limits[at]:g} times the scale."
    require(plausible, problem, f"about {z.size * shares[at]:.0f}", counts[at])


@law("gaussian.distinct", where=is_long)
@law("laplace.distinct", where=is_long)
def distinct_draws(case: Case, masked: Table) -> None:
    """At least four draws in five are distinct, so they are neither reused nor coarsely rounded."""
    # Among this many, even a generator with 24 bits repeats only 3 draws in 100.
    z = standard_noise(case, masked)[1].ravel()[:1_000_000]
    share = len(np.unique(z.round(9))) / len(z)
    require(share >= 0.8, "Too few of the draws are distinct.", "a share of 0.8 or more", share)


def coins(values: Table) -> Table:
    """Each cell as ±1 by its sign, and in further columns as ±1 by its size."""
    large = np.abs(values) > np.median(np.abs(values), axis=0)
    return np.hstack([np.sign(values), np.where(large, 1.0, -1.0)])


@law("gaussian.independence", where=is_long)
@law("laplace.independence", where=is_long)
def independence(case: Case, masked: Table) -> None:
    """The sign and size of a cell's noise depend neither on other cells' noise nor on the data."""
    noise = coins(standard_noise(case, masked)[1][:MOST_ROWS])
    data = case.data[:MOST_ROWS]
    n = len(noise)
    same_row = noise.T @ noise
    np.fill_diagonal(same_row, 0)
    # Each pair of columns costs a transform, so lags are tried on the first and last few coins.
    few = noise if noise.shape[1] <= 8 else noise[:, np.r_[:4, -4:0]]
    spectrum = np.fft.rfft(few, 2 * n, axis=0)
    # lagged[lag − 1, i, j] = Σ few[row + lag, i] · few[row, j]
    lagged = np.fft.irfft(spectrum[:, :, None] * spectrum[:, None].conj(), axis=0)[1:n]
    with_data = noise.T @ coins(data - np.median(data, axis=0))
    # Hoeffding's bound for sums of n fair coins, which is nearly so for coins split at a median.
    tests = same_row.size + lagged.size + with_data.size
    limit = np.sqrt(2 * n * np.log(2 * tests / FALSE_ALARM))
    for sums, what in [
        (same_row, "another column's noise in the same row"),
        (lagged, "the noise of other rows"),
        (with_data, "the data"),
    ]:
        worst = np.abs(sums).max()
        problem = f"The noise is correlated with {what}."
        require(worst <= limit, problem, f"at most {limit / n:.2f}", round(worst / n, 2))


@law("gaussian.constant-column", where=has_constant_column)
def constant_column(case: Case, masked: Table) -> None:
    """A constant column has no variance, so it gets no noise."""
    constant = ~varies(case.data)
    before = case.data[:, constant]
    # Summing n cells leaves a deviation of up to n roundings, and the noise multiplies that.
    within = len(before) * (1 + np.sqrt(case.variance_ratio)) * cell_tolerance(case)[constant]
    require_close("A constant cell", masked[:, constant], before, within)


@law("gaussian.no-noise", Level.CONVENTION, where=lambda case: case.variance_ratio == 0, feat=True)
@law("laplace.no-noise", Level.CONVENTION, where=lambda case: case.scale == 0, feat=True)
def no_noise(case: Case, masked: Table) -> None:
    """A strength of 0 is allowed, and gives the table back."""
    require_close("A cell", masked, case.data, cell_tolerance(case))


def is_short_and_noisy(case: Case) -> bool:
    return len(case.data) < ENOUGH and bool(wanted(case)[1].any())


def twice_more(case: Case) -> list[Case]:
    return [replace(case, repeat=1), replace(case, repeat=2)]


# Only a convention, as an adapter that is written for tests may seed on purpose.
@law("gaussian.fresh", Level.CONVENTION, where=is_short_and_noisy, also=twice_more)
@law("laplace.fresh", Level.CONVENTION, where=is_short_and_noisy, also=twice_more)
def fresh_noise(case: Case, _: Table, second: Table, third: Table) -> None:
    """Each call draws new noise. Whoever can repeat the noise can subtract it."""
    require((second != third).any(), "Two calls gave the same noise, as if seeded inside the call.")
