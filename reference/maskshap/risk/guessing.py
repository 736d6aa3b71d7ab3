"""How an attacker guesses a secret from the released rows nearest to a record."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from maskshap.checks import Floats
from maskshap.fast import matching
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.attackers import quantiles
from maskshap.formulas.extras.inference import FLAGGED, RARE
from maskshap.risk.compared import Compared, Flags
from maskshap.risk.estimate import Estimate
from maskshap.table.describe import MOST_CLASSES


@dataclass(frozen=True)
class Lookup:
    """Where one attacker's search ends, for each query. A query is a member or an outsider."""

    points: Floats  # one for each class of released rows, in the columns that the attacker knows
    of_row: Indices  # each released row's class
    queries: Floats
    is_member: Flags
    found: Indices  # the nearest class
    distances: Floats  # squared


def estimates(secret: Compared, truth: Floats, lookup: Lookup) -> Iterator[Estimate]:
    """One for each way of guessing. `truth` is each query's secret, or NaN if it has none."""
    given = ~np.isnan(truth)
    sides = [given & lookup.is_member, given & ~lookup.is_member]
    if not secret.is_comparable or not all(side.any() for side in sides):
        return
    values = secret.before[~np.isnan(secret.before)]
    shown = _on_original_scale(secret, values)
    labels, counts = np.unique(values, return_counts=True)
    if not secret.nominal and len(labels) > MOST_CLASSES:
        medians = pd.Series(shown).groupby(lookup.of_row).median().fillna(np.median(values))
        guesses = np.asarray(medians, np.float64)[lookup.found]
        yield _of_amounts(np.abs(quantiles(guesses, values) - quantiles(truth, values)), sides)
        return

    # Each of the commonest labels weighs the same, and so do all the others together.
    stratum = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), MOST_CLASSES)
    weights = 1 / np.bincount(stratum, counts)[stratum]
    place = np.searchsorted(labels, truth).clip(max=len(labels) - 1)
    strata = np.where(labels[place] == truth, stratum[place], MOST_CLASSES)
    ways = [_by_vote(labels, weights, shown, lookup)]
    if len(labels) == 2 and counts.min() <= RARE * counts.sum():
        rare, common = labels[np.argsort(counts)]
        if (shown == rare).any():
            ways.append(np.where(_flagged(shown == rare, lookup), rare, common))
    for guesses in ways:
        yield from _of_labels(guesses != truth, strata, sides)


def _on_original_scale(secret: Compared, values: Floats) -> Floats:
    """A masked secret's values, each replaced by the original's value of the same rank."""
    given = ~np.isnan(secret.after)
    if (known := np.isin(secret.after, values))[given].all() or secret.nominal:
        return np.where(known, secret.after, np.nan)
    ranks = quantiles(secret.after, secret.after[given])
    places = (ranks * len(values)).astype(np.intp).clip(max=len(values) - 1)
    return np.where(given, np.sort(values)[places], np.nan)


def _by_vote(labels: Floats, weights: Floats, shown: Floats, lookup: Lookup) -> Floats:
    """The label with the most weight in the nearest class."""
    given = ~np.isnan(shown)
    entries = lookup.of_row[given] * len(labels) + np.searchsorted(labels, shown[given])
    entries, tallies = np.unique(entries, return_counts=True)
    owner, label = np.divmod(entries, len(labels))
    by_vote = np.lexsort((-tallies * weights[label], owner))
    winners = by_vote[np.diff(owner, prepend=-1) > 0]
    guesses = np.full(len(lookup.points), np.nan)
    guesses[owner[winners]] = labels[label[winners]]
    return guesses[lookup.found]


def _flagged(is_rare: Flags, lookup: Lookup) -> Flags:
    """The queries that need the shortest detour to reach a row with the rare value."""
    marked = lookup.points[np.unique(lookup.of_row[is_rare])]
    detour = matching.nearest(marked, lookup.queries)[1] - lookup.distances
    return np.asarray(detour <= np.quantile(detour, FLAGGED))


def _of_amounts(errors: Floats, sides: list[Flags]) -> Estimate:
    inside, outside = (errors[side] for side in sides)
    spread = np.concatenate([inside, outside]).var()
    variance = spread / len(inside) + spread / len(outside)
    return Estimate(float(inside.mean()), float(outside.mean()), float(variance))


def _of_labels(missed: Flags, strata: Indices, sides: list[Flags]) -> Iterator[Estimate]:
    sizes = np.array([np.bincount(strata[side], minlength=MOST_CLASSES + 1) for side in sides])
    misses = np.array([np.bincount(strata[s], missed[s], MOST_CLASSES + 1) for s in sides])
    in_both = (sizes > 0).all(axis=0)
    # Outsiders who all have the common label say nothing of the rare one.
    if in_both.sum() < min(2, np.count_nonzero(sizes[0])):
        return
    sizes, misses = sizes[:, in_both], misses[:, in_both]
    error, baseline = (misses / sizes).mean(axis=1)
    smoothed = (misses + 1) / (sizes + 2)  # three hits out of three are no certainty
    variance = (smoothed * (1 - smoothed) / sizes).sum() / in_both.sum() ** 2
    yield Estimate(float(error), float(baseline), float(variance))
