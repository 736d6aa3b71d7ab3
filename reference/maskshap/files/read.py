"""From a file to a table.

Text and xlsx become a grid of text, in which `layout` finds the records and `values` the numbers.
Parquet has its names and types already.
"""

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.files import delimited, limits, parquet, values
from maskshap.files.grid import JOINT, Dialect, Format, TextGrid
from maskshap.files.layout import TableArea, find_layout, has_amounts
from maskshap.files.options import Reading
from maskshap.files.values import TextColumn
from maskshap.table.numerals import is_missing, is_number

ZIP, PARQUET, GZIP, OLD_EXCEL = b"PK\x03\x04", b"PAR1\x15", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    """A table, and what it takes to write a part of it back as it was."""

    frame: pd.DataFrame
    name: str  # of the file
    dialect: Dialect
    notes: list[str] = field(default_factory=list)  # what was assumed
    written: dict[str, str] = field(default_factory=dict)  # each column's text, joined
    stored: dict[str, Any] = field(default_factory=dict)  # Arrow's arrays, or a sheet's cells
    percent: frozenset[str] = frozenset()  # the columns that have percent signs
    padded: dict[str, int] = field(default_factory=dict)  # the width of numbers such as 007
    strays: dict[str, str] = field(default_factory=dict)  # on numbers that a few words made text
    other_sheets: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # all else in the file that can hold data

    def refuse_strays(self, names: Iterable[Any]) -> None:
        """Refuse these columns, such as targets, if a stray word made their numbers text."""
        if faults := [self.strays[name] for name in names if name in self.strays]:
            raise InputError(f"In {self.name}, " + " And ".join(faults), code="stray-words")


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
        return _load(path, _checked(reading), tuple(text_if_present), progress)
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


def _load(path: Path, reading: Reading, also_text: tuple[str, ...], progress: bool) -> Table:
    data = _bytes(path)
    if data.startswith(OLD_EXCEL):
        raise InputError("it is an old .xls workbook, or has a password. Save it as plain xlsx.")
    if data.startswith(GZIP):
        raise InputError("it is binary, packed with gzip. Unpack it first.")
    if reading.sheet is not None and not data.startswith(ZIP):
        raise InputError("it is not an xlsx workbook, so it has no sheets. Leave out --sheet.")
    plain = Dialect(separator=";" if reading.decimal == "," else ",")
    if data.startswith(PARQUET):
        return _from_parquet(path.name, data, replace(plain, format=Format.PARQUET), reading)

    notes: list[str] = []
    sheet = None
    if data.startswith(ZIP):
        from maskshap.files import workbook  # openpyxl is slow to import

        sheet = workbook.read(data, reading.sheet, reading.decimal or ".", notes, progress)
        grid, dialect = sheet.grid, replace(plain, format=Format.XLSX, sheet=sheet.name)
    else:
        grid, dialect = delimited.read(data, reading, notes, progress)
    layout = find_layout(grid, reading.header, reading.footer, reading.missing, notes)
    unread = _outside_the_table(grid, layout, dialect)
    columns, row_names = _columns(grid, layout, notes)
    del data, grid  # the columns hold the same text

    reading = _with_exact_names(reading, [column.name for column in columns.values()])
    reading = replace(reading, text=reading.text + also_text)
    separator = "" if sheet else dialect.separator
    parsed = values.parse([*columns.values()], reading, separator, notes, progress=progress)
    table = Table(
        pd.DataFrame(parsed.columns, index=row_names),
        path.name,
        replace(dialect, decimal=parsed.decimal),
        notes,
        parsed.written,
        percent=parsed.percent,
        padded=parsed.padded,
        strays=parsed.strays,
        unread=unread,
    )
    if sheet is None:
        return table
    stored = {
        column.name: partial(sheet.stored, place, column.lines, parsed.written[column.name])
        for place, column in columns.items()
    }
    return replace(table, stored=stored, other_sheets=sheet.others, unread=unread + sheet.unread)


def _with_exact_names(reading: Reading, names: list[str]) -> Reading:
    """The reading, with its columns spelt as the file spells them."""
    text = tuple(checks.find(name, names, "column") for name in _listed(reading.text))
    number = tuple(checks.find(name, names, "column") for name in _listed(reading.number))
    if both := [name for name in text if name in number]:
        raise InputError(f"{quoted(both)} is named by both --text and --number. Choose one.")
    return replace(reading, text=text, number=number)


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


def _from_parquet(name: str, data: bytes, dialect: Dialect, reading: Reading) -> Table:
    """Columns keep their types. Only those that --text or --number names are read as text is."""
    if reading.header not in (None, 1) or reading.footer:
        raise InputError("a Parquet file has no title or footer. Leave out --header and --footer.")
    arrow, unread = parquet.read(data)
    notes: list[str] = []
    row_names = None
    if parquet.ROW_NAMES in arrow.column_names and arrow.num_columns > 1:
        row_names = _as_index([*map(str, arrow[parquet.ROW_NAMES].to_pylist())], notes)
        arrow = arrow.drop_columns([parquet.ROW_NAMES])
    stored = dict(zip(_distinct(arrow.column_names, notes), arrow.columns, strict=True))
    reading = _with_exact_names(reading, [*stored])
    typed = {n: parquet.cells_of(cells, reading.missing) for n, cells in stored.items()}

    flagged = []
    for column in dict.fromkeys(reading.text + reading.number):
        texts = typed[column].astype(str).where(typed[column].notna(), "")
        joined = JOINT.join(text.replace(JOINT, "") for text in texts.tolist())
        flagged.append(TextColumn(column, joined, range(1, len(texts) + 1)))
        del stored[column]
    parsed = values.parse(flagged, reading, "", notes, progress=False)
    notes += filter(None, (parquet.note_on_text(column, typed[column]) for column in stored))
    frame = pd.DataFrame(typed | parsed.columns)
    if row_names:
        frame.index = pd.Index(row_names)
    dialect = replace(dialect, decimal=reading.decimal or ".")
    return Table(frame, name, dialect, notes, parsed.written, stored, unread=unread)


def _columns(
    grid: TextGrid, layout: TableArea, notes: list[str]
) -> tuple[dict[int, TextColumn], list[str] | None]:
    """The table's named columns, by their places in the grid, and its row names."""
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
    places = [place for place, name in enumerate(header) if name or not _is_blank(joined[place])]
    row_names = None
    unnamed_first = layout.header and len(places) > 1 and not header[places[0]]
    if unnamed_first and _are_row_names(joined[places[0]]):
        row_names = _as_index([cell.strip() for cell in joined[places.pop(0)].split(JOINT)], notes)
    names = zip(places, _distinct([header[place] for place in places], notes), strict=True)
    return {place: TextColumn(name, joined[place], lines) for place, name in names}, row_names


def _outside_the_table(grid: TextGrid, layout: TableArea, dialect: Dialect) -> list[str]:
    """What the rows that were left out could give away. In a text file, words get only a note."""
    if numbered := [row for row in layout.outside if has_amounts(grid.cells(row))]:
        return [f"numbers outside the table, from line {grid.lines[numbered[0]]}"]
    if layout.outside and dialect.format == Format.XLSX:
        return [f"text outside the table, from line {grid.lines[layout.outside[0]]}"]
    return []


def _as_index(row_names: list[str], notes: list[str]) -> list[str] | None:
    """The row names, unless they only count the rows."""
    notes.append("The first column has no name and holds row names, which are not data.")
    first = 0 if row_names[0] == "0" else 1
    counts_rows = all(name == str(number) for number, name in enumerate(row_names, first))
    return None if counts_rows else row_names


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
