"""`explain` on boosters and on a fully grown forest, against the fast TreeSHAPs on PyPI.

All models are fitted on 5,000 × 20 rows of Friedman's data. As in `explaining.py`, each side
starts from the fitted model.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor

from validation.benchmarks.explaining import (
    FLOAT32,
    Table,
    in_float32,
    scaled,
    shap_tree,
    times,
    values,
    woodelf,
)
from validation.benchmarks.harness import Race, Shortfall, peer

Peer: TypeAlias = Callable[[Any, Table | None, Table], Any]  # of a model, a background and rows

BOOSTERS = ("XGBoost", "LightGBM")
GROWN = "fully grown forest"

_NEW_XGBOOST = Shortfall(3, "XGBoost 3.5's own values are much quicker than 3.2's.")
_ONE_ROW = Shortfall(0.5, "Laying the trees out and checking the answer cost as much as the row.")
_BUSY = "We depend on the processor's cache, so other work slows us more than it slows shap."


@cache
def _data() -> tuple[Table, Table]:
    X, y = make_friedman1(5000, 20, noise=1, random_state=0)
    # These values are exact in float32, so that no peer misroutes a row.
    return np.round(X * 2**16) / 2**16, y


@cache
def _model(name: str) -> Any:
    if name == "XGBoost":
        return peer("xgboost").XGBRegressor(n_jobs=1).fit(*_data())
    if name == "LightGBM":
        return peer("lightgbm").LGBMRegressor(n_jobs=1, verbose=-1).fit(*_data())
    if name == "CatBoost":
        quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
        return peer("catboost").CatBoostRegressor(100, **quiet).fit(*_data())
    return in_float32(RandomForestRegressor(20, random_state=0).fit(*_data()))


def _race(
    name: str,
    game: str,
    against: tuple[str, Peer],
    target: float | None = None,
    *,
    rows: int = 5000,
    sample: int = 5000,
    shortfall: Shortfall | None = None,
) -> Race:
    """The last rows are explained, and the first 100 are the background."""
    model, X, background = _model(name), _data()[0][-rows:], _data()[0][:100]
    stand_ins = {"interventional": background, "baseline": background.mean(axis=0, keepdims=True)}
    ours = partial(values, model, game=game, background=background)
    seconds = times(ours, partial(against[1], model, stand_ins.get(game)), X, FLOAT32, sample)
    work = f"{game}, {name}, {rows:,} row{'s' * (rows > 1)}"
    return Race(work, scaled(against[0], sample, X), *seconds, target, shortfall)


def _xgboost(model: Any, _: Table | None, X: Table) -> Any:
    return model.get_booster().predict(peer("xgboost").DMatrix(X), pred_contribs=True)[:, :-1]


def _lightgbm(model: Any, _: Table | None, X: Table) -> Any:
    return model.predict(X, pred_contrib=True)[:, :-1]


def _catboost(model: Any, _: Table | None, X: Table) -> Any:
    return model.get_feature_importance(peer("catboost").Pool(X), "ShapValues", thread_count=1)[
        :, :-1
    ]


def _shapiq(model: Any, background: Table | None, X: Table) -> Any:
    """Its own compiled code. Left to choose, it hands a large background over to woodelf."""
    mode = "pathdependent" if background is None else "interventional"
    kind = peer("shapiq.tree").TreeExplainer
    found = kind(model, mode=mode, reference_dataset=background, backend="shapiq").explain_X(X)
    return np.column_stack([found.values.get((j,), np.zeros(len(X))) for j in range(X.shape[1])])


def _fasttreeshap(model: Any, _: Table | None, X: Table) -> Any:
    explainer = peer("fasttreeshap_fixed").TreeExplainer(model, n_jobs=1)
    return explainer.shap_values(X, check_additivity=False)


def boosters_against_their_own() -> Iterator[Race]:
    yield _race("XGBoost", "tree_path", ("its pred_contribs", _xgboost), 8, shortfall=_NEW_XGBOOST)
    yield _race("LightGBM", "tree_path", ("its pred_contrib", _lightgbm), 6, sample=2000)
    yield _race("CatBoost", "tree_path", ("its ShapValues", _catboost))


def boosters_against_shap() -> Iterator[Race]:
    for name in BOOSTERS:
        yield _race(name, "interventional", ("shap", shap_tree), 25, sample=500)


def boosters_against_woodelf() -> Iterator[Race]:
    for name in BOOSTERS:
        for game in ("tree_path", "interventional"):
            yield _race(name, game, ("woodelf", woodelf), 3)


def grown_forest_against_shap() -> Iterator[Race]:
    shap = "shap", shap_tree
    yield _race(GROWN, "interventional", shap, 1, rows=200, shortfall=Shortfall(0.8, _BUSY))
    yield _race(GROWN, "baseline", shap, 1)
    yield _race(GROWN, "tree_path", shap, 4, rows=200, sample=100, shortfall=Shortfall(3, _BUSY))
    yield _race(GROWN, "tree_path", shap, 1, rows=1, shortfall=_ONE_ROW)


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
