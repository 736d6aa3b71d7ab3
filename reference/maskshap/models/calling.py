"""Whatever a user passes as a model, as one checked function of a float table."""

import inspect
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError


@dataclass(frozen=True)
class Predictor:
    """`owner.method`, such as a forest's `predict_proba` or a plain function's `__call__`."""

    owner: Any
    method: str

    @property
    def name(self) -> str:
        return getattr(self.owner, "__name__", type(self.owner).__name__)

    def __call__(self, X: Floats) -> Floats:
        """A finite number, or a row of them, for each row of X."""
        answer = call(self.owner, self.method, X)
        if isinstance(answer, list) and self.method == "predict_proba":
            raise InputError(
                f"model {self.name} classifies several targets. Explain one at a time: "
                "pass lambda X: model.predict_proba(X)[0]."
            )
        try:
            outputs = np.asarray(answer).astype(np.float64, casting="same_kind", copy=False)
        except (TypeError, ValueError):
            raise InputError(
                f"model {self.name} returned something other than real numbers. "
                "Pass a model that gives numbers, such as a classifier's probabilities."
            ) from None
        if outputs.ndim not in (1, 2) or len(outputs) != len(X) or outputs.size == 0:
            raise InputError(
                f"model {self.name} returned shape {outputs.shape} for {len(X)} rows. "
                "Make it return one number, or one row of numbers, for each row."
            )
        if not np.isfinite(outputs).all():
            row = np.argwhere(~np.isfinite(outputs))[0, 0]
            raise InputError(
                f"model {self.name} returned {outputs[row]} for the row {X[row].tolist()}. "
                "Make it finite on every mix of a row of X and the background."
            )
        # As in shap, a single column is one output, and needs no axis.
        return outputs[:, 0] if outputs.shape[1:] == (1,) else outputs


def predictor(model: Any) -> Predictor:
    """The function to explain: a classifier's probabilities, else `predict`, else `model`."""
    if inspect.isclass(model):
        raise InputError(f"model is the class {model.__name__}. Create one, fit it and pass that.")
    if inspect.ismethod(model) and is_estimator(model.__self__):
        _require_fitted(model.__self__)
        if getattr(model.__self__, model.__name__, None) == model:
            return Predictor(model.__self__, model.__name__)
    if is_estimator(model):
        _require_fitted(model)
    if hasattr(model, "predict_proba"):
        return Predictor(model, "predict_proba")
    if hasattr(model, "predict") and hasattr(model, "classes_"):
        raise InputError(
            f"model {type(model).__name__} is a classifier without probabilities. "
            "Pass model.decision_function to explain its scores, "
            "or fit it inside CalibratedClassifierCV."
        )
    if hasattr(model, "predict"):
        return Predictor(model, "predict")
    if callable(model):
        return Predictor(model, "__call__")
    raise InputError(
        f"model is a {type(model).__name__}, which cannot predict. "
        "Pass a fitted sklearn estimator, a pipeline, or a function of a 2-D array."
    )


def is_estimator(model: Any) -> bool:
    """Whether the model is built on sklearn, found without importing sklearn."""
    base = sys.modules.get("sklearn.base")
    return base is not None and isinstance(model, base.BaseEstimator)


def _require_fitted(estimator: Any) -> None:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        if hasattr(estimator, "fit"):
            check_is_fitted(estimator)
    except NotFittedError:
        raise InputError(
            f"model {type(estimator).__name__} is not fitted. Call model.fit(X, y) first."
        ) from None


def call(owner: Any, method: str, X: Floats) -> Any:
    """Call a method on a copy of X, under the column names that its owner was fitted with."""
    names = fitted_names(owner)
    if names is None:
        return getattr(owner, method)(X.copy())  # a scaler with copy=False writes to its input
    import pandas as pd

    return getattr(owner, method)(pd.DataFrame(X, columns=names, copy=True))


def steps(pipeline: Any) -> list[Any]:
    """The steps of a pipeline that do something."""
    return [step for _, step in pipeline.steps if step not in (None, "passthrough")]


def _fitted(model: Any, attribute: str) -> Any:
    """What a model, or the first real step of a pipeline, remembers of its training table."""
    if not hasattr(model, attribute) and is_estimator(model) and hasattr(model, "steps"):
        return _fitted(steps(model)[0], attribute)
    return getattr(model, attribute, None)


def fitted_names(model: Any) -> list[str] | None:
    """The column names that the model was fitted with, if it had any."""
    names = _fitted(model, "feature_names_in_")
    return None if names is None else list(names)


def require_columns(model: Any, X: Any, name: str) -> None:
    """Refuse a checked table whose columns are not those that the model was fitted on."""
    width, names = _fitted(model, "n_features_in_"), fitted_names(model)
    if width is not None and width != np.shape(X)[1]:
        raise InputError(
            f"{name} has {np.shape(X)[1]} columns, but the model was fitted on {width}. "
            "Pass the columns that it was fitted on."
        )
    if names is not None and checks.is_frame(X):
        for given, fitted in zip(checks.column_names(X) or (), names, strict=True):
            if given != fitted:
                raise InputError(
                    f'{name} has the column "{given}" where the model was fitted on "{fitted}". '
                    f"Pass these columns, in this order: {checks.quoted(names)}."
                )
