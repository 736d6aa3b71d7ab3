"""From a file to a table: bytes, then a grid of text, then its layout, then values."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.files import delimited, limits, parquet, values
from maskshap.files.grid import JOINT, Dialect, Format, Grid
from maskshap.files.layout import find_layout, has_amounts
from maskshap.files.options import Reading
from maskshap.files.values import Column
from maskshap.table.numerals import is_missing, is_number

ZIP, PARQUET, GZIP, OLD_EXCEL = b"PK\x03\x04", b"PAR1\x15", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    """A table, and what it takes to write a part of it back as it was."""

    frame: pd.DataFrame
    name: str  # of the file
    notes: list[str]  # what was assumed
    dialect: Dialect
    written: dict[str, str]  # each column's cells as the file has them, joined
    percent: frozenset[str]
    padded: dict[str, int]  # the width of whole numbers that are written like 007
    stored: dict[str, Any]  # a Parquet file's own columns
    strays: dict[str, str]  # numbers that a few words made text: the cell, and the cure
    other_sheets: list[str]
    unread: list[str]  # a phrase for all else in the file that can hold data

    def refuse_strays(self, names: Iterable[Any]) -> None:
        """Refuse these columns, such as targets, if a stray word made their numbers text."""
        if faults := [self.strays[name] for name in names if name in self.strays]:
            raise InputError(f"In {self.name}, " + " And ".join(faults), code="stray-words")


@dataclass(frozen=True)
class Cells:
    """A file's columns, as text."""

    columns: list[Column]
    row_names: list[str] | None
    dialect: Dialect
    unread: list[str]
    other_sheets: list[str] = field(default_factory=list)
    stored: dict[str, Any] = field(default_factory=dict)


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    footer: int | None = None,
    missing: str | Iterable[str] = (),
    text: str | Iterable[str] = (),
    number: str | Iterable[str] = (),
    quote: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, text, xlsx or Parquet file as people save it.

    What was assumed is listed in `attrs["notes"]`, and `attrs["source"]` is the file's name.
    A file that could be read in two ways is refused with the argument that settles it:

    - `sheet`, `separator`, `decimal` ("." or ",") and `encoding`.
    - `header`: the line of the column names, counted from 1, or 0 if there is none.
    - `footer`: how many rows at the end, not counting empty ones, are no records.
    - `missing`: more marks of a missing cell, such as "-999".
    - `text`: columns to read as text, whatever they hold.
    - `number`: columns to read as numbers. Any other cell in them is missing.
    - `quote`: "none" if a double quote is an ordinary character, "double" if it encloses cells.
    """
    lists = _listed(text), _listed(missing), _listed(number)
    reading = Reading(sheet, separator, decimal, encoding, header, footer, *lists, quote)
    table = load(Path(path), reading, progress=False)
    table.frame.attrs.update(notes=table.notes, source=table.name)
    return table.frame


def load(
    path: Path, reading: Reading, *, text_if_present: Iterable[str] = (), progress: bool = True
) -> Table:
    """The table in a file. The columns in `text_if_present` are read as text, if it has them."""
    try:
        return _load(path, _checked(reading), text_if_present, progress)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except InputError as error:
        raise InputError(f"Cannot read {path.name}: {error}", code=error.code) from error.__cause__


def _checked(reading: Reading) -> Reading:
    if reading.decimal not in (None, ".", ","):
        raise InputError(f'decimal = {reading.decimal!r} is not allowed. Use "." or ",".')
    if reading.quote not in (None, "double", "none"):
        raise InputError(f'quote = {reading.quote!r} is not allowed. Use "double" or "none".')
    header, footer = reading.header, reading.footer
    return replace(
        reading,
        header=None if header is None else checks.whole(header, "header", least=0),
        footer=None if footer is None else checks.whole(footer, "footer", least=0),
        missing=_listed(reading.missing),
    )


def _load(path: Path, reading: Reading, text_if_present: Iterable[str], progress: bool) -> Table:
    notes: list[str] = []
    cells = _cells(_bytes(path), reading, notes, progress)
    written = {column.name: column.joined for column in cells.columns}
    text = [checks.find(name, written, "column") for name in _listed(reading.text)]
    number = [checks.find(name, written, "column") for name in _listed(reading.number)]
    if both := [name for name in text if name in number]:
        raise InputError(f"{quoted(both)} is named by both --text and --number. Choose one.")
    typed = {name: parquet.typed(column) for name, column in cells.stored.items()}
    typed = {n: each for n, each in typed.items() if each is not None and n not in text + number}
    reading = replace(reading, text=(*text, *text_if_present, *typed), number=tuple(number))
    separator = cells.dialect.separator if cells.dialect.format == Format.TEXT else ""
    parsed = values.parse(cells.columns, reading, separator, notes, progress=progress)
    frame = pd.DataFrame(parsed.columns | typed)
    if cells.row_names:
        frame.index = pd.Index(cells.row_names)
    return Table(
        frame=frame,
        name=path.name,
        notes=notes,
        dialect=replace(cells.dialect, decimal=parsed.decimal),
        written=written,
        percent=parsed.percent,
        padded=parsed.padded,
        stored=cells.stored,
        strays=parsed.strays,
        other_sheets=cells.other_sheets,
        unread=cells.unread,
    )


def _listed(words: object) -> tuple[str, ...]:
    if isinstance(words, str) or not isinstance(words, Iterable):
        return (str(words).strip(),)
    return tuple(str(word).strip() for word in words)


def _bytes(path: Path) -> bytes:
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes")
    with path.open("rb") as file:
        data = file.read(-1 if path.is_file() else limits.FILE_BYTES + 1)  # a pipe has no size
    limits.check(len(data), limits.FILE_BYTES, "bytes")
    return data


def _cells(data: bytes, reading: Reading, notes: list[str], progress: bool) -> Cells:
    if data.startswith(OLD_EXCEL):
        raise InputError("it is an old .xls workbook, or has a password. Save it as plain xlsx.")
    if data.startswith(GZIP):
        raise InputError("it is binary, packed with gzip. Unpack it first.")
    plain = Dialect(separator=";" if reading.decimal == "," else ",")
    if data.startswith(ZIP):
        from maskshap.files import workbook  # openpyxl is slow to import

        sheet = workbook.read(data, reading.sheet, reading.decimal or ".", notes, progress)
        dialect = replace(plain, format=Format.XLSX, sheet=sheet.name)
        cells = _in_grid(sheet.grid, dialect, reading, notes)
        return replace(cells, other_sheets=sheet.others, unread=cells.unread + sheet.unread)
    if reading.sheet is not None:
        raise InputError("it is not an xlsx workbook, so it has no sheets. Leave out --sheet.")
    if data.startswith(PARQUET):
        return _in_parquet(data, replace(plain, format=Format.PARQUET), reading, notes, progress)
    grid, dialect = delimited.read(data, reading, notes, progress)
    del data  # the grid holds the same text
    return _in_grid(grid, dialect, reading, notes)


def _in_parquet(
    data: bytes, dialect: Dialect, reading: Reading, notes: list[str], progress: bool
) -> Cells:
    if reading.header not in (None, 1) or reading.footer:
        raise InputError("a Parquet file has no title or footer. Leave out --header and --footer.")
    contents = parquet.read(data, reading.decimal or ".", progress)
    lines = range(1, len(contents.stored[0]) + 1)
    pairs = list(zip(contents.header, contents.texts, strict=True))
    columns, row_names = _named(pairs, lines, notes, has_header=True)
    arrays = contents.stored[-len(columns) :]  # row names come first
    stored = {column.name: array for column, array in zip(columns, arrays, strict=True)}
    return Cells(columns, row_names, dialect, contents.unread, stored=stored)


def _in_grid(grid: Grid, dialect: Dialect, reading: Reading, notes: list[str]) -> Cells:
    layout = find_layout(grid, reading.header, reading.footer, reading.missing, notes)
    joined = grid.columns(layout.records, layout.width)
    lines = grid.lines[layout.records.start : layout.records.stop]
    header = (layout.header or [""] * layout.width)[: layout.width]
    if len(header) < layout.width and _is_blank(joined[-1]):
        header.append("")
    elif len(header) < layout.width:
        if not _are_row_names(joined[0]):
            raise InputError(
                f"line {lines[0]} has {layout.width} cells, but the header has {len(header)}. "
                "Name every column, or give --separator or --header."
            )
        header.insert(0, "")
    pairs = [pair for pair in zip(header, joined, strict=True) if pair[0] or not _is_blank(pair[1])]
    columns, row_names = _named(pairs, lines, notes, has_header=bool(layout.header))
    return Cells(columns, row_names, dialect, _unread(grid, layout.outside, dialect))


def _unread(grid: Grid, outside: list[int], dialect: Dialect) -> list[str]:
    """What the rows that were left out could give away. In a text file, words get only a note."""
    if numbered := [row for row in outside if has_amounts(grid.cells(row))]:
        return [f"numbers outside the table, from line {grid.lines[numbered[0]]}"]
    if outside and dialect.format == Format.XLSX:
        return [f"text outside the table, from line {grid.lines[outside[0]]}"]
    return []


def _named(
    pairs: list[tuple[str, str]], lines: Sequence[int], notes: list[str], *, has_header: bool
) -> tuple[list[Column], list[str] | None]:
    """The named columns, and the row names unless they only count the rows."""
    row_names = None
    if has_header and len(pairs) > 1 and not pairs[0][0] and _are_row_names(pairs[0][1]):
        row_names = [cell.strip() for cell in pairs.pop(0)[1].split(JOINT)]
        notes.append("The first column has no name and holds row names, which are not data.")
        first = 0 if row_names[0] == "0" else 1
        if all(name == str(number) for number, name in enumerate(row_names, first)):
            row_names = None
    names = _distinct([name for name, _ in pairs], notes)
    return [Column(n, cells, lines) for n, (_, cells) in zip(names, pairs, strict=True)], row_names


def _is_blank(joined: str) -> bool:
    return not joined.replace(JOINT, "").strip()


def _are_row_names(joined: str) -> bool:
    """Whether the cells all differ, and are words or whole numbers."""
    cells = [cell.strip() for cell in joined.split(JOINT)]
    return len({*cells}) == len(cells) and all(
        cell.isdigit() or not (is_number(cell) or is_missing(cell)) for cell in cells
    )


def _distinct(header: list[str], notes: list[str]) -> list[str]:
    """Names that can be typed: on one line, composed, present and all different."""
    tidy = [unicodedata.normalize("NFC", " ".join(name.split())) for name in header]
    names: list[str] = []
    made: list[str] = []
    for place, name in enumerate(tidy, 1):
        if not name or name in names:
            name = f"{name}_{place}" if name else f"V{place}"
            while name in tidy or name in names:
                name += "_"
            made.append(name)
        names.append(name)
    if made:
        notes.append(f"Columns with no name of their own were named {quoted(made, 5)}.")
    return names
