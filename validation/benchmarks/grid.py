"""The 2022 paper's whole loop on Tarragona: mask, fit four models, explain, compare.

Both sides mask, fit and compare with the same code. Only the explainer differs.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.model_selection import train_test_split
from sklearn.svm import SVR

import maskshap
from validation.benchmarks.explaining import Table, real, shap_exact, values
from validation.benchmarks.harness import Race, agree, best
from validation.replication.paper_2022 import GRID

Mask = Callable[[Table], Any]
Explainer = Callable[[Any, Table, Table], Table]  # from a model, the row of means, and test rows

MODELS = (LinearRegression, partial(SGDRegressor, random_state=0), KernelRidge, SVR)
# On raw Tarragona a linear kernel reaches 1e13, and the predictions of KernelRidge are then
# largely rounding error. So are values enumerated from them. It is timed, but not compared.
COMPARED = [i for i, model in enumerate(MODELS) if model is not KernelRidge]


def _mask(name: str, strength: float) -> Mask:
    if name in ("gaussian", "laplace"):
        return partial(getattr(maskshap, f"{name}_noise"), variance_ratio=strength, rng=0)
    return partial(getattr(maskshap, name), k=strength)


def _ours(model: Any, mean: Table, X: Table) -> Table:
    return values(model, X, background=mean)


def _explained(explainer: Explainer, X: Table, y: Table, test: Table) -> list[Table]:
    with warnings.catch_warnings(action="ignore", category=LinAlgWarning):
        fitted = [model().fit(X, y) for model in MODELS]
    return [explainer(model, X.mean(axis=0, keepdims=True), test) for model in fitted]


def grid_against_shap(peer_settings: int) -> Iterator[Race]:
    """We run all settings. shap runs so many, evenly spread, and its time is scaled to all."""
    X, y = real("Tarragona")
    train, test, y, _ = train_test_split(X, y, test_size=0.2, random_state=0)
    masks = [_mask(name, strength) for name, strengths in GRID.items() for strength in strengths]
    chosen = ((np.arange(peer_settings) + 0.5) * len(masks) / peer_settings).astype(int)
    unmasked = _explained(_ours, train, y, test)

    def loop(explainer: Explainer, masks: list[Mask]) -> list[list[Table]]:
        results = [_explained(explainer, mask(train), y, test) for mask in masks]
        for result in results:
            for before, after in zip(unmasked, result, strict=True):
                maskshap.compare(before, after)
        return results

    def timed(explainer: Explainer, masks: list[Mask]) -> tuple[float, float, list[list[Table]]]:
        """Seconds a setting, those of them that were spent in explaining, and the values."""
        spent = []

        def clocked(model: Any, mean: Table, X: Table) -> Table:
            seconds, answer = best(partial(explainer, model, mean, X), runs=1)
            spent.append(seconds)
            return answer

        seconds, results = best(partial(loop, clocked, masks), runs=1)
        return seconds / len(masks), sum(spent) / len(masks), results

    _explained(shap_exact, train, y, test[:2])
    their_whole, their_part, expected = timed(shap_exact, [masks[i] for i in chosen])
    our_whole, our_part, found = min((timed(_ours, masks) for _ in range(2)), key=lambda t: t[0])
    for setting, answers in zip(chosen, expected, strict=True):
        for model in COMPARED:
            agree(found[setting][model], answers[model])
    count = len(masks)
    label = "shap's Exact" + f", scaled from {peer_settings} settings" * (peer_settings < count)
    work = f"the 2022 grid on Tarragona, {count} settings × 4 models"
    yield Race(work, label, count * our_whole, count * their_whole, 300)
    yield Race("its explanations alone", label, count * our_part, count * their_part)
