"""Two ideas for tree models. Each is MDAV with another distance, and has one knob."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

import maskshap
from validation.replication.treatments import Floats

LEAST_WEIGHT = 0.01  # a column of weight 0 could not be scaled back


def by_target(X: Floats, y: Floats, k: int, weight: float) -> Any:
    """Groups that respect the target: it counts `weight` times as much as all features together."""
    weights = np.append(np.ones(X.shape[1]), np.sqrt(weight * X.shape[1]))
    return _weighted_mdav(np.column_stack([X, y]), k, weights)[:, :-1]


def by_importance(X: Floats, y: Floats, k: int, power: float) -> Any:
    """Each z-score is weighted by a power of the feature's importance to a small forest."""
    forest = RandomForestRegressor(20, max_depth=6, random_state=0).fit(X, y)
    importance = np.abs(maskshap.explain(forest, X, game="tree_path").values).mean(axis=0)
    return _weighted_mdav(X, k, np.maximum((importance / importance.max()) ** power, LEAST_WEIGHT))


def _weighted_mdav(table: Floats, k: int, weights: Floats) -> Any:
    unit = np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), 1) / weights
    return maskshap.mdav(table / unit, k, standardize=False) * unit


IDEAS = {"by target": (by_target, (0.1, 1, 10)), "by importance": (by_importance, (0.25, 0.5, 1))}
