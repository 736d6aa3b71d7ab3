"""The laws and cases of added noise. Tables are long enough to show a scale that is 10% off."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Broken, Case, Inputs, Undecided, require, require_close
from maskshap.conformance.shared.chance import (
    ENOUGH,
    FALSE_ALARM,
    LONG,
    MOST_ROWS,
    SEED_IS_DECLARED,
    few_of,
    fresh_draws,
    in_two_new_processes,
    largest_lagged_sum,
    unlikeliest,
)
from maskshap.conformance.shared.columns import cell_tolerance, spread
from maskshap.conformance.special import (
    HardCase,
    drawn,
    special_kinds,
    special_sizes,
    table,
)
from maskshap.formulas.arrays import Table, Vector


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


@lru_cache(maxsize=8)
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


def is_short_and_noisy(case: Case) -> bool:
    return len(case.data) < ENOUGH and bool(wanted(case)[1].any())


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


def right_shape(case: Case, masked: Table) -> None:
    """Whatever its scale, the noise follows the named distribution."""
    family, z = standard_noise(case, masked)
    if (excess := misfit(family, z)) > 1:
        other = NORMAL if family is LAPLACE else LAPLACE
        raise Broken(
            f"The noise is {excess:.2f} times as far from {family.name} as chance allows.",
            cause=f"This looks like {other.name} noise." if misfit(other, z) <= 1 else "",
        )


def right_tails(case: Case, masked: Table) -> None:
    """Beyond 2 to 30 times its scale, the noise has as many draws as the distribution gives."""
    family, z = standard_noise(case, masked)
    limits = np.concatenate([np.arange(2, 10, 0.5), np.arange(10, 31, 5)])
    counts = z.size - np.sort(np.abs(z), axis=None).searchsorted(limits)
    shares = family.beyond(limits)
    at, plausible = unlikeliest(counts, z.size, shares)
    problem = f"The wrong number of draws lies beyond {limits[at]:g} times the scale."
    require(plausible, problem, f"about {z.size * shares[at]:.0f}", counts[at])


def distinct_draws(case: Case, masked: Table) -> None:
    """At least four draws in five differ in size, so they are not reused or coarsely rounded."""
    require_distinct(standard_noise(case, masked)[1])


def require_distinct(z: Table) -> None:
    # Among this many, even a generator with 24 bits repeats only 1 size in 10.
    sizes = np.sort(np.abs(z.ravel()[:1_000_000]).round(9))
    share = (1 + np.count_nonzero(np.diff(sizes))) / len(sizes)
    require(share >= 0.8, "Too few of the draws are distinct.", "a share of 0.8 or more", share)


def every_cell(case: Case, masked: Table) -> None:
    """No more cells and no more whole rows come back unchanged than rounding explains."""
    from scipy.special import bdtrc

    scale = wanted(case)[1]
    unchanged = (masked == case.data)[:, scale > 0]
    if not unchanged.any():
        return
    # Noise can be too small to show in a cell, and a generator with 24 bits can give exactly 0.
    hidden = case.precision.rounding * np.abs(case.data).max(axis=0)[scale > 0] / scale[scale > 0]
    chances = np.minimum(hidden + 2.0**-22, 1)
    for what, which, chance in [
        ("rows", unchanged.all(axis=1), chances.prod()),
        ("cells", unchanged, chances.max()),
    ]:
        if which.any() and bdtrc(which.sum() - 1, which.size, chance) < FALSE_ALARM / 2:
            row = np.argwhere(which)[0, 0]
            raise Broken(
                f"Some {what} got no noise, the first of them in row {row}.", 0, which.sum()
            )


def coins(values: Table) -> Table:
    """Each cell as ±1 by its sign, and in further columns as ±1 by its size."""
    large = np.abs(values) > np.median(np.abs(values), axis=0)
    return np.hstack([np.sign(values), np.where(large, 1.0, -1.0)])


def independence(case: Case, masked: Table) -> None:
    """The sign and size of a cell's noise depend neither on other cells' noise nor on the data."""
    require_independent(standard_noise(case, masked)[1], case.data)


def require_independent(z: Table, data: Table) -> None:
    # A sum of n draws is this close to 0 with a chance below 1e-10.
    centred_exactly = (np.abs(z.sum(axis=0)) < 1e-10 * np.sqrt(len(z))).all() and z.any()
    require(not centred_exactly, "Each column's noise sums to 0, which gives its true sum away.")
    noise, data = coins(z[:MOST_ROWS]), data[:MOST_ROWS]
    n = len(noise)
    same_row = noise.T @ noise
    np.fill_diagonal(same_row, 0)
    lagged, lags = largest_lagged_sum(few_of(noise, 8))
    with_data = noise.T @ coins(data - np.median(data, axis=0))
    # Hoeffding's bound for sums of n fair coins, which is nearly so for coins split at a median.
    limit = np.sqrt(2 * n * np.log(2 * (same_row.size + lags + with_data.size) / FALSE_ALARM))
    for worst, what in [
        (np.abs(same_row).max(), "another column's noise in the same row"),
        (lagged, "the noise of other rows"),
        (np.abs(with_data).max(), "the data"),
    ]:
        problem = f"The noise is correlated with {what}."
        require(worst <= limit, problem, f"at most {limit / n:.2f}", round(worst / n, 2))


def many_times(case: Case) -> list[Case]:
    """The same call again, until the answers together are as long as a long table."""
    count = 0 if case.declared.fixed_seed else ENOUGH // len(case.data)
    return [replace(case, repeat=number) for number in range(1, count + 1)]


def across_calls(case: Case, *answers: Table) -> None:
    """Over many calls on a short table, the noise has the right scale and is independent."""
    if case.declared.fixed_seed:
        raise Undecided(SEED_IS_DECLARED)
    if all(np.array_equal(answer, answers[0]) for answer in answers):
        raise Undecided("Every call gave the same answer.")  # the law `fresh` reports that
    family, n = wanted(case)[0], len(case.data)
    z = np.vstack([standard_noise(case, answer)[1] for answer in answers])
    sample_deviation = family is NORMAL and has_scale_1(family, z * np.sqrt(1 - 1 / n))
    problem = "The noise has the wrong size. These are its scales, over the right ones."
    holds = has_scale_1(family, z) or sample_deviation
    require(holds, problem, np.ones(z.shape[1]), family.scale_of(z))
    require_distinct(z)
    require_independent(z, np.tile(case.data, (len(answers), 1)))


def no_noise(case: Case, masked: Table) -> None:
    """A strength of 0 is allowed, and gives the table back."""
    require_close("A cell", masked, case.data, cell_tolerance(case))


def noise_laws(page: str) -> Book:
    """The laws that Laplace and Gaussian noise share, with ids for this page."""
    book = Book()
    for name, check in [
        ("zero-mean", zero_mean),
        ("scale", right_scale),
        ("shape", right_shape),
        ("tails", right_tails),
        ("distinct", distinct_draws),
        ("every-cell", every_cell),
        ("independence", independence),
    ]:
        book.law(f"{page}.{name}", where=is_long)(check)
    book.law(f"{page}.fresh", where=is_short_and_noisy, also=in_two_new_processes)(fresh_draws)
    book.law(f"{page}.across-calls", where=is_short_and_noisy, also=many_times)(across_calls)
    return book


def seeded_tables(rng: Generator) -> Iterator[tuple[Table, float]]:
    """Short and long tables, each with a strength of noise."""
    for rows, columns, low in [(2, 1, 1), (5, 3, 1), (LONG, 3, 0.2), (LONG, 4, 3)]:
        yield table(rng, rows, columns), round(low * rng.uniform(1, 2), 2)


def sorted_digits(rng: Generator, rows: int, columns: int) -> Table:
    """Short cells, which cost a command little to read. The first column is sorted."""
    X = rng.integers(0, 10, (rows, columns)).astype(float)
    X[:, 0].sort()
    return X


def hard_noise(with_strength: Callable[[float, Generator, Table], Inputs]) -> dict[str, HardCase]:
    """`with_strength` makes a case whose noise is about so many times the data's spread."""

    def inputs_from(rng: Generator, X: Table) -> Inputs:
        return with_strength(rng.uniform(0.3, 1.7), rng, X)

    return {
        **special_kinds(inputs_from, rows=2001, columns=3),
        "faint": drawn(partial(with_strength, 0.01), table, 2001, 3),
        "loud": drawn(partial(with_strength, 1000), table, 2001, 3),
        **special_sizes(inputs_from, rows=257),
        # Half a million draws show the tails down to a chance of 1e-4.
        "rows-131073": drawn(inputs_from, sorted_digits, 2**17 + 1, 4),
    }
