"""`explain` on boosters and on large forests, against the fast TreeSHAPs on PyPI.

Models are fitted on 5,000 × 20 rows of Friedman's data, unless their names say otherwise. As in
`explaining.py`, each side starts from the fitted model.
"""

import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import permutations
from typing import Any, TypeAlias

import numpy as np
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from validation.benchmarks.explaining import (
    FLOAT32,
    Table,
    in_float32,
    scaled,
    shap_tree,
    synthetic,
    times,
    values,
    woodelf,
)
from validation.benchmarks.harness import Race, Shortfall, peer

Peer: TypeAlias = Callable[[Any, Table | None, Table], Any]  # of a model, a background and rows

BOOSTERS = ("XGBoost", "LightGBM")
GROWN = "fully grown forest"
TEN_CLASSES = "fully grown forest of ten classes"
WIDE = "forest of depth 6 on 300 features"
WIDE_GROWN = "fully grown forest on 300 features"

_NEW_XGBOOST = Shortfall(4, "Our look-ups in numpy alone take most of the time that is allowed.")
_ONE_ROW = Shortfall(0.5, "Laying the trees out and checking the answer cost as much as the row.")
_BUSY = "We depend on the processor's cache, so other work slows us more than it slows shap."


@cache
def _data(name: str) -> tuple[Table, Table]:
    if name == TEN_CLASSES:
        X, y = make_classification(5000, 20, n_informative=10, n_classes=10, random_state=0)
    elif name in (WIDE, WIDE_GROWN):
        X, y = synthetic(2000, 300)
    else:
        X, y = make_friedman1(5000, 20, noise=1, random_state=0)
    # These values are exact in float32, so that no peer misroutes a row.
    return np.round(X * 2**16) / 2**16, y


@cache
def _model(name: str) -> Any:
    if name == "XGBoost":
        return peer("xgboost").XGBRegressor(n_jobs=1).fit(*_data(name))
    if name == "LightGBM":
        return peer("lightgbm").LGBMRegressor(n_jobs=1, verbose=-1).fit(*_data(name))
    if name == "CatBoost":
        quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
        return peer("catboost").CatBoostRegressor(100, **quiet).fit(*_data(name))
    forests = {
        GROWN: RandomForestRegressor(20),
        TEN_CLASSES: RandomForestClassifier(20),
        WIDE: RandomForestRegressor(100, max_depth=6, max_features=0.1),
        WIDE_GROWN: RandomForestRegressor(20, max_features=0.1),
    }
    return in_float32(forests[name].set_params(random_state=0).fit(*_data(name)))


def _race(
    name: str,
    game: str,
    against: tuple[str, Peer],
    target: float | None = None,
    *,
    rows: int = 5000,
    sample: int = 5000,
    shortfall: Shortfall | None = None,
    interactions: bool = False,
    jobs: int = 1,
) -> Race:
    """The last rows are explained, and the first 100 are the background."""
    model, X, background = _model(name), _data(name)[0][-rows:], _data(name)[0][:100]
    stand_ins = {"interventional": background, "baseline": background.mean(axis=0, keepdims=True)}
    options: dict[str, Any] = {"background": background, "interactions": interactions, "jobs": jobs}
    ours, theirs = (
        partial(values, model, game=game, **options),
        partial(against[1], model, stand_ins.get(game)),
    )
    seconds = times(ours, theirs, X, FLOAT32, sample, wall=jobs > 1)
    work = f"{game}{' with interactions' * interactions}, {name}, {rows:,} row{'s' * (rows > 1)}"
    work += f", {jobs} threads" * (jobs > 1)
    return Race(work, scaled(against[0], sample, X), *seconds, target, shortfall)


def _xgboost(model: Any, _: Table | None, X: Table, jobs: int = 1, pairs: bool = False) -> Any:
    booster, rows = model.get_booster(), peer("xgboost").DMatrix(X)
    booster.set_param("nthread", jobs)
    if pairs:
        return booster.predict(rows, pred_interactions=True)[:, :-1, :-1]
    return booster.predict(rows, pred_contribs=True)[:, :-1]


def _lightgbm(model: Any, _: Table | None, X: Table, jobs: int = 1) -> Any:
    return model.predict(X, pred_contrib=True, num_threads=jobs)[:, :-1]


def _catboost(model: Any, _: Table | None, X: Table, jobs: int = 1) -> Any:
    found = model.get_feature_importance(peer("catboost").Pool(X), "ShapValues", thread_count=jobs)
    return found[:, :-1]


def _shap_interactions(model: Any, _: Table | None, X: Table) -> Any:
    return peer("shap").TreeExplainer(model).shap_interaction_values(X)


def _shapiq_interactions(model: Any, background: Table | None, X: Table) -> Any:
    """Its index SII is a pair's whole effect, and for one feature its Shapley value."""
    mode = "pathdependent" if background is None else "interventional"
    options = {"mode": mode, "reference_dataset": background, "backend": "shapiq"}
    found = peer("shapiq.tree").TreeExplainer(model, index="SII", max_order=2, **options)
    Phi = np.zeros((*X.shape, X.shape[1]))
    for features, value in found.explain_X(X).values.items():
        if len(features) == 1:
            Phi[:, *features * 2] += value
        for i, j in permutations(features, 2):
            Phi[:, i, j] = value / 2
            Phi[:, i, i] -= value / 2
    return Phi


def _shapiq(model: Any, background: Table | None, X: Table) -> Any:
    """Its own compiled code. Left to choose, it hands a large background over to woodelf."""
    mode = "pathdependent" if background is None else "interventional"
    kind = peer("shapiq.tree").TreeExplainer
    found = kind(model, mode=mode, reference_dataset=background, backend="shapiq").explain_X(X)
    return np.column_stack([found.values.get((j,), np.zeros(len(X))) for j in range(X.shape[1])])


def _fasttreeshap(model: Any, _: Table | None, X: Table, jobs: int = 1) -> Any:
    explainer = peer("fasttreeshap_fixed").TreeExplainer(model, n_jobs=jobs)
    return explainer.shap_values(X, check_additivity=False)


def boosters_against_their_own() -> Iterator[Race]:
    yield _race("XGBoost", "tree_path", ("its pred_contribs", _xgboost), 10, shortfall=_NEW_XGBOOST)
    yield _race("LightGBM", "tree_path", ("its pred_contrib", _lightgbm), 6, sample=2000)
    yield _race("CatBoost", "tree_path", ("its ShapValues", _catboost))


def boosters_against_shap() -> Iterator[Race]:
    for name in BOOSTERS:
        yield _race(name, "interventional", ("shap", shap_tree), 25, sample=200)


def boosters_against_woodelf() -> Iterator[Race]:
    for name in BOOSTERS:
        for game in ("tree_path", "interventional"):
            yield _race(name, game, ("woodelf", woodelf), 3)


def grown_forest_against_shap() -> Iterator[Race]:
    shap = "shap", shap_tree
    yield _race(GROWN, "interventional", shap, 3, rows=200, shortfall=Shortfall(1.5, _BUSY))
    yield _race(GROWN, "baseline", shap, 1)
    yield _race(GROWN, "tree_path", shap, 4, rows=200, sample=100, shortfall=Shortfall(3, _BUSY))
    yield _race(GROWN, "tree_path", shap, 1, rows=1, shortfall=_ONE_ROW)


def large_forests_against_shap() -> Iterator[Race]:
    shap = "shap", shap_tree
    yield _race(TEN_CLASSES, "tree_path", shap, 5, rows=200, sample=50)
    yield _race(TEN_CLASSES, "interventional", shap, 1, rows=200, sample=100)
    yield _race(TEN_CLASSES, "baseline", shap, 1)
    yield _race(WIDE, "tree_path", shap, 5, rows=2000, sample=500)
    yield _race(WIDE_GROWN, "tree_path", shap, 3, rows=200, sample=50)


def interactions() -> Iterator[Race]:
    """shap runs its own code on LightGBM. It hands XGBoost's models over to XGBoost."""
    race = partial(_race, interactions=True)
    own, shapiq = partial(_xgboost, pairs=True), ("shapiq", _shapiq_interactions)
    yield race(
        "XGBoost",
        "tree_path",
        ("its pred_interactions", own),
        10,
        sample=1000,
        shortfall=_NEW_XGBOOST,
    )
    yield race("LightGBM", "tree_path", ("shap", _shap_interactions), 10, sample=100)
    yield race("LightGBM", "tree_path", shapiq, sample=500)
    yield race("LightGBM", "interventional", shapiq, sample=100)


def on_every_core() -> Iterator[Race]:
    """The peers that use threads, in wall time. This needs a machine that does nothing else."""
    jobs = max(os.cpu_count() or 1, 2)
    for name, label, theirs, rows, pairs in (
        ("XGBoost", "its pred_contribs", _xgboost, 5000, False),
        ("XGBoost", "its pred_interactions", partial(_xgboost, pairs=True), 5000, True),
        ("LightGBM", "its pred_contrib", _lightgbm, 5000, False),
        ("CatBoost", "its ShapValues", _catboost, 5000, False),
        (GROWN, "FastTreeSHAP", _fasttreeshap, 200, False),
    ):
        against = label, partial(theirs, jobs=jobs)
        yield _race(name, "tree_path", against, 1, rows=rows, interactions=pairs, jobs=jobs)


def against_shapiq() -> Iterator[Race]:
    """Not on XGBoost: shapiq 1.8 reads version 3.5's leaves without the learning rate."""
    shapiq = "shapiq", _shapiq
    yield _race("LightGBM", "tree_path", shapiq, sample=2000)
    yield _race("LightGBM", "interventional", shapiq, sample=200)
    yield _race(GROWN, "interventional", shapiq, rows=200, sample=100)
    yield _race(GROWN, "tree_path", shapiq, rows=200)
    yield _race(GROWN, "tree_path", shapiq, rows=1)


def against_fasttreeshap() -> Iterator[Race]:
    fasttreeshap = "FastTreeSHAP", _fasttreeshap
    for name in BOOSTERS:
        yield _race(name, "tree_path", fasttreeshap)
    yield _race(GROWN, "tree_path", fasttreeshap, rows=200)
