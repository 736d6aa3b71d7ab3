"""The models that the study knows by name."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from maskshap import checks
from maskshap.checks import InputError
from maskshap.models.library import is_exactly

MODELS = ("linear", "sgd", "kernel-ridge", "svr", "tree", "forest", "boosting")
BOOSTERS = ("xgboost", "lightgbm")  # each needs the package of its name

_KERNELS = ("kernel-ridge", "svr")
_TREES = ("tree", "forest", "boosting", *BOOSTERS)
_KERNEL_LABELS = 50  # a kernel model keeps dense rows, so a column's rarer labels are merged
_SPARSE_BELOW = 0.05  # of the cells that are not 0. Above it, dense rows are quicker to fit.


def make_model(name: str, *, classify: bool, seed: int, categories: Sequence[int] = ()) -> Any:
    """An unfitted sklearn estimator that learns from a raw table. Classifiers give probabilities.

    `categories` are the places of the columns to encode one-hot. An unseen label is no error.

    >>> make_model("forest", classify=True, seed=0)[-1]
    RandomForestClassifier(max_depth=6, random_state=0)
    """
    from sklearn.compose import TransformedTargetRegressor, make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    from maskshap.models.units import OrdinaryUnits

    name = checks.find(name, MODELS + BOOSTERS, "model")
    # Unscaled, least squares drops the columns with small units as if they were noise.
    scaler = OrdinaryUnits if name in _TREES else StandardScaler
    front = scaler()
    if len(categories):
        most = _KERNEL_LABELS if name in _KERNELS else None
        encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=most)
        front = make_column_transformer(
            (encoder, list(categories)),
            remainder=front,
            sparse_threshold=0 if name in _KERNELS else _SPARSE_BELOW,
        )
    if name in BOOSTERS:
        model = make_pipeline(front, _booster(name, classify, seed))
    else:
        model = make_pipeline(front, *(_classifiers if classify else _regressors)(seed)[name])
    if classify or name == "linear":
        return model
    return TransformedTargetRegressor(model, transformer=scaler(), check_inverse=False)


def _regressors(seed: int) -> dict[str, list[Any]]:
    from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.linear_model import LinearRegression, SGDRegressor
    from sklearn.svm import SVR
    from sklearn.tree import DecisionTreeRegressor

    return {
        "linear": [LinearRegression()],
        "sgd": [SGDRegressor(random_state=seed)],
        # With sklearn's narrower default, it predicts little but the mean for outlying rows.
        "kernel-ridge": [KernelRidge(kernel="rbf", gamma=0.01, alpha=0.1)],
        "svr": [SVR()],
        "tree": [DecisionTreeRegressor(max_depth=6, random_state=seed)],
        "forest": [RandomForestRegressor(max_depth=6, random_state=seed)],
        "boosting": [GradientBoostingRegressor(random_state=seed)],
    }


def _classifiers(seed: int) -> dict[str, list[Any]]:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import LogisticRegression, SGDClassifier
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    return {
        "linear": [LogisticRegression(max_iter=1000)],
        "sgd": [SGDClassifier(loss="log_loss", alpha=0.01, random_state=seed)],
        # sklearn has no kernel ridge classifier. This is ridge logistic regression on RBF features.
        "kernel-ridge": [
            Nystroem(n_components=50, random_state=seed),
            LogisticRegression(max_iter=1000),
        ],
        "svr": [CalibratedClassifierCV(SVC(), cv=3, ensemble=False)],
        "tree": [DecisionTreeClassifier(max_depth=6, random_state=seed)],
        "forest": [RandomForestClassifier(max_depth=6, random_state=seed)],
        "boosting": [GradientBoostingClassifier(random_state=seed)],
    }


def _booster(name: str, classify: bool, seed: int) -> Any:
    if find_spec(name) is None:
        raise InputError(
            f'The model "{name}" needs a package that is not installed.',
            f"Run: pip install {name}",
            code="not-installed",
        )
    if name == "xgboost":
        from xgboost import XGBClassifier, XGBRegressor

        return (XGBClassifier if classify else XGBRegressor)(random_state=seed, n_jobs=1)
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMClassifier if classify else LGBMRegressor)(random_state=seed, n_jobs=1, verbose=-1)


def fit(model: Any, X: Any, y: Any, weights: Any = None) -> Any:
    """Fit an estimator. The weights of the rows go to its last step, through any pipelines."""
    if weights is None:
        return model.fit(X, y)
    path, part = "", model
    while is_exactly(part, "Pipeline TransformedTargetRegressor"):
        if is_exactly(part, "Pipeline"):
            name, part = part.steps[-1]
            path += f"{name}__"
        else:
            part = part.regressor
    return model.fit(X, y, **{f"{path}sample_weight": weights})
