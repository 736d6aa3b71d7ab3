"""Statistical tests for the operations that draw at random."""

from dataclasses import replace
from typing import Any

import numpy as np

from maskshap.conformance.law import Broken, Case, Undecided
from maskshap.formulas.arrays import Table

LONG = 5000  # rows, of the tables that are drawn
ENOUGH = 200  # rows, for a mean to be as good as normal
# The chance that one law rejects right noise on one table, shared among the law's tests.
# The pages promise 1e-8, which leaves room for the approximations named below.
FALSE_ALARM = 1e-9
MOST_ROWS = 16_384  # that are searched for dependence
SEED_IS_DECLARED = "A fixed seed is declared, so calls are not compared with each other."


def unlikeliest(counts: Any, trials: Any, chances: Any) -> tuple[int, bool]:
    """Of some binomial counts, the one that is least likely, and whether chance still allows it."""
    from scipy.special import bdtr, bdtrc

    tails = np.minimum(bdtr(counts, trials, chances), bdtrc(counts - 1, trials, chances))
    return int(tails.argmin()), bool(tails.min() >= FALSE_ALARM / (2 * len(tails)))


def few_of(columns: Table, most: int) -> Table:
    """The first and the last columns, if there are too many."""
    return columns if columns.shape[1] <= most else columns[:, np.r_[: most // 2, -most // 2 : 0]]


def largest_lagged_sum(columns: Table) -> tuple[float, int]:
    """The largest |Σ x[row + lag] · y[row]| over all lags but 0 and all pairs of columns x and y.

    Also returns how many such sums there are.
    """
    n, width = columns.shape
    length = 1 << (2 * n - 1).bit_length()  # padded, so that the sums do not wrap around
    spectra = np.fft.rfft(columns.T.astype(np.float32), length)
    # Negative lags are at the end, so each pair of columns needs one transform.
    sums = (np.fft.irfft(spectra[j] * spectra[j:].conj())[:, 1:] for j in range(width))
    return max(float(np.abs(some).max()) for some in sums), (n - 1) * width**2


def in_two_new_processes(case: Case) -> list[Case]:
    """The same call twice more, each time as one of the first that a new process gets."""
    return [] if case.declared.fixed_seed else [replace(case, process=n) for n in (1, 2)]


def fresh_draws(case: Case, first: Table, *others: Table) -> None:
    """Each call draws anew, in a new process too, unless a fixed seed is declared."""
    if case.declared.fixed_seed:
        raise Undecided(SEED_IS_DECLARED)
    second, third = others
    if np.array_equal(second, third) or np.array_equal(first, third):
        where = "inside the call" if np.array_equal(first, third) else "when the code starts"
        raise Broken(
            "Two calls drew the same. Whoever has two such releases can cancel the noise.",
            cause=f"The generator gets a fixed seed {where}. Remove the seed or, if it is only "
            "for tests, declare it with --fixed-seed (fixed_seed=True).",
        )
