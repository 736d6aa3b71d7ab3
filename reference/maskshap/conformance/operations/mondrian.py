"""Mondrian. Under a required law, ties may fall any way."""

from dataclasses import replace

import numpy as np

from maskshap.conformance.law import Book, Broken, Case, Level, require, require_close
from maskshap.conformance.operations import microaggregation
from maskshap.conformance.operations.microaggregation import (
    HARD_GROUPINGS,
    group_means,
    group_sizes,
    in_another_order,
    in_groups_of,
    in_other_units,
    row_order,
    same_in_other_units,
)
from maskshap.conformance.shared.columns import (
    cell_tolerance,
    classes,
    listed,
    members,
    some_column_varies,
    varies,
)
from maskshap.conformance.shared.replay import NEAR
from maskshap.conformance.special import drawn, untied
from maskshap.formulas.arrays import Groups, Rows, Table

LAWS = Book()
law = LAWS.law


def no_repeated_values(case: Case) -> bool:
    """Whether some column varies, and none that varies repeats a value."""
    varying = varies(case.data)
    gaps = np.diff(np.sort(case.data[:, varying], axis=0), axis=0)
    return bool(varying.any() and (gaps > cell_tolerance(case)[varying]).all())


law("mondrian.group-sizes", where=no_repeated_values)(group_sizes)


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


# At the first cut all columns are equally wide, so the groups always rest on a tie.
law("mondrian.units", Level.CONVENTION, where=no_repeated_values, also=in_other_units)(
    same_in_other_units
)
law("mondrian.row-order", Level.CONVENTION, where=no_repeated_values, also=in_another_order)(
    row_order
)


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


OPERATION = replace(
    microaggregation.OPERATION,
    name="mondrian",
    page="mondrian",
    formula="mondrian",
    own_laws=[*microaggregation.LAWS, *LAWS],
    hard=HARD_GROUPINGS | {"rows-4097": drawn(in_groups_of(8), untied, 4097, 2)},  # nine cuts deep
)
