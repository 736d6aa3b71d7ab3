"""Closing rows that sum up the records above them, and are no records themselves.

A label alone proves nothing: Total is a firm, and Sum and Max are names. So a row is left out only
if its numbers follow from the records.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.tables import numerals
from maskshap.tables.grid import JOINT, Grid

TOTAL = re.compile(
    r"\b((sub|grand)?total(s|es?|i|t)?|totaal|toplam|sum(s|me?|ma|a)?|som+[ae]|(ins)?gesamt\w*"
    r"|razem|итого|всего)\b|合计|总计|合計|総計|總計|합계",
    re.IGNORECASE,
)
AVERAGE = re.compile(
    r"\b(averages?|avg|means?|median|overall|all|mittel(wert)?|durchschnitt|moyenne|m[eé]dia"
    r"|promedio|gemiddelde?|среднее)\b|平均|평균",
    re.IGNORECASE,
)
BARE_TOTAL = re.compile(r"(sub-?|grand )?totals?:?", re.IGNORECASE)

MOST_ROWS = 10  # of a summary; pandas' `describe` has eight
ROUNDING = 0.005  # a published total may be off by this share, as its parts were rounded
LEAST_PARTS = 6  # with no label, fewer numbers than this may add up by chance


@dataclass(frozen=True)
class Row:
    """A row's numbers, where it has any, and half a unit of the last digit of each."""

    label: str
    values: Floats
    slack: Floats

    def equals(self, figures: Floats, share: float = 1e-9) -> Floats:
        return np.asarray(np.abs(self.values - figures) <= self.slack + share * np.abs(figures))

    def sums_up(self, records: Floats) -> bool:
        """Whether the row holds the records' totals or, under a label, their averages."""
        parts, sums = (np.abs(records) > 0).sum(axis=0), np.nansum(records, axis=0)
        telling = (parts > 1) & (np.abs(sums) > np.nanmax(np.abs(records), axis=0, initial=0))
        if TOTAL.search(self.label) and self.equals(sums, ROUNDING)[telling].any():
            return True
        if TOTAL.search(self.label) or AVERAGE.search(self.label):
            return self.describes(records)
        filled = ~np.isnan(self.values)
        return bool(
            self.equals(sums)[filled].all() and parts[filled & telling].sum() >= LEAST_PARTS
        )

    def describes(self, records: Floats) -> bool:
        """Whether most of its numbers are figures of their columns, the constant ones aside."""
        hits = []
        for place in np.flatnonzero(~np.isnan(self.values)):
            column = records[:, place][~np.isnan(records[:, place])]
            if len(column) > 1 and column.min() < column.max():
                distances = np.abs(self.values[place] - _figures(column))
                hits.append(distances.min() <= self.slack[place] + 1e-9 * abs(self.values[place]))
        return 2 * sum(hits) > len(hits)


def _figures(column: Floats) -> Floats:
    quartiles = np.percentile(column, [0, 25, 50, 75, 100])
    spreads = column.std(), column.std(ddof=1), column.var(ddof=1)
    return np.array([column.sum(), column.mean(), len(column), *quartiles, *spreads])


def count_summaries(grid: Grid, rows: range, width: int, numeric: list[int]) -> int:
    """How many of these rows, at their end, sum up the others."""
    tail = [grid.cells(row) for row in rows[2:][-MOST_ROWS:]]
    if not numeric or not tail:
        return 0
    if _is_empty_total(tail[-1]):
        return 1 + count_summaries(grid, rows[:-1], width, numeric)
    if not any(_may_sum_up(cells, grid, rows, numeric) for cells in tail):
        return 0  # which spares an ordinary file the arithmetic
    above = [row for row in grid.rows[rows.start : rows.stop - len(tail)] if _has(row, width)]
    columns = Grid(above, [], frozenset()).columns(range(len(above)), width)
    for mark in numerals.MARKS:
        closing = [_row(cells, numeric, mark) for cells in tail]
        with np.errstate(all="ignore"):  # a huge number overflows, and then matches nothing
            top = np.column_stack([_values(columns[place], mark) for place in numeric])
            count = _longest_summary(top, closing)
        if count and not _is_a_value(closing[-count].label, grid, rows[:-count]):
            return count
    return 0


def _longest_summary(top: Floats, closing: list[Row]) -> int:
    """Beside a total or an average, rows such as Min and Max belong to the summary too."""
    numbers = np.vstack([top, *(row.values for row in closing)])
    for count in range(len(closing), 0, -1):
        records, summary = numbers[:-count], closing[-count:]
        if any(row.sums_up(records) for row in summary) and all(
            row.sums_up(records) or _is_statistic(row, records) for row in summary
        ):
            return count
    return 0


def _is_statistic(row: Row, records: Floats) -> bool:
    named = r"m(in|ax)(imum)?|count|n|s\.?d|st\w*\.? ?dev\w*|std|var(iance)?|q[13]|[257][05]%|"
    return bool(re.fullmatch(named, row.label.rstrip(":."), re.IGNORECASE)) and row.describes(
        records
    )


def _has(row: str, width: int) -> bool:
    return row.count(JOINT) == width - 1


def _is_empty_total(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) == 1 and BARE_TOTAL.fullmatch(filled[0]) is not None


def _may_sum_up(cells: list[str], grid: Grid, rows: range, numeric: list[int]) -> bool:
    """Whether a row has a label, or mostly numbers that exceed those of the first records."""
    if any(TOTAL.search(cell) or AVERAGE.search(cell) for cell in cells):
        return True
    first = [grid.cells(row) for row in rows[: max(2, min(50, len(rows) - MOST_ROWS))]]
    for mark in numerals.MARKS:
        sizes = np.abs([_row(each, numeric, mark).values for each in (cells, *first)])
        stands_out = sizes[0] > np.nanmax(sizes[1:], axis=0, initial=0)
        if 2 * stands_out.sum() > (sizes[0] > 0).sum():
            return True
    return False


def _is_a_value(label: str, grid: Grid, records: range) -> bool:
    """Whether records have this label too, as they do where Total is one of a column's values."""
    holders = (row for row in records if label in grid.rows[row])
    return bool(label) and any(label in grid.cells(row) for row in holders)


def _row(cells: Sequence[str], numeric: list[int], mark: str) -> Row:
    ours = [cells[place] if place < len(cells) else "" for place in numeric]
    places = [re.search(rf"{re.escape(mark)}(\d*)|$", cell) for cell in ours]
    decimals = np.array([len(found[1] or "") if found else 0 for found in places])
    slack = np.where(["e" in cell.lower() for cell in ours], 0, 0.5 * 0.1**decimals)
    words = (cell for place, cell in enumerate(cells) if place not in numeric or _is_word(cell))
    return Row(" ".join(filter(None, words)), _values(JOINT.join(ours), mark), slack)


def _is_word(cell: str) -> bool:
    return not (numerals.is_number(cell) or numerals.is_missing(cell))


def _values(joined: str, mark: str) -> Floats:
    forms = set(numerals.shape(joined).split(JOINT))
    return numerals.convert(joined, mark, {f for f in forms if mark not in numerals.marks_of(f)})
