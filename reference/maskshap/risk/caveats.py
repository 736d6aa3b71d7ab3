"""What the figures of an assessment do not cover. Each finding is a clause, with no full stop."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from maskshap.checks import quoted
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.inference import RARE
from maskshap.risk.classes import Classes
from maskshap.risk.compared import GAP, VALUE, Compared
from maskshap.risk.layout import Layout
from maskshap.risk.order import rank_correlation, trends
from maskshap.risk.results import Finding
from maskshap.table.column import Column
from maskshap.table.describe import may_name_people

NOTABLE = 0.05  # the share of rows from which repeats, or values of one row alone, are mentioned
CLOSE = 0.995  # a rank correlation that leaves a hundredth of the variance unexplained


def of_identifiers(original: pd.DataFrame, columns: Sequence[Column]) -> Iterator[Finding]:
    for column in columns:
        if not may_name_people(column) or column.name not in original:
            continue
        rows, distinct = original[column.name].count(), original[column.name].nunique()
        if 1 < distinct <= (1 - NOTABLE) * rows:
            yield Finding(
                "repeated-identifier",
                f'"{column.name}" has {distinct:,} values in {rows:,} rows, so a class may hold '
                "one person only (--person counts people)",
            )


def of_sensitive(columns: Sequence[Compared]) -> Iterator[Finding]:
    for column in columns:
        alone = np.mean(np.bincount(column.cells)[column.cells] == 1)
        if alone >= NOTABLE:
            yield Finding(
                "singles-out",
                f'"{column.name}" singles out {alone:.1%} of the rows, for anyone who knows it',
            )


def of_own_values(layout: Layout, people: Indices | None) -> Iterator[Finding]:
    """A name that masking left, or gave to a whole group, shows who is in the file."""
    for column in layout.counted:
        if not (column.nominal or (layout.paired and _is_intact(column))):
            continue
        owners = pd.Series(np.arange(len(column.before)) if people is None else people)
        holders = owners.groupby(column.before).nunique()
        if own := int(np.isin(holders.index[holders == 1], column.after).sum()):
            noun = "label" if column.nominal else "value"
            values = f"1 {noun} that belongs" if own == 1 else f"{own:,} {noun}s that belong"
            whose = "record" if people is None else "person"
            yield Finding("own-values", f'"{column.name}" shows {values} to one {whose} only')


def of_rows(layout: Layout, classes: Classes) -> Iterator[Finding]:
    if suppressed := int((~classes.shown).sum()):
        rows = "1 suppressed row is" if suppressed == 1 else f"{suppressed:,} suppressed rows are"
        yield Finding("suppressed", f"{rows} in no class")
    if layout.rows != layout.records:
        sentence = f"the original has {layout.records:,} rows, and the release {layout.rows:,}"
        yield Finding("other-rows", sentence)
    if classes.smallest > 1:
        if layout.paired and classes.people is None and all(map(_is_intact, layout.counted)):
            sentence = "masking changed no value, and equal rows may be one person's"
            yield Finding("unchanged", f"{sentence} (--person counts people)")
        return
    alone = classes.shown & (classes.sizes == 1)
    if gaps := [c.name for c in layout.counted if c.varies and (c.marks[alone] == GAP).any()]:
        yield Finding("gaps", f"missing cells, which tell rows apart, remain in {quoted(gaps, 5)}")
    if not layout.paired:
        if names := [column.name for column in trends(layout.counted)]:
            sentence = f"the rows seem to be sorted by the true values of {quoted(names, 5)}"
            yield Finding("sorted", sentence)
        return
    numbers = [c for c in layout.counted if c.is_comparable and c.is_changed and not c.nominal]
    if close := [column.name for column in numbers if abs(rank_correlation(column)) >= CLOSE]:
        yield Finding("barely-masked", f"barely masked, and easy to link by: {quoted(close)}")


def _is_intact(column: Compared) -> bool:
    return not column.is_recoded and np.array_equal(column.before, column.after, equal_nan=True)


def survivors(layout: Layout) -> list[tuple[Compared, float]]:
    """Yes-or-no columns whose rare answer masking mostly left as it was, and how often."""
    found = []
    for column in layout.counted if layout.paired else ():
        values, counts = np.unique(column.before[~np.isnan(column.before)], return_counts=True)
        if len(values) == 2 and counts.min() <= RARE * counts.sum():
            rare = column.before == values[counts.argmin()]
            same = (column.marks == VALUE) & (column.after == column.before)
            if (share := float(same[rare].mean())) > 0.5:
                found.append((column, share))
    return sorted(found, key=lambda pair: -pair[1])


def of_survivors(found: Sequence[tuple[Compared, float]]) -> Iterator[Finding]:
    if found:
        column, share = found[0]
        others = quoted((other.name for other, _ in found[1:]), 4)
        yield Finding(
            "rare-value-survives",
            f'{share:.0%} of the rows with the rare value of "{column.name}" still show it'
            + (f", and most do in {others}" if others else ""),
        )
