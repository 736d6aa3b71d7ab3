"""Parquet files, through pyarrow, which the extra `parquet` installs. Columns keep their types."""

import base64
import io
import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import InputError, quoted
from maskshap.files import limits
from maskshap.table import frames, numerals
from maskshap.table.describe import Series

ROW_NAMES = "__index_level_0__"  # pandas stores an index that has no name under this one
SCHEMA_KEYS = (b"pandas", b"ARROW:schema", b"org.apache.spark.version", b"writer.model.name")


def require_pyarrow() -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError:
        raise InputError(
            "Parquet files need pyarrow.",
            'Install maskshap with its extra: pip install ".[parquet]"',
            code="missing-extra",
        ) from None


def read(data: bytes) -> tuple[Any, list[str]]:
    """The file as an Arrow table, and a phrase for what else in it can hold data."""
    require_pyarrow()
    import pyarrow.parquet

    pyarrow.array(pd.Series([], dtype="period[D]"))  # this makes pandas' own types known to pyarrow
    try:
        # In nanoseconds, the INT96 times of Spark and Hive would overflow after the year 2262.
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data), coerce_int96_timestamp_unit="us")
        about = file.metadata
        unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        limits.check(about.num_columns, limits.COLUMNS, "columns")
        limits.check(about.num_rows * about.num_columns, limits.CELLS, "cells")
        limits.check(unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        table = _with_nanoseconds(_with_categories(file.read(), about.metadata or {}), file, data)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError("it is a Parquet file that is cut short or damaged.") from error
    if not table.num_rows or not table.num_columns:
        raise InputError("it has no rows of data. Save the whole table.")
    keys = [key.decode(errors="replace") for key in about.metadata or {} if key not in SCHEMA_KEYS]
    return table, [f"the metadata {quoted(keys, 5)}"] if keys else []


def _with_categories(table: Any, metadata: Mapping[bytes, bytes]) -> Any:
    """Restore the categories of numbers, which the schema declares but pyarrow reads as plain."""
    import pyarrow

    if b"ARROW:schema" not in metadata:
        return table
    schema = pyarrow.ipc.read_schema(pyarrow.py_buffer(base64.b64decode(metadata[b"ARROW:schema"])))
    for place, (declared, found) in enumerate(zip(schema, table.schema, strict=False)):
        if pyarrow.types.is_dictionary(declared.type) and found.type == declared.type.value_type:
            labels = pd.Categorical(frames.from_arrow(table[place]), ordered=declared.type.ordered)
            table = table.set_column(place, found.name, pyarrow.array(labels))
    return table


def _with_nanoseconds(table: Any, file: Any, data: bytes) -> Any:
    """Read INT96 times again in nanoseconds, and take them so where they did not overflow."""
    import pyarrow.parquet

    for name in (column.path for column in file.schema if column.physical_type == "INT96"):
        if table.column_names.count(name) == 1:
            exact = pyarrow.parquet.ParquetFile(io.BytesIO(data)).read([name])[name]
            if exact.cast(table[name].type, safe=False).equals(table[name]):
                table = table.set_column(table.column_names.index(name), name, exact)
    return table


def cells_of(column: Any, missing: Collection[str]) -> Series:
    """A column in pandas. Lists and records become text. Empty text and `missing` are missing."""
    import pyarrow

    if pyarrow.types.is_nested(column.type):
        return pd.Series([None if cell is None else str(cell) for cell in column.to_pylist()])
    cells = frames.from_arrow(column)
    if cells.dtype.kind != "O" and not missing:
        return cells
    numbers = [number for number in map(numerals.value, missing) if number is not None]
    marked = cells.astype(object).isin(["", *missing, *numbers])
    return cells.mask(marked) if marked.any() else cells


def note_on_text(name: str, cells: Series) -> str:
    """A note on typed text that a CSV file would have given as numbers or as missing cells."""
    if pd.api.types.infer_dtype(cells) != "string":
        return ""
    texts = cells.dropna().unique()
    if len(texts) and all(
        numerals.is_number(text) or numerals.is_missing(text) for text in texts[:1000]
    ):
        return f'"{name}" is stored as text; --number {shlex.quote(name)} reads it as numbers.'
    if marks := sorted(numerals.MISSING_TEXT.intersection(texts)):
        return f'"{name}" holds {quoted(marks)} as text; --missing makes such cells missing.'
    return ""


def array(cells: Series) -> Any:
    """The cells as an Arrow array. Numbers beside words, or past 64 bits, become text."""
    import pyarrow

    if isinstance(cells.dtype, pd.CategoricalDtype) and not cells.dtype.ordered:
        cells = cells.astype(object).astype("category")  # the old list could tell the rows' order
    try:
        return pyarrow.array(cells, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError):
        return pyarrow.array([None if pd.isna(cell) else str(cell) for cell in cells])


def array_like(stored: Any, cells: Series, rows: NDArray[np.intp] | None) -> Any:
    """The cells in the type of a stored column, if that holds them. `rows` of it may have them."""
    import pyarrow

    if pyarrow.types.is_dictionary(stored.type):  # whose list still has the labels that were pooled
        return array(cells)
    if rows is not None:
        with suppress(pyarrow.ArrowNotImplementedError):  # as for views of strings
            return stored.take(rows)
    new = array(cells)
    with suppress(pyarrow.ArrowException):
        if (cast := new.cast(stored.type)).cast(new.type).equals(new):
            return cast
    return new


def write(file: BinaryIO, arrays: Mapping[str, Any]) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(arrays), packed := io.BytesIO())
    file.write(packed.getbuffer())
