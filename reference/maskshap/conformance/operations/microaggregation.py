"""What every method of microaggregation does. MDAV and Mondrian add their own laws to these."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, Level, require, require_close
from maskshap.conformance.operation import Operation, masked_table
from maskshap.conformance.shared.columns import (
    cell_tolerance,
    centred,
    classes,
    column_means,
    factors,
    has_constant_column,
    units,
    varies,
)
from maskshap.conformance.shared.mistakes import UNCHANGED
from maskshap.conformance.special import (
    InputsFrom,
    drawn,
    small_counts,
    special_kinds,
    special_sizes,
    table,
    untied,
)
from maskshap.formulas.arrays import Groups, Rows, Table, Vector

LAWS = Book()
law = LAWS.law


def group_means(X: Table, labels: Groups) -> Table:
    """For each row, the mean of the rows that share its label. Labels run from 0, with no gaps."""
    sums = np.column_stack([np.bincount(labels, column) for column in (X - X[0]).T])
    return np.asarray(X[0] + (sums / np.bincount(labels)[:, None])[labels])


def squares_tolerance(case: Case) -> Vector:
    """For each column's sum of squares: cells that are off by e move it by 2e·Σ|d| + n·e²."""
    d, e = np.abs(centred(case.data)), case.precision.rounding * np.abs(case.data).max(axis=0)
    return np.asarray((4 * case.precision.accuracy * d**2 + 4 * e * d + 2 * e**2).sum(axis=0))


def pairwise_sse(X: Table) -> float:
    """One group's SSE with no centroid: Σ_{i<j} ‖x_i − x_j‖² / n.

    Measured from the first row, the sum over pairs is n Σ ‖d_i‖² − ‖Σ d_i‖².
    """
    d = X - X[0]
    return float((d**2).sum() - (d.sum(axis=0) ** 2).sum() / len(X))


def least_sse(X: Table, k: int) -> float:
    """The least SSE of any partition. A group of 2k rows or more can be split at no cost."""
    cost = cache(lambda group: pairwise_sse(X[list(group)]))

    @cache
    def best(rows: tuple[int, ...]) -> float:
        if len(rows) < 2 * k:
            return cost(rows)
        sizes = range(k, min(2 * k - 1, len(rows) - k) + 1)
        groups = ((rows[0], *rest) for n in sizes for rest in combinations(rows[1:], n - 1))
        return min(cost(g) + best(tuple(row for row in rows if row not in g)) for g in groups)

    return best(tuple(range(len(X))))


@law("microaggregation.k-anonymity")
def k_anonymity(case: Case, masked: Table) -> None:
    """Every masked row occurs at least k times."""
    labels = classes(masked)
    counts = np.bincount(labels)[labels]
    problem = f"Row {counts.argmin()} is released with a count of {counts.min()}."
    require(counts.min() >= case.k, problem, f"{case.k} or more", counts.min())


@law("microaggregation.identical-rows")
def identical_rows(case: Case, masked: Table) -> None:
    """The rows of a group are equal to the last bit."""
    labels, within = classes(masked), cell_tolerance(case)
    rare = np.flatnonzero(np.bincount(labels)[labels] < case.k)
    for row in rare[:100]:  # each costs a pass over the table
        nearly = (np.abs(masked - masked[row]) <= within).all(axis=1)
        require(nearly.sum() < case.k, f"Row {row} differs from its group by rounding alone.")


@law("microaggregation.centroids")
def centroids(case: Case, masked: Table) -> None:
    """Each masked row is the mean of the original rows that share it."""
    means = group_means(case.data, classes(masked))
    require_close("A centroid", masked, means, cell_tolerance(case))


@law("microaggregation.means")
def means(case: Case, masked: Table) -> None:
    """Every column keeps its mean."""
    before, after = (column_means(X, case.data[0]) for X in (case.data, masked))
    require_close("A column's mean", after, before, cell_tolerance(case))


@law("microaggregation.decomposition")
def decomposition(case: Case, masked: Table) -> None:
    """In every column, SST = SSE + SSB."""
    total, error = centred(case.data), case.data - masked
    sst, sse, ssb = ((part**2).sum(axis=0) for part in (total, error, total - error))
    require_close("SSE + SSB", sse + ssb, sst, squares_tolerance(case))


@law("microaggregation.optimum", where=lambda case: len(case.data) <= 9)
def optimum(case: Case, masked: Table) -> None:
    """On up to 9 rows, the SSE of the z-scores is never below that of the best partition."""
    unit = units(case.data)
    sse = (((case.data - masked) / unit) ** 2).sum()
    least = least_sse(centred(case.data) / unit, case.k)
    slack = (squares_tolerance(case) / unit**2).sum()
    require(sse >= least - slack, "The SSE is too good to be true.", f"{least:.6g} or more", sse)


@law("microaggregation.constant-column", Level.CONVENTION, where=has_constant_column)
def constant_column(case: Case, masked: Table) -> None:
    """A constant column comes back bit for bit."""
    constant = ~varies(case.data)
    require_close("A constant cell", masked[:, constant], case.data[:, constant], 0)


# MDAV and Mondrian enter these three in their own lists, where no tie is in the way.


def group_sizes(case: Case, masked: Table) -> None:
    """Where no tie can make centroids coincide, every group has from k to 2k − 1 rows."""
    sizes, most = np.sort(np.bincount(classes(masked))), 2 * case.k - 1
    fits = case.k <= sizes[0] and sizes[-1] <= most
    require(fits, "A group has the wrong size.", f"sizes from {case.k} to {most}", sizes)


def in_other_units(case: Case) -> list[Case]:
    return [case.but(data=case.data * factors(case))]


def same_in_other_units(case: Case, masked: Table, rescaled: Table) -> None:
    """Without near ties, the unit of a column changes no group."""
    within = cell_tolerance(case)
    require_close("Scaled back, the second answer", rescaled / factors(case), masked, within)


def shuffle(case: Case) -> Rows:
    rows = np.arange(len(case.data))
    return np.concatenate([rows[::2][::-1], rows[1::2][::-1]])


def in_another_order(case: Case) -> list[Case]:
    return [case.but(data=case.data[shuffle(case)])]


def row_order(case: Case, masked: Table, shuffled: Table) -> None:
    """Without near ties, the order of the rows changes no group."""
    within = cell_tolerance(case)
    require_close("The second answer", shuffled, masked[shuffle(case)], within)


def seeded_groupings(rng: Generator) -> Iterator[Inputs]:
    """Every remainder of n over k, from one group to many, and then tables full of ties."""
    sizes = [(n, k) for k in (2, 3) for n in range(k, 4 * k + 1)]
    for n, k in [*sizes, (6, 1), (19, 4), (23, 5), (30, 3), (37, 4), (40, 7), (41, 2), (64, 5)]:
        yield {"data": table(rng, n, int(rng.integers(2, 5))), "k": k}
    for n, k in [(5, 2), (11, 3), (18, 4)]:
        ties = rng.permuted(np.tile(np.arange(n)[:, None] % 3.0, 2), axis=0)
        yield {"data": ties, "k": k}


def has_k_rows(case: Case) -> bool:
    return bool(len(case.data) >= max(case.k, 2))


def in_groups_of(k: int) -> InputsFrom:
    return lambda rng, X: {"data": X, "k": k}


HARD_GROUPINGS = {
    **special_kinds(in_groups_of(3), rows=26, columns=3),
    "ties-31": drawn(in_groups_of(2), small_counts, 31, 1),
    "ties-50": drawn(in_groups_of(3), small_counts, 50, 2),
    "ties-257": drawn(in_groups_of(5), small_counts, 257, 3),
    "k-130": drawn(in_groups_of(130), untied, 521, 2),
    **special_sizes(in_groups_of(3), 38, 1001),
    "rows-4097": drawn(in_groups_of(33), untied, 4097, 2),  # few groups, so it is quick
}

OPERATION = Operation(
    name="microaggregation",
    inputs=("data", "k"),
    output=masked_table(),
    page="microaggregation",
    formula="sse",
    own_laws=LAWS,
    seeded=seeded_groupings,
    hard=HARD_GROUPINGS,
    mistakes=UNCHANGED,
    shrinks_to=has_k_rows,
    makes_groups=True,
)
