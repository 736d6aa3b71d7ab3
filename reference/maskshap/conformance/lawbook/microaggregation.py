"""What every method of microaggregation does, and the SSE that it tries to keep small."""

from functools import cache
from itertools import combinations

import numpy as np

from maskshap.conformance.law import (
    ACCURACY,
    ROUNDING,
    Book,
    Case,
    Level,
    require,
    require_close,
    tolerance,
)
from maskshap.formulas.arrays import Groups, Table, Vector
from maskshap.formulas.zscores import z_units

LAWS = Book()
law = LAWS.law


def classes(masked: Table) -> Groups:
    """A number for each row, shared by equal rows. Groups with one centroid look like one."""
    return np.unique(masked, axis=0, return_inverse=True)[1].ravel()


def centred(X: Table) -> Table:
    near_zero = X - X[0]  # exact for close values, however large
    return np.asarray(near_zero - near_zero.mean(axis=0))


def squares_tolerance(X: Table) -> Vector:
    """For each column's sum of squares: cells that are off by e move it by 2e·Σ|d| + n·e²."""
    d, e = np.abs(centred(X)), ROUNDING * np.abs(X).max(axis=0)
    return np.asarray((4 * ACCURACY * d**2 + 4 * e * d + 2 * e**2).sum(axis=0))


def pairwise_sse(X: Table) -> float:
    """One group's SSE with no centroid: Σ_{i<j} ‖x_i − x_j‖² / n."""
    return float(((X[:, None] - X) ** 2).sum() / (2 * len(X)))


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
    rarest = np.bincount(classes(masked)).min()
    require(
        rarest >= case.k, f"The rarest row has a count of {rarest}.", f"{case.k} or more", masked
    )


@law("microaggregation.identical-rows")
def identical_rows(case: Case, masked: Table) -> None:
    """The rows of a group are equal to the last bit."""
    apart = np.abs(masked[:, None] - masked)
    nearly = (apart <= tolerance(case.data, axis=0)).all(axis=2).sum(axis=1)
    exactly = (apart == 0).all(axis=2).sum(axis=1)
    split = np.flatnonzero((nearly >= case.k) & (exactly < case.k))
    require(not split.size, f"Rows {split.tolist()} differ from their group by rounding alone.")


@law("microaggregation.centroids")
def centroids(case: Case, masked: Table) -> None:
    """Each masked row is the mean of the original rows that share it."""
    labels = classes(masked)
    means = np.array([case.data[labels == label].mean(axis=0) for label in labels])
    require_close("A centroid", masked, means, tolerance(case.data, axis=0))


@law("microaggregation.means")
def means(case: Case, masked: Table) -> None:
    """Every column keeps its mean."""
    within = tolerance(case.data, axis=0)
    require_close("A column's mean", masked.mean(axis=0), case.data.mean(axis=0), within)


@law("microaggregation.decomposition")
def decomposition(case: Case, masked: Table) -> None:
    """In every column, SST = SSE + SSB."""
    total, error = centred(case.data), case.data - masked
    sst, sse, ssb = ((part**2).sum(axis=0) for part in (total, error, total - error))
    require_close("SSE + SSB", sse + ssb, sst, squares_tolerance(case.data))


@law("microaggregation.optimum", where=lambda case: len(case.data) <= 9)
def optimum(case: Case, masked: Table) -> None:
    """On up to 9 rows, the SSE of the z-scores is never below that of the best partition."""
    unit = z_units(case.data)
    sse = (((case.data - masked) / unit) ** 2).sum()
    least = least_sse(centred(case.data) / unit, case.k)
    slack = (squares_tolerance(case.data) / unit**2).sum()
    require(sse >= least - slack, "The SSE is too good to be true.", f"{least:.6g} or more", sse)


def has_constant_column(case: Case) -> bool:
    return not np.ptp(case.data, axis=0).all()


@law("microaggregation.constant-column", Level.CONVENTION, where=has_constant_column)
def constant_column(case: Case, masked: Table) -> None:
    """A constant column comes back bit for bit."""
    constant = np.ptp(case.data, axis=0) == 0
    require_close("A constant cell", masked[:, constant], case.data[:, constant], 0)


@law("sse.pairs")
def pairs(case: Case, sse: float) -> None:
    """SSE is the sum over groups of the squared distances of all pairs, over the group's size."""
    expected = sum(pairwise_sse(case.data[case.groups == g]) for g in np.unique(case.groups))
    require_close("The SSE", sse, expected, squares_tolerance(case.data).sum())


@law("sse.bounds")
def bounds(case: Case, sse: float) -> None:
    """SSE lies between 0 and SST."""
    sst, slack = pairwise_sse(case.data), squares_tolerance(case.data).sum()
    require(-slack <= sse <= sst + slack, "The SSE is out of bounds.", f"0 to {sst:.6g}", sse)


@law("sse.labels", also=lambda case: [case.but(groups=case.groups.max() - case.groups)])
def labels(case: Case, sse: float, renumbered: float) -> None:
    """Renumbering the groups changes nothing."""
    require_close("The renumbered SSE", renumbered, sse, squares_tolerance(case.data).sum())
