"""Writing a table the way that its source was saved."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from maskshap.checks import Floats, InputError
from maskshap.columns import holds_numbers
from maskshap.tables import delimited
from maskshap.tables.atomic import inert
from maskshap.tables.grid import JOINT, Dialect
from maskshap.tables.numerals import is_number, spell
from maskshap.tables.read import Table

TEXT_SUFFIXES = ("", ".csv", ".tsv", ".tab", ".txt", ".dat", ".data")


def dialect_for(out: Path, source: Dialect) -> Dialect:
    """The source's dialect, as far as the new file's name allows."""
    suffix = out.suffix.lower()
    if suffix == ".xlsx":
        return Dialect(sheet=source.sheet or "Sheet1")
    if suffix not in TEXT_SUFFIXES:
        raise InputError(f"Cannot write {suffix} files. End the name in .csv, .tsv, .txt or .xlsx.")
    return replace(source, sheet=None, separator="\t" if suffix == ".tsv" else source.separator)


def write_table(
    file: BinaryIO, source: Table, columns: Mapping[str, Floats | None], dialect: Dialect
) -> None:
    """Write columns of `source`, each with new values or, for None, as the source has it."""
    if dialect.sheet is None:
        texts = [_texts(source, name, new, dialect.decimal) for name, new in columns.items()]
        header = [_harmless(name) for name in columns]
        delimited.write(file, chain([header], zip(*texts, strict=True)), dialect)
        return

    from maskshap.tables import workbook  # openpyxl is slow to import

    values = [_values(source, name, new) for name, new in columns.items()]
    rows = chain([list(columns)], zip(*values, strict=True))
    workbook.write(file, rows, len(source.frame) + 1, dialect.sheet)


def _harmless(cell: str) -> str:
    return cell if is_number(cell) else inert(cell)


def _texts(source: Table, name: str, new: Floats | None, decimal: str) -> Iterable[str]:
    if new is not None:
        unit = "%" if name in source.percent else ""
        return (spell(float(value), decimal) + unit for value in new)
    cells = source.written[name].split(JOINT)
    return cells if holds_numbers(source.frame[name]) else map(_harmless, cells)


def _values(source: Table, name: str, new: Floats | None) -> Iterable[str | float | None]:
    if new is not None:
        return map(float, new)
    cells = source.written[name].split(JOINT)
    if not holds_numbers(source.frame[name]):
        return (cell or None for cell in cells)
    return (
        None if pd.isna(value) else cell if _is_code(cell) else value
        for value, cell in zip(source.frame[name].tolist(), cells, strict=True)
    )


def _is_code(cell: str) -> bool:
    """Whether a spreadsheet would lose digits: a leading zero, or those past the 15th."""
    return cell.isdigit() and (len(cell) > 15 or (len(cell) > 1 and cell[0] == "0"))
