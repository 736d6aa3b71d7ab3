"""`explain` against shap, lightshap and woodelf.

Each side starts from a fitted sklearn model and ends with the values. So a peer's time holds its
constructor, as ours holds the reading of the model. Its imports and first call are not timed.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVR

import maskshap
from validation import datasets
from validation.benchmarks.harness import (
    Cost,
    MissingPeer,
    Race,
    Shortfall,
    agree,
    best,
    peak_megabytes,
    peer,
)

Table = NDArray[np.float64]
Explainer = Callable[[Table], Any]

FLOAT32 = 1e-5  # woodelf, and shap when it has a background, add up trees in float32

_QUICK_PREDICT = Shortfall(100, "sklearn predicts kernel ridge too quickly for that ratio.")
_OUR_CHECK = Shortfall(0.3, "Reading the forest and checking it take most of shap's time.")


def synthetic(rows: int, columns: int) -> tuple[Table, Table]:
    """Normal features, and a standardised target that all of them move, two of them jointly."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X @ rng.normal(size=columns) + X[:, 0] * X[:, 1] + rng.normal(size=rows)
    return X, y / y.std()


def real(name: str) -> tuple[Table, Table]:
    """A data set with its gaps filled by means. The last target is y, and the others join X."""
    try:
        data = datasets.load(name)
    except datasets.Unavailable as error:
        raise MissingPeer(f"{name} is not at hand. {error}".rstrip(".")) from None
    table = pd.concat([data.X, data.Y], axis=1)
    cells = table.fillna(table.mean()).to_numpy()
    return cells[:, :-1].copy(), cells[:, -1].copy()


def values(model: Any, X: Table, **options: Any) -> Table:
    """The Shapley values or, if the options ask for them, the interaction values."""
    found = maskshap.explain(model, X, **options)
    return found.values if found.interactions is None else found.interactions


def shap_exact(model: Any, background: Table, X: Table) -> Any:
    return peer("shap").explainers.Exact(model.predict, background)(X, silent=True).values


def _lightshap(model: Any, background: Table, X: Table) -> Any:
    explain_any = peer("lightshap").explain_any
    return explain_any(model.predict, X, background, how="exact", verbose=False).shap_values


def shap_tree(model: Any, background: Table | None, X: Table) -> Any:
    return peer("shap").TreeExplainer(model, background).shap_values(X, check_additivity=False)


def woodelf(model: Any, background: Table | None, X: Table) -> Any:
    others = None if background is None else pd.DataFrame(background).add_prefix("x")
    explainer = peer("woodelf").WoodelfExplainer(model, others)
    return explainer.shap_values(pd.DataFrame(X).add_prefix("x"), verbose=False)


def times(
    ours: Explainer,
    theirs: Explainer,
    X: Table,
    within: float,
    sample: int | None = None,
    *,
    wall: bool = False,
) -> tuple[float, float]:
    """Both times for X. A peer that takes its rows one by one may do a sample of them."""
    part = X[:sample]
    theirs(X[:2])
    their_time, expected = best(partial(theirs, part), runs=15, budget=1.5, wall=wall)
    our_time, found = best(partial(ours, X), runs=15, budget=1.5, wall=wall)
    agree(found[:sample], expected, within=within)
    return our_time, their_time * len(X) / len(part)


def _rbf_models(columns: int) -> Iterator[tuple[str, Any, Table, Table]]:
    X, y = synthetic(1200, columns)
    for name, model in (("SVR", SVR()), ("kernel ridge", KernelRidge(kernel="rbf"))):
        yield name, model.fit(X[:1000], y[:1000]), X[1000:], X[:1000].mean(axis=0, keepdims=True)


def rbf_against_enumeration() -> Iterator[Race]:
    for name, model, X, mean in _rbf_models(12):
        for label, theirs, target in (
            ("shap's Exact", shap_exact, 500),
            ("lightshap", _lightshap, 400),
        ):
            ours = partial(values, model, background=mean)
            seconds = times(ours, partial(theirs, model, mean), X, 1e-9, sample=10)
            known = _QUICK_PREDICT if name == "kernel ridge" else None
            yield Race(f"RBF {name}, 200 × 12", scaled(label, 10, X), *seconds, target, known)


def rbf_at_100_features() -> Iterator[Cost]:
    for name, model, X, mean in _rbf_models(100):
        work = partial(values, model, X, background=mean)
        seconds, found = best(work, runs=2)
        agree(found.sum(axis=1), model.predict(X) - model.predict(mean))
        note = "no peer is exact; values sum to the prediction"
        yield Cost(f"RBF {name}, 200 × 100", seconds, peak_megabytes(work), note)


@cache
def _forest(name: str) -> tuple[str, Any, Table]:
    X, y = synthetic(20_000, 20) if name == "synthetic" else real(name)
    model = RandomForestRegressor(100, max_depth=6, random_state=0).fit(X[:5000], y[:5000])
    label = f"{name}, {len(X):,} × {X.shape[1]}"
    return label, in_float32(model), X.astype(np.float32).astype(np.float64)


def in_float32(forest: Any) -> Any:
    """The forest with its thresholds rounded down to float32, which changes no prediction.

    The peers mix float32 and float64 in other ways than sklearn, and misroute rows that lie at a
    threshold. With both sides of each comparison in float32 they agree with it.
    """
    for member in forest.estimators_:
        exact = member.tree_.threshold
        near = exact.astype(np.float32)
        exact[:] = np.where(near > exact, np.nextafter(near, np.float32(-np.inf)), near)
    return forest


def _forests() -> Iterator[tuple[str, Any, Table]]:
    # The one that needs no download comes first, so that it runs in any case.
    return map(_forest, ("synthetic", "USA Housing", "Cervical"))


def scaled(name: str, rows: int, X: Table) -> str:
    return name + (f", scaled from {rows:,} rows" if rows < len(X) else "")


def tree_path_against_shap() -> Iterator[Race]:
    for label, model, X in _forests():
        ours, theirs = partial(values, model, game="tree_path"), partial(shap_tree, model, None)
        seconds = times(ours, theirs, X, 1e-9, sample=1000)
        yield Race(f"tree_path, {label}", scaled("shap", 1000, X), *seconds, 5)


def tree_path_against_woodelf() -> Iterator[Race]:
    for label, model, X in _forests():
        ours = partial(values, model, game="tree_path")
        seconds = times(ours, partial(woodelf, model, None), X, FLOAT32)
        yield Race(f"tree_path, {label}", "woodelf", *seconds, 1.5)


def backgrounds_against_shap() -> Iterator[Race]:
    """shap plays `baseline` when its background is the one row of means."""
    for label, model, X in _forests():
        background = X[:100]
        for game, others, sample in (
            ("interventional", background, 200),
            ("baseline", background.mean(axis=0, keepdims=True), len(X)),
        ):
            ours = partial(values, model, game=game, background=background)
            seconds = times(ours, partial(shap_tree, model, others), X, FLOAT32, sample)
            known = _OUR_CHECK if game == "baseline" and label.startswith("Cervical") else None
            yield Race(f"{game}, {label}", scaled("shap", sample, X), *seconds, 1, known)


def forest_at_ten_times_the_rows() -> Iterator[Cost]:
    _, model, _ = _forest("synthetic")
    for rows in (20_000, 200_000):
        work = partial(values, model, synthetic(rows, 20)[0], game="tree_path")
        yield Cost(f"tree_path, {rows:,} × 20", best(work, runs=1)[0], peak_megabytes(work))
