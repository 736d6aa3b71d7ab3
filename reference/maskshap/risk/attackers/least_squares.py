"""Suspect those whose target a model of the file predicts well, as it may have learnt them."""

import numpy as np

from maskshap.risk.scenes import Answers, GuessScene

RIDGE = 1.0  # on z-scores; it keeps the fit defined where columns repeat each other


def suspect(scene: GuessScene) -> Answers:
    is_target = np.array([name in scene.targets for name in scene.names], bool)
    if not scene.has_shadows or not is_target.any() or is_target.all():
        return
    points = scene.views["z-scores"]
    centre = points.rows.mean(axis=0)
    records, rows = points.records - centre, points.rows - centre
    X, Y = rows[:, ~is_target], rows[:, is_target]
    slopes = np.linalg.solve(X.T @ X + RIDGE * np.eye(X.shape[1]), X.T @ Y)
    misses = records[:, ~is_target] @ slopes - records[:, is_target]
    yield "least squares", -np.linalg.norm(misses, axis=1)
