"""Find the form inside a fitted sklearn model, behind its pipelines and scalers.

Classes are matched exactly, because a subclass may predict in any way it likes.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.models.calling import Predictor, call, is_estimator, steps
from maskshap.models.forms import Forest, Form, Linear, Rbf
from maskshap.models.trees import read_forest, sum_of_trees_method

# Their `predict` is X · coef_ + intercept_. A GLM has those two as well, behind a link.
_LINEAR_REGRESSORS = (
    "ARDRegression BayesianRidge ElasticNet ElasticNetCV HuberRegressor Lars LarsCV Lasso LassoCV "
    "LassoLars LassoLarsCV LassoLarsIC LinearRegression LinearSVR MultiTaskElasticNet "
    "MultiTaskElasticNetCV MultiTaskLasso MultiTaskLassoCV OrthogonalMatchingPursuit "
    "OrthogonalMatchingPursuitCV QuantileRegressor Ridge RidgeCV SGDRegressor TheilSenRegressor"
)
# Their `decision_function` is.
_LINEAR_CLASSIFIERS = (
    "LinearSVC LogisticRegression LogisticRegressionCV Perceptron RidgeClassifier "
    "RidgeClassifierCV SGDClassifier"
)
_AFFINE_SCALERS = "MaxAbsScaler MinMaxScaler RobustScaler StandardScaler"
_COLUMN_WISE = f"{_AFFINE_SCALERS} PowerTransformer QuantileTransformer SimpleImputer"


@dataclass(frozen=True)
class Unpacked:
    """f(X) = form(prepare(X)) · scale + shift, where `prepare` treats each column alone.

    Mixing two rows and then preparing them is the same as preparing and then mixing. So the
    form, on prepared rows, plays the same game as the whole model.
    """

    transformers: list[Any]
    form: Form
    scale: Floats
    shift: Floats

    def prepare(self, X: Floats) -> Floats:
        for transformer in self.transformers:
            X = np.asarray(call(transformer, "transform", X), dtype=np.float64)
        if isinstance(self.form, Forest) and (np.abs(X) > np.finfo(self.form.precision).max).any():
            raise InputError(
                f"X or background has a value of size {np.nanmax(np.abs(X)):g}, too large for "
                "sklearn's trees, which work in float32. Rescale that column."
            )
        return X


def unpack(f: Predictor) -> Unpacked | None:
    """The plain arrays behind a fitted model, or None if it has no form that we know."""
    if not is_estimator(f.owner):
        return None
    transformers, core, target_scalers = _layers(f.owner)
    form = _form(core, f.method)
    if form is None:
        return None
    scale, shift = np.ones(1), np.zeros(1)
    for scaler in target_scalers:
        zero = scaler.inverse_transform(np.zeros((1, scaler.n_features_in_)))
        shift = shift + scale * np.asarray(zero)[0]
        if scaler.scale_ is not None:
            scale = scale / scaler.scale_ if _is(scaler, "MinMaxScaler") else scale * scaler.scale_
    return Unpacked(transformers, form, scale, shift)


def _layers(model: Any) -> tuple[list[Any], Any, list[Any]]:
    """The column-wise steps before a model's core, the core, and its target's scalers."""
    if _is(model, "Pipeline"):
        *front, last = steps(model)
        parts = [part for step in front for part in _flattened(step)]
        if all(map(_is_column_wise, parts)):
            transformers, core, target_scalers = _layers(last)
            return parts + transformers, core, target_scalers
    if _is(model, "TransformedTargetRegressor") and _is(model.transformer, _AFFINE_SCALERS):
        transformers, core, target_scalers = _layers(model.regressor_)
        return transformers, core, [model.transformer_, *target_scalers]
    if _is(model, "GridSearchCV RandomizedSearchCV"):
        return _layers(model.best_estimator_)
    return [], model, []


def _flattened(step: Any) -> list[Any]:
    if not _is(step, "Pipeline"):
        return [step]
    return [part for inner in steps(step) for part in _flattened(inner)]


def _is_column_wise(step: Any) -> bool:
    if _is(step, "SimpleImputer"):
        # It drops a column that it found empty, and marks that with NaN. Fills may be text.
        drops_columns = any(fill != fill for fill in step.statistics_)
        return not step.add_indicator and not drops_columns
    return _is(step, _COLUMN_WISE)


def _is(model: Any, names: str) -> bool:
    """Whether the model's very class is one of sklearn's with these names."""
    return type(model).__module__.startswith("sklearn.") and type(model).__name__ in names.split()


def _form(core: Any, method: str) -> Form | None:
    if method == "predict" and _is(core, _LINEAR_REGRESSORS):
        return Linear(_dense(core.coef_).T)
    if method == "decision_function" and _is(core, _LINEAR_CLASSIFIERS):
        return Linear(_dense(core.coef_).T)
    if method == "predict" and _is(core, "KernelRidge"):
        centres = _dense(core.X_fit_)
        gamma = 1 / centres.shape[1] if core.gamma is None else core.gamma
        return _kernel_form(core.kernel, centres, _dense(core.dual_coef_.T).T, gamma)
    binary_svc = _is(core, "SVC NuSVC") and len(core.classes_) == 2
    if (method == "predict" and _is(core, "SVR NuSVR")) or (
        method == "decision_function" and binary_svc
    ):
        # The number behind gamma="scale" is kept in `_gamma` alone.
        centres, weights = _dense(core.support_vectors_), _dense(core.dual_coef_).T
        return _kernel_form(core.kernel, centres, weights, core._gamma)
    # A classifier of several targets has a list of class lists.
    if method == sum_of_trees_method(core) and not isinstance(getattr(core, "classes_", 0), list):
        return read_forest(core)
    return None


def _kernel_form(kernel: object, centres: Floats, weights: Floats, gamma: float) -> Form | None:
    if kernel not in ("linear", "rbf"):
        return None
    if kernel == "linear" or len(centres) == 0:  # without support vectors, a model is constant
        # On unscaled columns these sums cancel by up to 14 digits, so they get extra ones.
        return Linear(np.einsum("sj,sk->jk", centres, weights, dtype=np.longdouble).astype(float))
    return Rbf(centres, weights, float(gamma))


def _dense(array: Any) -> Floats:
    """A float table from an array that may be sparse, float32, or a single row."""
    return np.atleast_2d(array.toarray() if hasattr(array, "toarray") else array).astype(np.float64)
