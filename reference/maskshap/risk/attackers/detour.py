"""Guess a rare answer for those who have a row with that answer almost as near as any other."""

import numpy as np

from maskshap.fast import matching
from maskshap.formulas.extras.inference import FLAGGED
from maskshap.risk.scenes import Answers, GuessScene


def guess(scene: GuessScene) -> Answers:
    secret = scene.secret
    assert secret is not None
    if (rare := secret.rare_answer) is None:
        return
    common, shows_it = secret.labels[secret.labels != rare][0], secret.shown == rare
    for view, lookup in scene.lookups.items():
        flagged = np.zeros(len(lookup.records), bool)
        if shows_it.any():
            marked = lookup.classes[np.unique(lookup.of_row[shows_it])]
            detours = matching.nearest(marked, lookup.records)[1] - lookup.distances
            flagged = detours <= np.quantile(detours, FLAGGED)
        yield f"detour in {view}", np.where(flagged, rare, common)
