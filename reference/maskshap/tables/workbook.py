"""xlsx workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell

from maskshap import checks
from maskshap.checks import InputError
from maskshap.tables import limits
from maskshap.tables.grid import JOINT, Grid, excerpt, gather
from maskshap.tables.numerals import is_number, spell

MOST_ROWS, LONGEST_TEXT = 1_048_576, 32_767  # the format's own limits
DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")


def read(data: bytes, sheet: str | None, decimal: str) -> tuple[Grid, str, list[str]]:
    """One sheet's cells, its name, and the names of the other sheets that hold anything."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        limits.check(unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # of styles and extensions, not of values
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            with closing(book):
                return _read_sheet({page.title: page for page in book.worksheets}, sheet, decimal)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own
        raise InputError(
            "it is a zip archive, but not a whole xlsx workbook: it is cut short, damaged or of "
            "another format. Save it again as xlsx or CSV."
        ) from error


def _read_sheet(
    pages: dict[str, Any], sheet: str | None, decimal: str
) -> tuple[Grid, str, list[str]]:
    starts = {
        name: list(islice((cells for _, cells in _records(page, decimal) if cells), 50))
        for name, page in pages.items()
    }

    def promise(name: str) -> tuple[bool, bool, bool]:
        records = sum(len(cells) > 1 and any(map(is_number, cells)) for cells in starts[name])
        return bool(starts[name]), pages[name].sheet_state == "visible", records > 1

    chosen = max(pages, key=promise) if sheet is None else checks.find(sheet, pages, "sheet")
    grid = gather(_records(pages[chosen], decimal))
    joints = max((row.count(JOINT) for row in grid.rows), default=0)
    limits.check(len(grid) * (joints + 1), limits.CELLS, "cells")
    even = [row + JOINT * (joints - row.count(JOINT)) for row in grid.rows]
    return replace(grid, rows=even), chosen, [n for n in pages if n != chosen and starts[n]]


def _records(page: Any, decimal: str) -> Iterator[tuple[int, list[str]]]:
    page.reset_dimensions()  # some programs state too few rows, and openpyxl believes them
    count = 0
    for line, values in enumerate(page.iter_rows(values_only=True), 1):
        count += len(values)
        limits.check(line, MOST_ROWS, "rows in a sheet")
        limits.check(count, limits.CELLS, "cells")
        cells = ["" if value is None else _text(value, decimal) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        yield line, cells


def _text(value: object, decimal: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e16 else spell(value, decimal)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def write(
    file: BinaryIO, rows: Iterable[Sequence[str | float | None]], count: int, sheet: str
) -> None:
    """Write `count` rows as the only sheet of a new workbook."""
    if count > MOST_ROWS:
        raise InputError(f"A sheet holds {MOST_ROWS:,} rows, not {count:,}. Write a CSV file.")
    book = openpyxl.Workbook(write_only=True)
    page = book.create_sheet(sheet)
    with closing(page):
        for row in rows:
            page.append([None if value is None else _cell(page, value) for value in row])
    packed = io.BytesIO()  # a zip archive that meets a full disk complains again when collected
    book.save(packed)
    file.write(packed.getbuffer())


def _cell(page: Any, value: str | float) -> Cell:
    if not isinstance(value, str):
        cell = WriteOnlyCell(page, repr(value))  # given a float, openpyxl drops the 17th digit
        cell.data_type = "n"
        return cell
    if len(value) > LONGEST_TEXT or ILLEGAL_CHARACTERS_RE.search(value):
        raise InputError(
            f"xlsx cannot hold {excerpt(value)}: it is too long, or has control characters. "
            "Write a CSV file."
        )
    if DATE.fullmatch(value):
        with suppress(ValueError):
            cell = WriteOnlyCell(page, datetime.fromisoformat(value))
            cell.number_format = "yyyy-mm-dd hh:mm:ss" if " " in value else "yyyy-mm-dd"
            return cell
    cell = WriteOnlyCell(page, value)
    cell.data_type = "s"  # or else text that starts with = becomes a formula
    return cell
