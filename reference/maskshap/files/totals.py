"""Closing rows that sum up the records above them, and are no records themselves.

A label alone proves nothing: Total is a firm, and Sum and Max are names. So a row is left out only
if its numbers follow from the records.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from maskshap.checks import Floats
from maskshap.files.grid import JOINT, TextGrid
from maskshap.table import numerals
from maskshap.table.numerals import marks_of

TOTAL = re.compile(
    r"\b((sub|grand)?total(s|es?|i|t)?|totaal|toplam|sum(s|me?|ma|a)?|somm[ae]|soma"
    r"|(ins)?gesamt\w*|razem|итого|всего)\b|合计|总计|合計|総計|總計|합계",
    re.IGNORECASE,
)
AVERAGE = re.compile(
    r"\b(averages?|avg|means?|median|overall|all|mittel(wert)?|durchschnitt|moyenne|m[eé]dia"
    r"|promedio|gemiddelde?|среднее)\b|平均|평균",
    re.IGNORECASE,
)
STATISTIC = re.compile(
    r"(m(in|ax)(imum)?|count|n|s\.?d|st\w*\.? ?dev\w*|std|var(iance)?|q[13]|[257][05]%|)[:.]?",
    re.IGNORECASE,
)
BARE_TOTAL = re.compile(r"(sub-?|grand )?totals?:?", re.IGNORECASE)

MOST_ROWS = 10  # of a summary; pandas' `describe` has eight
ROUNDING = 0.005  # a published total may be off by this share, as its parts were rounded
BLOCK = 10_000  # rows that are split into cells at a time
LEAST_PARTS = 6  # with no label, fewer numbers than this may add up by chance


@dataclass(frozen=True)
class Row:
    """A closing row: its numbers, half a unit of the last digit of each, and its other cells."""

    values: Floats
    slack: Floats
    words: list[str]
    label: str | None  # its one word, if that comes first. A record has more, or has them later

    @property
    def claims(self) -> list[str]:
        """The words that call it a total or an average."""
        totals = [word for word in self.words if TOTAL.search(word)]
        return totals or [
            word for word in self.words if word == self.label and AVERAGE.search(word)
        ]

    def equals(self, figures: object, share: float = 1e-9) -> Floats:
        wanted = np.asarray(figures)
        return np.asarray(np.abs(self.values - wanted) <= self.slack + share * np.abs(wanted))

    def sums_up(self, records: pd.DataFrame) -> bool:
        """Whether the row holds the records' totals or, under a label, their averages."""
        parts, sums = (records.abs() > 0).sum().to_numpy(), records.sum()
        telling = (parts > 1) & (sums.abs() > records.abs().max()).to_numpy()
        if self.claims and self.equals(sums, ROUNDING)[telling].any():
            return True
        if self.claims:
            return self.gives(records, [sums, records.mean(), records.median()])
        filled = ~np.isnan(self.values)
        return (
            bool(self.equals(sums)[filled].all()) and parts[filled & telling].sum() >= LEAST_PARTS
        )

    def is_statistic(self, records: pd.DataFrame) -> bool:
        if not STATISTIC.fullmatch(self.label or ""):
            return False
        others = [records.std(ddof=0), records.var(), records.sum()]
        return self.gives(records, [*records.describe().to_numpy(), *others])

    def gives(self, records: pd.DataFrame, figures: list[object]) -> bool:
        """Whether most of its numbers are one and the same figure of their columns."""
        judged = ~np.isnan(self.values) & (records.min() < records.max()).to_numpy()
        hits = max(self.equals(figure)[judged].sum() for figure in figures)
        return self.label is not None and bool(2 * hits > judged.sum())


@np.errstate(all="ignore")  # a huge number overflows, and then matches nothing
def count_summaries(grid: TextGrid, rows: range, numeric: list[int]) -> int:
    """How many of these rows, at their end, sum up the others."""
    tail = rows[2:][-MOST_ROWS:]
    if not numeric or not tail:
        return 0
    if BARE_TOTAL.fullmatch(grid.rows[tail[-1]].replace(JOINT, " ").strip()):
        return 1 + count_summaries(grid, rows[:-1], numeric)
    for mark in numerals.MARKS:
        closing = [_row(grid, row, numeric, mark) for row in tail]
        some = _numbers(grid, rows[:-MOST_ROWS][-50:] or rows[:2], numeric, mark)
        if not any(row.claims or _stands_out(row, some) for row in closing):
            continue  # which spares an ordinary file the arithmetic
        count = _longest_summary(pd.DataFrame(_numbers(grid, rows, numeric, mark)), closing)
        if count and not _is_a_value(closing[-count], grid, rows[:-count]):
            return count
    return 0


def _stands_out(row: Row, some: Floats) -> bool:
    """Whether most of a row's numbers reach the sum of some records, as totals would."""
    sizes = np.abs(row.values)
    large = (sizes > 0) & (sizes + row.slack >= np.abs(np.nansum(some, axis=0)))
    return bool(2 * large.sum() > (sizes > 0).sum())


def _longest_summary(numbers: pd.DataFrame, closing: list[Row]) -> int:
    """Beside a total or an average, rows such as Min and Max belong to the summary too."""
    for count in range(len(closing), 0, -1):
        records, summary = numbers.iloc[:-count], closing[-count:]
        rest = [row for row in summary if not row.sums_up(records)]
        if len(rest) < count and all(row.is_statistic(records) for row in rest):
            return count
    return 0


def _is_a_value(row: Row, grid: TextGrid, records: range) -> bool:
    """Whether records have the row's label too, as they do where Total is a column's value."""
    words = row.claims or row.words
    return bool(words) and all(
        any(word in grid.rows[r] and word in grid.cells(r) for r in records) for word in words
    )


def _row(grid: TextGrid, row: int, numeric: list[int], mark: str) -> Row:
    cells, ours = grid.cells(row), _picked(grid, row, numeric)
    decimals = np.array([len(re.sub(r"\D", "", cell.partition(mark)[2])) for cell in ours])
    slack = np.where(["e" in cell.lower() for cell in ours], 0, 0.5 * 0.1**decimals)
    amounts = {cell for cell in ours if numerals.is_number(cell)}
    words = [cell for cell in cells if cell not in amounts and not numerals.is_missing(cell)]
    leads = words in ([], [next(filter(None, cells))])
    [values] = _numbers(grid, range(row, row + 1), numeric, mark)
    return Row(values, slack, words, "".join(words) if leads else None)


def _picked(grid: TextGrid, row: int, numeric: list[int]) -> list[str]:
    cells = grid.cells(row)
    return [cells[place] if place < len(cells) else "" for place in numeric]


def _numbers(grid: TextGrid, rows: range, numeric: list[int], mark: str) -> Floats:
    """The numeric columns of these rows, with NaN for any other cell."""
    blocks = []
    for block in (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK)):
        joined = JOINT.join(cell for row in block for cell in _picked(grid, row, numeric))
        others = {f for f in set(numerals.shape(joined).split(JOINT)) if mark not in marks_of(f)}
        blocks.append(numerals.convert(joined, mark, others))
    return np.concatenate(blocks).reshape(len(rows), len(numeric))
