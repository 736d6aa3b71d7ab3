"""xlsx workbooks."""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, BinaryIO, TypeAlias

import openpyxl
import pandas as pd
from openpyxl.cell.cell import Cell, WriteOnlyCell

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.files import limits, workbook_parts
from maskshap.files.grid import JOINT, TextGrid, counted, gather
from maskshap.table.numerals import is_number, spell
from maskshap.table.progress import tracked

Place: TypeAlias = tuple[int, int]  # a cell's row and column, from 1

MOST_ROWS, LONGEST_TEXT = 1_048_576, 32_767  # the format's own limits
ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # in XML
ESCAPE = re.compile(r"_x(?!0000|D[89A-F])((?i:[0-9A-F]{4}))_")  # _x000D_ is a carriage return
DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")
# A number format that shows a code, such as 00000, 00000\-0000 or "D-"00000.
CODE_FORMAT = re.compile(r'(?:"[^"]*")?(0+(?:[- /]0+)*)')
SHOWN_DIGITS = 15  # a spreadsheet rounds a number to this many


@dataclass(frozen=True)
class StoredCell:
    """A cell as a workbook has it: its value, its type and how it is shown."""

    value: Any
    data_type: str
    number_format: str = "General"


@dataclass(frozen=True)
class Sheet:
    grid: TextGrid
    name: str
    others: list[str]  # the other sheets that hold any cell
    unread: list[str]  # all else in the workbook that can hold data
    data: bytes

    def stored(self, place: int, lines: Sequence[int], joined: str) -> list[StoredCell | None]:
        """The cells of one column on these lines, or None where `joined` has no text for one."""
        pairs = zip(lines, joined.split(JOINT), strict=True)
        return [self._stored_rows[line - 1][place] if text else None for line, text in pairs]

    @cached_property
    def _stored_rows(self) -> list[list[StoredCell]]:
        """Read again only when an unmasked column goes to another workbook, to spare memory."""
        with _opened(self.data) as book:
            return [
                [StoredCell(cell.value, cell.data_type, cell.number_format) for cell in row]
                for row in _rows(book[self.name])
            ]


def read(data: bytes, sheet: str | None, decimal: str, notes: list[str], progress: bool) -> Sheet:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            limits.check(unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
            with _opened(data) as book:
                name, others = _choose(book, sheet)
                unread = workbook_parts.unread(archive, len(book.worksheets))
                blank: Collection[Place] = ()
                if workbook_parts.FORMULAS in unread:
                    blank = _never_calculated(data, book[name], workbook_parts.is_stale(archive))
                records = _records(book[name], decimal, blank)
                grid = gather(tracked(records, "Reading", " rows", shown=progress))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own
        raise InputError(
            "it is a zip archive, but not a whole xlsx workbook: it is cut short, damaged or of "
            "another format. Save it again as xlsx or CSV."
        ) from error
    if others and sheet is None:
        notes.append(f'The sheet "{name}" was read; --sheet picks from {quoted(others)}.')
    if blank:
        notes.append(
            f"Formulas that were never calculated are missing: {counted(len(blank), 'cell')}, "
            f"from row {min(blank)[0]}. Open the workbook in a spreadsheet, and save it."
        )
    return Sheet(_evened(grid), name, others, unread, data)


@contextmanager
def _opened(data: bytes, *, formulas: bool = False) -> Iterator[Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of styles and extensions, not of values
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=not formulas)
        with closing(book):
            yield book


def _choose(book: Any, sheet: str | None) -> tuple[str, list[str]]:
    """The sheet to read, and the others that hold anything."""
    starts = {
        page.title: list(islice((cells for _, cells in _records(page, ".") if cells), 50))
        for page in book.worksheets
    }

    def promise(name: str) -> tuple[bool, bool, bool]:
        records = sum(len(cells) > 1 and any(map(is_number, cells)) for cells in starts[name])
        return bool(starts[name]), book[name].sheet_state == "visible", records > 1

    chosen = max(starts, key=promise) if sheet is None else checks.find(sheet, starts, "sheet")
    return chosen, [name for name in starts if name != chosen and starts[name]]


def _never_calculated(data: bytes, page: Any, stale: bool) -> set[Place]:
    """The formulas that have no result. A program that cannot calculate stores none, or 0."""
    results = {}
    with _opened(data, formulas=True) as book:
        for formulas, stored in zip(_rows(book[page.title]), _rows(page), strict=True):
            for formula, result in zip(formulas, stored, strict=True):
                # The type "str" with no value is a result too: empty text.
                if formula.data_type == "f" and (result.value or result.data_type != "str"):
                    results[formula.row, formula.column] = result.value
    if stale and not any(results.values()):
        return set(results)
    return {place for place, value in results.items() if value is None}


def _rows(page: Any) -> Iterator[Sequence[Any]]:
    page.reset_dimensions()  # some programs state too few rows, and openpyxl believes them
    count = 0
    for line, row in enumerate(page.iter_rows(), 1):
        count += len(row)
        limits.check(line, MOST_ROWS, "rows in a sheet")
        limits.check(count, limits.CELLS, "cells")
        yield row


def _records(
    page: Any, decimal: str, blank: Collection[Place] = ()
) -> Iterator[tuple[int, list[str]]]:
    for line, row in enumerate(_rows(page), 1):
        cells = ["" if (line, n) in blank else _text(c, decimal) for n, c in enumerate(row, 1)]
        while cells and not cells[-1]:
            cells.pop()
        yield line, cells


def _text(cell: Any, decimal: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0 and abs(value) < 1e16:
        return _digits(int(value), cell.number_format)
    if isinstance(value, float):
        return spell(value, decimal)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return _unescaped(str(value))


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def _digits(number: int, number_format: str) -> str:
    """A whole number, with the zeros and dashes that its format gives it if that shows a code.

    >>> _digits(2134, "00000;@"), _digits(21340001, r"00000\\-0000"), _digits(2134, "#,##0.00")
    ('02134', '02134-0001', '2134')
    """
    if "00" not in number_format or number < 0:
        return str(number)
    sections = number_format.split(";")
    limit = re.match(r"\[<=(\d+)]", number_format)  # as in [<=99999]00000;00000-0000
    section = sections[-1] if limit and number > int(limit[1]) else sections[0]
    code = CODE_FORMAT.fullmatch(re.sub(r'\[.*?]|\\|_.|"(?=[- /]")|(?<="[- /])"', "", section))
    if not code:
        return str(number)
    digits = list(str(number).zfill(code[1].count("0")))
    shown = [digits.pop() if sign == "0" else sign for sign in reversed(code[1])]
    return "".join([*digits, *reversed(shown)])


def _evened(grid: TextGrid) -> TextGrid:
    joints = max((row.count(JOINT) for row in grid.rows), default=0)
    limits.check(len(grid) * (joints + 1), limits.CELLS, "cells")
    return replace(grid, rows=[row + JOINT * (joints - row.count(JOINT)) for row in grid.rows])


def check_fit(frame: pd.DataFrame) -> None:
    """Refuse a table that a sheet cannot hold."""
    if len(frame) >= MOST_ROWS:
        raise InputError(
            f"xlsx cannot hold {len(frame):,} records, but {MOST_ROWS - 1:,}.",
            "Write a CSV or Parquet file.",
        )
    unfit = []
    for name, cells in frame.items():
        texts = [str(name), *map(str, cells.unique() if cells.dtype.kind == "O" else ())]
        if ILLEGAL.search("".join(texts)) or max(map(len, texts)) > LONGEST_TEXT:
            unfit.append(name)
    if unfit:
        raise InputError(
            f"xlsx cannot hold {quoted(unfit)}, where a cell has control characters or over "
            f"{LONGEST_TEXT:,} characters.",
            "Write a CSV or Parquet file.",
        )


def write(file: BinaryIO, rows: Iterable[Sequence[Any]], sheet: str | None) -> None:
    """Write rows that `check_fit` has passed as the only sheet of a new workbook."""
    book = openpyxl.Workbook(write_only=True)
    page = book.create_sheet(sheet)
    with closing(page):
        for row in rows:
            page.append([None if value is None else _cell(page, value) for value in row])
    packed = io.BytesIO()  # a zip archive that meets a full disk complains again when collected
    book.save(packed)
    file.write(packed.getbuffer())


def _cell(page: Any, value: StoredCell | str | float | Decimal) -> Cell:
    stored = value if isinstance(value, StoredCell) else _to_store(value)
    content = stored.value
    if stored.data_type == "n":
        content = str(content)  # given a float, openpyxl drops the 17th digit
    elif isinstance(content, str):
        text = _unescaped(content) if stored is value else content
        content = re.sub(r"_(?=x[0-9A-Fa-f]{4})", "_x005F_", text).replace("\r", "_x000D_")
    cell = WriteOnlyCell(page, content)
    cell.data_type = stored.data_type  # or else text that starts with = becomes a formula
    if stored.number_format != "General":
        cell.number_format = stored.number_format
    return cell


def _to_store(value: str | float | Decimal) -> StoredCell:
    """A new cell. Text is stored as a date if it is one, and looks the same as one."""
    if isinstance(value, Decimal):
        whole, point, decimals = f"{value:f}".partition(".")
        if len(whole + decimals) > SHOWN_DIGITS:
            return StoredCell(f"{value:f}", "s")
        return StoredCell(value, "n", "0" + point + "0" * len(decimals))
    if isinstance(value, bool):
        return StoredCell(value, "b")
    if not isinstance(value, str):
        return StoredCell(value, "n") if math.isfinite(value) else StoredCell(str(value), "s")
    if DATE.fullmatch(value):
        with suppress(ValueError):
            shown = "yyyy-mm-dd hh:mm:ss" if " " in value else "yyyy-mm-dd"
            return StoredCell(datetime.fromisoformat(value), "d", shown)
    return StoredCell(value, "s")
