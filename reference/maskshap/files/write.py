"""Writing a table the way that its source was saved."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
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
from maskshap.files.read import Table
from maskshap.table import numerals
from maskshap.table.describe import LARGEST_EXACT, Series, holds_numbers
from maskshap.table.progress import tracked

Cell: TypeAlias = str | float | Decimal | None
Rows: TypeAlias = NDArray[np.intp]  # places among the source's rows

NEW = -1  # in place of a row, for a cell whose value the source does not have
TEXT_SUFFIXES = ("", ".csv", ".tsv", ".tab", ".txt", ".dat", ".data")


def public_part(source: Table) -> Table:
    """The source without its records, or anything that they decided, for a private release.

    One record can decide the encoding, the decimal mark, a percent sign or a width of padding.
    What stays is shown by the header or the schema: the separator, line ends and column types.
    """
    old = source.dialect
    dialect = replace(
        old,
        encoding=old.encoding if old.encoding in delimited.SELF_DECLARING else "utf-8",
        decimal="," if old.separator == ";" else ".",
    )
    types = {name: cells[:0] for name, cells in source.stored.items() if old.format != Format.XLSX}
    return Table(pd.DataFrame(columns=source.frame.columns), source.name, dialect, stored=types)


def check_output(out: Path, source: Table, names: Sequence[str]) -> Dialect:
    """The dialect of `out`, once its format proves able to hold these columns of the source."""
    suffix = out.suffix.lower()
    if suffix == ".parquet":
        parquet.require_pyarrow()
        return Dialect(format=Format.PARQUET)
    if suffix == ".xlsx":
        from maskshap.files import workbook  # openpyxl is slow to import

        workbook.check_fit(source.frame.filter(list(names)))
        return Dialect(format=Format.XLSX, sheet=source.dialect.sheet or "Sheet1")
    if suffix not in TEXT_SUFFIXES:
        raise InputError(
            f"Cannot write {suffix} files. End the name in .csv, .tsv, .txt, .xlsx or .parquet."
        )
    dialect = replace(source.dialect, format=Format.TEXT, sheet=None)
    if suffix == ".tsv" and dialect.separator != "\t":
        return replace(dialect, separator="\t", has_quotes=True)  # a cell may hold a tab
    return dialect


def write_frame(
    file: BinaryIO,
    source: Table,
    frame: pd.DataFrame,
    dialect: Dialect,
    *,
    unmasked: Collection[str] = (),
    rows: Sequence[int] | NDArray[Any] | None = None,
) -> None:
    """Write a frame of any number of rows, in the dialect that `check_output` gave.

    The columns in `unmasked` are written from the source's own cells wherever their values are
    unchanged. For that, `rows` gives each row's place in the source, unless the order is the same.
    """
    places = np.arange(len(source.frame)) if rows is None else np.asarray(rows, np.intp)
    if len(unmasked) and len(places) != len(frame):
        raise ValueError(f"The frame has {len(frame)} rows, but {len(places)} places are given.")
    origins = {name: _origins(source, frame[name], places) for name in frame if name in unmasked}
    header = list(frame.columns)
    if dialect.format == Format.PARQUET:
        parquet.write(file, {n: _for_parquet(source, frame[n], origins.get(n)) for n in header})
    elif dialect.format == Format.XLSX:
        from maskshap.files import workbook  # openpyxl is slow to import

        workbook.check_fit(frame)
        cells = [_for_sheet(source, frame[name], origins.get(name)) for name in header]
        workbook.write(file, _records(header, cells, len(frame)), dialect.sheet)
    else:
        texts = [map(_harmless, _texts(source, frame[n], origins.get(n))) for n in header]
        delimited.write(file, _records([*map(_harmless, header)], texts, len(frame)), dialect)


def _origins(source: Table, cells: Series, places: Rows) -> Rows:
    """For each cell of an unmasked column, the source's row to copy it from, or NEW.

    That is its own row if its value is unchanged. Otherwise it is a row that has the new value
    in its commonest spelling, so that a top-coded or pooled cell does not stand out.
    """
    name, before = str(cells.name), source.frame[cells.name]
    both = pd.concat([before.astype(object), cells.astype(object)], ignore_index=True)
    codes, values = pd.factorize(both)  # a missing cell's code is −1
    old, new = codes[: len(before)], codes[len(before) :]
    spelling = pd.factorize(_written(source, name))[0] if name in source.written else old

    _, first, counts = np.unique(spelling, return_index=True, return_counts=True)
    commonest_first = first[np.argsort(-counts, kind="stable")]
    found, best = np.unique(old[commonest_first], return_index=True)
    usual = np.full(len(values) + 1, NEW)
    usual[found] = commonest_first[best]

    own = old[places] == new
    if not holds_numbers(before):  # a stray space would mark a label's row
        own &= (new < 0) | (spelling[places] == spelling[usual[new]])
    return np.where(own, places, usual[new])


def _written(source: Table, name: str) -> NDArray[np.object_]:
    return np.array(source.written[name].split(JOINT), object)


def _texts(source: Table, cells: Series, origins: Rows | None) -> Iterable[str]:
    """A column as text: the source's own where a cell has an origin, and else newly spelt."""
    name = str(cells.name)
    if origins is None or name not in source.written:
        return _spelt(source, cells, source.dialect.decimal)
    texts, new = _written(source, name)[origins], origins == NEW
    if new.any():
        mark = numerals.decimal_mark([source.written[name]], default=source.dialect.decimal)
        texts[new] = list(_spelt(source, cells[new], mark))
    return list(texts)


def _spelt(source: Table, cells: Series, mark: str) -> Iterator[str]:
    unit = "%" if cells.name in source.percent else ""
    width = source.padded.get(str(cells.name), 0)
    for cell in _cells(cells):
        if cell is None or isinstance(cell, str):
            yield cell or ""
        elif isinstance(cell, bool):
            yield str(cell).upper()
        elif isinstance(cell, Decimal):
            yield f"{cell:f}".replace(".", mark)
        elif isinstance(cell, int):
            yield f"{cell:0{width}}{unit}"
        else:
            yield numerals.spell(cell, mark) + unit


def _for_sheet(source: Table, cells: Series, origins: Rows | None) -> Sequence[object]:
    name = str(cells.name)
    if origins is None or name not in source.written:
        return _cells(cells)
    if source.dialect.format == Format.XLSX:
        stored, pairs = source.stored[name](), zip(origins, _cells(cells), strict=True)
        return [new if row == NEW else stored[row] for row, new in pairs]
    return _numbers_if_alike(source, cells, origins)


def _for_parquet(source: Table, cells: Series, origins: Rows | None) -> Any:
    name = str(cells.name)
    if source.dialect.format == Format.PARQUET and name in source.stored:
        copied = origins if origins is not None and NEW not in origins else None
        return parquet.array_like(source.stored[name], cells, copied)
    if origins is None:
        return parquet.array(_narrowed(cells))
    pairs = zip(_numbers_if_alike(source, cells, origins), cells.isna(), strict=True)
    alike = [None if is_missing and isinstance(cell, str) else cell for cell, is_missing in pairs]
    return parquet.array(pd.Series(alike, dtype=object))


def _numbers_if_alike(source: Table, cells: Series, origins: Rows) -> Sequence[Cell]:
    """An unmasked column as numbers if all would look as they are written, and else as text.

    So 410.10 stays apart from 410.1, and +4930123456 keeps its sign.
    """
    texts = [text or None for text in _texts(source, cells, origins)]
    if not holds_numbers(cells):
        return texts
    shown: list[Cell] = []
    for text, value in zip(texts, _cells(cells), strict=True):
        number = numerals.plain_value(text or "", source.dialect.decimal)
        if value is not None and number != value:  # 1.234 may be 1234, too
            return texts
        shown.append(text if number is None else number)
    return shown


def _narrowed(cells: Series) -> Series:
    """The column, as integers if its floats are all whole numbers."""
    if cells.dtype.kind != "f":
        return cells
    floats = cells.to_numpy(na_value=np.nan)
    if floats.itemsize < 8:  # 0.1, and not 0.10000000149
        cells = pd.Series(floats.astype(str).astype(float))
    present = cells.dropna()
    whole = ((present == present.round()) & (present.abs() <= LARGEST_EXACT)).all()
    return cells.astype("Int64") if whole else cells


def _cells(cells: Series) -> list[Cell]:
    """Numbers and truth values as Python's own, missing cells as None, and all else as text."""
    values = cells.astype(str) if cells.dtype.kind == "M" else _narrowed(cells)
    pairs = zip(values.astype(object).tolist(), cells.isna().tolist(), strict=True)
    return [None if gap else _cell(value) for value, gap in pairs]


def _cell(value: object) -> Cell:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, int) and abs(value) > LARGEST_EXACT:
        return str(value)
    return value if isinstance(value, int | float | Decimal) else str(value)


def _records(header: list[str], columns: Sequence[Iterable[Any]], count: int) -> Iterator[Any]:
    records = tracked(zip(*columns, strict=True), "Writing", " rows", count, shown=True)
    return chain([header], map(_not_empty, records))


def _not_empty(record: Sequence[Cell]) -> Sequence[Cell]:
    """Readers skip an empty row, so a record of nothing but missing cells spells out its first."""
    return record if any(cell not in (None, "") for cell in record) else ["NA", *record[1:]]


def _harmless(cell: str) -> str:
    """The cell, unable to run as a formula. A number such as -5 or a lone dash cannot."""
    defused = inert(cell)
    is_safe = defused == cell or numerals.is_number(cell) or numerals.is_missing(cell)
    return cell if is_safe else defused
