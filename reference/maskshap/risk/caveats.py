"""What the figures of an assessment do not show. Each finding is a clause, with no full stop."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from maskshap.checks import quoted
from maskshap.fast.classes import Indices
from maskshap.risk.classes import RowClasses
from maskshap.risk.compared import Compared, Comparison
from maskshap.risk.order import trends
from maskshap.risk.results import Finding
from maskshap.table.released import MISSING, VALUE

NOTABLE = 0.05  # the share of rows from which values of one row alone are mentioned
EXTREMES = 5  # values at each end of a column, which may stand apart from the rest


def of_values(tables: Comparison) -> Iterator[Finding]:
    """Values that point at one person, whatever the rest of the row says."""
    for column in tables.sensitive:
        alone = np.mean(np.bincount(column.cells)[column.cells] == 1)
        if alone >= NOTABLE:
            sentence = (
                f'"{column.name}" singles out {alone:.1%} of the rows, for anyone who knows it'
            )
            yield Finding("singles-out", sentence)
    for column in tables.columns:
        if own := _own_values(column, tables.original.people):
            noun = "label" if column.nominal else "extreme value"
            values = f"1 {noun} that belongs" if own == 1 else f"{own:,} {noun}s that belong"
            yield Finding("own-values", f'"{column.name}" shows {values} to one person only')


def _own_values(column: Compared, people: Indices) -> int:
    """How many labels, or numbers far from all others, are one person's and in the file."""
    shown = np.isin(column.before, column.after[column.marks == VALUE])
    if not column.nominal:
        ordered = np.sort(column.before[~np.isnan(column.before)])
        if len(ordered) < 4 * EXTREMES:
            return 0
        low, high = ordered[EXTREMES - 1], ordered[-EXTREMES]
        shown &= (column.before > 2 * high - low) | (column.before < 2 * low - high)
    return int((pd.Series(people[shown]).groupby(column.before[shown]).nunique() == 1).sum())


def of_rows(tables: Comparison, classes: RowClasses) -> Iterator[Finding]:
    """What bears on the classes: rows that are blank, missing, equal by no chance, or sorted."""
    counted = tables.counted
    if suppressed := int((~classes.shown).sum()):
        rows = "1 suppressed row is" if suppressed == 1 else f"{suppressed:,} suppressed rows are"
        yield Finding("suppressed", f"{rows} in no class")
    if tables.rows != tables.records:
        sentence = f"the original has {tables.records:,} rows, and the release {tables.rows:,}"
        yield Finding("other-rows", sentence)
    if classes.most_rows > 1:
        sentence = f"the smallest class is a lower bound, with {classes.most_rows} rows a person"
        yield Finding("people-unknown", sentence)
    if classes.smallest > 1:
        if _only_repeats_its_records(tables):
            sentence = "masking changed no value, and equal rows may be one person's"
            yield Finding("unchanged", f"{sentence} (--person counts people)")
        return
    alone = classes.shown & (classes.sizes == 1)
    names = [c.name for c in counted if c.varies and (c.marks[alone] == MISSING).any()]
    if names and alone.mean() <= 0.5:  # in a file of groups, this is why k is 1
        yield Finding("gaps", f"missing cells, which tell rows apart, remain in {quoted(names, 5)}")
    if not tables.paired and (names := [column.name for column in trends(counted)]):
        sentence = f"the rows seem to be sorted by the true values of {quoted(names, 5)}"
        yield Finding("sorted", sentence)


def _only_repeats_its_records(tables: Comparison) -> bool:
    """Whether the classes are the original's own equal rows, where chance would make few."""
    if not tables.paired or tables.original.person is not None:
        return False
    combinations = math.prod(int(column.cells.max()) + 1 for column in tables.counted)
    return combinations > tables.rows and all(column.is_intact for column in tables.counted)
