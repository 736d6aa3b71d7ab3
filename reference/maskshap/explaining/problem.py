"""A model and a user's tables, made ready for any route, and the check of a route's answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.explaining.games import Background, checked_weights, stand_ins
from maskshap.models.calling import Predictor, fitted_names, fitted_width, require_columns
from maskshap.models.encoders import read_as_labels
from maskshap.models.forms import Indices
from maskshap.table import typed
from maskshap.table.typed import TypedTable

# Turns a table of the user's kind into the kind that the model takes.
Container: TypeAlias = Callable[[Any], Any]

_AGREEMENT = 1e-6  # far above float64's rounding, and far below the effect of a misread model
_ROUNDINGS = 256  # a float32 sum of 10,000 trees stays within so many of its rounding errors


@dataclass(frozen=True)
class Solution:
    """What a route finds."""

    values: Floats  # (rows, terms, outputs); the first terms are the features
    base: Floats  # (outputs,)
    gross: float = 0.0  # the size of the numbers that the model adds up, which may cancel
    errors: Floats | None = None


@dataclass(frozen=True)
class Problem:
    f: Predictor
    table: TypedTable  # the rows to explain
    container: Container
    predictions: NDArray[Any]  # of the user's own rows, as they were given
    background: Background | None = None  # None for `tree_path`

    @property
    def X(self) -> Floats:
        return self.table.values

    def for_model(self, cells: Floats) -> Any:
        """Coded rows as the model takes them."""
        return self.container(self.table.with_values(cells).to_given())

    def predict(self, cells: Floats) -> Floats:
        outputs = self.f(self.for_model(cells))
        _require_finite(self.f, outputs, self.table.with_values(cells))
        return np.asarray(outputs, np.float64)

    def base(self, background: Background) -> Floats:
        """The worth of the empty coalition."""
        outputs = self.predict(background.cells)
        if (background.shares == background.shares[0]).all():
            return np.asarray(outputs.mean(axis=0))
        return np.asarray(background.shares @ outputs)

    def missed_rows(self, answer: Solution) -> Indices:
        """The rows whose values and base do not add up to the model's own prediction."""
        values = answer.values[:, : self.X.shape[1]]
        totals = answer.base + np.einsum("rfo->ro", values)
        size = np.abs(answer.base).max() + np.einsum("rfo->ro", np.abs(values)).max()
        rounding = max(self.table.rounding, float(np.finfo(self.predictions.dtype).eps))
        allowed = _AGREEMENT * size + _ROUNDINGS * rounding * max(size, answer.gross)
        errors = np.abs(totals - self.predictions.reshape(totals.shape)).max(axis=1)
        return np.flatnonzero(~(errors <= allowed))

    def require_sums(self, answer: Solution) -> None:
        """Refuse values that came from the model's own predictions, and still do not add up."""
        missed = self.missed_rows(answer)
        if not len(missed):
            return
        row = missed[0]
        total = answer.base + answer.values[row, : self.X.shape[1]].sum(axis=0)
        raise InputError(
            f"model {self.f.name} predicts {self.predictions[row]} for row {row} of X, but "
            f"{total.reshape(self.predictions.shape[1:])} for the same row among mixes with the "
            "background, so no values would add up.",
            "If it reads whole numbers as labels, give those columns the dtype category. Otherwise "
            "make each prediction depend on its own row alone, and on nothing random.",
            code="does-not-add-up",
        )


def pose(f: Predictor, X: Any, game: str, background: Any, weights: Any) -> Problem:
    """Check the arguments of `explain`, and ask the model for its predictions of X."""
    X = typed.as_table(X, "X")
    with f.failing("say what it was fitted on"):
        require_columns(f.owner, X, "X")
    if game == "tree_path":
        if weights is not None:
            raise InputError('weights has no use with game="tree_path".', "Drop it.")
        return _predicted(f, typed.coded(X, X[:1])[0])
    background = _checked_background(f, X, background, game)
    weights = checked_weights(weights, background)
    table, theirs = typed.coded(X, background)
    problem = _predicted(f, table)
    _blame_missing(replace(problem, table=table.with_values(theirs)), "background")
    labels = {j for j, column in enumerate(table.columns) if not column.is_quantity}
    long_numbers = typed.rounded_columns(table, theirs)
    if game == "baseline":
        with f.failing("say what it was fitted on"):
            labels |= read_as_labels(f.owner, table.with_values(theirs), problem.container)
        long_numbers &= labels  # the others give way to their mean, which is a float in any case
    if long_numbers:
        table, theirs = typed.coded(X, background, as_labels=long_numbers)
    others = stand_ins(game, theirs, weights, labels)
    problem = replace(problem, table=table.holding(others.cells), background=others)
    if labels and table.is_integer_array and not _takes(problem, others.cells):
        # One mean turns a whole array into floats. Among objects, the codes stay integers.
        return pose(f, X.astype(object), game, background, weights)
    return problem


def _takes(problem: Problem, cells: Floats) -> bool:
    try:
        problem.predict(cells)
    except InputError:
        return False
    return True


def _checked_background(f: Predictor, X: Any, background: Any, game: str) -> Any:
    if background is None:
        raise InputError(
            f'game="{game}" needs background, the rows that stand for missing features. '
            "Pass background=X_train, the table that the model was fitted on."
        )
    background = typed.as_table(background, "background")
    require_columns(f.owner, background, "background")
    checks.same_columns(X, background, ("X", "background"))
    return background


def _predicted(f: Predictor, table: TypedTable) -> Problem:
    """The problem with the first container in which the model takes the user's own rows."""
    errors, containers, X = [], _containers(f, table), table.like
    for container in containers:
        try:
            # A scaler with copy=False writes to its input.
            predictions = f(container(X.copy() if hasattr(X, "copy") else X))
            _require_finite(f, predictions, table)
            return Problem(f, table, container, predictions)
        except InputError as error:
            errors.append(error)
    for container in (containers[0], containers[-1]):
        _blame_missing(Problem(f, table, container, predictions=np.empty(0)), "X")
    raise errors[0]


def _containers(f: Predictor, table: TypedTable) -> list[Container]:
    """The table as given, unless the model was fitted on the other kind, and would warn.

    A function that fails on a table of numbers gets a float array instead.
    """
    names, given = fitted_names(f.owner), checks.column_names(table.like)
    containers: list[Container] = [lambda rows: rows]
    if names is not None and given is None:
        containers.insert(0, partial(typed.with_names, names))
    is_numeric = all(column.is_numeric for column in table.columns)
    if names is None and given is not None and is_numeric and fitted_width(f.owner):
        containers.insert(0, typed.without_names)
    if table.has_only_numbers and not table.is_float_array:
        containers.append(typed.as_floats)
    return containers


def _require_finite(f: Predictor, outputs: NDArray[Any], table: TypedTable) -> None:
    if not np.isfinite(outputs).all():
        row = np.argwhere(~np.isfinite(outputs))[0, :1]
        raise InputError(
            f"model {f.name} returned {outputs[row[0]]} for the row "
            f"{table.take(row).shown()[0].tolist()}. "
            "Make it finite on every mix of a row of X and the background."
        )


def _blame_missing(problem: Problem, name: str) -> None:
    """Say where a missing cell is, if the model fails on such rows, and takes them once filled."""
    table, cells, missing = problem.table, problem.X, problem.table.missing
    if not missing.any():
        return
    takes = partial(_takes, replace(problem, table=table.holding(cells)))
    filled = np.where(missing, np.nan_to_num(np.fmin.reduce(cells)), cells)
    firsts = np.unique(missing.argmax(axis=0))  # a row for each column that has a missing cell
    if takes(cells[firsts]) or not takes(filled[firsts]):
        return
    # The model may take them in some columns, so find one where it does not.
    for row, column in np.argwhere(missing & (missing.cumsum(axis=0) == 1)):
        if not takes(np.where(np.arange(cells.shape[1]) == column, np.nan, filled[row : row + 1])):
            names = checks.column_names(table.like)
            place = column if names is None else f'"{names[column]}"'
            raise InputError(
                f"{name} has NaN in row {row}, column {place}, where the model takes none.",
                "Fill or drop the missing cells first.",
            )
