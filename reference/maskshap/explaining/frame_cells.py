"""The coding of `cells.py` for frames, and for arrays that hold text."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.explaining.cells import holds
from maskshap.models.forms import floats
from maskshap.table import frames
from maskshap.table.describe import Series, holds_numbers


@dataclass(frozen=True)
class Column:
    dtype: Any
    labels: "Series | None" = None  # a cell for each code and then, if the column has any, a gap

    def decode(self, codes: Floats) -> Series:
        if self.labels is None:
            return pd.Series(codes, copy=True).astype(self.dtype)
        places = np.where(np.isnan(codes), len(self.labels) - 1, codes).astype(np.intp)
        return self.labels.take(places).reset_index(drop=True)


@dataclass(frozen=True)
class FrameCoding:
    given: Any
    names: "pd.Index[Any]"
    columns: list[Column]

    @property
    def labelled(self) -> frozenset[int]:
        return frozenset(j for j, column in enumerate(self.columns) if column.labels is not None)

    @property
    def dtypes(self) -> list[Any]:
        return [column.dtype for column in self.columns]

    def holding(self, cells: Floats) -> Self:
        # sklearn computes in the dtype that a frame's numbers have in common. Keep that as it is.
        plain = [dtype for dtype in self.dtypes if isinstance(dtype, np.dtype)]
        common = np.result_type(bool, *(dtype for dtype in plain if dtype.kind in "iuf"))
        wider = np.float32 if common == np.float32 and holds(common, cells) else np.float64
        columns = [
            column
            if column.labels is not None or holds(column.dtype, x)
            else Column(np.dtype(wider))
            for column, x in zip(self.columns, cells.T, strict=True)
        ]
        return replace(self, columns=columns)

    def decode(self, cells: Floats) -> Any:
        frame = self._frame(cells)
        if isinstance(self.given, np.ndarray):
            return frame.to_numpy(
                dtype=object if self.given.dtype.kind in "OUS" else None, copy=True
            )
        return frames.from_pandas(frame, like=self.given)

    def shown(self, cells: Floats) -> NDArray[Any]:
        labels = [column.labels for column in self.columns if column.labels is not None]
        if not labels:
            return cells.copy()
        frame = self._frame(cells)
        if all(map(_has_numbers, labels)):
            return np.column_stack([floats(column) for _, column in frame.items()])
        return frame.astype(object).where(frame.notna(), np.nan).to_numpy(dtype=object, copy=True)

    def _frame(self, cells: Floats) -> pd.DataFrame:
        if not self.labelled and set(self.dtypes) == {np.dtype(np.float64)}:
            return pd.DataFrame(cells, columns=self.names, copy=True)  # the same, sooner
        decoded = {j: column.decode(cells[:, j]) for j, column in enumerate(self.columns)}
        return pd.DataFrame(decoded).set_axis(self.names, axis=1)


def encode_frames(
    X: Any, background: Any, categories: frozenset[int]
) -> tuple[FrameCoding, Floats, Floats]:
    ours, theirs = _pandas(X), _pandas(background)
    columns, cells = [], np.empty((ours.shape[1], len(ours) + len(theirs)))
    for j, ((name, own), (_, other)) in enumerate(zip(ours.items(), theirs.items(), strict=True)):
        if _has_numbers(own) != _has_numbers(other) and own.count() and other.count():
            where = ("X", "background") if _has_numbers(own) else ("background", "X")
            raise InputError(
                f'The column "{name}" holds numbers in {where[0]}, but not in {where[1]}.',
                "Give it the same dtype in both.",
            )
        if _is_quantity(own, other) and (j not in categories or own.dtype.kind == "f"):
            dtype = own.infer_objects().dtype
            columns.append(Column(np.dtype(np.float64) if dtype.kind == "O" else dtype))
            cells[j] = np.concatenate([floats(own), floats(other)])
        else:
            column, cells[j] = _labelled(name, own, other)
            columns.append(column)
    parts = np.split(cells.T, [len(ours)])
    for part, name in zip(parts, ("X", "background"), strict=True):
        checks.table(pd.DataFrame(part, columns=ours.columns, copy=False), name, allow_nan=True)
    return FrameCoding(X, ours.columns, columns), parts[0], parts[1]


def _pandas(table: Any) -> pd.DataFrame:
    if isinstance(table, np.ndarray):
        return pd.DataFrame(table, dtype=object if table.dtype.kind in "OUS" else None)
    return frames.to_pandas(table)


def _has_numbers(cells: Series) -> bool:
    """Whether the cells are numbers or truth values, be they amounts or labels."""
    values = cells.cat.categories.to_series() if cells.dtype == "category" else cells
    return holds_numbers(values) or pd.api.types.infer_dtype(values) == "boolean"


def _is_quantity(own: Series, other: Series) -> bool:
    """Truth values count only against a background of shares, such as a user's row of means."""
    if own.dtype.kind == "b" and other.dtype.kind == "f":
        return not holds(own.dtype, floats(other))
    if own.dtype == object and not own.count():  # a column of gaps takes after the background
        return holds_numbers(other) and other.dtype.kind != "b"
    return holds_numbers(own) and own.dtype.kind != "b"


def _labelled(name: Any, own: Series, other: Series) -> tuple[Column, Floats]:
    """Both columns in the dtype of the first, if that holds the second, and their codes."""
    try:
        if own.dtype == "category":
            # Added at the end, since a model may go by the categories' order.
            new = pd.Index(other.dropna().astype(object).unique()).difference(own.cat.categories)
            own = own.cat.add_categories(new) if len(new) else own
            other = other.astype(object).astype(own.dtype)
        elif not holds_numbers(own) or own.dtype == object or holds(own.dtype, floats(other)):
            other = other.astype(own.dtype) if own.count() else other
        both = pd.concat([own, other], ignore_index=True)
        codes, _ = pd.factorize(both, sort=True)
    except (TypeError, ValueError) as error:
        raise InputError(
            f'The cells of the column "{name}" in X and background cannot be compared: {error}.',
            "Give it one dtype in both, with a number or a label in each cell.",
        ) from None
    found, first = np.unique(codes, return_index=True)
    labels = both.take(np.roll(first, -1) if found[0] < 0 else first)  # a gap's code is −1
    return Column(both.dtype, labels), np.where(codes < 0, np.nan, codes)
