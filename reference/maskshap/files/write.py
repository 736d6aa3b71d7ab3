"""Writing a table the way that its source was saved."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import InputError
from maskshap.files import delimited, parquet
from maskshap.files.atomic import inert
from maskshap.files.grid import JOINT, Dialect, Format
from maskshap.files.options import Reading
from maskshap.files.read import Table
from maskshap.table.describe import LARGEST_EXACT, Series, holds_numbers
from maskshap.table.numerals import is_missing, is_number, plain_value, spell
from maskshap.table.progress import tracked

Cell: TypeAlias = str | float | None
Rows: TypeAlias = NDArray[np.intp]  # positions in the source

TEXT_SUFFIXES = ("", ".csv", ".tsv", ".tab", ".txt", ".dat", ".data")


def check_output(out: Path, source: Table, names: Sequence[str]) -> Dialect:
    """The dialect of `out`, once its format proves able to hold these columns of the source."""
    if out.suffix.lower() == ".parquet":
        parquet.require_pyarrow()
        return Dialect(format=Format.PARQUET)
    dialect = _dialect_for(out, source.dialect)
    if dialect.format == Format.XLSX:
        from maskshap.files import workbook  # openpyxl is slow to import

        workbook.check_fit(len(source.frame), {n: source.written.get(n, "") for n in names})
    return dialect


def _dialect_for(out: Path, source: Dialect) -> Dialect:
    """The source's dialect, as far as the name of the new text file or workbook allows."""
    suffix = out.suffix.lower()
    if suffix == ".xlsx":
        return Dialect(format=Format.XLSX, sheet=source.sheet or "Sheet1")
    if suffix not in TEXT_SUFFIXES:
        raise InputError(
            f"Cannot write {suffix} files. End the name in .csv, .tsv, .txt, .xlsx or .parquet."
        )
    dialect = replace(source, format=Format.TEXT, sheet=None)
    if suffix == ".tsv" and source.separator != "\t":
        return replace(dialect, separator="\t", has_quotes=True)  # a cell may hold a tab
    return dialect


def reading_of(dialect: Dialect) -> Reading:
    """How to read a file that was written in this dialect, with nothing left to guess."""
    return Reading(
        separator=dialect.separator,
        decimal=dialect.decimal,
        encoding=dialect.encoding,
        header=1,
        footer=0,
        quote="double" if dialect.has_quotes else "none",
    )


def write_frame(
    file: BinaryIO,
    source: Table,
    frame: pd.DataFrame,
    dialect: Dialect,
    *,
    untouched: Collection[str] = (),
    order: Sequence[int] | NDArray[Any] | None = None,
    fractions: bool = False,
) -> None:
    """Write a frame that has a row for each row of the source, and in the same order.

    `order` gives the positions of the rows to write. A column in `untouched` is written as the
    source has it, whatever the frame holds. In the others, whole numbers have no ".0",
    unless `fractions` asks that floats stay floats.
    """
    if len(frame) != len(source.frame):
        raise ValueError(f"The frame has {len(frame)} rows, and its source {len(source.frame)}.")
    rows = np.arange(len(frame)) if order is None else np.asarray(order, dtype=np.intp)
    columns = {
        name: None if name in untouched else _tidy(frame[name].iloc[rows], fractions)
        for name in frame.columns
    }
    if dialect.format == Format.PARQUET:
        typed = {
            n: _of_one_type(source, n, rows) if new is None else new for n, new in columns.items()
        }
        kept = [name for name, new in columns.items() if new is None]
        parquet.write(file, typed, source.stored, kept, rows)
    elif dialect.format == Format.XLSX:
        from maskshap.files import workbook  # openpyxl is slow to import

        values = [
            _shown_alike(source, n, rows) if v is None else _cells(v) for n, v in columns.items()
        ]
        workbook.write(file, _records(list(columns), values, len(rows)), dialect.sheet)
    else:
        texts = [_texts(source, name, new, rows, dialect) for name, new in columns.items()]
        header = [_harmless(name) for name in columns]
        delimited.write(file, _records(header, texts, len(rows)), dialect)


def _records(header: list[str], columns: Sequence[Iterable[Any]], count: int) -> Iterator[Any]:
    records = tracked(zip(*columns, strict=True), "Writing", " rows", count, shown=True)
    return chain([header], map(_not_empty, records))


def _not_empty(record: Sequence[Cell]) -> Sequence[Cell]:
    """Readers skip an empty row, so a record of nothing but gaps spells out its first."""
    return record if any(cell not in (None, "") for cell in record) else ["NA", *record[1:]]


def _tidy(cells: Series, fractions: bool) -> Series:
    """The column, as integers if it holds whole numbers."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and not cells.dtype.ordered:
        cells = cells.astype(object)
    if not holds_numbers(cells) or cells.dtype.kind in "biu":
        return cells
    if pd.api.types.infer_dtype(cells) == "integer":  # which floats could merge
        return cells
    numbers = cells.where(cells.notna(), np.nan).astype(float)
    present = numbers.dropna()
    whole = ((present == present.round()) & (present.abs() <= LARGEST_EXACT)).all()
    return numbers.astype("Int64") if whole and not fractions else numbers


def _cells(cells: Series) -> list[Cell]:
    """Numbers as numbers, gaps as None, and all else as text."""
    values = cells.astype(str) if cells.dtype.kind == "M" else cells
    pairs = zip(values.astype(object).tolist(), cells.isna().tolist(), strict=True)
    return [None if gap else _cell(value) for value, gap in pairs]


def _cell(value: object) -> Cell:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float):
        return float(value)
    if isinstance(value, int | np.integer) and abs(int(value)) <= LARGEST_EXACT:
        return int(value)
    return str(value)


def _as_written(source: Table, name: str, rows: Rows) -> list[str]:
    cells = source.written[name].split(JOINT)
    return [cells[row] for row in rows.tolist()]


def _shown_alike(source: Table, name: str, rows: Rows) -> list[Cell]:
    """An untouched column, with a number wherever that looks the same. 5% and 250.00 stay text."""
    cells, mark = _as_written(source, name, rows), source.dialect.decimal
    if not holds_numbers(source.frame[name]):
        return [cell or None for cell in cells]
    shown: list[Cell] = []
    for cell, value in zip(cells, source.frame[name].iloc[rows].tolist(), strict=True):
        number = plain_value(cell, mark)
        same = number is not None and (number == value or pd.isna(value))  # 1.234 may be 1234
        shown.append(number if same else cell or None)
    if mark == "," and any(isinstance(cell, str) and is_number(cell) for cell in shown):
        return [cell or None for cell in cells]  # 2,50 cannot be read beside the number 2.5
    return shown


def _of_one_type(source: Table, name: str, rows: Rows) -> list[Cell]:
    """An untouched column for Parquet: numbers and gaps, or else text."""
    cells = _shown_alike(source, name, rows)
    if not holds_numbers(source.frame[name]) or any(
        isinstance(cell, str) and not is_missing(cell) for cell in cells
    ):
        return [cell or None for cell in _as_written(source, name, rows)]
    return [None if isinstance(cell, str) else cell for cell in cells]


def _texts(
    source: Table, name: str, new: "Series | None", rows: Rows, dialect: Dialect
) -> Iterable[str]:
    if new is None:
        cells = _as_written(source, name, rows)
        return cells if holds_numbers(source.frame[name]) else map(_harmless, cells)
    unit = "%" if name in source.percent else ""
    width = source.padded.get(name, 0)

    def text(cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return _harmless(cell or "")
        digits = f"{cell:0{width}}" if isinstance(cell, int) else spell(cell, dialect.decimal)
        return digits + unit

    return map(text, _cells(new))


def _harmless(cell: str) -> str:
    defused = inert(cell)
    return cell if defused == cell or is_number(cell) else defused
