"""CSV and its kin: text with a separator between the cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from maskshap.checks import InputError
from maskshap.tables import limits
from maskshap.tables.encoding import SAMPLE, find_encoding
from maskshap.tables.grid import Dialect, Grid, gather
from maskshap.tables.layout import usual_width
from maskshap.tables.numerals import is_number

# A tie goes to the earlier one, since commas and spaces also occur inside cells.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
NUL_PADDING = re.compile(r'(?<=[^\W\d])\0+(?=[\t;|,"\r\n])')  # fixed-width exports leave it
NEEDS_QUOTES = re.compile(r'[\t;|"\r\n]|^ | $')


def read(
    data: bytes, separator: str | None, encoding: str | None, notes: list[str]
) -> tuple[Grid, Dialect]:
    """The file's cells, and its dialect but for the decimal mark."""
    encoding, bom = find_encoding(data, encoding, notes)
    start = data[: 16 * SAMPLE].decode(encoding, errors="ignore").removeprefix("\ufeff")
    if re.match(r'\s*(<[!?]|<html|<table|\[?\s*\{\s*"|\[\s*\[)', start, re.IGNORECASE):
        raise InputError("it holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    announced = re.match(r'"?sep=(.)"?[\r\n]', start)  # Excel's convention
    if separator is not None:
        separator = _character(separator)
    else:
        separator = announced[1] if announced else max(SEPARATORS, key=lambda s: _fit(start, s))
        if separator != ",":
            notes.append(f"Cells are separated by a {SEPARATORS.get(separator, separator)}.")
    text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    text.read(1 if bom else 0)
    line_end = re.search(r"\r\n|\r|\n", re.sub(r'"[^"]*"', "", start))
    dialect = Dialect(
        separator=separator,
        encoding=encoding,
        bom=bom,
        line_end=line_end[0] if line_end else "\n",
        quotes_text=re.match(rf'("[^"]*"{re.escape(separator)}?)+[\r\n]', start) is not None,
    )
    return gather(_records(text, separator)), dialect


def _character(separator: str) -> str:
    named = {name: character for character, name in SEPARATORS.items()} | {r"\t": "\t"}
    character = named.get(separator.lower(), separator)
    if len(character) != 1 or character in '"\r\n\0':
        raise InputError(
            f'"{separator}" cannot separate cells. Give --separator one character, tab or space.'
        )
    return character


def _fit(start: str, separator: str) -> float:
    """How well a separator cuts the first lines: into rows of one width, and into numbers."""
    rows: list[list[str]] = []
    lines = io.StringIO(start, newline="")
    with suppress(csv.Error):  # the real reading reports it
        rows.extend(islice(filter(None, _reader(lines, separator, strict=False)), 200))
    width = usual_width(rows)
    even = [row[:100] for row in rows if len(row) == width]
    cells = [cell for row in even for cell in row if cell]
    numbers = sum(map(is_number, cells)) / max(1, len(cells))
    # Any text is one even column, and prose has spaces, so evenness alone says less for those.
    evenness = 0.04 if separator == " " else 0.05 if width == 1 else 0.2
    return len(even) * (evenness + numbers)


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    if separator == " ":  # spaces that pad a line's end start no cell
        lines = (re.sub(r"(?<! ) +(?=[\r\n]*\Z)", "", line) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(text: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    count = 0

    def lines() -> Iterator[str]:
        nonlocal count
        for count, line in enumerate(text, 1):
            if len(line) > SAMPLE and '"' not in line and separator != " ":
                limits.check(line.count(separator), limits.COLUMNS, "columns")
            if "\0" in line and "\0" in (line := NUL_PADDING.sub("", line)):
                raise InputError(
                    f"line {count} holds a NUL byte, so the file is binary or damaged. "
                    "Save it again as CSV or xlsx."
                )
            yield line

    first = 1
    try:
        # Without `strict`, a stray quote would swallow the rows up to the next one.
        for cells in _reader(lines(), separator, strict=True):
            yield first, cells
            first = count + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell of over {csv.field_size_limit():,} characters, or an unclosed quote"
        elif "end of data" in str(error):
            cause = "a quote that is never closed, so the file may be cut short"
        else:
            cause = "a quote that does not close at the end of its cell"
        raise InputError(f"line {first} has {cause}. Correct it, or save it again.") from None


def write(file: BinaryIO, rows: Iterable[Sequence[str]], dialect: Dialect) -> None:
    """Write rows of cells that are ready but for their quotes."""

    def quote(cell: str) -> str:
        needed = dialect.separator in cell or NEEDS_QUOTES.search(cell)
        usual = not is_number(cell) if cell and dialect.quotes_text else False
        blank = not cell and dialect.separator == " "
        return '"' + cell.replace('"', '""') + '"' if needed or usual or blank else cell

    if dialect.bom:
        file.write("\ufeff".encode(dialect.encoding))
    for row in rows:
        line = dialect.separator.join(map(quote, row)) + dialect.line_end
        file.write(line.encode(dialect.encoding))
