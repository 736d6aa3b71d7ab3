"""Frames of pandas, polars and Arrow. The package works in pandas, and answers in the kind given.

Importing this module loads no frame library.
"""

from typing import TYPE_CHECKING, Any

from maskshap.checks import InputError, column_names, is_frame, is_pandas, refuse_lazy

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "column_names",
    "from_arrow",
    "from_pandas",
    "is_frame",
    "is_pandas",
    "to_pandas",
    "without",
]


def to_pandas(X: Any, name: str = "X") -> "pd.DataFrame":
    """Any frame as a pandas frame. One that is already comes back as it is, not copied.

    Categories keep their labels and their order. Integers and booleans with missing cells take
    pandas' nullable dtypes, so that no digit is lost.
    """
    import pandas as pd

    if isinstance(X, pd.DataFrame):
        return X
    refuse_lazy(X, name)
    if not is_frame(X):
        raise InputError(
            f"{name} is a {type(X).__name__}.",
            "Pass a pandas, polars or Arrow frame.",
            code="not-a-frame",
        )
    import narwhals as nw

    # Column by column, because polars' own conversion needs pyarrow.
    frame = nw.from_native(X, eager_only=True)
    columns = {column.name: _pandas_column(column) for column in frame.iter_columns()}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(frame)))


def from_arrow(column: Any) -> "pd.Series[Any]":
    """An Arrow column in pandas. Integers and booleans with missing cells take nullable dtypes."""
    import pandas as pd
    import pyarrow as pa

    dtypes = None
    if column.null_count and (pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)):
        dtypes = {column.type: pd.array(column[:0].to_numpy()).dtype}.get
    cells: pd.Series[Any] = column.to_pandas(types_mapper=dtypes)
    return cells


def _pandas_column(column: Any) -> Any:
    import narwhals as nw
    import pandas as pd

    if column.implementation.is_pyarrow():
        return from_arrow(column.to_native())
    dtype = column.dtype
    if dtype == nw.Enum:
        return pd.Categorical(column.to_list(), dtype.categories, ordered=True)
    if dtype == nw.Categorical:  # polars shares one list of labels among all such columns
        return pd.Categorical(column.to_list())
    if column.null_count() and (dtype.is_integer() or dtype == nw.Boolean):
        return pd.array(column.to_list(), dtype="boolean" if dtype == nw.Boolean else str(dtype))
    if dtype == nw.Datetime and dtype.time_zone:
        moments = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.Series(moments).dt.tz_localize("UTC").dt.tz_convert(dtype.time_zone)
    if dtype.is_float() or dtype.is_integer() or dtype in (nw.Boolean, nw.Datetime, nw.Duration):
        return column.to_numpy()
    return pd.Series(column.to_list())


def from_pandas(frame: "pd.DataFrame", like: Any) -> Any:
    """The frame in the library of `like`, or as it is if `like` is no frame or one of pandas.

    A column that `like` has too gets its dtype there, wherever that holds the values: means stay
    floats, though `like` has integers. Columns may have been added or dropped.
    """
    if is_pandas(like) or not is_frame(like):
        return frame
    import narwhals as nw

    given = nw.from_native(like, eager_only=True)
    if frame.columns.empty:
        return given.select([]).to_native()
    columns = []
    for name, cells in frame.items():
        column = _native_column(str(name), cells, given.implementation)
        if name in given.columns:
            column = _in_dtype(column, given[str(name)])
        elif cells.dtype == "category" and column.dtype == nw.String:
            column = column.cast(nw.Categorical)
        columns.append(column)
    # narwhals' `from_dict` would turn an Enum into a Categorical.
    return columns[0].to_frame().with_columns(columns[1:]).to_native()


def without(X: Any, names: list[Any]) -> Any:
    """The frame without these columns, in its own library."""
    if is_pandas(X):
        return X.drop(columns=names)
    import narwhals as nw

    return nw.from_native(X, eager_only=True).drop(names).to_native()


def _native_column(name: str, cells: "pd.Series[Any]", backend: Any) -> Any:
    import narwhals as nw
    import numpy as np

    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf" and not cells.hasnans:
        return nw.new_series(name, cells.to_numpy(), backend=backend)
    values = cells.astype(object).where(cells.notna(), None).tolist()
    return nw.new_series(name, values, backend=backend)


def _in_dtype(column: Any, given: Any) -> Any:
    """The column in the dtype of the given one, unless that would change a value."""
    import narwhals as nw

    # The libraries' own casts, as narwhals has no words for some of their types.
    cells, wanted = column.to_native(), given.to_native()
    if column.dtype == given.dtype and column.dtype.is_numeric():
        return column
    try:
        is_arrow = given.implementation.is_pyarrow()
        cast = _arrow_cast(cells, wanted) if is_arrow else cells.cast(wanted.dtype)
    except Exception:  # each library has its own errors for a value that does not fit
        return column
    cast = nw.from_native(cast, series_only=True).alias(column.name)
    return cast if cast.to_list() == column.to_list() else column


def _arrow_cast(cells: Any, wanted: Any) -> Any:
    import pyarrow as pa
    from pyarrow.compute import index_in

    if not pa.types.is_dictionary(wanted.type):
        return cells.cast(wanted.type)
    labels = wanted.combine_chunks().dictionary
    cells = cells.cast(labels.type)
    if not wanted.type.ordered:  # a slice of a table may list only the labels that it holds
        labels = pa.chunked_array([labels, *cells.drop_null().chunks]).unique()
    places = index_in(cells, labels).combine_chunks()
    places = places.cast(wanted.type.index_type)
    coded = pa.DictionaryArray.from_arrays(places, labels, ordered=wanted.type.ordered)
    return pa.chunked_array([coded])
