"""Parquet files, through pyarrow, which the extra `parquet` installs."""

import io
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import InputError, quoted
from maskshap.files import limits
from maskshap.files.grid import JOINT
from maskshap.table.describe import Series
from maskshap.table.numerals import spell
from maskshap.table.progress import tracked

ROW_NAMES = "__index_level_0__"  # pandas stores an index that has no name under this one
SCHEMA_KEYS = (b"pandas", b"ARROW:schema", b"org.apache.spark.version", b"writer.model.name")


@dataclass(frozen=True)
class Contents:
    header: list[str]
    texts: list[str]  # each column's cells, joined
    stored: list[Any]  # each column as pyarrow holds it
    unread: list[str]


def require_pyarrow() -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError:
        raise InputError(
            "Parquet files need pyarrow.",
            'Install maskshap with its extra: pip install ".[parquet]"',
            code="missing-extra",
        ) from None


def read(data: bytes, decimal: str, progress: bool) -> Contents:
    require_pyarrow()
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        about = file.metadata
        unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        limits.check(about.num_columns, limits.COLUMNS, "columns")
        limits.check(about.num_rows * about.num_columns, limits.CELLS, "cells")
        limits.check(unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        table = file.read()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError("it is a Parquet file that is cut short or damaged.") from error
    if not table.num_rows or not table.num_columns:
        raise InputError("it has no rows of data. Save the whole table.")
    places = sorted(range(table.num_columns), key=lambda n: table.field(n).name != ROW_NAMES)
    table = table.select(places)
    keys = [key.decode(errors="replace") for key in about.metadata or {} if key not in SCHEMA_KEYS]
    columns = tracked(table.columns, "Reading", " columns", shown=progress)
    return Contents(
        ["" if name == ROW_NAMES else name for name in table.column_names],
        [_joined(column, decimal) for column in columns],
        table.columns,
        [f"the metadata {quoted(keys, 5)}"] if keys else [],
    )


def _joined(column: Any, decimal: str) -> str:
    """A column as a text file would hold it, so that the same rules read both."""
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):
        moments = column.to_pandas()
        return JOINT.join(moments.astype(str).where(moments.notna(), ""))
    if pyarrow.types.is_float32(column.type):  # 0.1, and not 0.10000000149
        column = column.cast(pyarrow.string()).cast(pyarrow.float64())
    if pyarrow.types.is_decimal(column.type):
        column = column.cast(pyarrow.string())
        return JOINT.join(cell or "" for cell in column.to_pylist()).replace(".", decimal)
    return JOINT.join(_text(value, decimal) for value in column.to_pylist())


def _text(value: object, decimal: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return spell(value, decimal)
    return "" if value is None else str(value).replace(JOINT, "")


def typed(column: Any) -> "Series | None":
    """A column that is more than its text can say: times, or categories that have an order."""
    import pyarrow

    ordered = pyarrow.types.is_dictionary(column.type) and column.type.ordered
    return column.to_pandas() if ordered or pyarrow.types.is_timestamp(column.type) else None


def write(
    file: BinaryIO,
    columns: Mapping[str, "Series | Sequence[object]"],
    stored: Mapping[str, Any],
    kept: Collection[str],
    rows: NDArray[np.intp],
) -> None:
    """Write the columns. Those that came from a Parquet file keep their types where they can."""
    import pyarrow.parquet

    arrays = {}
    for name, cells in columns.items():
        if name in kept and name in stored:
            array = stored[name].take(rows)
        else:
            array = _array(cells, stored[name].type if name in stored else None)
        if pyarrow.types.is_dictionary(array.type) and not array.type.ordered:
            array = array.cast(array.type.value_type)  # its list of labels would tell the old order
        arrays[name] = array
    pyarrow.parquet.write_table(pyarrow.table(arrays), packed := io.BytesIO())
    file.write(packed.getbuffer())


def _array(cells: "Series | Sequence[object]", wanted: Any) -> Any:
    import pyarrow

    try:
        array = pyarrow.array(cells, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError):  # numbers beside words, or past 64 bits
        array = pyarrow.array([None if pd.isna(c) else str(c) for c in pd.Series(cells, dtype="O")])
    if wanted is None:
        return array
    types = pyarrow.types
    with suppress(pyarrow.ArrowException):
        if types.is_integer(wanted) or types.is_temporal(wanted) or types.is_boolean(wanted):
            return array.cast(wanted)  # which refuses to lose anything
        if types.is_floating(wanted) or types.is_decimal(wanted):
            narrow = array.cast("string").cast(wanted)  # by their digits, as they were read
            if narrow.cast("string").cast("double").equals(array.cast("double")):
                return narrow
    return array
