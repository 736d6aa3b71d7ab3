"""What many laws need to know of a table, and second calls that several of them make."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.conformance.law import MOST_ITEMS, Case
from maskshap.conformance.special import FAR
from maskshap.formulas.arrays import Groups, Table, Vector


def ranks(values: Any) -> Any:
    """For each value, how many distinct values lie below it."""
    return np.unique(values, return_inverse=True)[1]


def classes(masked: Table) -> Groups:
    """A number for each row, shared by equal rows. Groups with one centroid look like one."""
    order = np.lexsort(masked.T[::-1])
    is_new = (masked[order[1:]] != masked[order[:-1]]).any(axis=1)
    labels = np.zeros(len(masked), dtype=np.intp)
    labels[order[1:]] = np.cumsum(is_new)
    return labels


def members(labels: Groups) -> list[Groups]:
    """The rows that have each label."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def centred(X: Table) -> Table:
    """The table less its column means."""
    near_zero = X - X[0]  # exact for close values, however large
    return np.asarray(near_zero - near_zero.mean(axis=0))


def spread(X: Table) -> Vector:
    """Each column's standard deviation; exactly 0 for a constant one."""
    d = centred(np.asfortranarray(X))  # numpy sums down a column much faster in this order
    size = np.maximum(np.abs(d).max(axis=0), np.finfo(float).tiny)  # squares might overflow
    return np.asarray(size * np.sqrt(((d / size) ** 2).mean(axis=0)))


def varies(X: Table) -> NDArray[np.bool_]:
    return np.asarray(np.ptp(X, axis=0) > 0)


def units(X: Table) -> Vector:
    """What a difference is divided by to give z-scores. A constant column weighs nothing."""
    return np.where(varies(X), spread(X), np.inf)


@lru_cache(maxsize=8)
def cell_tolerance(case: Case) -> Vector:
    """For a cell of a masked table, column by column."""
    return np.asarray(case.precision.tolerance(case.data, axis=0) + case.rounding)


def has_constant_column(case: Case) -> bool:
    return not varies(case.data).all()


def some_column_varies(case: Case) -> bool:
    return bool(varies(case.data).any())


def column_means(X: Table, first: Vector) -> Vector:
    """Each column's mean. Measured from the row `first`, a long sum keeps its digits."""
    return np.asarray(first + (X - first).mean(axis=0))


def factors(case: Case) -> Vector:
    """Powers of two, which change a column's unit without rounding."""
    return np.resize([2.0**-10, 2.0**10, 1.0], case.data.shape[1])


def far_away(case: Case) -> list[Case]:
    return [case.but(data=case.data + FAR)]


def grouped_rows(masked: Table) -> str:
    """The rows that an answer makes equal, counted from 0.

    >>> grouped_rows(np.array([[5.0], [1.0], [5.0]]))
    '{0, 2} {1}'
    """
    groups = sorted(members(classes(masked)), key=min)
    more = [f"... {len(groups)} in all"] if len(groups) > MOST_ITEMS else []
    return " ".join([*map(listed, groups[:MOST_ITEMS]), *more])


def listed(rows: Groups) -> str:
    """The first of these row numbers, as a set in braces."""
    more = ["..."] if len(rows) > MOST_ITEMS else []
    return "{" + ", ".join([*map(str, sorted(rows)[:MOST_ITEMS]), *more]) + "}"
