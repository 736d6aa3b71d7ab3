"""Find the columns of numbers that a model reads as labels. Their mean would be no label at all.

The encoder may be nested anywhere, behind steps of any kind. So we find it by the model's
structure, and then try which columns reach it.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from maskshap import checks
from maskshap.models.calling import require_columns
from maskshap.models.forms import Flags, Indices
from maskshap.models.library import is_estimator, library_of
from maskshap.models.steps import branches, steps
from maskshap.table import frames
from maskshap.table.typed import TypedTable

Route: TypeAlias = list[Callable[[Any], Any]]  # what is done to a table on its way to a part

_NUDGE = 2.0**-20  # of a column's size: float32 can see it, and no two edges of bins are so close
_MISSING = ("nan", "None", "<NA>")  # as text
_TRIED_COLUMNS = 64  # at once


def read_as_labels(model: Any, table: TypedTable, container: Callable[[Any], Any]) -> set[int]:
    """The places of these columns. `container` makes a table of the kind that the model takes."""
    routes = [[container, *route] for route in _routes(model, ())]
    if not routes:
        return set()
    varies = np.fmin.reduce(table.values) < np.fmax.reduce(table.values)
    candidates = np.flatnonzero(varies & [column.is_quantity for column in table.columns])
    found: set[int] = set()
    # A strict encoder stops the trial rows, and so hides any behind it until its columns are known.
    while len(candidates):
        parts = np.array_split(candidates, -(-len(candidates) // _TRIED_COLUMNS))
        is_label = np.concatenate([_reach_an_encoder(part, table, routes) for part in parts])
        if not is_label.any():
            break
        found.update(candidates[is_label].tolist())
        candidates = candidates[~is_label]
    return found


def _reach_an_encoder(columns: Indices, table: TypedTable, routes: list[Route]) -> Flags:
    """Whether each tiny nudge of a column's mean gives some encoder another label, or none at all.

    A number that is put into bins first gives the same label, and so keeps its mean.
    """
    values = table.values
    known = values[np.isnan(values).argmin(axis=0), np.arange(values.shape[1])]
    trials = np.tile(known, (len(columns), 4, 1))  # a row of real values, and three nudges
    for trial, j in zip(trials, columns, strict=True):
        x = values[:, j]
        trial[1:, j] = np.nanmean(x) + _NUDGE * np.nanmax(np.abs(x)) * np.arange(1, 4)
    trials = trials.reshape(-1, len(known))
    found = np.zeros(len(columns), bool)
    for route in routes:
        rows = table.holding(trials).with_values(trials).to_given()
        # A part may refuse such rows, or never get the model's rows.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            for step in route:
                rows = step(rows)
            labels = np.asarray(rows, object).astype(str).reshape(len(columns), 4, -1)
            real, a, b, c = labels.swapaxes(0, 1)
            is_lost = np.isin(a, _MISSING) & ~np.isin(real, _MISSING)
            found |= ((a != b) & (b != c) | is_lost).any(axis=1)
    return found


def _routes(model: Any, above: tuple[int, ...]) -> Iterator[Route]:
    """For each encoder in a model, the steps that turn the model's rows into its input."""
    if id(model) in above or not library_of(model).is_fitted(model):
        return
    if places := library_of(model).categories(model):
        yield [partial(_columns, places)]
    elif is_estimator(model) or type(model).__module__.startswith("sklearn."):
        for route, part in _parts(model):
            for rest in _routes(part, (*above, id(model))):
                yield route + rest


def _parts(model: Any) -> Iterator[tuple[Route, Any]]:
    """The fitted parts that an estimator hands rows to, each after what it does to them first."""
    if isinstance(getattr(model, "steps", None), list):
        route: Route = []
        for step in steps(model):
            yield route, step
            route = [*route, step.transform] if hasattr(step, "transform") else route
    elif "transformers_" in vars(model):
        for transformer, columns, _ in branches(model):
            yield [partial(_columns, columns)], transformer
    elif "estimators_features_" in vars(model):
        for member, columns in zip(model.estimators_, model.estimators_features_, strict=True):
            yield [partial(_columns, columns)], member
    else:  # voting, stacking, calibration and the like hand their rows on as they are
        for name, held in vars(model).items():
            if name != "final_estimator_":  # a stack's last model gets predictions
                for part in _models_in(held):
                    yield [partial(_same_columns, part)], part


def _models_in(held: Any) -> Iterator[Any]:
    if isinstance(held, list | tuple):
        for item in held:
            yield from _models_in(item)
    elif hasattr(held, "__dict__") and not _is_plain_tree(held):
        yield held


def _is_plain_tree(model: Any) -> bool:
    """A forest has hundreds of these, and looking into each would take as long as explaining it."""
    return "tree_" in vars(model) and vars(model).get("is_categorical_") is None


def _columns(places: Any, rows: Any) -> Any:
    if checks.is_frame(rows):
        return frames.to_pandas(rows).iloc[:, places]
    return rows.tocsc()[:, places].toarray() if hasattr(rows, "toarray") else rows[:, places]


def _same_columns(part: Any, rows: Any) -> Any:
    require_columns(part, rows, "rows")
    return rows
