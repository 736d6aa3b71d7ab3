"""A file's cells as text, before anything is known of headers or numbers."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from maskshap.files import limits
from maskshap.table import numerals

# Rows and columns are held as single strings with this between the cells. A string for each
# cell would take five times the memory.
JOINT = numerals.JOINT


class Format(StrEnum):
    TEXT = "text"
    XLSX = "xlsx"
    PARQUET = "Parquet"


@dataclass(frozen=True)
class Dialect:
    """How a file was saved. One that is not text has the defaults of a plain CSV file."""

    format: Format = Format.TEXT
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    line_end: str = "\n"
    has_quotes: bool = True  # or else a double quote is a character like any other
    quotes_text: bool = False
    sheet: str | None = None


@dataclass(frozen=True)
class TextGrid:
    """The rows that are not empty, and the line on which each starts."""

    rows: list[str]
    lines: Sequence[int]
    after_gap: frozenset[int]  # the rows that have an empty row above them

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, row: int) -> list[str]:
        return [cell.strip() for cell in self.rows[row].split(JOINT)]

    def columns(self, rows: range, width: int) -> list[str]:
        """The joined columns of rows that all have this width."""
        step = 1 + 100_000 // width
        parts: list[list[str]] = [[] for _ in range(width)]
        for start in rows[::step]:
            cells = JOINT.join(self.rows[start : min(start + step, rows.stop)]).split(JOINT)
            for column, part in enumerate(parts):
                part.append(JOINT.join(cells[column::width]))
        return [JOINT.join(part) for part in parts]


def gather(records: Iterable[tuple[int, Sequence[str]]]) -> TextGrid:
    """The grid of (line, cells) pairs."""
    rows: list[str] = []
    lines, after_gap, count = array("q"), set(), 0
    for line, cells in records:
        count += len(cells) or 1
        limits.check(count, limits.CELLS, "cells")
        limits.check(len(cells), limits.COLUMNS, "columns")
        if any(map(str.strip, cells)):
            rows.append(JOINT.join(cells))
            lines.append(line)
        else:
            after_gap.add(len(rows))
    return TextGrid(rows, lines, frozenset(after_gap))


def excerpt(text: str) -> str:
    """The start of a cell or a line, in quotes, for a message."""
    words = " ".join(text.replace(JOINT, " ").split())
    return f'"{words}"' if len(words) <= 50 else f'"{words[:47]}..."'


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
