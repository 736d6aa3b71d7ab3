"""A model's Shapley values, where a missing feature is the background's mean."""

import numpy as np

from maskshap.conformance.law import Book, Case, require_close
from maskshap.conformance.operation import Operation
from maskshap.conformance.shared.explaining import (
    ONE_A_FEATURE,
    PATHS,
    baseline,
    has_rows,
    has_unread_feature,
    interventional,
    is_additive,
    mean_row,
    misread_trees,
    model_tolerance,
    null_feature,
    require_additive,
    require_sum,
    same_branches_in_float32,
)
from maskshap.conformance.shared.mistakes import rounded
from maskshap.conformance.shared.models import HARD_MODELS, numeric_models
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


def mean_is_clear(case: Case) -> bool:
    """Whether no threshold is so near the background's mean that rounding picks the branch."""
    mean, near = mean_row(case)[0], case.precision.accuracy * np.abs(case.background).max(axis=0)
    return len(case.background) == 1 or not any(
        ((np.abs(t.threshold - mean[t.feature]) <= near[t.feature]) & (t.left != -1)).any()
        for t in case.model.trees
    )


@law("baseline.efficiency", where=mean_is_clear)
def baseline_efficiency(case: Case, phi: Table) -> None:
    """A row's values sum to its prediction, less the prediction at the background's mean."""
    require_sum(case, phi, case.model.predict(mean_row(case))[0])


law("baseline.null-feature", where=has_unread_feature)(null_feature)


@law("baseline.additive", where=lambda case: is_additive(case) and mean_is_clear(case))
def baseline_additive(case: Case, phi: Table) -> None:
    """If f = Σ g_j(x_j), then φ_j = g_j(x_j) − g_j(b̄_j); a linear model gives w_j (x_j − b̄_j)."""
    require_additive(case, phi, lambda g: g.predict(mean_row(case))[0])


@law("baseline.values", where=mean_is_clear)
def baseline_values(case: Case, phi: Table) -> None:
    """The values are Eq. 1 of the game in which a missing feature is the background's mean."""
    require_close("A value", phi, baseline(case), model_tolerance(case))


def only_the_mean(case: Case) -> list[Case]:
    return [case.but(background=mean_row(case))]


@law("baseline.mean-only", where=lambda c: has_rows(c) and mean_is_clear(c), also=only_the_mean)
def mean_only(case: Case, phi: Table, from_mean: Table) -> None:
    """Replacing the background by its mean changes nothing."""
    require_close("A value", phi, from_mean, 2 * model_tolerance(case))


OPERATION = Operation(
    name="baseline_shap",
    inputs=("model", "data", "background"),
    output=ONE_A_FEATURE,
    page="baseline",
    formula="games",
    own_laws=LAWS,
    seeded=numeric_models,  # codes of categories have no mean
    hard=HARD_MODELS,
    mistakes={
        "These are interventional values. Use the background's mean.": interventional,
        **PATHS,
        **dict(misread_trees(baseline)),
        **rounded(baseline),
    },
    shrinks_to=same_branches_in_float32,
)
