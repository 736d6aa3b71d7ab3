"""The models that the study knows by name."""

from typing import Any

from maskshap import checks

MODELS = ("linear", "sgd", "kernel-ridge", "svr", "tree", "forest", "boosting")


def make_model(name: str, *, classify: bool, seed: int) -> Any:
    """An unfitted sklearn estimator that learns from a raw table. Classifiers give probabilities.

    >>> make_model("forest", classify=True, seed=0)
    RandomForestClassifier(max_depth=6, random_state=0)
    """
    return (_classifiers if classify else _regressors)(seed)[checks.find(name, MODELS, "model")]


def _regressors(seed: int) -> dict[str, Any]:
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.linear_model import LinearRegression, SGDRegressor
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR
    from sklearn.tree import DecisionTreeRegressor

    def both_scaled(model: Any) -> Any:
        return TransformedTargetRegressor(
            _scaled(model), transformer=StandardScaler(), check_inverse=False
        )

    return {
        # Unscaled, least squares drops the columns with small units as if they were noise.
        "linear": _scaled(LinearRegression()),
        "sgd": both_scaled(SGDRegressor(random_state=seed)),
        # With sklearn's narrower default, it predicts little but the mean for outlying rows.
        "kernel-ridge": both_scaled(KernelRidge(kernel="rbf", gamma=0.01, alpha=0.1)),
        "svr": both_scaled(SVR()),
        "tree": DecisionTreeRegressor(max_depth=6, random_state=seed),
        "forest": RandomForestRegressor(max_depth=6, random_state=seed),
        "boosting": GradientBoostingRegressor(random_state=seed),
    }


def _classifiers(seed: int) -> dict[str, Any]:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import LogisticRegression, SGDClassifier
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    return {
        "linear": _scaled(LogisticRegression(max_iter=1000)),
        "sgd": _scaled(SGDClassifier(loss="log_loss", alpha=0.01, random_state=seed)),
        # sklearn has no kernel ridge classifier. This is ridge logistic regression on RBF features.
        "kernel-ridge": _scaled(
            Nystroem(n_components=50, random_state=seed), LogisticRegression(max_iter=1000)
        ),
        "svr": _scaled(CalibratedClassifierCV(SVC(), cv=3, ensemble=False)),
        "tree": DecisionTreeClassifier(max_depth=6, random_state=seed),
        "forest": RandomForestClassifier(max_depth=6, random_state=seed),
        "boosting": GradientBoostingClassifier(random_state=seed),
    }


def _scaled(*steps: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), *steps)
