"""Read a secret off the nearest class of released rows."""

import numpy as np
import pandas as pd

from maskshap.checks import Floats
from maskshap.risk.scenes import Answers, GuessScene, Lookup


def guess(scene: GuessScene) -> Answers:
    """Guess the class's median of an amount, or the label that it holds unusually often."""
    secret = scene.secret
    assert secret is not None
    for view, lookup in scene.lookups.items():
        if secret.is_amount:
            medians = pd.Series(secret.shown).groupby(lookup.of_row).median()
            by_class = np.asarray(medians.fillna(np.median(secret.population)), np.float64)
        else:
            by_class = _winners(secret.labels, secret.weights, secret.shown, lookup)
        yield f"class vote in {view}", by_class[lookup.nearest]


def _winners(labels: Floats, weights: Floats, shown: Floats, lookup: Lookup) -> Floats:
    """For each class, the label with the most weight in it, or NaN if it shows none."""
    given = ~np.isnan(shown)
    entries = lookup.of_row[given] * len(labels) + np.searchsorted(labels, shown[given])
    entries, tallies = np.unique(entries, return_counts=True)
    owner, label = np.divmod(entries, len(labels))
    by_vote = np.lexsort((-tallies * weights[label], owner))
    winners = by_vote[np.diff(owner, prepend=-1) > 0]
    guesses = np.full(len(lookup.classes), np.nan)
    guesses[owner[winners]] = labels[label[winners]]
    return guesses
