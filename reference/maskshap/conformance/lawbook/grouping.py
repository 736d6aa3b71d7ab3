"""MDAV and Mondrian. Ties may fall either way, so most of these laws ask for a table with none."""

from functools import lru_cache

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require, require_close, tolerance
from maskshap.conformance.lawbook.microaggregation import centred, classes
from maskshap.formulas.arrays import Rows, Table, Vector
from maskshap.formulas.mdav import mdav_groups, mdav_steps
from maskshap.formulas.mondrian import mondrian_groups
from maskshap.formulas.sse import aggregate
from maskshap.formulas.zscores import z_units

LAWS = Book()
law = LAWS.law

FAR = 1e9
# Squared distances this close, as a share of the largest, count as tied. That is a hundred times
# the rounding of a z-score in a column whose values are FAR times its deviation.
NEAR = 1e-4


def mdav(case: Case) -> Table:
    return aggregate(case.data, mdav_groups(case.data, case.k, z_units(case.data)))


def mondrian(case: Case) -> Table:
    return aggregate(case.data, mondrian_groups(case.data, case.k))


@lru_cache(maxsize=512)
def no_near_ties(case: Case) -> bool:
    """Whether each of MDAV's choices, of a farthest row and of its nearest, has a clear winner."""
    X, k, unit = case.data, case.k, z_units(case.data)
    if (np.abs(X).max(axis=0) / unit > 10 * FAR).any():
        return False
    Z, groups = centred(X) / unit, list(mdav_steps(X, k, unit))

    def clear(rows: Rows, point: Vector, place: int) -> bool:
        d = np.sort(((Z[rows] - point) ** 2).sum(axis=1))
        return bool(d[place] - d[place - 1] > NEAR * max(d[-1], 1))

    for step, group in enumerate(groups[:-1]):
        left = np.concatenate(groups[step:])
        origin = Z[groups[step - 1][0]] if step % 2 else Z[left].mean(axis=0)
        if not (clear(left, origin, -1) and clear(left, Z[group[0]], k)):
            return False
    return True


def groups_show(case: Case) -> bool:
    """Whether MDAV's groups can be told apart from outside, by their centroids."""
    if not no_near_ties(case):
        return False
    masked = mdav(case)
    alike = (np.abs(masked[:, None] - masked) <= tolerance(case.data, axis=0)).all(axis=2)
    groups = mdav_groups(case.data, case.k, z_units(case.data))
    return bool((alike == (groups[:, None] == groups)).all())


def no_repeated_values(case: Case) -> bool:
    """Whether some column varies, and none that varies repeats a value."""
    varying = case.data[:, np.ptp(case.data, axis=0) > 0]
    gaps = np.diff(np.sort(varying, axis=0), axis=0)
    return bool(varying.size and (gaps > tolerance(varying, axis=0)).all())


def factors(case: Case) -> Vector:
    """Powers of two, which change a column's unit without rounding."""
    return np.resize([2.0**-10, 2.0**10, 1.0], case.data.shape[1])


def in_other_units(case: Case) -> list[Case]:
    return [case.but(data=case.data * factors(case))]


def shuffle(case: Case) -> Rows:
    rows = np.arange(len(case.data))
    return np.concatenate([rows[::2][::-1], rows[1::2][::-1]])


def in_another_order(case: Case) -> list[Case]:
    return [case.but(data=case.data[shuffle(case)])]


def far_away(case: Case) -> list[Case]:
    return [case.but(data=case.data + FAR)]


def survives_offset(case: Case) -> bool:
    """Whether adding FAR leaves enough digits of every column."""
    return no_near_ties(case) and bool((z_units(case.data) > 0.1).all())


@law("mdav.group-sizes", where=groups_show)
@law("mondrian.group-sizes", where=no_repeated_values)
def group_sizes(case: Case, masked: Table) -> None:
    """Where no tie can make centroids coincide, every group has from k to 2k − 1 rows."""
    sizes, most = np.sort(np.bincount(classes(masked))), 2 * case.k - 1
    fits = case.k <= sizes[0] and sizes[-1] <= most
    require(fits, "A group has the wrong size.", f"sizes from {case.k} to {most}", sizes)


@law("mdav.steps", where=no_near_ties)
def steps(case: Case, masked: Table) -> None:
    """Without near ties, the groups are those of MDAV's steps on z-scores."""
    require_close("A masked cell", masked, mdav(case), tolerance(case.data, axis=0))


@law("mondrian.cuts", where=no_repeated_values)
def cuts(case: Case, masked: Table) -> None:
    """Where no column repeats a value, the groups come from halving along a widest column."""
    X, labels = case.data[:, np.ptp(case.data, axis=0) > 0], classes(masked)
    span = np.ptp(X, axis=0)

    def halved(rows: Rows) -> bool:
        """Whether some rule for ties, and for the odd row, gives these rows their labels."""
        if len(rows) < 2 * case.k:
            return len(set(labels[rows])) == 1
        width = np.ptp(X[rows], axis=0) / span
        for column in np.flatnonzero(width >= width.max() * (1 - NEAR)):
            for half in {len(rows) // 2, (len(rows) + 1) // 2}:
                low, high = np.split(rows[np.argsort(X[rows, column])], [half])
                if set(labels[low]).isdisjoint(labels[high]) and halved(low) and halved(high):
                    return True
        return False

    problem = "No rule for ties gives these groups. The expected table follows ours."
    require(halved(np.arange(len(X))), problem, mondrian(case), masked)


# At Mondrian's first cut all columns are equally wide, so its groups always rest on a tie.
@law("mdav.units", where=no_near_ties, also=in_other_units)
@law("mondrian.units", Level.CONVENTION, where=no_repeated_values, also=in_other_units)
def units(case: Case, masked: Table, rescaled: Table) -> None:
    """Without near ties, the unit of a column changes no group."""
    within = tolerance(case.data, axis=0)
    require_close("Scaled back, the second answer", rescaled / factors(case), masked, within)


@law("mdav.row-order", where=no_near_ties, also=in_another_order)
@law("mondrian.row-order", Level.CONVENTION, where=no_repeated_values, also=in_another_order)
def row_order(case: Case, masked: Table, shuffled: Table) -> None:
    """Without near ties, the order of the rows changes no group."""
    within = tolerance(case.data, axis=0)
    require_close("The second answer", shuffled, masked[shuffle(case)], within)


@law("mdav.offset", Level.CONVENTION, where=survives_offset, also=far_away)
def offset(case: Case, masked: Table, far: Table) -> None:
    """Without near ties, adding 1e9 to every cell changes no group."""
    within = tolerance(case.data + FAR, axis=0)
    require_close("Less 1e9, the second answer", far - FAR, masked, within)


@law("mdav.ties", Level.CONVENTION)
def mdav_ties(case: Case, masked: Table) -> None:
    """Ties in distance go to the lower row number."""
    require_close("A masked cell", masked, mdav(case), tolerance(case.data, axis=0))


@law("mondrian.ties", Level.CONVENTION)
def mondrian_ties(case: Case, masked: Table) -> None:
    """Ties go to the lower column and row number, and an odd row goes to the upper half."""
    require_close("A masked cell", masked, mondrian(case), tolerance(case.data, axis=0))
