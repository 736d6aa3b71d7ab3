"""The 2024 experiment: MDAV and Laplace noise, a small forest, and the tree-path game."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import maskshap
from validation.datasets import Dataset
from validation.replication import treatments
from validation.replication.treatments import CONTROLS, Floats, Grid, Setting, Training

PROTOCOLS = ("printed", "notebooks", "sound")
# The paper's noise is too strong to meet MDAV's linkage, so the sound protocol adds weaker noise.
WEAK = "weak-laplace"
GRID: Grid = {
    "mdav": range(1, 16),
    "laplace": range(1, 6),
    WEAK: (0.03, 0.06, 0.1, 0.15, 0.25, 0.4, 0.65),
}
QUICK_GRID: Grid = {"mdav": (1, 3, 6, 10, 13), "laplace": (1, 3, 5), WEAK: (0.06, 0.25)}
TOP = {"Cervical": 20, "Coimbra": 4, "USA Housing": 3}  # leading features that the paper follows
AGE = "Avg. Area House Age"


@dataclass(frozen=True)
class Release:
    """A table before and after masking, and the rows that a model learns, predicts, explains."""

    original: Floats
    masked: Floats
    training: Training
    X_test: Floats
    Y_test: Floats
    X_explained: Floats


def tables(found: dict[str, Dataset]) -> list[Dataset]:
    return [found[name] for name in TOP if name in found]


def run(data: Dataset, protocol: str, seed: int, grid: Grid) -> Iterator[dict[str, Any]]:
    """A row of results for each setting."""
    for setting in treatments.settings(grid):
        if setting.masking == WEAK and protocol != "sound":
            continue
        released = release(data, protocol, setting, seed)
        forest, explanation = explained(data, released)
        if setting.masking == "none":
            unmasked = explanation
        predicted = forest.predict(released.X_test)
        health = treatments.health(released.Y_test, predicted)
        row = asdict(setting) | {
            "model": "forest",
            "health": health,
            "score": r2_score(released.Y_test, predicted),
            "utility": _utility(data, protocol, released, predicted),
            **_privacy(protocol, setting, released),
        }
        if health == "ok":
            row |= asdict(maskshap.compare(unmasked, explanation, top=TOP[data.name]))
            row |= _features(unmasked, explanation) | _house_age(explanation, released)
        yield row


def release(data: Dataset, protocol: str, setting: Setting, seed: int) -> Release:
    """The sound protocol masks the training features. The others mask all, and split after."""
    train, test = treatments.split(len(data.X), seed)
    known = data.X.iloc[train] if protocol == "sound" else data.X
    X, Y = data.X.fillna(known.mean()).to_numpy(), data.Y.to_numpy()
    if protocol == "sound":
        original = X[train]
        masked = _mask(original, protocol, setting, seed)
        training = Training(masked, Y[train], seed)
    else:
        original = np.hstack([X, Y])
        masked = _mask(original, protocol, setting, seed)
        X, Y = np.hsplit(masked, [X.shape[1]])
        training = Training(X[train], Y[train], seed)
    training = treatments.controlled(training, setting)
    shown = train if protocol == "notebooks" else test
    return Release(original, masked, training, X[test], Y[test], X[shown])


def explained(data: Dataset, released: Release) -> tuple[Any, maskshap.Explanation]:
    """The forest of the authors' notebooks, and its explanation."""
    training = released.training
    forest = RandomForestRegressor(10, max_depth=6, random_state=training.seed)
    forest.fit(training.X, training.Y.squeeze())
    rows = pd.DataFrame(released.X_explained, columns=data.X.columns)
    return forest, maskshap.explain(forest, rows, game="tree_path")


def _unit(table: Floats, protocol: str) -> Floats:
    """What b = 1 means in each column. A constant column has no z-scores, and gets no noise."""
    if protocol == "notebooks":
        return np.ones(table.shape[1])
    return np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), 0)


def _mask(table: Floats, protocol: str, setting: Setting, seed: int) -> Any:
    if setting.masking in CONTROLS:
        return table
    if setting.masking == "mdav":
        return maskshap.mdav(table, int(setting.parameter), standardize=protocol != "notebooks")
    zeros = np.zeros_like(table)
    noise = maskshap.laplace_noise(zeros, scale=setting.parameter, rng=setting.rng(seed))
    return table + noise * _unit(table, protocol)


def _privacy(protocol: str, setting: Setting, released: Release) -> dict[str, float]:
    """Linkage, and for noise ε = Σ Δ/b, where a column's observed range is the least Δ possible."""
    table = released.original
    if setting.masking in CONTROLS[1:]:
        return {}
    risk = asdict(maskshap.disclosure_risk(table, released.masked))
    if setting.masking not in ("laplace", WEAK):
        return risk
    ranges, scales = np.ptp(table, axis=0), setting.parameter * _unit(table, protocol)
    return risk | {"epsilon": (ranges[ranges > 0] / scales[ranges > 0]).sum()}


def _utility(data: Dataset, protocol: str, released: Release, predicted: Floats) -> float:
    """A decision tree's accuracy or R², in percent. The notebooks report the forest's error."""
    training = released.training
    if protocol == "notebooks":
        root = root_mean_squared_error(released.Y_test, predicted) ** 0.5
        return float(100 * root if data.has_classes else root / 5)
    learner, Y, truth = DecisionTreeRegressor, training.Y, released.Y_test
    if data.has_classes:  # a masked class counts as the nearest one
        learner, (low, high) = DecisionTreeClassifier, np.unique(data.Y)
        Y, truth = (np.clip(part, low, high).round().astype(int) for part in (Y, truth))
    tree = learner(random_state=training.seed).fit(training.X, Y)
    return 100 * float(tree.score(released.X_test, truth))


def _features(unmasked: maskshap.Explanation, masked: maskshap.Explanation) -> dict[str, Any]:
    """What the paper reads off its bar and summary plots."""
    before, after = (np.abs(np.atleast_3d(e.values)).mean(axis=0) for e in (unmasked, masked))
    names, first_target = np.array(masked.feature_names), np.atleast_3d(masked.values)[:, :, 0]
    return {
        "top_features": "|".join(names[np.argsort(-after.sum(axis=1), kind="stable")[:4]]),
        "leaders": "|".join(names[after.argmax(axis=0)]),  # of each target
        "scale_ratio": after.sum(axis=1).max() / before.sum(axis=1).max(),
        "lowest_value": first_target.min(),
        "highest_value": first_target.max(),
    }


def _house_age(explanation: maskshap.Explanation, released: Release) -> dict[str, float]:
    """What the paper reads off its dependence plots."""
    if AGE not in explanation.feature_names:
        return {}
    j = explanation.feature_names.index(AGE)
    lowest, highest = np.quantile(released.masked[:, j], [0.001, 0.999])
    age, phi = explanation.data[:, j], explanation.values[:, j]
    linearity = np.corrcoef(age, phi)[0, 1] ** 2 if np.ptp(phi) else 0
    return {"linearity": linearity, "lowest_age": lowest, "highest_age": highest}
