"""Take rare values out of a table before it is masked.

A label that few people hold, or a number far beyond the others, points at its holder whatever a
masking does to the rest of the row. So rare labels are pooled, and extremes are top- and
bottom-coded. `specs/formulas/mending.md` gives the rules.
"""

from dataclasses import dataclass, replace

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices
from maskshap.maskings.changes import Change, Protection, change_of_labels, change_of_numbers
from maskshap.maskings.holders import CROWD, has_few_values, holders, is_mostly_shared
from maskshap.maskings.rare_labels import Relabelling, nearest_common, poolings, unlistings
from maskshap.maskings.rules import TableRules, orders, totals
from maskshap.maskings.rules.rule import Original, Rule
from maskshap.table.coded import CodedTable
from maskshap.table.column import UNMASKED, Kind

__all__ = ["Change", "Protected", "Protection", "protect"]


@dataclass(frozen=True)
class Protected:
    """A table without rare values, in which row i is still record i, and what was changed."""

    table: CodedTable
    changes: tuple[Change, ...]
    relabellings: tuple[Relabelling, ...]

    def relabelled(self, original: CodedTable) -> CodedTable:
        """Any rows of the original, with the protected labels. Numbers and dates stay as they are.

        Use it to compare the original with a masked table, or to give held-out rows to a model.
        """
        for relabelling in self.relabellings:
            if relabelling.column.name in original.names:
                original = relabelling.of(original)
        return original


def protect(table: CodedTable) -> Protected:
    """Pool the labels that fewer than five people hold, and cap numbers at the fifth most extreme.

    >>> import pandas as pd
    >>> jobs = ["cook"] * 6 + ["nun", "spy", "vet", "vet", "vet"]
    >>> safe = protect(CodedTable.of(pd.DataFrame({"job": jobs, "pay": [*range(20, 30), 900]})))
    >>> frame = safe.table.to_frame()
    >>> frame["job"].unique().tolist(), frame["pay"].tolist()
    (['cook', 'other'], [24, 24, 24, 24, 24, 25, 26, 26, 26, 26, 26])
    >>> print(safe.changes[1].for_steward)
    "pay": top-coded at 26 (4 rows, up to 900) and bottom-coded at 24 (4 rows, down to 20).
    """
    if (count := len(np.unique(table.people))) < CROWD:
        raise InputError(
            f"The table holds {count} {'person' if count == 1 else 'people'}, so every value in "
            "it is rare.",
            f"A release needs at least {CROWD} people.",
            code="too-few-people",
        )
    numbers = table.select(
        c.name for c in table.columns if c.kind not in (Kind.CATEGORY, Kind.TEXT)
    )
    capped = _without_rare_numbers(numbers)
    changes = {
        column.name: change_of_numbers(column, before, after)
        for column, before, after in zip(
            numbers.columns, numbers.values.T, capped.values.T, strict=True
        )
        if not np.array_equal(before, after, equal_nan=True)
    }
    safe, relabellings = table.with_columns(capped.select(changes)), []
    for pooled in poolings(table, CROWD):
        changes[pooled.column.name] = change_of_labels(pooled, table)
        relabellings.append(pooled.unlisted())
        safe = relabellings[-1].of(safe)
    for unlisting in unlistings(safe):
        relabellings.append(unlisting)
        safe = unlisting.of(safe)
    in_order = tuple(changes[name] for name in table.names if name in changes)
    return Protected(safe, in_order, tuple(relabellings))


def _without_rare_numbers(table: CodedTable) -> CodedTable:
    """Cap each column. That could break a total or an order, so those are then mended."""
    capped = table.values.copy()
    for x, column in zip(capped.T, table.columns, strict=True):
        counts = holders(x, table.person)[1]
        # No masking will hide a rare code in an unmasked column, however many codes it has.
        are_codes = column.role in UNMASKED and is_mostly_shared(counts)
        is_scale = column.is_quantity and (are_codes or has_few_values(counts, CROWD))
        x[:] = _capped(x, table.people)
        if is_scale:
            x[:] = nearest_common(x, table.people, CROWD)
    # The rules are those of the original, and the values to mend them with are the capped ones.
    original = replace(Original.of(table.with_values(capped)), X=table.values)
    rules: list[Rule] = [*orders.find(original), *totals.find(original)]
    capped = TableRules(rules, table.scales).mended(capped)
    columns = [
        replace(column, distinct=len(np.unique(x[~np.isnan(x)])))
        for column, x in zip(table.columns, capped.T, strict=True)
    ]
    return replace(table, values=capped, columns=tuple(columns))


def _capped(x: Floats, people: Indices) -> Floats:
    """The column top- and bottom-coded at the fifth most extreme person."""
    known = np.flatnonzero(~np.isnan(x))
    rising = known[np.argsort(x[known], stable=True)]
    if len(np.unique(people[known])) < CROWD:
        return np.full(len(x), np.nan)
    low, high = (x[_fifth_person(rows, people)] for rows in (rising, rising[::-1]))
    if low > high:  # among fewer than nine people, the two can cross
        low = high = np.clip(x[rising[len(rising) // 2]], high, low)
    return np.asarray(x.clip(low, high))


def _fifth_person(rows: Indices, people: Indices) -> int:
    """The first of these rows that belongs to the fifth person among them."""
    firsts = np.unique(people[rows], return_index=True)[1]
    return int(rows[np.sort(firsts)[CROWD - 1]])
