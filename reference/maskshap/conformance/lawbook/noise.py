"""Noise is judged by statistical tests, on tables long enough to show a scale that is 10% off."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.conformance.law import Book, Broken, Case, Level, require, require_close, tolerance
from maskshap.conformance.lawbook.microaggregation import has_constant_column
from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.zscores import deviations

LAWS = Book()
law = LAWS.law

LONG = 5000  # rows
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
    sd, root = deviations(case.data), np.sqrt(case.variance_ratio)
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
    return NORMAL, deviations(case.data) * np.sqrt(case.variance_ratio)


def standard_noise(case: Case, masked: Table) -> tuple[Family, Table]:
    """The noise over its scale, in the columns that get any."""
    family, scale = wanted(case)
    return family, (masked - case.data)[:, scale > 0] / scale[scale > 0]


def is_long(case: Case) -> bool:
    return len(case.data) >= LONG and bool(wanted(case)[1].any())


@law("gaussian.zero-mean", where=is_long)
@law("laplace.zero-mean", where=is_long)
def zero_mean(case: Case, masked: Table) -> None:
    """In every column the noise has mean 0."""
    family, z = standard_noise(case, masked)
    mean = z.mean(axis=0)
    chance = NORMAL.beyond(mean * np.sqrt(len(z)) / family.deviation)  # by the central limit
    problem = "The noise is not centred. These are its means, over its scale."
    require(chance.min() >= FALSE_ALARM / len(mean), problem, np.zeros_like(mean), mean)


@law("gaussian.scale", where=is_long)
@law("laplace.scale", where=is_long)
def right_scale(case: Case, masked: Table) -> None:
    """In every column, and in all together, the noise has the scale that was asked for."""
    family, z = standard_noise(case, masked)
    ratio = family.scale_of(z)
    chances = np.r_[family.beyond(ratio, len(z)), family.beyond(family.scale_of(z.ravel()), z.size)]
    if np.minimum(chances, 1 - chances).min() < FALSE_ALARM / (2 * len(chances)):
        causes = family.causes(case) | {"The table came back with no noise.": 0}
        fits = (cause for cause, factor in causes.items() if np.allclose(ratio, factor, rtol=0.06))
        problem = "The noise has the wrong size. These are its scales, over the right ones."
        raise Broken(problem, np.ones_like(ratio), ratio, next(fits, ""))


def misfit(family: Family, z: Table) -> float:
    """The Kolmogorov–Smirnov distance, at the noise's own scale, over the most that chance gives.

    The limit is Dvoretzky, Kiefer and Wolfowitz's. Fitting the scale only makes it safer.
    """
    draws = np.sort((z / np.maximum(family.scale_of(z), np.finfo(float).tiny)).ravel())
    places = np.arange(0, z.size, 20)  # the distance between them is at most 20 / z.size more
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


def coins(values: Table) -> Table:
    """Each cell as ±1 by its sign, and in further columns as ±1 by its size."""
    large = np.abs(values) > np.median(np.abs(values), axis=0)
    return np.hstack([np.sign(values), np.where(large, 1.0, -1.0)])


@law("gaussian.independence", where=is_long)
@law("laplace.independence", where=is_long)
def independence(case: Case, masked: Table) -> None:
    """The sign and size of a cell's noise depend neither on other cells' noise nor on the data."""
    noise = coins(standard_noise(case, masked)[1])
    n = len(noise)
    spectrum = np.fft.rfft(noise, 2 * n, axis=0)
    products = np.fft.irfft(spectrum[:, :, None] * spectrum[:, None].conj(), axis=0)[:n]
    np.fill_diagonal(products[0], 0)  # products[lag, i, j] = Σ noise[row + lag, i] · noise[row, j]
    with_data = noise.T @ coins(case.data - np.median(case.data, axis=0))
    # Hoeffding's bound for sums of n fair coins, which is nearly so for coins split at a median.
    limit = np.sqrt(2 * n * np.log(2 * (products.size + with_data.size) / FALSE_ALARM))
    for sums, what in [
        (products[0], "another column's noise in the same row"),
        (products[1:], "the noise of other rows"),
        (with_data, "the data"),
    ]:
        worst = np.abs(sums).max()
        problem = f"The noise is correlated with {what}."
        require(worst <= limit, problem, f"at most {limit / n:.2f}", round(worst / n, 2))


@law("gaussian.constant-column", where=has_constant_column)
def constant_column(case: Case, masked: Table) -> None:
    """A constant column has no variance, so it gets no noise."""
    constant = np.ptp(case.data, axis=0) == 0
    before = case.data[:, constant]
    # Summing n cells leaves a deviation of up to n roundings, and the noise multiplies that.
    within = len(before) * (1 + np.sqrt(case.variance_ratio)) * tolerance(before, axis=0)
    require_close("A constant cell", masked[:, constant], before, within)


@law("gaussian.no-noise", Level.CONVENTION, where=lambda case: case.variance_ratio == 0)
@law("laplace.no-noise", Level.CONVENTION, where=lambda case: case.scale == 0)
def no_noise(case: Case, masked: Table) -> None:
    """A strength of 0 is allowed, and gives the table back."""
    require_close("A cell", masked, case.data, tolerance(case.data, axis=0))
