"""sklearn's linear and kernel models as plain arrays."""

from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Linear, Rbf, Reading
from maskshap.models.from_sklearn_trees import read_trees, sum_of_trees_method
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


class Sklearn(Library):
    def categories(self, model: Any) -> list[int]:
        marks = getattr(model, "is_categorical_", None)
        return [] if marks is None else np.flatnonzero(marks).tolist()

    def read(self, model: Any, method: str) -> Reading | None:
        method = "decision_function" if method == RAW else method
        linear = {"predict": _LINEAR_REGRESSORS, "decision_function": _LINEAR_CLASSIFIERS}
        if is_exactly(model, linear.get(method, "")):
            weights = _dense(model.coef_).T
            return Reading(Linear(weights, np.abs(weights)))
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


def _kernel(kernel: object, centres: Floats, weights: Floats, gamma: float) -> Reading | None:
    if kernel not in ("linear", "rbf"):
        return None
    if kernel == "linear" or len(centres) == 0:  # without support vectors, a model is constant
        # On unscaled columns these sums cancel by up to 14 digits, so they get extra ones.
        sums = np.einsum("sj,sk->jk", centres, weights, dtype=np.longdouble).astype(float)
        return Reading(Linear(sums, np.abs(centres).T @ np.abs(weights)))
    return Reading(Rbf(centres, weights, float(gamma)))


def _dense(array: Any) -> Floats:
    """A float table from an array that may be sparse, float32, or a single row."""
    return np.atleast_2d(array.toarray() if hasattr(array, "toarray") else array).astype(np.float64)
