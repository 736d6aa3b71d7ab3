"""A model's table, coded so that its cells can be mixed, and handed back exactly as typed.

`describe.py` decides what a column means. A fitted model has decided that already, so here no
spelling is folded, no text is parsed, and no name is looked at. A column of numbers stands for
itself, and any other is a category. An array of numbers loads no pandas.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind, Role

if TYPE_CHECKING:
    import pandas as pd

FLOAT = np.dtype(np.float64)


@dataclass(frozen=True, eq=False)
class TypedTable(CodedTable):
    """A column's name is its place, since a user's own names may repeat."""

    like: Any = None  # the user's table, whose library and column names `to_given` restores
    missing_as: Mapping[int, Any] = field(default_factory=dict)  # among objects, None is not NaN

    def holding(self, values: Floats) -> Self:
        """The same table, with floats in place of any integers that cannot hold these values."""
        if self._is_one_array:
            if _holds(self.columns[0].dtype, values):
                return self
            return replace(self, columns=tuple(replace(c, dtype=FLOAT) for c in self.columns))
        # sklearn computes in the dtype that a frame's numbers have in common. Keep that as it is.
        plain = [column.dtype for column in self.columns if isinstance(column.dtype, np.dtype)]
        common = np.result_type(bool, *(dtype for dtype in plain if dtype.kind in "iuf"))
        wider = common if common == np.float32 and _holds(common, values) else FLOAT
        columns = tuple(
            replace(column, dtype=wider)
            if column.is_quantity and not _holds(column.dtype, x)
            else column
            for column, x in zip(self.columns, values.T, strict=True)
        )
        return replace(self, columns=columns)

    def to_given(self) -> Any:
        """A new table of the user's kind."""
        if self._is_one_array:
            return self.values.astype(self.columns[0].dtype)
        if not isinstance(self.like, np.ndarray):
            return frames.from_pandas(self._named_frame(), like=self.like)
        dtype = object if self.like.dtype.kind in "OUS" else None
        return self._named_frame().to_numpy(dtype=dtype, copy=True)

    def shown(self) -> NDArray[Any]:
        """The cells for a reader: floats, or objects if some are not numbers."""
        if not any(column.labels for column in self.columns):
            return self.values.copy()
        frame = self._named_frame()
        if self.has_only_numbers:
            return as_floats(frame)
        return frame.astype(object).where(frame.notna(), np.nan).to_numpy(dtype=object, copy=True)

    @property
    def has_only_numbers(self) -> bool:
        """Whether all cells are numbers or truth values, be they amounts or labels."""
        labels = (label for column in self.columns for label in column.labels)
        return all(isinstance(label, Real | Decimal | np.bool_) for label in labels)

    @property
    def is_integer_array(self) -> bool:
        return isinstance(self.like, np.ndarray) and self.like.dtype.kind in "iu"

    @property
    def is_float_array(self) -> bool:
        return isinstance(self.like, np.ndarray) and self.like.dtype == FLOAT

    @property
    def rounding(self) -> float:
        """The relative size of a rounding error, in the roughest dtype of floats."""
        dtypes = {FLOAT, *(column.dtype for column in self.columns if column.dtype.kind == "f")}
        return max(float(np.finfo(_plain(dtype)).eps) for dtype in dtypes)

    @cached_property
    def _is_one_array(self) -> bool:
        """Whether the user's table is an array of numbers, each of which stands for itself."""
        return _is_numeric_array(self.like) and not any(column.labels for column in self.columns)

    def _named_frame(self) -> "pd.DataFrame":
        import pandas as pd

        names = self.like.columns if checks.is_pandas(self.like) else checks.column_names(self.like)
        if all(column.is_quantity and column.dtype == FLOAT for column in self.columns):
            return pd.DataFrame(self.values, columns=names, copy=True)  # the same, sooner
        frame = self.to_frame()
        for place, marker in self.missing_as.items():
            cells = frame[place].to_numpy(dtype=object, copy=True)
            cells[np.isnan(self.values[:, place])] = marker
            frame[place] = pd.Series(cells, dtype=object)
        return frame if names is None else frame.set_axis(names, axis=1)


def as_table(X: Any, name: str) -> Any:
    """A frame or an array with rows and columns. A list has no dtype, so its numbers are floats."""
    if checks.is_frame(X) and 0 not in X.shape:
        return X
    try:
        numbers = checks.table(X, name, allow_nan=True)
    except InputError as error:
        if error.code != "not-a-number":
            raise
        return X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
    return np.asarray(X) if isinstance(X, np.ndarray) else numbers


def as_floats(rows: Any) -> Floats:
    """A frame or an array of numbers as floats, with NaN for whatever marks a missing cell."""
    if not checks.is_frame(rows):
        return np.asarray(rows, dtype=np.float64)
    frame = frames.to_pandas(rows)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes):
        return frame.to_numpy(dtype=np.float64, copy=True)
    return np.column_stack([_floats(cells) for _, cells in frame.items()])


def with_names(names: list[str], array: NDArray[Any]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(array, columns=names, dtype=object if array.dtype == object else None)


def without_names(rows: Any) -> NDArray[Any]:
    """A frame of numbers as an array, in the dtype that its columns have in common."""
    frame = frames.to_pandas(rows)
    if all(isinstance(dtype, np.dtype) for dtype in frame.dtypes):
        return frame.to_numpy(np.result_type(*frame.dtypes), copy=True)
    return as_floats(frame)


def category_places(rows: Any) -> list[int]:
    """The places of a frame's columns that have the dtype category."""
    dtypes = frames.to_pandas(rows).dtypes if checks.is_frame(rows) else ()
    return [place for place, dtype in enumerate(dtypes) if dtype == "category"]


def with_codes(rows: Any, labels: Mapping[int, Any]) -> Floats:
    """The rows as floats. A category is its place among `labels`, or else among its column's own.

    A missing cell, or a label that is not listed, is NaN.
    """
    if not (places := category_places(rows)):
        return as_floats(rows)
    frame = frames.to_pandas(rows).set_axis(range(rows.shape[1]), axis=1)
    for place in places:
        cells = frame[place]
        codes = cells.cat.set_categories(labels.get(place, cells.cat.categories)).cat.codes
        frame[place] = np.where(codes < 0, np.nan, codes)
    return as_floats(frame)


def coded(X: Any, background: Any, as_labels: Collection[int] = ()) -> tuple[TypedTable, Floats]:
    """X as a table, and the background's values in the same columns. Both come from `as_table`.

    The dtypes are those of X. The columns in `as_labels` are categories, whatever they hold.
    """
    if _is_numeric_array(X) and _is_numeric_array(background) and not as_labels:
        kind = Kind.CATEGORY if X.dtype.kind == "b" else Kind.NUMBER
        columns = tuple(_column(place, kind, X.dtype) for place in range(X.shape[1]))
        return TypedTable(as_floats(X), columns, like=X), as_floats(background)
    return _coded_frames(X, background, as_labels)


def rounded_columns(table: TypedTable, background: Floats) -> set[int]:
    """The columns with whole numbers that are too long for a float, such as ids."""
    whole = [c.name for c in table.columns if c.dtype.kind in "iu" or c.objects == "integer"]
    both = np.vstack([table.values[:, whole], background[:, whole]])
    return {j for j, x in zip(whole, both.T, strict=True) if (np.abs(x) >= 2**53).any()}


def _coded_frames(X: Any, background: Any, as_labels: Collection[int]) -> tuple[TypedTable, Floats]:
    import pandas as pd

    from maskshap.table import coding

    ours, theirs = _pandas(X), _pandas(background)
    columns, both, missing_as = [], {}, {}
    for j, ((name, own), (_, other)) in enumerate(zip(ours.items(), theirs.items(), strict=True)):
        if _has_numbers(own) != _has_numbers(other) and own.count() and other.count():
            where = ("X", "background") if _has_numbers(own) else ("background", "X")
            raise InputError(
                f'The column "{name}" holds numbers in {where[0]}, but not in {where[1]}.',
                "Give it the same dtype in both.",
            )
        if _is_quantity(own, other) and j not in as_labels:
            objects = pd.api.types.infer_dtype(own) if own.dtype.kind == "O" else ""
            columns.append(replace(_column(j, Kind.NUMBER, own.dtype), objects=objects))
            both[j] = pd.Series(np.concatenate([_floats(own), _floats(other)]))
        else:
            both[j], labels = _labelled(name, own, other)
            columns.append(_column(j, Kind.CATEGORY, both[j].dtype, labels))
        if columns[j].dtype == object and both[j].hasnans:
            missing_as[j] = next(iter([*own[own.isna()], *other[other.isna()]]))
    numbers = [column.name for column in columns if column.is_quantity]
    for rows, table in ((slice(len(ours)), "X"), (slice(len(ours), None), "background")):
        if numbers:  # checked here, so that a message names the user's table and column
            cells = np.column_stack([both[j].to_numpy()[rows] for j in numbers])
            checks.table(pd.DataFrame(cells, columns=ours.columns[numbers]), table, allow_nan=True)
    values = coding.encode(pd.DataFrame(both), columns)
    table_of_x = TypedTable(values[: len(ours)], tuple(columns), like=X, missing_as=missing_as)
    return table_of_x, values[len(ours) :]


def _column(place: int, kind: Kind, dtype: Any, labels: tuple[Any, ...] = ()) -> Column:
    """Distinct numbers are not counted, as that would take longer than some explanations."""
    return Column(place, kind, Role.KEPT, dtype, len(labels), labels)


def _labelled(
    name: Any, own: "pd.Series[Any]", other: "pd.Series[Any]"
) -> tuple["pd.Series[Any]", tuple[Any, ...]]:
    """Both columns as one, in the dtype of the first if that holds the second, and its labels."""
    import pandas as pd

    from maskshap.table.describe import holds_numbers

    try:
        if own.dtype == "category":
            # Added at the end, since a model may go by the categories' order.
            new = pd.Index(other.dropna().astype(object).unique()).difference(own.cat.categories)
            own = own.cat.add_categories(new) if len(new) else own
            other = other.astype(object).astype(own.dtype)
        elif not holds_numbers(own) or own.dtype == object or _holds(own.dtype, _floats(other)):
            other = other.astype(own.dtype) if own.count() else other
        both = pd.concat([own, other], ignore_index=True)
        return both, tuple(pd.factorize(both, sort=True)[1])
    except (TypeError, ValueError) as error:
        raise InputError(
            f'The cells of the column "{name}" in X and background cannot be compared: {error}.',
            "Give it one dtype in both, with a number or a label in each cell.",
        ) from None


def _is_quantity(own: "pd.Series[Any]", other: "pd.Series[Any]") -> bool:
    """Truth values count only against a background of shares, such as a user's row of means."""
    from maskshap.table.describe import holds_numbers

    if own.dtype.kind == "b" and other.dtype.kind == "f":
        return not _holds(own.dtype, _floats(other))
    if own.dtype == object and not own.count():  # with no known cell, go by the background
        return holds_numbers(other) and other.dtype.kind != "b"
    return holds_numbers(own) and own.dtype.kind != "b"


def _has_numbers(cells: "pd.Series[Any]") -> bool:
    import pandas as pd

    from maskshap.table.describe import holds_numbers

    values = cells.cat.categories.to_series() if cells.dtype == "category" else cells
    return holds_numbers(values) or pd.api.types.infer_dtype(values) == "boolean"


def _is_numeric_array(table: Any) -> bool:
    return isinstance(table, np.ndarray) and table.dtype.kind in "biuf"


def _pandas(table: Any) -> "pd.DataFrame":
    import pandas as pd

    if isinstance(table, np.ndarray):
        return pd.DataFrame(table, dtype=object if table.dtype.kind in "OUS" else None)
    return frames.to_pandas(table)


def _floats(cells: "pd.Series[Any]") -> Floats:
    return cells.to_numpy(dtype=np.float64, na_value=np.nan)


def _plain(dtype: Any) -> np.dtype[Any]:
    """numpy's dtype behind one of pandas, be that nullable or sparse."""
    plain: np.dtype[Any] = np.dtype(getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype)))
    return plain


def _holds(dtype: Any, values: Floats) -> bool:
    """Whether a dtype holds these numbers. One of floats may round them, as the model would."""
    plain = _plain(dtype)
    if plain.kind == "O":
        return True
    if plain.kind == "f":
        return not (np.abs(values) > np.finfo(plain).max).any()
    if not isinstance(dtype, np.dtype):  # pandas' own dtypes hold missing cells
        values = values[~np.isnan(values)]
    low, high = (0, 1) if plain.kind == "b" else (np.iinfo(plain).min, np.iinfo(plain).max)
    return bool(((values == np.round(values)) & (values >= low) & (values <= high)).all())
