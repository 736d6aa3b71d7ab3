"""sklearn's linear and kernel models as plain arrays."""

from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Extracted, Linear, Rbf
from maskshap.models.from_sklearn_trees import (
    BOOSTED_REGRESSORS,
    FORESTS,
    mean_of_trees,
    raw_scores,
    read_trees,
    sum_of_trees_method,
)
from maskshap.models.library import RAW, Library, is_exactly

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
# Their raw scores are, and `predict` passes those through a link.
_GLMS = "GammaRegressor PoissonRegressor TweedieRegressor"
_ENCODERS = {"CategoricalNB", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}


class Sklearn(Library):
    def categories(self, model: Any) -> list[int]:
        if _ENCODERS & {kind.__name__ for kind in type(model).__mro__}:
            return list(range(model.n_features_in_))
        marks = vars(model).get("is_categorical_")
        return [] if marks is None else np.flatnonzero(marks).tolist()

    def call(self, model: Any, method: str, rows: Any) -> Any:
        if method == RAW and is_exactly(model, _GLMS):
            return model._linear_predictor(rows)
        if method == RAW and is_exactly(model, BOOSTED_REGRESSORS):
            return raw_scores(model, rows)
        is_own = method not in vars(model)  # a user may have put another method in its place
        if is_own and is_exactly(model, FORESTS) and method == sum_of_trees_method(model):
            return mean_of_trees(model, rows)
        return super().call(model, method, rows)

    def read(self, model: Any, method: str) -> Extracted | None:
        if method == RAW and is_exactly(model, _GLMS):
            return _linear(model)
        if method == RAW and is_exactly(model, BOOSTED_REGRESSORS):
            return read_trees(model)
        method = "decision_function" if method == RAW else method
        linear = {"predict": _LINEAR_REGRESSORS, "decision_function": _LINEAR_CLASSIFIERS}
        if is_exactly(model, linear.get(method, "")):
            return _linear(model)
        if method == "predict" and is_exactly(model, "KernelRidge"):
            centres = _dense(model.X_fit_)
            gamma = 1 / centres.shape[1] if model.gamma is None else model.gamma
            return _kernel(model.kernel, centres, _dense(model.dual_coef_.T).T, gamma)
        binary_svc = is_exactly(model, "SVC NuSVC") and len(model.classes_) == 2
        if (method == "predict" and is_exactly(model, "SVR NuSVR")) or (
            method == "decision_function" and binary_svc
        ):
            # The number behind gamma="scale" is kept in `_gamma` alone.
            centres, weights = _dense(model.support_vectors_), _dense(model.dual_coef_).T
            return _kernel(model.kernel, centres, weights, model._gamma)
        return read_trees(model) if method == sum_of_trees_method(model) else None


def _linear(model: Any) -> Extracted:
    weights = _dense(model.coef_).T
    return Extracted(Linear(weights, np.abs(weights)))


def _kernel(kernel: object, centres: Floats, weights: Floats, gamma: float) -> Extracted | None:
    if kernel not in ("linear", "rbf"):
        return None
    if kernel == "linear" or len(centres) == 0:  # without support vectors, a model is constant
        # On unscaled columns these sums cancel by up to 14 digits, so they get extra ones.
        sums = np.einsum("sj,sk->jk", centres, weights, dtype=np.longdouble).astype(float)
        return Extracted(Linear(sums, np.abs(centres).T @ np.abs(weights)))
    return Extracted(Rbf(centres, weights, float(gamma)))


def _dense(array: Any) -> Floats:
    """A float table from an array that may be sparse, float32, or a single row."""
    return np.atleast_2d(array.toarray() if hasattr(array, "toarray") else array).astype(np.float64)
