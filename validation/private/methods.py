"""The ways to release a split's training rows, and the private model that is explained instead."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from maskshap.formulas.laplace import private_noise
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.private_distill import DELTA, private_input
from maskshap.maskings.registry import one_setting
from maskshap.table.column import Roles
from validation.private.judging import EXPLAINED, Fit, Judge

Method = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def masked(
    setting: str, frame: pd.DataFrame, rng: np.random.Generator, *, times: int | None = None
) -> pd.DataFrame:
    """One of our maskings, with the target masked too. A private one runs its seeded twin."""
    table = private_input(frame, Roles(target=(frame.columns[-1],)))
    rows = times and times * len(frame)
    return apply_masking(table, one_setting(setting), rng=rng, safe=False, rows=rows).to_frame()


def bootstrap(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return frame.iloc[rng.integers(len(frame), size=len(frame))]


def noise_on_cells(epsilon: float, frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The 2024 paper's Laplace noise, and randomised response for labels, with ε for a whole row.

    The target is spared, as in the paper, so this is not even private.
    """
    noisy, each = frame.copy(), epsilon / (frame.shape[1] - 1)
    for name, cells in frame.iloc[:, :-1].items():
        if cells.dtype.kind == "O":
            labels = cells.unique()
            stays = rng.random(len(cells)) < np.expm1(each) / (np.expm1(each) + len(labels))
            noisy[name] = cells.where(stays, rng.choice(np.asarray(labels), len(cells)))
        else:
            x = cells.to_numpy(float)[:, None]
            noisy[name] = private_noise(x, each, np.nanmin(x, 0), np.nanmax(x, 0), rng)[:, 0]
    return noisy


EPSILONS = (0.25, 1, 4)
METHODS: dict[str, Method] = {
    "bootstrap": bootstrap,
    "mdav:5": partial(masked, "mdav:5"),
    "mdav:20": partial(masked, "mdav:20"),
    **{f"private-distill:{e}": partial(masked, f"private-distill:{e}") for e in EPSILONS},
    "private-distill:4, 4 × rows": partial(masked, "private-distill:4", times=4),
    **{f"noise on cells:{e}": partial(noise_on_cells, e) for e in EPSILONS},
}


def private_ebm(judge: Judge, epsilon: float, seed: int) -> Fit:
    """DP-EBM at its defaults, with bounds for free. Its centred terms are its Shapley values."""
    from interpret.privacy import DPExplainableBoostingClassifier, DPExplainableBoostingRegressor

    features = judge.training.iloc[:, :-1]
    is_label = [cells.dtype.kind == "O" for _, cells in features.items()]
    # It takes no missing values.
    fillers = features.median(numeric_only=True).reindex(features.columns).astype(object)
    X, test = (f[features.columns].fillna(fillers.fillna("?")) for f in (features, judge.test))
    y = judge.outcomes(judge.training)
    options = {
        "epsilon": epsilon,
        "delta": DELTA,
        "feature_types": ["nominal" if label else "continuous" for label in is_label],
        "privacy_bounds": {n: (x.min(), x.max()) for n, x in X.select_dtypes("number").items()},
        "random_state": seed,
        "n_jobs": 1,
    }
    if judge.has_classes:
        model = DPExplainableBoostingClassifier(**options)
    else:
        bounds = {"privacy_target_min": y.min(), "privacy_target_max": y.max()}
        model = DPExplainableBoostingRegressor(**options, **bounds)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # that a seed undoes the privacy
        model.fit(X, y)
    values = model.eval_terms(test[:EXPLAINED]) - model.eval_terms(X).mean(axis=0)
    return Fit(values, *judge.scores(model, test))
