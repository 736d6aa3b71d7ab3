"""The Shapley values of a model, in each of the three games."""

from collections.abc import Callable
from typing import Any

import numpy as np

from maskshap.conformance.law import Book, Case, require_close
from maskshap.conformance.lawbook import products
from maskshap.conformance.model import Model, features_read, parts
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def baseline(case: Case) -> Table:
    return products.values(case.model, case.data, mean_row(case))


def interventional(case: Case) -> Table:
    return products.values(case.model, case.data, case.background)


def tree_path(case: Case) -> Table:
    return products.values(case.model, case.data, None)


def value_tolerance(case: Case) -> float:
    """Scaled to how far the model's parts can vary, over all blends of the rows at hand."""
    rows = np.vstack([case.data, case.inputs.get("background", case.data)])
    ends = [tree.value[tree.left == -1] for tree in case.model.trees]
    for term in case.model.terms:
        corners = np.array([term.coefficient])
        for column in rows.T[term.features]:
            corners = np.outer(corners, [column.min(), column.max()]).ravel()
        ends.append(corners)
    return float(sum(map(case.precision.tolerance, ends)))


def mean_row(case: Case) -> Table:
    return np.asarray(case.background.mean(axis=0, keepdims=True))


def mean_is_clear(case: Case) -> bool:
    """Whether no threshold is so near the background's mean that rounding picks the branch."""
    mean, near = mean_row(case)[0], case.precision.accuracy * np.abs(case.background).max(axis=0)
    return len(case.background) == 1 or not any(
        ((np.abs(t.threshold - mean[t.feature]) <= near[t.feature]) & (t.left != -1)).any()
        for t in case.model.trees
    )


def mean_leaf(model: Model) -> Any:
    leaves = [(tree.value[tree.left == -1], tree.weight[tree.left == -1]) for tree in model.trees]
    return sum(np.average(value, axis=0, weights=weight) for value, weight in leaves)


def require_sum(case: Case, phi: Table, base: Any) -> None:
    expected, within = case.model.predict(case.data) - base, phi.shape[1] * value_tolerance(case)
    require_close("A row's sum", phi.sum(axis=1), expected, within)


@law("baseline.efficiency", where=mean_is_clear)
def baseline_efficiency(case: Case, phi: Table) -> None:
    """A row's values sum to its prediction, less the prediction at the background's mean."""
    require_sum(case, phi, case.model.predict(mean_row(case))[0])


@law("interventional.efficiency")
def interventional_efficiency(case: Case, phi: Table) -> None:
    """A row's values sum to its prediction, less the mean prediction over the whole background."""
    require_sum(case, phi, case.model.predict(case.background).mean(axis=0))


@law("tree-path.efficiency")
def tree_path_efficiency(case: Case, phi: Table) -> None:
    """A row's values sum to its prediction, less each tree's weighted mean leaf."""
    require_sum(case, phi, mean_leaf(case.model))


def unread(case: Case) -> list[int]:
    return sorted(set(range(case.data.shape[1])) - features_read(case.model))


@law("baseline.null-feature", where=lambda case: bool(unread(case)))
@law("interventional.null-feature", where=lambda case: bool(unread(case)))
@law("tree-path.null-feature", where=lambda case: bool(unread(case)))
def null_feature(case: Case, phi: Table) -> None:
    """A feature that the model never reads gets 0."""
    for j in unread(case):
        zeros = np.zeros_like(phi[:, j])
        require_close(f"The value of feature {j}", phi[:, j], zeros, value_tolerance(case))


def is_additive(case: Case) -> bool:
    return all(len(features_read(part)) <= 1 for part in parts(case.model))


def require_additive(case: Case, phi: Table, base: Callable[[Model], Any]) -> None:
    expected = np.zeros(phi.shape)
    for part in parts(case.model):
        for j in features_read(part):
            expected[:, j] += part.predict(case.data) - base(part)
    require_close("A value", phi, expected, value_tolerance(case))


@law("baseline.additive", where=lambda case: is_additive(case) and mean_is_clear(case))
def baseline_additive(case: Case, phi: Table) -> None:
    """If f = Σ g_j(x_j), then φ_j = g_j(x_j) − g_j(b̄_j); a linear model gives w_j (x_j − b̄_j)."""
    require_additive(case, phi, lambda g: g.predict(mean_row(case))[0])


@law("interventional.additive", where=is_additive)
def interventional_additive(case: Case, phi: Table) -> None:
    """If f = Σ g_j(x_j), then φ_j = g_j(x_j) − mean g_j; a linear model gives w_j (x_j − b̄_j)."""
    require_additive(case, phi, lambda g: g.predict(case.background).mean(axis=0))


@law("tree-path.additive", where=is_additive)
def tree_path_additive(case: Case, phi: Table) -> None:
    """A tree that reads one feature gives it the tree's prediction, less its weighted mean leaf."""
    require_additive(case, phi, mean_leaf)


@law("baseline.values", where=mean_is_clear)
def baseline_values(case: Case, phi: Table) -> None:
    """The values are Eq. 1 of the game in which a missing feature is the background's mean."""
    require_close("A value", phi, baseline(case), value_tolerance(case))


@law("interventional.values")
def interventional_values(case: Case, phi: Table) -> None:
    """The values are Eq. 1 of the game that averages predictions over the background's rows."""
    require_close("A value", phi, interventional(case), value_tolerance(case))


@law("tree-path.values")
def tree_path_values(case: Case, phi: Table) -> None:
    """The values are Eq. 1 of the game that takes both branches by their training weight."""
    require_close("A value", phi, tree_path(case), value_tolerance(case))


def has_rows(case: Case) -> bool:
    return len(case.background) > 1


def only_the_mean(case: Case) -> list[Case]:
    return [case.but(background=mean_row(case))]


@law("baseline.mean-only", where=lambda c: has_rows(c) and mean_is_clear(c), also=only_the_mean)
def mean_only(case: Case, phi: Table, from_mean: Table) -> None:
    """Replacing the background by its mean changes nothing."""
    require_close("A value", phi, from_mean, 2 * value_tolerance(case))


def halves(case: Case) -> list[Case]:
    return [case.but(background=half) for half in np.array_split(case.background, 2)]


@law("interventional.whole-background", where=has_rows, also=halves)
def whole_background(case: Case, phi: Table, first: Table, second: Table) -> None:
    """The values are the mean of those for the background's two halves, weighted by size."""
    sizes = [len(half.background) for half in halves(case)]
    expected = np.average([first, second], axis=0, weights=sizes)
    require_close("A value", phi, expected, 2 * value_tolerance(case))


def each_part(case: Case) -> list[Case]:
    return [case.but(model=part) for part in parts(case.model)]


def is_a_forest(case: Case) -> bool:
    return len(case.model.trees) > 1


@law("tree-path.sum-of-trees", where=is_a_forest, also=each_part)
def sum_of_trees(case: Case, phi: Table, *by_tree: Table) -> None:
    """The values of a sum of trees are the sums of each tree's values."""
    require_close("A value", phi, np.sum(by_tree, axis=0), 2 * value_tolerance(case))
