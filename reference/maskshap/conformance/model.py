"""The model that a case explains: plain fields, so that any language can predict from them."""

from dataclasses import dataclass
from typing import Any
from unittest import SkipTest

import numpy as np

from maskshap.conformance import export
from maskshap.conformance.tree import Tree, leaves_reached
from maskshap.formulas.arrays import Rows, Vector

TEXT_FORMATS = ("xgboost", "lightgbm")


@dataclass(frozen=True)
class Monomial:
    """A coefficient times the product of some features. With none, it is an intercept."""

    coefficient: float
    features: Rows


@dataclass(frozen=True)
class Model:
    """The sum of some terms and some trees. A model with classes has only trees.

    Each `to_` method takes the table's number of columns. It raises SkipTest, and so skips the
    case, if the library cannot hold this model.

    >>> Model(terms=(Monomial(8.0, np.array([0, 1])),)).predict([[1, 1], [2, 3]])
    array([ 8., 48.])
    """

    terms: tuple[Monomial, ...] = ()
    trees: tuple[Tree, ...] = ()

    def predict(self, data: Any) -> Vector:
        """One number for each row of a table or, with classes, one for each row and class."""
        X = np.asarray(data, dtype=float)
        if X.ndim != 2:
            raise ValueError(f"predict takes a table of rows, not shape {X.shape}. Pass [row].")
        total = np.zeros((len(X), *class_axis(self)))
        for term in self.terms:
            total += term.coefficient * X[:, term.features].prod(axis=1)
        for tree in self.trees:
            total += tree.value[leaves_reached(tree, X)]
        return total

    def to_xgboost(self, columns: int) -> bytearray:
        """XGBoost's JSON, for `xgboost.Booster(model_file=...)`."""
        return bytearray(export.xgboost_json(only_trees(self), columns), "ascii")

    def to_lightgbm(self, columns: int) -> str:
        """LightGBM's text, for `lightgbm.Booster(model_str=...)`."""
        return export.lightgbm_text(only_trees(self), columns)

    def to_sklearn(self, columns: int) -> Any:
        """A fitted `RandomForestRegressor`, with an output for each class."""
        return export.sklearn_forest(only_trees(self), columns)


def only_trees(model: Model) -> tuple[Tree, ...]:
    if model.terms:
        raise SkipTest("The model has terms, and the library takes only trees.")
    return model.trees


def as_text(model: Model, library: str, columns: int) -> str:
    return (
        model.to_xgboost(columns).decode() if library == "xgboost" else model.to_lightgbm(columns)
    )


def class_axis(model: Model) -> tuple[int, ...]:
    """(3,) for three classes, and () for a model that predicts one number."""
    return model.trees[0].value.shape[1:] if model.trees else ()


def parts(model: Model) -> list[Model]:
    """Each term and each tree, as a model of its own."""
    return [Model(terms=(t,)) for t in model.terms] + [Model(trees=(t,)) for t in model.trees]


def features_read(model: Model) -> set[int]:
    by_terms = {int(j) for term in model.terms for j in term.features}
    return by_terms | {int(j) for tree in model.trees for j in tree.feature[tree.left != -1]}
