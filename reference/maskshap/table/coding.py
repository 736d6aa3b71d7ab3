"""Columns of any kind as one array of floats, and back. Formulas work on that array.

A missing cell is NaN. A category is its place among the column's labels, counted from 0. A
date is the days since 1970.
"""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import Floats
from maskshap.table import dates
from maskshap.table.column import Column, Kind, names_of
from maskshap.table.describe import Series
from maskshap.table.labels import places_among


def encode(frame: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    """These columns of the frame. Labels that a column does not list get the numbers after its own.

    >>> from maskshap.table.describe import describe
    >>> frame = pd.DataFrame({"sex": ["m", None, "m"], "born": ["1970-01-03", None, "1970-02-01"]})
    >>> encode(frame, describe(frame)).tolist()
    [[0.0, 2.0], [nan, nan], [0.0, 31.0]]
    """
    if not columns:
        return np.empty((len(frame), 0))
    numbers = np.column_stack([_encoded(frame[column.name], column) for column in columns])
    named = pd.DataFrame(numbers, columns=names_of(columns), copy=False)
    return checks.table(named, "the table", allow_nan=True)


def decode(X: Floats, columns: Sequence[Column]) -> pd.DataFrame:
    """The frame that X stands for. A column keeps its dtype wherever that can hold its values."""
    cells = {column.name: _decoded(x, column) for column, x in zip(columns, X.T, strict=True)}
    return pd.DataFrame(cells, index=pd.RangeIndex(len(X)))


def with_given_cells(decoded: Series, x: Floats, given: Series, column: Column) -> Series:
    """The decoded column, but with the given cell wherever `x` still holds that cell's value.

    A float has no room for some of a cell, such as a nanosecond or a decimal's last zero.
    """
    given = given.reset_index(drop=True)
    before = _encoded(given, column)
    unchanged = (before == x) | (np.isnan(before) & np.isnan(x))
    if unchanged.all():
        return given
    return decoded.where(~unchanged, given) if decoded.dtype == given.dtype else decoded


def _encoded(cells: Series, column: Column) -> Floats:
    if column.is_quantity:
        if cells.dtype == object:  # pd.NA is no float
            cells = cells.where(cells.notna(), np.nan)
        return cells.to_numpy(dtype=float, na_value=np.nan)
    if column.kind == Kind.DATE:
        return dates.days(cells, column)
    return places_among(column.labels, cells)


def _decoded(x: Floats, column: Column) -> Series:
    missing = np.isnan(x)
    if column.kind == Kind.DATE:
        return dates.cells_of(x, column)
    if column.is_quantity and column.dtype.kind == "O":
        return _number_objects(x, column)
    if column.is_quantity:
        cells = pd.Series(x)
        if column.dtype.kind in "iu" and not _fits(x[~missing], column):
            return cells
    else:
        places = np.where(missing, -1, x).astype(np.intp)
        cells = pd.Series(column.labels, dtype=object).reindex(places).reset_index(drop=True)
    holds_missing = not (isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu")
    return cells.astype(column.dtype) if holds_missing or not missing.any() else cells


def _fits(x: Floats, column: Column) -> bool:
    """Whether a column of integers can hold these numbers as they are."""
    limits = np.iinfo(getattr(column.dtype, "numpy_dtype", column.dtype.type))
    return bool(((x == np.round(x)) & (x >= limits.min) & (x < limits.max + 1.0)).all())


def _number_objects(x: Floats, column: Column) -> Series:
    """Python's own numbers, of the type that the column had. A missing one is None."""
    known = x[~np.isnan(x)]
    numbers = known.tolist()
    if column.objects == "integer" and (known == np.round(known)).all():
        numbers = [int(number) for number in numbers]
    if column.objects == "decimal":
        spelt = [np.format_float_positional(number, trim=".") for number in numbers]
        places = max((len(text.partition(".")[2]) for text in spelt), default=0)
        numbers = [Decimal(f"{Decimal(text):.{places}f}") for text in spelt]  # 2.50 beside 2.75
    cells = np.full(len(x), None)
    cells[~np.isnan(x)] = numbers
    with suppress(ValueError):  # Arrow's decimals have a fixed number of places
        return pd.Series(cells).astype(column.dtype)
    return pd.Series(cells)
