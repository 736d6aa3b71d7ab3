"""CSV and its kin: text with a separator between the cells.

The `csv` module cuts the lines. pandas' reader would fill a short row with missing cells in
silence, and cannot say on which line a record starts.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

import chardet

from maskshap.checks import InputError
from maskshap.files import limits
from maskshap.files.grid import JOINT, Dialect, TextGrid, counted, gather
from maskshap.files.layout import SAMPLE_ROWS, has_amounts, usual_width
from maskshap.files.options import Reading
from maskshap.table.numerals import is_number
from maskshap.table.progress import tracked

# A tie goes to the earlier one, since commas and spaces also occur inside cells.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
SAMPLE = 1_000_000  # characters, in which the dialect shows
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
LINE_END = re.compile(r"\r\n?|\n")
NEEDS_QUOTES = re.compile(r'[\t;|"\r\n]|^ | $')
NO_QUOTES = "If quotes are ordinary characters in this file, pass --quote none."

SELF_DECLARING = ("utf-8-sig", "utf-16", "utf-32")  # a byte-order mark overrules --encoding
WESTERN = (*SELF_DECLARING, "ascii", "utf-8", "utf-16-le", "utf-16-be", "cp1252", "iso8859-1")
# These are on offer only if a whole word lies outside ASCII. Otherwise chardet takes a lone £30
# or Müller for Cyrillic, and Größe for Chinese.
OTHER_SCRIPTS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gbk", "cp949", "cp950")


def read(
    data: bytes, reading: Reading, notes: list[str], progress: bool
) -> tuple[TextGrid, Dialect]:
    """The file's cells, and its dialect but for the decimal mark."""
    text, encoding = _decode(data, reading.encoding, notes)
    start, has_quotes = text[:SAMPLE], reading.quote != "none"
    if re.match(r'<[!?]|<html|<table|\[?\s*\{\s*"|\[\s*\[', start.lstrip(), re.IGNORECASE):
        raise InputError("it holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    announced = re.match(r'"?sep=(.)"?[\r\n]', start)  # Excel's convention
    if reading.separator is not None:
        separator = _character(reading.separator)
    else:
        separator = announced[1] if announced else _find_separator(start, has_quotes)
        if separator != ",":
            notes.append(f"Cells are separated by a {SEPARATORS.get(separator, separator)}.")
    line_end = LINE_END.search(re.sub(r'"[^"]*"', "", start) if has_quotes else start)
    quoted_header = re.match(rf'("[^"]*"{re.escape(separator)}?)+[\r\n]', start)
    dialect = Dialect(
        separator=separator,
        encoding=encoding,
        line_end=line_end[0] if line_end else "\n",
        has_quotes=has_quotes,
        quotes_text=has_quotes and quoted_header is not None,
    )
    grid = gather(_records(text, dialect, progress))
    if reading.quote is None and '"' in text:
        _check_joined_lines(grid, separator, notes)
    return grid, dialect


def _decode(data: bytes, given: str | None, notes: list[str]) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    word = None if data.isascii() else re.search(rb"[\x80-\xff]{4}", data)
    found = chardet.detect(
        data,
        include_encodings=WESTERN + OTHER_SCRIPTS if word else WESTERN,
        max_bytes=word.end() + 500 if word else len(data) + 1,  # many digits would drown the words
        prefer_superset=True,  # or else a late € is a control character of ISO 8859-1
        compat_names=False,
    )["encoding"]
    encoding = found if found in SELF_DECLARING else given or found or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start + 1:,} is not valid {encoding}, so the file is binary, cut short, "
            "damaged or in another encoding. Name the right one with --encoding."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f'there is no text encoding "{given}". Give --encoding one like utf-8 or cp1250.'
        ) from None
    if not given and encoding == "cp1252" and text.isascii():  # chardet's superset of ASCII
        return text, "utf-8"
    if not given and encoding not in (*SELF_DECLARING, "utf-8"):
        notes.append(f"The text is not UTF-8 and was read as {encoding}; --encoding names another.")
    return text, encoding


def _character(separator: str) -> str:
    named = {name: character for character, name in SEPARATORS.items()} | {r"\t": "\t"}
    character = named.get(separator.lower(), separator)
    if len(character) != 1 or character in '"\r\n\0':
        raise InputError(
            f'"{separator}" cannot separate cells. Give --separator one character, tab or space.'
        )
    return character


def _find_separator(start: str, has_quotes: bool) -> str:
    """The separator that cuts the first lines evenly, and best into names above numbers.

    csv.Sniffer and CleverCSV know nothing of titles or decimal commas, and misread such files.
    """
    counts, merits = {}, {}
    for separator in SEPARATORS:
        rows: list[list[str]] = []
        reader = _reader(io.StringIO(start, newline=""), separator, has_quotes, strict=False)
        with suppress(csv.Error):  # the real reading reports it
            rows.extend(islice(filter(any, reader), SAMPLE_ROWS))
        width = usual_width(rows)
        even = [row for row in rows if len(row) == width]
        numbers = any(is_number(cell) for row in even for cell in row[:100])
        if width == 1 or (separator == " " and not numbers):  # prose has spaces too
            continue
        top = rows[: rows.index(even[0]) + 1]
        named = any(len(row) >= max(2, width - 1) and not has_amounts(row) for row in top)
        counts[separator] = len(even)
        merits[separator] = (numbers and named, numbers and separator != " ", separator != " ")
    plausible = [s for s in counts if 2 * counts[s] > max(counts.values())]
    return max(plausible, key=lambda separator: merits[separator], default=",")


def _reader(
    lines: Iterable[str], separator: str, has_quotes: bool, *, strict: bool
) -> Iterator[list[str]]:
    if separator == " ":  # spaces that pad a line's end start no cell
        lines = (re.sub(r"(?<! ) +(?=[\r\n]*\Z)", "", line) for line in lines)
    quote = '"' if has_quotes else None
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _records(text: str, dialect: Dialect, progress: bool) -> Iterator[tuple[int, list[str]]]:
    count, separator = 0, dialect.separator
    total = text.count(dialect.line_end)

    def lines() -> Iterator[str]:
        nonlocal count
        matches = tracked(LINE.finditer(text), "Reading", " lines", total, shown=progress)
        for count, match in enumerate(matches, 1):
            line = match[0]
            if len(line) > SAMPLE and '"' not in line and separator != " ":
                limits.check(line.count(separator), limits.COLUMNS, "columns")
            if "\0" in line:
                raise InputError(
                    f"line {count} holds a NUL byte, so the file is binary or damaged. "
                    "Save it again as CSV or xlsx."
                )
            yield line

    first = 1
    try:
        # Without `strict`, a stray quote would swallow the rows up to the next one.
        for cells in _reader(lines(), separator, dialect.has_quotes, strict=True):
            yield first, cells
            first = count + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell of over {csv.field_size_limit():,} characters, or an unclosed quote"
        elif "end of data" in str(error):
            cause = "a quote that is never closed, so the file may be cut short"
        else:
            cause = "a quote that does not close at the end of its cell"
        advice = f"Correct it, or save it again. {NO_QUOTES}"
        raise InputError(f"line {first} has {cause}.", advice, code="stray-quote") from None


def _check_joined_lines(grid: TextGrid, separator: str, notes: list[str]) -> None:
    """Refuse or note cells of several lines that hold a row's worth of separators.

    Between two ditto marks, the rest of one record and the start of another become a single cell.
    """
    width = usual_width(grid.cells(row) for row in range(min(len(grid), SAMPLE_ROWS)))
    spans = []
    for line, row in zip(grid.lines, grid.rows, strict=True):
        for cell in row.split(JOINT) if "\n" in row or "\r" in row else ():
            if LINE_END.search(cell) and cell.count(separator) >= width - 1:
                spans.append(f"lines {line} to {line + len(LINE_END.findall(row))}")
                edges = cell.strip(" ")[0] + cell.strip(" ")[-1]
                if separator != " " and set(edges) <= {separator, "\r", "\n"}:
                    raise InputError(
                        f"{spans[-1]} would be one record, as a lone quote on each encloses all "
                        f"between them. {NO_QUOTES} If that is one cell, pass --quote double."
                    )
    if spans:
        notes.append(
            f"Quotes join lines that look like records, in {counted(len(spans), 'place')}: "
            f"{', '.join(spans[:5])}. {NO_QUOTES}"
        )


def write(file: BinaryIO, rows: Iterable[Sequence[str]], dialect: Dialect) -> None:
    """Write rows of cells that are ready but for their quotes."""

    def quote(cell: str, separator: str) -> str:
        needed = separator in cell or (dialect.has_quotes and NEEDS_QUOTES.search(cell))
        usual = dialect.quotes_text and cell and not is_number(cell)
        blank = not cell and dialect.separator == " "
        return '"' + cell.replace('"', '""') + '"' if needed or usual or blank else cell

    writer = codecs.getwriter(dialect.encoding)(file)
    for row in rows:
        separator = dialect.separator if len(row) > 1 else ","  # as one column will be read
        writer.write(separator.join(quote(cell, separator) for cell in row) + dialect.line_end)
