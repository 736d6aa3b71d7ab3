"""A model's Shapley values, where missing features come from each row of the background."""

from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require_close
from maskshap.conformance.operation import Operation
from maskshap.conformance.shared.explaining import (
    ONE_A_FEATURE,
    PATHS,
    baseline,
    has_rows,
    has_unread_feature,
    interventional,
    is_additive,
    misread_trees,
    model_tolerance,
    null_feature,
    require_additive,
    require_sum,
    same_branches_in_float32,
)
from maskshap.conformance.shared.mistakes import rounded
from maskshap.conformance.shared.models import (
    HARD_MODELS,
    forests_with_categories,
    numeric_models,
    with_missing_values,
)
from maskshap.conformance.special import HardCase
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law


@law("interventional.efficiency")
def interventional_efficiency(case: Case, phi: Table) -> None:
    """A row's values sum to its prediction, less the mean prediction over the whole background."""
    require_sum(case, phi, case.model.predict(case.background).mean(axis=0))


law("interventional.null-feature", where=has_unread_feature)(null_feature)


@law("interventional.additive", where=is_additive)
def interventional_additive(case: Case, phi: Table) -> None:
    """If f = Σ g_j(x_j), then φ_j = g_j(x_j) − mean g_j; a linear model gives w_j (x_j − b̄_j)."""
    require_additive(case, phi, lambda g: g.predict(case.background).mean(axis=0))


@law("interventional.values")
def interventional_values(case: Case, phi: Table) -> None:
    """The values are Eq. 1 of the game that averages predictions over the background's rows."""
    require_close("A value", phi, interventional(case), model_tolerance(case))


def halves(case: Case) -> list[Case]:
    return [case.but(background=half) for half in np.array_split(case.background, 2)]


@law("interventional.whole-background", where=has_rows, also=halves)
def whole_background(case: Case, phi: Table, first: Table, second: Table) -> None:
    """The values are the mean of those for the background's two halves, weighted by size."""
    sizes = [len(half.background) for half in halves(case)]
    expected = np.average([first, second], axis=0, weights=sizes)
    require_close("A value", phi, expected, 2 * model_tolerance(case))


def close_as_equal(case: Case) -> Any:
    close = np.isclose(case.data[:, None], case.background).all(axis=1)
    return interventional(case.but(data=np.where(close, case.background[0], case.data)))


def missing_in_background(rng: Generator) -> Inputs:
    inputs = with_missing_values(rng)
    return inputs | {"data": inputs["background"], "background": inputs["data"]}


OPERATION = Operation(
    name="interventional_shap",
    inputs=("model", "data", "background"),
    output=ONE_A_FEATURE,
    page="interventional",
    formula="games",
    own_laws=LAWS,
    seeded=lambda rng: [*numeric_models(rng), *forests_with_categories(rng)],
    hard={"missing-in-background": HardCase(missing_in_background), **HARD_MODELS},
    mistakes={
        "These are baseline values. Average the predictions, not the rows.": baseline,
        **PATHS,
        "Only the first 100 rows of the background are used.": lambda c: interventional(
            c.but(background=c.background[:100])
        ),
        "A value that is close to the background's is taken as unchanged.": close_as_equal,
        **dict(misread_trees(interventional)),
        **rounded(interventional),
    },
    shrinks_to=same_branches_in_float32,
)
