"""What maskshap needs to know of a library of models. Each `from_*.py` answers for one."""

import sys
from importlib import import_module
from typing import Any

from maskshap.checks import InputError
from maskshap.models.forms import Extracted

RAW = "raw scores"  # stands for a method: a model's output before its link function

# A booster's wrapper is built on sklearn too, so sklearn comes last.
_READERS = {
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "sklearn": "Sklearn",
}


class Library:
    """The answers for a model that follows sklearn's conventions, or none at all."""

    tip = ""  # how to fit a model that has a fast route, where the defaults give none

    def is_fitted(self, model: Any) -> bool:
        if not is_estimator(model) or not hasattr(model, "fit"):
            return True
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        try:
            check_is_fitted(model)
        except NotFittedError:
            return False
        return True

    def gives_labels(self, model: Any) -> bool:
        """Whether `predict` gives classes, which cannot be explained."""
        return hasattr(model, "classes_")

    def width(self, model: Any) -> int | None:
        """The number of columns that the model was fitted on, if it knows."""
        return getattr(model, "n_features_in_", None)

    def names(self, model: Any) -> list[str] | None:
        """The column names that the model was fitted with, if it had any."""
        names = getattr(model, "feature_names_in_", None)
        return None if names is None else list(names)

    def categories(self, model: Any) -> list[int]:
        """The places of the columns that the model takes as categories."""
        return []

    def call(self, model: Any, method: str, rows: Any) -> Any:
        if method != RAW:
            return getattr(model, method)(rows)
        if not hasattr(model, "decision_function"):
            name = getattr(model, "__name__", type(model).__name__)
            raise InputError(f"model {name} has no raw scores.", "Drop raw=True.", code="no-scores")
        return model.decision_function(rows)

    def read(self, model: Any, method: str) -> Extracted | None:
        """The plain arrays behind a method, or None if it has no form that we know."""
        return None


def library_of(model: Any) -> Library:
    """The library that a model comes from. Its reader is imported only when it is needed."""
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    for package, reader in _READERS.items():
        if package in packages:
            found: Library = getattr(import_module(f"maskshap.models.from_{package}"), reader)()
            return found
    return Library()


def is_estimator(model: Any) -> bool:
    """Whether the model is built on sklearn, found without importing sklearn."""
    base = sys.modules.get("sklearn.base")
    return base is not None and isinstance(model, base.BaseEstimator)


def is_exactly(model: Any, names: str, package: str = "sklearn") -> bool:
    """Whether the model's very class is one of these. A subclass may predict in any way."""
    kind = type(model)
    return kind.__module__.partition(".")[0] == package and kind.__name__ in names.split()
