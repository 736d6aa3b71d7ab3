"""What every method of microaggregation does, and the SSE that it tries to keep small."""

from functools import cache
from itertools import combinations

import numpy as np

from maskshap.conformance.law import (
    MOST_ITEMS,
    Book,
    Case,
    Level,
    require,
    require_between,
    require_close,
)
from maskshap.conformance.lawbook.columns import (
    cell_tolerance,
    centred,
    classes,
    has_constant_column,
    members,
    units,
    varies,
)
from maskshap.formulas.arrays import Groups, Table, Vector

LAWS = Book()
law = LAWS.law


def grouped_rows(masked: Table) -> str:
    """The rows that an answer makes equal, counted from 0.

    >>> grouped_rows(np.array([[5.0], [1.0], [5.0]]))
    '{0, 2} {1}'
    """
    groups = sorted(members(classes(masked)), key=min)
    more = [f"... {len(groups)} in all"] if len(groups) > MOST_ITEMS else []
    return " ".join([*map(listed, groups[:MOST_ITEMS]), *more])


def listed(rows: Groups) -> str:
    more = ["..."] if len(rows) > MOST_ITEMS else []
    return "{" + ", ".join([*map(str, sorted(rows)[:MOST_ITEMS]), *more]) + "}"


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
    """The best of all partitions. A group of 2k rows or more can be split at no cost."""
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
    first = case.data[0]  # measured from here, a long sum keeps its digits
    before, after = (first + (table - first).mean(axis=0) for table in (case.data, masked))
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


@law("sse.pairs")
def pairs(case: Case, sse: float) -> None:
    """SSE is the sum over groups of the squared distances of all pairs, over the group's size."""
    expected = sum(pairwise_sse(case.data[rows]) for rows in members(case.groups))
    require_close("The SSE", sse, expected, squares_tolerance(case).sum())


@law("sse.bounds")
def bounds(case: Case, sse: float) -> None:
    """SSE lies between 0 and SST."""
    require_between("The SSE", sse, 0, pairwise_sse(case.data), squares_tolerance(case).sum())


@law("sse.labels", also=lambda case: [case.but(groups=case.groups.max() - case.groups)])
def labels(case: Case, sse: float, renumbered: float) -> None:
    """Renumbering the groups changes nothing."""
    require_close("The renumbered SSE", renumbered, sse, squares_tolerance(case).sum())
