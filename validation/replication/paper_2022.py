"""The 2022 experiment: seven maskings, four regressors, and the baseline game."""

import warnings
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import maskshap
from validation.datasets import Dataset
from validation.replication import treatments
from validation.replication.treatments import CONTROLS, Floats, Grid, Setting, Training

PROTOCOLS = ("printed", "sound")
GROUPS, NOISES, LOW_RANK = ("mdav", "mondrian"), ("gaussian", "laplace"), ("svd", "pca", "nmf")
GRID: Grid = {
    **dict.fromkeys(GROUPS, (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 18, 20)),
    **dict.fromkeys(NOISES, (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.4, 1.5)),
    **dict.fromkeys(LOW_RANK, (2, 3, 4, 5, 6, 7, 8)),
}
QUICK_GRID: Grid = {
    **dict.fromkeys(GROUPS, (3, 10, 20)),
    **dict.fromkeys(NOISES, (0.2, 0.8, 1.5)),
    **dict.fromkeys(LOW_RANK, (2, 3, 8)),
}


def tables(found: dict[str, Dataset]) -> Iterator[Dataset]:
    """The paper's tables, and a part of Diabetes as small as Iris, to test the effect of size."""
    if tarragona := found.get("Tarragona"):
        yield tarragona
        yield Dataset("Tarragona-11", tarragona.X.drop(columns="GROSS.PROFIT"), tarragona.Y)
    diabetes = found["Diabetes"]
    yield from (
        diabetes,
        Dataset("Diabetes-150", diabetes.X[:150], diabetes.Y[:150]),
        found["Iris"],
    )


def run(data: Dataset, protocol: str, seed: int, grid: Grid) -> Iterator[dict[str, Any]]:
    """A row of results for each setting and model."""
    X, y = data.X.to_numpy(), data.Y.to_numpy().ravel()
    train, test = treatments.split(len(X), seed)
    exposed = np.column_stack([X, y])[train] if protocol == "printed" else X[train]
    unmasked: dict[str, maskshap.Explanation] = {}
    for setting in treatments.settings(grid):
        if setting.masking in LOW_RANK and setting.parameter >= exposed.shape[1]:
            continue  # it would mask nothing
        masked = mask(exposed, setting, seed)
        target = masked[:, -1] if protocol == "printed" else y[train]
        training = treatments.controlled(Training(masked[:, : X.shape[1]], target, seed), setting)
        shared = asdict(setting) | asdict(maskshap.disclosure_risk(exposed, masked))
        for name, model in models(protocol, training.seed).items():
            predicted = fit(model, training).predict(X[test])
            health = treatments.health(y[test], predicted)
            row = shared | {"model": name, "health": health, "score": r2_score(y[test], predicted)}
            if health == "ok" and (setting.masking == "none" or name in unmasked):
                explanation = maskshap.explain(model, X[test], background=training.X)
                row |= asdict(maskshap.compare(unmasked.setdefault(name, explanation), explanation))
            yield row


def mask(table: Floats, setting: Setting, seed: int) -> Any:
    if setting.masking in CONTROLS:
        return table
    if setting.masking in NOISES:
        noise = getattr(maskshap, f"{setting.masking}_noise")
        return noise(table, variance_ratio=setting.parameter, rng=setting.rng(seed))
    return getattr(maskshap, setting.masking)(table, setting.parameter)


def models(protocol: str, seed: int) -> dict[str, Any]:
    """sklearn's defaults. The sound protocol z-scores their inputs and their target."""
    defaults = {
        "linear": LinearRegression(),
        "sgd": SGDRegressor(random_state=seed),
        "kernel-ridge": KernelRidge(),
        "svr": SVR(),
    }
    if protocol == "printed":
        return defaults
    return {
        name: TransformedTargetRegressor(
            make_pipeline(StandardScaler(), model),
            transformer=StandardScaler(),
            check_inverse=False,
        )
        for name, model in defaults.items()
    }


def fit(model: Any, training: Training) -> Any:
    """Fit in silence: unscaled defaults warn at every turn, and `health` judges the outcome."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        warnings.filterwarnings("ignore", "Singular matrix")
        return model.fit(training.X, training.Y)
