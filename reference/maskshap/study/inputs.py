"""A table's features as a model takes them: an array of floats, or a frame."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector

from maskshap.checks import Floats
from maskshap.formulas.extras.gaps import filled, known_means
from maskshap.study.data import Data
from maskshap.table import coding
from maskshap.table.column import Column, Kind, names_of


def as_array(data: Data, table: pd.DataFrame, like: pd.DataFrame | None = None) -> Floats:
    """A category is its label's number, and a gap in it one more. Other gaps get `like`'s mean."""
    X = _coded(data, table)
    if like is None or not np.isnan(X).any():
        return filled(X, like=X)
    return filled(X, like=_coded(data, like))


def as_frame(data: Data, table: pd.DataFrame, X: Floats) -> pd.DataFrame:
    """The features with their names and dtypes. Gaps in numbers are filled as they are in X."""
    frame = table[names_of(data.features)].reset_index(drop=True)
    for column, x in zip(data.features, X.T, strict=True):
        if column.is_quantity and (frame[column.name].hasnans or column.dtype == object):
            frame[column.name] = x
    return frame


def baseline_row(data: Data, X: Floats, weights: Floats | None) -> Floats:
    """The row that stands for missing features: a number's mean, a category's commonest label."""
    row = known_means(X) if weights is None else np.average(X, axis=0, weights=weights)
    for j, column in enumerate(data.features):
        if _is_category(data, column):
            labels, places = np.unique(X[:, j], return_inverse=True)
            row[j] = labels[np.bincount(places, weights).argmax()]
    return row[None]


def unsteady_baselines(data: Data) -> list[str]:
    """The categories whose commonest label leads by less than two standard errors."""
    names = []
    for column in data.features:
        if _is_category(data, column):
            first, second = data.table[column.name].value_counts(dropna=False).iloc[:2]
            if first - second < 2 * np.sqrt(first + second):
                names.append(column.name)
    return names


def nominal_places(data: Data) -> list[int]:
    """The features whose numbers have no order, and which a model must therefore encode."""
    return [j for j, each in enumerate(data.features) if each.is_nominal and not each.is_numeric]


def selects_by_name(estimator: Any) -> bool:
    """Whether an estimator holds a `ColumnTransformer` that only a frame can satisfy."""
    parts = [estimator, *estimator.get_params(deep=True).values()]
    transformers = [part for part in parts if isinstance(part, ColumnTransformer)]
    return any(_is_by_name(step[-1]) for each in transformers for step in each.transformers)


def _is_by_name(selection: Any) -> bool:
    parts = [selection.start, selection.stop] if isinstance(selection, slice) else selection
    return any(isinstance(each, str | make_column_selector) for each in np.ravel([parts]).tolist())


def _is_category(data: Data, column: Column) -> bool:
    return data.categories and column.kind == Kind.CATEGORY


def _coded(data: Data, table: pd.DataFrame) -> Floats:
    X = coding.encode(table, data.features).copy()
    for j, column in enumerate(data.features):
        if column.kind == Kind.CATEGORY and column.is_numeric:  # a masked truth value may be 0.4
            X[:, j] = table[column.name].to_numpy(dtype=float, na_value=np.nan)
        elif column.kind == Kind.CATEGORY:
            X[:, j] = np.nan_to_num(X[:, j], nan=len(column.labels))
    return X
