"""MDAV, on numbers or with labels, and Mondrian. Under a required law, ties may fall any way."""

from functools import lru_cache

import numpy as np

from maskshap.conformance.law import (
    Book,
    Broken,
    Case,
    Level,
    require,
    require_close,
)
from maskshap.conformance.lawbook.columns import (
    cell_tolerance,
    classes,
    members,
    some_column_varies,
    spread,
    varies,
)
from maskshap.conformance.lawbook.mdav_replay import NEAR, Replay, only_groups
from maskshap.conformance.lawbook.microaggregation import group_means, k_anonymity, listed
from maskshap.conformance.lawbook.space import Space
from maskshap.formulas.arrays import Groups, Rows, Table, Vector

LAWS = Book()
law = LAWS.law

FAR = 1e9
MOST_WORK = 2e9  # rows × columns × groups, for a replay of MDAV that takes under a minute


def can_be_replayed(case: Case) -> bool:
    return bool(case.data.size * len(case.data) / case.k <= MOST_WORK)


@lru_cache(maxsize=128)
def mdav_groups(case: Case) -> list[Rows] | None:
    return only_groups(case) if can_be_replayed(case) else None


def no_near_ties(case: Case) -> bool:
    """Whether each of MDAV's choices, of a farthest row and of its nearest, has a clear winner."""
    return mdav_groups(case) is not None


def groups_show(case: Case) -> bool:
    """Whether MDAV's groups can be told apart from outside, by their centroids."""
    if (groups := mdav_groups(case)) is None:
        return False
    centroids, within = np.array([case.data[g].mean(axis=0) for g in groups]), cell_tolerance(case)
    return all((np.abs(centroids - one) <= within).all(axis=1).sum() == 1 for one in centroids)


def no_repeated_values(case: Case) -> bool:
    """Whether some column varies, and none that varies repeats a value."""
    varying = varies(case.data)
    gaps = np.diff(np.sort(case.data[:, varying], axis=0), axis=0)
    return bool(varying.any() and (gaps > cell_tolerance(case)[varying]).all())


def is_exact(case: Case) -> bool:
    """Whether the cells are whole numbers, so that rounding neither makes nor breaks a tie."""
    whole = not (case.data % 1).any() and np.abs(case.data).max() < 2**20
    return bool(whole and can_be_replayed(case))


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
    return no_near_ties(case) and bool((spread(case.data)[varies(case.data)] > 0.1).all())


law("mixed-mdav.k-anonymity")(k_anonymity)


@law("mixed-mdav.centres")
def centres(case: Case, masked: Table) -> None:
    """Rows that are released alike get their mean, lower median label or a commonest label."""
    space, expected = Space(case), np.empty(masked.shape)
    for rows in members(classes(masked)):
        expected[rows] = space.release(rows, masked[rows[0]])
    require_close("A centre", masked, expected, cell_tolerance(case))


@law("mdav.group-sizes", where=groups_show)
@law("mondrian.group-sizes", where=no_repeated_values)
def group_sizes(case: Case, masked: Table) -> None:
    """Where no tie can make centroids coincide, every group has from k to 2k − 1 rows."""
    sizes, most = np.sort(np.bincount(classes(masked))), 2 * case.k - 1
    fits = case.k <= sizes[0] and sizes[-1] <= most
    require(fits, "A group has the wrong size.", f"sizes from {case.k} to {most}", sizes)


@law("mixed-mdav.steps", where=can_be_replayed)
@law("mdav.steps", where=can_be_replayed)
def steps(case: Case, masked: Table) -> None:
    """The groups are those of MDAV's steps, under some rule for ties."""
    Replay(case, masked, in_order=False).run()


@law("mondrian.cuts", where=no_repeated_values)
def cuts(case: Case, masked: Table) -> None:
    """Where no column repeats a value, the groups come from halving along a widest column."""
    X, labels = case.data, classes(masked)
    span = np.where(varies(X), np.ptp(X, axis=0), np.inf)

    def flaw(rows: Rows) -> str:
        """Why no rule for ties, and for the odd row, gives these rows their labels; or ""."""
        if len(rows) < 2 * case.k:
            whole = np.ptp(labels[rows]) == 0
            return "" if whole else f"{listed(rows)} is too small to cut, but the answer parts it."
        width = np.ptp(X[rows], axis=0) / span
        widest = np.flatnonzero(width >= width.max() * (1 - NEAR))
        found = f"{listed(rows)} must be halved along column {' or '.join(map(str, widest))}."
        for column in widest:
            for half in {len(rows) // 2, (len(rows) + 1) // 2}:
                low, high = np.split(rows[np.argsort(X[rows, column])], [half])
                if set(labels[low].tolist()).isdisjoint(labels[high].tolist()):
                    found = flaw(low) or flaw(high)
                    if not found:
                        return ""
        return found

    if found := flaw(np.arange(len(X))):
        raise Broken(f"The first step that differs: the part {found}")


def uncut(low: Table, high: Table) -> Groups | None:
    """Of some boxes, a set that no cut along a column parts; None if each can be cut free."""
    waiting = [np.arange(len(low))]
    while waiting:
        boxes = waiting.pop()
        for j in range(low.shape[1]):
            order = boxes[np.lexsort((high[boxes, j], low[boxes, j]))]
            reached = np.maximum.accumulate(high[order, j])
            parts = np.split(order, 1 + np.flatnonzero(reached[:-1] <= low[order[1:], j]))
            if len(parts) > 1:
                waiting += [part for part in parts if len(part) > 1]
                break
        else:
            if len(boxes) > 1:
                return boxes
    return None


@law("mondrian.any-ties", where=some_column_varies)
def boxes(case: Case, masked: Table) -> None:
    """Cuts along columns part the groups, and only a tie at a median leaves 2k rows uncut."""
    X, groups = case.data[:, varies(case.data)], members(classes(masked))
    low, high = (np.array([end(X[rows], axis=0) for rows in groups]) for end in (np.min, np.max))
    if (knot := uncut(low, high)) is not None:
        some = ", ".join(listed(groups[number]) for number in knot[:4])
        raise Broken(f"No cut along a column parts these groups: {some}.")
    for rows in groups:
        if len(rows) >= 2 * case.k:
            middle = np.sort(X[rows], axis=0)[len(rows) // 2 - 1 : (len(rows) + 3) // 2]
            tied = (np.diff(middle, axis=0) <= cell_tolerance(case)[varies(case.data)]).any()
            require(tied, f"The group {listed(rows)} can be halved along any column.")


# At Mondrian's first cut all columns are equally wide, so its groups always rest on a tie.
@law("mdav.units", where=no_near_ties, also=in_other_units)
@law("mondrian.units", Level.CONVENTION, where=no_repeated_values, also=in_other_units)
def units(case: Case, masked: Table, rescaled: Table) -> None:
    """Without near ties, the unit of a column changes no group."""
    within = cell_tolerance(case)
    require_close("Scaled back, the second answer", rescaled / factors(case), masked, within)


@law("mdav.row-order", where=no_near_ties, also=in_another_order)
@law("mondrian.row-order", Level.CONVENTION, where=no_repeated_values, also=in_another_order)
def row_order(case: Case, masked: Table, shuffled: Table) -> None:
    """Without near ties, the order of the rows changes no group."""
    within = cell_tolerance(case)
    require_close("The second answer", shuffled, masked[shuffle(case)], within)


@law("mdav.offset", Level.CONVENTION, where=survives_offset, also=far_away, feat=True)
def offset(case: Case, masked: Table, far: Table) -> None:
    """Without near ties, adding 1e9 to every cell changes no group."""
    within = cell_tolerance(*far_away(case))
    require_close("Less 1e9, the second answer", far - FAR, masked, within)


@law("mdav.ties", Level.CONVENTION, where=is_exact)
def mdav_ties(case: Case, masked: Table) -> None:
    """Of two rows that lie equally far in every column, the lower row number is taken first."""
    Replay(case, masked, in_order=True).run()


@law("mondrian.ties", Level.CONVENTION)
def mondrian_ties(case: Case, masked: Table) -> None:
    """Ties go to the lower column and row number, and an odd row goes to the upper half."""
    X, labels = case.data, np.zeros(len(case.data), dtype=np.intp)
    span = np.where(varies(X), np.ptp(X, axis=0), np.inf)
    while large := [rows for rows in members(labels) if len(rows) >= 2 * case.k]:
        for rows in large:
            column = X[rows, np.argmax(np.ptp(X[rows], axis=0) / span)]
            labels[rows[np.argsort(column, kind="stable")[len(rows) // 2 :]]] = labels.max() + 1
    require_close("A masked cell", masked, group_means(X, labels), cell_tolerance(case))
