"""Give the rows of a rare label a label that enough people hold."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.maskings.holders import holders, nearest_of
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind

POOL = "other"


@dataclass(frozen=True, eq=False)
class Relabelling:
    """A category with other labels, and the new code of each old one."""

    column: Column
    new_codes: Floats  # the last is for any label that the old column did not list
    pool: str | None = None  # the label that was added for the rare ones

    def of(self, table: CodedTable) -> CodedTable:
        """The table with this column relabelled."""
        x = table.values_of(self.column.name)
        codes = self.new_codes.take(np.nan_to_num(x).astype(np.intp), mode="clip")
        codes[np.isnan(x)] = np.nan
        return table.with_columns(CodedTable(codes[:, None], (self.column,)))

    def unlisted(self) -> "Relabelling":
        """The same, but the column no longer lists the labels that were taken away."""
        from maskshap.table.labels import with_labels

        left = np.unique(self.new_codes[~np.isnan(self.new_codes)])
        column = with_labels(self.column, [self.column.labels[int(code)] for code in left])
        codes = np.where(np.isnan(self.new_codes), np.nan, np.searchsorted(left, self.new_codes))
        return Relabelling(replace(column, distinct=len(left), respelled=()), codes, self.pool)


def poolings(table: CodedTable, least: int) -> list[Relabelling]:
    """A relabelling for each category that has a label which fewer than `least` people hold."""
    found = (
        _pooling(column, x, table.people, least)
        for column, x in zip(table.columns, table.values.T, strict=True)
        if column.kind == Kind.CATEGORY
    )
    return [relabelling for relabelling in found if relabelling]


def unlistings(table: CodedTable) -> list[Relabelling]:
    """A relabelling for each category that lists a label which no row holds.

    Its dtype would publish that label, and PRAM would write it into rows.
    """
    found = []
    for column, x in zip(table.columns, table.values.T, strict=True):
        codes = np.arange(len(column.labels) + 1.0)
        if column.kind == Kind.CATEGORY and not (held := np.isin(codes, x))[:-1].all():
            found.append(Relabelling(column, np.where(held, codes, np.nan)).unlisted())
    return found


def _pooling(column: Column, x: Floats, people: Indices, least: int) -> Relabelling | None:
    """How to be rid of the labels that fewer than `least` people hold, or None if there are none.

    They go into a pool, which takes in the next rarest label if it has too few people itself. A
    pool has no place in an order, so there a rare label becomes its nearest common one. If the
    whole column has too few people, it is emptied. The labels that stay keep their codes.
    """
    from maskshap.table.labels import with_labels

    codes, counts = holders(x, people)
    rare, common = codes[counts < least], codes[counts >= least]
    old_codes = np.arange(len(column.labels) + 1.0)
    if not rare.size:
        return None
    if len(np.unique(people[~np.isnan(x)])) < least:
        return Relabelling(column, np.full(len(old_codes), np.nan))
    if (column.ordered or column.is_numeric) and common.size:
        return Relabelling(column, nearest_of(common, old_codes))
    name = POOL
    if len(np.unique(people[np.isin(x, rare)])) < least:
        next_rarest = counts[counts >= least].argmin()
        name = f"{column.labels[int(common[next_rarest])]} or {POOL}"
        common = np.delete(common, next_rarest)
    name = _unused(name, column.labels)
    new_codes = np.where(np.isin(old_codes, common), old_codes, old_codes[-1])
    return Relabelling(with_labels(column, [*column.labels, name]), new_codes, name)


def _unused(name: str, labels: tuple[Any, ...]) -> str:
    """A name for the pool that no label has, in any spelling."""
    from maskshap.table.labels import folded

    while folded(name) in map(folded, labels):
        name += " (rare)"
    return name


def nearest_common(x: Floats, people: Indices, least: int) -> Floats:
    """Each number that fewer than `least` people hold replaced by the nearest one that more do."""
    values, counts = holders(x, people)
    return nearest_of(values[counts >= least], x) if (counts >= least).any() else x
