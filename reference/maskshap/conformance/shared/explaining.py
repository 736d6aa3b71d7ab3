"""What the operations that explain a model share: the three games, checks and mistakes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from maskshap.conformance.answers import NoAnswer, read_output
from maskshap.conformance.law import Case, Level, close_cells, require_close
from maskshap.conformance.model import CaseModel, CaseTree, features_read, parts
from maskshap.conformance.operation import Formula, Output
from maskshap.conformance.shared.products import model_values
from maskshap.formulas.arrays import Table


def baseline(case: Case) -> Table:
    return model_values(case.model, case.data, mean_row(case))


def interventional(case: Case) -> Table:
    return model_values(case.model, case.data, case.background)


@lru_cache(maxsize=8)
def tree_path(case: Case) -> Table:
    return model_values(case.model, case.data, None)


def mean_row(case: Case) -> Table:
    return np.asarray(case.background.mean(axis=0, keepdims=True))


def mean_leaf(model: CaseModel) -> Any:
    """The sum of each tree's weighted mean leaf: the base value of the game `tree_path`."""
    leaves = [(tree.value[tree.left == -1], tree.weight[tree.left == -1]) for tree in model.trees]
    return sum(np.average(value, axis=0, weights=weight) for value, weight in leaves)


@lru_cache(maxsize=8)
def model_tolerance(case: Case) -> float:
    """For a value: a share of how far the model's parts can vary, over all blends of the rows."""
    rows = np.vstack([case.data, case.inputs.get("background", case.data)])
    ends = [tree.value[tree.left == -1] for tree in case.model.trees]
    for term in case.model.terms:
        corners = np.array([term.coefficient])
        for column in rows.T[term.features]:
            corners = np.outer(corners, [column.min(), column.max()]).ravel()
        ends.append(corners)
    return float(sum(map(case.precision.tolerance, ends)))


def same_branches_in_float32(case: Case) -> bool:
    """Whether code that casts rows to float32, as sklearn's trees do, takes the same branches."""
    tables = [case.inputs[name] for name in ("data", "background") if name in case.inputs]
    exact = all(np.array_equal(X, X.astype(np.float32), equal_nan=True) for X in tables)
    return exact or not case.model.trees


def model_output(words: str, feature_axes: int) -> Output:
    """An array with so many axes of features for each row, alone or with the predictions."""

    def shape(case: Case) -> tuple[int, ...]:
        rows, features = case.data.shape
        return (rows, *[features] * feature_axes, *case.model.class_axis)

    def read(case: Case, output: Any) -> Any:
        if isinstance(output, Mapping):
            if output.keys() != {"values", "predictions"}:
                return NoAnswer('An output with fields must have "values" and "predictions".')
            if case.level is not Level.REFUSAL and (wrong := misread(case, output["predictions"])):
                return wrong
            output = output["values"]
        return read_output(output, shape(case))

    words += ", and for each class if the model has classes"
    return Output(words, shape, lambda case, _: model_tolerance(case), read=read)


def misread(case: Case, predictions: Any) -> NoAnswer | None:
    """Why these predictions are not the model's, if they are not."""
    right = case.model.predict(case.data)
    got = read_output(predictions, right.shape, finite=True)
    if not isinstance(got, np.ndarray):
        return NoAnswer(f"The predictions cannot be read. {got.problem}")
    wrong = np.argwhere(~close_cells(got, right, model_tolerance(case)))
    if not wrong.size:
        return None
    at = tuple(wrong[0])
    return NoAnswer(
        f"For row {at[0]} the model predicts {right[at]:.12g}, but the adapter's predicts "
        f"{got[at]:.12g}. Its values were not judged. Look at how the adapter converts the model "
        "and the rows, or declare float32 if only the last digits differ."
    )


ONE_A_FEATURE = model_output("a value for each row and feature", feature_axes=1)


def require_sum(case: Case, phi: Table, base: Any) -> None:
    expected, within = case.model.predict(case.data) - base, phi.shape[1] * model_tolerance(case)
    require_close("A row's sum", phi.sum(axis=1), expected, within)


def unread(case: Case) -> list[int]:
    """The features that the model never reads."""
    return sorted(set(range(case.data.shape[1])) - features_read(case.model))


def has_unread_feature(case: Case) -> bool:
    return bool(unread(case))


def null_feature(case: Case, phi: Table) -> None:
    """A feature that the model never reads gets 0."""
    for j in unread(case):
        zeros = np.zeros_like(phi[:, j])
        require_close(f"The value of feature {j}", phi[:, j], zeros, model_tolerance(case))


def is_additive(case: Case) -> bool:
    return all(len(features_read(part)) <= 1 for part in parts(case.model))


def require_additive(case: Case, phi: Table, base: Callable[[CaseModel], Any]) -> None:
    """Each feature must get the predictions of its own parts, less their `base`."""
    expected = np.zeros(phi.shape)
    for part in parts(case.model):
        for j in features_read(part):
            expected[:, j] += part.predict(case.data) - base(part)
    require_close("A value", phi, expected, model_tolerance(case))


def has_rows(case: Case) -> bool:
    return len(case.background) > 1


def each_part(case: Case) -> list[Case]:
    return [case.but(model=part) for part in parts(case.model)]


def is_a_forest(case: Case) -> bool:
    return len(case.model.trees) > 1


def sum_of_trees(case: Case, phi: Table, *by_tree: Table) -> None:
    """The values of a sum of trees are the sums of each tree's values."""
    require_close("A value", phi, np.sum(by_tree, axis=0), 2 * model_tolerance(case))


def with_trees(right: Formula, change: Callable[[CaseTree], dict[str, Any]]) -> Formula:
    """The right formula, on a model in which each tree has some fields changed."""

    def formula(case: Case) -> Any:
        trees = tuple(replace(tree, **change(tree)) for tree in case.model.trees)
        return right(case.but(model=CaseModel(case.model.terms, trees)))

    return formula


def misread_trees(right: Formula) -> Iterator[tuple[str, Formula]]:
    """The ways to take a wrong branch or a wrong leaf, each with its sentence."""
    changes: dict[str, Callable[[CaseTree], dict[str, Any]]] = {
        "A row that equals a threshold goes right. It must go left.": lambda t: {
            "threshold": np.nextafter(t.threshold, -np.inf)
        },
        "A threshold is rounded to float32, so a row takes the wrong branch.": lambda t: {
            "threshold": t.threshold.astype(np.float32).astype(float)
        },
        "Leaf values are rounded to float32.": lambda t: {
            "value": t.value.astype(np.float32).astype(float)
        },
        "NaN always goes right. It must follow `missing_left`.": lambda t: {
            "missing_left": np.zeros_like(t.missing_left)
        },
        "NaN always goes left. It must follow `missing_left`.": lambda t: {
            "missing_left": np.ones_like(t.missing_left)
        },
        "A split on categories is read as a split on its threshold.": lambda t: {"categories": ()},
    }
    for cause, change in changes.items():
        yield cause, with_trees(right, change)


def paths_alone(case: Case) -> Any:
    return None if case.model.terms else tree_path(case)


PATHS: dict[str, Formula] = {
    "These are tree_path values, which ignore the background.": paths_alone
}
