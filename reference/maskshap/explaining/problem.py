"""A model and a user's tables, checked and made ready for any route."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.explaining.cells import Coding, as_table, encode, encode_exactly
from maskshap.explaining.games import Background, checked_weights, stand_ins
from maskshap.models.calling import Predictor, fitted_names, fitted_width, require_columns
from maskshap.models.forms import floats
from maskshap.models.layers import layers
from maskshap.table import frames

# Turns a table of the user's kind into the kind that the model takes.
Container: TypeAlias = Callable[[Any], Any]


@dataclass(frozen=True)
class Problem:
    f: Predictor
    coding: Coding
    container: Container
    X: Floats
    background: Background | None  # None for `tree_path`
    predictions: NDArray[Any]  # of the user's own rows, as they were given
    names: list[str]

    def table(self, cells: Floats) -> Any:
        """Coded rows as the model takes them."""
        return self.container(self.coding.decode(cells))

    def predict(self, cells: Floats) -> Floats:
        return np.asarray(
            _finite(self.f, self.f(self.table(cells)), self.coding, cells), np.float64
        )

    def base(self, background: Background) -> Floats:
        """The worth of the empty coalition."""
        outputs = self.predict(background.cells)
        if (background.shares == background.shares[0]).all():
            return np.asarray(outputs.mean(axis=0))
        return np.asarray(background.shares @ outputs)

    @property
    def precision(self) -> float:
        """The relative size of a rounding error, in the roughest dtype that the model meets."""
        dtypes = {self.predictions.dtype, *(d for d in self.coding.dtypes if d.kind == "f")}
        plain = (getattr(d, "numpy_dtype", getattr(d, "subtype", d)) for d in dtypes)
        return max(float(np.finfo(dtype).eps) for dtype in plain)


def pose(f: Predictor, X: Any, game: str, background: Any, weights: Any) -> Problem:
    """Check the arguments of `explain`, and ask the model for its predictions of X."""
    X = as_table(X, "X")
    with f.failing("say what it was fitted on"):
        require_columns(f.owner, X, "X")
        categories = layers(f.owner).categories(X.shape[1])
    if game == "tree_path":
        if weights is not None:
            raise InputError('weights has no use with game="tree_path".', "Drop it.")
        coding, cells, _ = encode(X, X[:1], categories)
        container, predictions = _own_predictions(f, X, coding, cells)
        others = None
    else:
        background = _checked_background(f, X, background, game)
        weights = checked_weights(weights, background)
        # Under `baseline`, whole numbers give way to their mean, which is a float in any case.
        coded = encode if game == "baseline" else encode_exactly
        coding, cells, theirs = coded(X, background, categories)
        container, predictions = _own_predictions(f, X, coding, cells)
        _blame_gaps(f, container, coding, theirs, "background")
        others = stand_ins(game, theirs, weights, coding.labelled | categories)
        coding = coding.holding(others.cells)
    names = checks.column_names(X) or fitted_names(f.owner) or map("x{}".format, range(X.shape[1]))
    return Problem(f, coding, container, cells, others, predictions, list(map(str, names)))


def _checked_background(f: Predictor, X: Any, background: Any, game: str) -> Any:
    if background is None:
        raise InputError(
            f'game="{game}" needs background, the rows that stand for missing features. '
            "Pass background=X_train, the table that the model was fitted on."
        )
    background = as_table(background, "background")
    require_columns(f.owner, background, "background")
    checks.same_columns(X, background, ("X", "background"))
    return background


def _own_predictions(
    f: Predictor, X: Any, coding: Coding, cells: Floats
) -> tuple[Container, NDArray[Any]]:
    """The first container in which the model takes X, and its predictions."""
    errors, containers = [], _containers(f, X, coding)
    for container in containers:
        try:
            # A scaler with copy=False writes to its input.
            own = X.copy() if hasattr(X, "copy") else X
            return container, _finite(f, f(container(own)), coding, cells)
        except InputError as error:
            errors.append(error)
    _blame_gaps(f, containers[0], coding, cells, "X")
    _blame_gaps(f, containers[-1], coding, cells, "X")
    raise errors[0]


def _containers(f: Predictor, X: Any, coding: Coding) -> list[Container]:
    """The table as given, unless the model was fitted on the other kind, and would warn.

    A function that fails on a table of numbers gets a float array instead.
    """
    names, given = fitted_names(f.owner), checks.column_names(X)
    is_numeric = all(dtype.kind in "biuf" for dtype in coding.dtypes)
    containers: list[Container] = [lambda table: table]
    if names is not None and given is None:
        containers.insert(0, partial(_with_names, names))
    if names is None and given is not None and is_numeric and fitted_width(f.owner):
        containers.insert(0, _without_names)
    is_float_array = given is None and X.dtype == np.float64
    if not is_float_array and (
        is_numeric or coding.shown(np.zeros((0, X.shape[1]))).dtype != object
    ):
        containers.append(_float_array)
    return containers


def _with_names(names: list[str], array: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(array, columns=names, dtype=array.dtype if array.dtype == object else None)


def _without_names(table: Any) -> Any:
    frame = frames.to_pandas(table)
    plain = all(isinstance(dtype, np.dtype) for dtype in frame.dtypes)
    return frame.to_numpy(np.result_type(*frame.dtypes), copy=True) if plain else floats(frame)


def _float_array(table: Any) -> Any:
    if not frames.is_frame(table):
        return floats(table)
    return np.column_stack([floats(cells) for _, cells in frames.to_pandas(table).items()])


def _finite(f: Predictor, outputs: NDArray[Any], coding: Coding, cells: Floats) -> NDArray[Any]:
    if not np.isfinite(outputs).all():
        row = np.argwhere(~np.isfinite(outputs))[0, 0]
        shown = coding.shown(cells[row : row + 1])[0].tolist()
        raise InputError(
            f"model {f.name} returned {outputs[row]} for the row {shown}. "
            "Make it finite on every mix of a row of X and the background."
        )
    return outputs


def _blame_gaps(
    f: Predictor, container: Container, coding: Coding, cells: Floats, name: str
) -> None:
    """Say where a gap is, if the model fails on rows with gaps, and takes them once filled."""
    gaps = np.isnan(cells)
    if not gaps.any():
        return
    coding = coding.holding(cells)

    def takes(rows: Floats) -> bool:
        try:
            return bool(np.isfinite(f(container(coding.decode(rows)))).all())
        except InputError:
            return False

    filled = np.where(gaps, np.nan_to_num(np.fmin.reduce(cells)), cells)
    firsts = np.unique(gaps.argmax(axis=0))  # a row for each column that has a gap
    if takes(cells[firsts]) or not takes(filled[firsts]):
        return
    # The model may take gaps in some columns, so find one where it does not.
    for row, column in np.argwhere(gaps & (gaps.cumsum(axis=0) == 1)):
        if not takes(np.where(np.arange(gaps.shape[1]) == column, np.nan, filled[row : row + 1])):
            names = checks.column_names(coding.decode(filled[:1]))
            place = column if names is None else f'"{names[column]}"'
            raise InputError(
                f"{name} has NaN in row {row}, column {place}, where the model takes none.",
                "Fill or drop the missing cells first.",
            )
