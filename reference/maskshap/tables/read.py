"""From a file to a table: bytes, then a grid of text, then its layout, then values."""

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.tables import delimited, limits, values
from maskshap.tables.grid import JOINT, Dialect, Grid
from maskshap.tables.layout import Layout, find_layout
from maskshap.tables.numerals import is_missing, is_number
from maskshap.tables.options import Reading
from maskshap.tables.values import Column

ZIP, GZIP, OLD_EXCEL = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    """A table, and what it takes to write a part of it back as it was."""

    frame: pd.DataFrame
    name: str  # of the file
    notes: list[str]  # what was assumed
    dialect: Dialect
    written: dict[str, str]  # each column's cells as the file has them, joined
    percent: frozenset[str]
    other_sheets: list[str]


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
) -> pd.DataFrame:
    """Read a CSV, TSV, text or xlsx file as people save it.

    What was assumed is listed in `attrs["notes"]`, and `attrs["source"]` is the file's name.
    A file that could be read in two ways is refused with the argument that settles it:

    - `sheet`, `separator`, `decimal` ("." or ",") and `encoding`.
    - `header`: the line of the column names, counted from 1, or 0 if there is none.
    - `footer`: how many rows at the end, not counting empty ones, are no records.
    - `missing`: more marks of a missing cell, such as "-999".
    - `text`: columns to read as text, whatever they hold.
    """
    reading = Reading(
        sheet, separator, decimal, encoding, header, footer, _listed(text), _listed(missing)
    )
    table = load(Path(path), reading)
    table.frame.attrs.update(notes=table.notes, source=table.name)
    return table.frame


def load(path: Path, reading: Reading, *, text_if_present: Iterable[str] = ()) -> Table:
    """The table in a file. The columns in `text_if_present` are read as text, if it has them."""
    try:
        return _load(path, reading, text_if_present)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except InputError as error:
        raise InputError(f"Cannot read {path.name}: {error}") from error.__cause__


def _load(path: Path, reading: Reading, text_if_present: Iterable[str]) -> Table:
    decimal, header, footer = reading.decimal, reading.header, reading.footer
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal = {decimal!r} is not allowed. Use "." or ",".')
    header = None if header is None else checks.whole(header, "header", least=0)
    footer = None if footer is None else checks.whole(footer, "footer", least=0)
    marks, text = list(_listed(reading.missing)), _listed(reading.text)
    notes: list[str] = []

    grid, dialect, other_sheets = _grid(path, reading, notes)
    layout = find_layout(grid, header, footer, marks, notes)
    columns, row_names = _columns(grid, layout, notes)
    del grid  # the columns hold the same text
    written = {column.name: column.joined for column in columns}
    parsed = values.parse(
        columns,
        decimal=decimal,
        separator=dialect.separator if dialect.sheet is None else "",
        missing=marks,
        text={*text_if_present, *(checks.find(name, written, "column") for name in text)},
        notes=notes,
    )
    frame = pd.DataFrame(parsed.columns, index=row_names)
    dialect = replace(dialect, decimal=parsed.decimal)
    return Table(frame, path.name, notes, dialect, written, parsed.percent, other_sheets)


def _listed(words: object) -> tuple[str, ...]:
    if isinstance(words, str) or not isinstance(words, Iterable):
        return (str(words).strip(),)
    return tuple(str(word).strip() for word in words)


def _grid(path: Path, reading: Reading, notes: list[str]) -> tuple[Grid, Dialect, list[str]]:
    sheet, decimal = reading.sheet, reading.decimal
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes")
    with path.open("rb") as file:
        data = file.read(-1 if path.is_file() else limits.FILE_BYTES + 1)  # a pipe has no size
    limits.check(len(data), limits.FILE_BYTES, "bytes")
    if data.startswith(OLD_EXCEL):
        raise InputError("it is an old .xls workbook, or has a password. Save it as plain xlsx.")
    if data.startswith(GZIP):
        raise InputError("it is binary, packed with gzip. Unpack it first.")
    if not data.startswith(ZIP):
        if sheet is not None:
            raise InputError("it is not an xlsx workbook, so it has no sheets. Leave out --sheet.")
        return *delimited.read(data, reading.separator, reading.encoding, notes), []

    from maskshap.tables import workbook  # openpyxl is slow to import

    grid, chosen, others = workbook.read(data, sheet, decimal or ".")
    if others and sheet is None:
        notes.append(f'The sheet "{chosen}" was read; --sheet picks from {quoted(others)}.')
    return grid, Dialect(separator=";" if decimal == "," else ",", sheet=chosen), others


def _columns(grid: Grid, layout: Layout, notes: list[str]) -> tuple[list[Column], list[str] | None]:
    """The named columns, and the row names unless they only count the rows."""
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

    row_names = None
    if layout.header and len(pairs) > 1 and not pairs[0][0] and _are_row_names(pairs[0][1]):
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
