"""Take rare values out of a table before it is masked.

A label that few people hold, or a number far beyond the others, points at its holder whatever a
masking does to the rest of the row. So rare labels are pooled, and extremes are top- and
bottom-coded. `specs/reference/maskings.md` gives the rules.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices
from maskshap.maskings.holders import CROWD, holders, nearest_of
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind

POOL = "other"


class Protection(StrEnum):
    POOLED = "pooled"  # rare labels share a new label
    MERGED = "merged"  # rare steps of a scale take the nearest common step
    CAPPED = "capped"  # extremes are top- and bottom-coded
    EMPTIED = "emptied"  # too few people have a value, so the column has none now


@dataclass(frozen=True)
class Change:
    """What `protect` did to one column."""

    column: Any
    protection: Protection
    rows: int  # how many cells changed
    became_constant: bool
    for_steward: str  # may hold figures and labels of the original
    for_analyst: str  # holds neither, and so may be released


@dataclass(frozen=True)
class Protected:
    """A table without rare values, in which row i is still record i, and what was changed."""

    table: CodedTable
    changes: tuple[Change, ...]
    new_codes: Mapping[Any, Floats]  # for each relabelled column, the new code of each old one

    def relabelled(self, original: CodedTable) -> CodedTable:
        """Any rows of the original, with the protected labels. Numbers and dates stay as they are.

        Use it to compare the original with a masked table, or to give held-out rows to a model.
        """
        for name in set(self.new_codes) & set(original.names):
            codes = _recoded(original.values_of(name), self.new_codes[name])
            original = _with_column(original, self.table.column(name), codes)
        return original


def protect(table: CodedTable) -> Protected:
    """Pool the labels that fewer than five people hold, and cap numbers at the fifth most extreme.

    >>> import pandas as pd
    >>> jobs = ["cook"] * 6 + ["nun", "spy", "vet", "vet", "vet"]
    >>> safe = protect(CodedTable.of(pd.DataFrame({"job": jobs, "pay": [*range(20, 30), 900]})))
    >>> frame = safe.table.to_frame()
    >>> frame["job"].unique().tolist(), frame["pay"].tolist()
    (['cook', 'other'], [24, 24, 24, 24, 24, 25, 26, 26, 26, 26, 26])
    """
    people = table.people
    if (count := len(np.unique(people))) < CROWD:
        raise InputError(
            f"The table holds {count} {'person' if count == 1 else 'people'}, so every value in "
            "it is rare.",
            f"A release needs at least {CROWD} people.",
            code="too-few-people",
        )
    safe, changes, new_codes = table, [], {}
    for column, x in zip(table.columns, table.values.T, strict=True):
        if column.kind in (Kind.CATEGORY, Kind.TEXT):
            column = _with_listed_labels(table, column)
            found = _without_rare_labels(column, x, people)
            if found is None:
                continue
            new_column, new_codes[column.name], change = found
            values = _recoded(x, new_codes[column.name])
        else:
            new_column, values = column, _capped(x, people)
            if np.array_equal(values, x, equal_nan=True):
                continue
            change = _capping(table, column, values)
        distinct = len(np.unique(values[~np.isnan(values)]))
        safe = _with_column(safe, replace(new_column, distinct=distinct), values)
        changes.append(_naming_a_constant(change) if distinct == 1 < column.distinct else change)
    return Protected(safe, tuple(changes), new_codes)


def _with_column(table: CodedTable, column: Column, x: Floats) -> CodedTable:
    changed = table.with_columns(CodedTable(x[:, None], (column,)))
    if column.kind != Kind.CATEGORY:
        return changed
    return replace(changed, given={n: c for n, c in table.given.items() if n != column.name})


def _recoded(x: Floats, new_codes: Floats) -> Floats:
    """Each code replaced by its new one. The last new code is for any label that is not listed."""
    known = ~np.isnan(x)
    recoded = np.full(len(x), np.nan)
    recoded[known] = new_codes.take(x[known].astype(np.intp), mode="clip")
    return recoded


def _with_listed_labels(table: CodedTable, column: Column) -> Column:
    """Free text that is released unmasked, as a category whose labels are its cells."""
    if column.kind != Kind.TEXT or column.name not in table.given:
        return column
    x = table.values_of(column.name)
    codes, rows = np.unique(x, return_index=True)
    cell_of = dict(zip(codes.tolist(), table.given[column.name].iloc[rows], strict=True))
    labels = [cell_of.get(code, code) for code in range(int(np.nanmax(x, initial=-1)) + 1)]
    return replace(column, kind=Kind.CATEGORY, labels=tuple(labels))


def _without_rare_labels(
    column: Column, x: Floats, people: Indices
) -> tuple[Column, Floats, Change] | None:
    """The column with its new labels, the new code of each old one, and the change, if any."""
    from maskshap.table.labels import with_labels

    codes, counts = holders(x, people)
    rare, common = codes[counts < CROWD], codes[counts >= CROWD]
    if not rare.size or column.kind == Kind.TEXT:
        return None
    old_codes = np.arange(len(column.labels) + 1.0)
    if len(np.unique(people[~np.isnan(x)])) < CROWD:
        return with_labels(column, []), old_codes * np.nan, _emptying(column, x)
    if (column.ordered or column.is_numeric) and common.size:  # a pool has no place in an order
        labels = [column.labels[int(code)] for code in common]
        new_codes = np.searchsorted(common, nearest_of(common, old_codes)).astype(float)
        return with_labels(column, labels), new_codes, _merging(column, x, len(rare), rare)
    name = POOL
    if len(np.unique(people[np.isin(x, rare)])) < CROWD:
        next_rarest = counts[counts >= CROWD].argmin()
        name = f"{column.labels[int(common[next_rarest])]} or {POOL}"
        common = np.delete(common, next_rarest)
    labels = [column.labels[int(code)] for code in common]
    name = _unused(name, labels)
    new_codes = np.where(
        np.isin(old_codes, common), np.searchsorted(common, old_codes), len(common)
    )
    pooled = with_labels(column, [*labels, name])
    return pooled, new_codes.astype(float), _pooling(column, x, rare, common, name)


def _unused(name: str, labels: list[Any]) -> str:
    """A name for the pool that no label has, in any spelling."""
    from maskshap.table.labels import folded

    while folded(name) in map(folded, labels):
        name += " (rare)"
    return name


def _capped(x: Floats, people: Indices) -> Floats:
    """The column top- and bottom-coded at the fifth most extreme person."""
    known = np.flatnonzero(~np.isnan(x))
    rising = known[np.argsort(x[known], stable=True)]
    if len(np.unique(people[known])) < CROWD:
        return np.full(len(x), np.nan)
    low, high = (x[_fifth_person(rows, people)] for rows in (rising, rising[::-1]))
    if low > high:  # among fewer than nine people, the two can cross
        low = high = x[rising[len(rising) // 2]]
    return np.asarray(x.clip(low, high))


def _fifth_person(rows: Indices, people: Indices) -> int:
    """The first of these rows that belongs to the fifth person among them."""
    firsts = np.unique(people[rows], return_index=True)[1]
    return int(rows[np.sort(firsts)[CROWD - 1]])


def _pooling(column: Column, x: Floats, rare: Floats, common: Floats, name: str) -> Change:
    rows = int(np.sum(~np.isnan(x) & ~np.isin(x, common)))
    return Change(
        column.name,
        Protection.POOLED,
        rows,
        False,
        f'"{column.name}": {_counted(len(rare), "label")} that fewer than {CROWD} people hold '
        f'went into "{name}", which has {_counted(rows, "row")}.',
        f'"{column.name}": rare labels are pooled under one label, which contains "{POOL}".',
    )


def _merging(column: Column, x: Floats, count: int, rare: Floats) -> Change:
    rows = int(np.isin(x, rare).sum())
    return Change(
        column.name,
        Protection.MERGED,
        rows,
        False,
        f'"{column.name}": {_counted(count, "value")} that fewer than {CROWD} people hold became '
        f"the nearest common one, in {_counted(rows, 'row')}.",
        f'"{column.name}": rare values are replaced by the nearest common one.',
    )


def _capping(table: CodedTable, column: Column, capped: Floats) -> Change:
    x = table.values_of(column.name)
    if np.isnan(capped).all():
        return _emptying(column, x)
    ends = np.array([np.nanmin(x), np.nanmax(x), np.nanmin(capped), np.nanmax(capped)])
    cells = CodedTable(ends[:, None], (column,)).to_frame()[column.name]
    lowest, highest, low, high = (f"{c:,.10g}" if column.is_quantity else str(c) for c in cells)
    raised, lowered = int(np.sum(x < ends[2])), int(np.sum(x > ends[3]))
    steps = [
        f"top-coded at {high} ({_counted(lowered, 'row')}, up to {highest})" if lowered else "",
        f"bottom-coded at {low} ({_counted(raised, 'row')}, down to {lowest})" if raised else "",
    ]
    return Change(
        column.name,
        Protection.CAPPED,
        raised + lowered,
        False,
        f'"{column.name}": {" and ".join(filter(None, steps))}.',
        f'"{column.name}": the most extreme values are top- or bottom-coded.',
    )


def _emptying(column: Column, x: Floats) -> Change:
    return Change(
        column.name,
        Protection.EMPTIED,
        int(np.sum(~np.isnan(x))),
        False,
        f'"{column.name}": fewer than {CROWD} people have a value, so it is left empty.',
        f'"{column.name}": too few people have a value, so it is left empty.',
    )


def _naming_a_constant(change: Change) -> Change:
    constant = " It now has only one value."
    return replace(
        change,
        became_constant=True,
        for_steward=change.for_steward + constant,
        for_analyst=change.for_analyst + constant,
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
