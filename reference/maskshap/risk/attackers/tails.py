"""Suspect a record if the file reaches far out in the column where that record is most extreme."""

import numpy as np

from maskshap.risk.scenes import Answers, GuessScene


def suspect(scene: GuessScene) -> Answers:
    numbers = {column.name for column in scene.known if not column.nominal}
    if not scene.has_shadows or not numbers:
        return
    points = scene.views["z-scores"].only(np.array([name in numbers for name in scene.names]))
    centre = points.records.mean(axis=0)
    records, rows = points.records - centre, points.rows - centre
    extreme = np.abs(records).argmax(axis=1)
    is_high = records[np.arange(len(records)), extreme] > 0
    yield "tails", np.where(is_high, rows.max(axis=0)[extreme], -rows.min(axis=0)[extreme])
