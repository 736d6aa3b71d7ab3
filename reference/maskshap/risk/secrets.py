"""Inference and membership: what an attacker learns about members that they do not about outsiders.

Outsiders are records that were not masked. Whatever the release says about them is knowledge of
the population, which is its purpose. Only what it says beyond that about members is disclosure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap.checks import Floats, InputError
from maskshap.columns import MOST_CLASSES
from maskshap.fast import matching
from maskshap.fast.classes import Indices, classes
from maskshap.formulas.extras.attackers import quantiles
from maskshap.risk.classes import among
from maskshap.risk.compared import GAP, Compared, classes_of
from maskshap.risk.effort import Effort
from maskshap.risk.estimate import Estimate
from maskshap.risk.views import Points, Space

TRIED = 300  # members on whom the views are compared


@dataclass(frozen=True)
class Learnt:
    inferences: dict[Any, Estimate]
    membership: Estimate | None


@dataclass(frozen=True)
class _Lookup:
    """Where one attacker's search ends, for the members and for the outsiders."""

    of_row: Indices  # the class of each released row, in the columns that the attacker knows
    found: tuple[Indices, Indices]  # the nearest class
    distances: tuple[Floats, Floats]


def learn(
    known: Sequence[Compared], secrets: Sequence[Compared], *, paired: bool, effort: Effort
) -> Learnt:
    """Attack the members and the outsiders alike. A secret is never among what is known."""
    known = [column for column in known if column.is_comparable]
    if not (everything := [*known, *secrets]):
        return Learnt({}, None)
    members = effort.sample(len(everything[0].before), effort.guessed)
    outsiders = effort.sample(len(everything[0].outside), effort.guessed)
    done: dict[tuple[Any, ...], list[_Lookup]] = {}

    def lookups(secret: Compared | None) -> list[_Lookup]:
        columns = [column for column in known if column is not secret]
        names = tuple(column.name for column in columns)
        if names not in done:
            views = _views(columns, len(everything[0].after), everything[0], paired, effort)
            done[names] = [_look_up(points, members, outsiders) for points in views]
        return done[names]

    inferences = {}
    for secret in secrets:
        estimates = [_infer(secret, each, members, outsiders) for each in lookups(secret)]
        if measured := [estimate for estimate in estimates if estimate]:
            inferences[secret.name] = max(measured, key=lambda estimate: estimate.value)
    told = [_tell_apart(*each.distances) for each in lookups(None)]
    return Learnt(inferences, max(told, key=lambda estimate: estimate.value))


def _views(
    columns: Sequence[Compared], rows: int, sized: Compared, paired: bool, effort: Effort
) -> Iterator[Points]:
    """The view that links best or, for rows that cannot be paired, every view."""
    if not columns:  # an attacker who knows nothing finds all rows equally near
        counts = (len(sized.before), rows, len(sized.outside))
        records, released, outsiders = (np.zeros((count, 1)) for count in counts)
        yield Points(records, released, outsiders, np.ones(1))
        return
    space = Space([*columns, *_gaps(columns)], paired=paired)
    views = (space.points(name).scaled() for name in space.views)
    if not paired:
        yield from views
        return
    tried = effort.sample(rows, TRIED)
    first, of_row = _distinct(space.points("z-scores").rows)

    def links(points: Points) -> int:
        found = matching.nearest(points.rows[first], points.records[tried])[0]
        return int((found == of_row[tried]).sum())

    yield max(views, key=links)


def _gaps(columns: Sequence[Compared]) -> Iterator[Compared]:
    """Where both files have gaps in a number, whether a cell is one is a clue of its own."""
    for column in columns:
        if not column.nominal and (column.marks == GAP).any() and np.isnan(column.before).any():
            parts = (column.before, column.after, column.outside)
            before, after, outside = (np.isnan(part).astype(float) for part in parts)
            yield replace(column, nominal=True, before=before, after=after, outside=outside)


def _distinct(rows: Floats) -> tuple[Indices, Indices]:
    return classes(rows)[:2]


def _look_up(points: Points, members: Indices, outsiders: Indices) -> _Lookup:
    first, of_row = _distinct(points.rows)
    inside = matching.nearest(points.rows[first], points.records[members])
    outside = matching.nearest(points.rows[first], points.outsiders[outsiders])
    return _Lookup(of_row, (inside[0], outside[0]), (inside[1], outside[1]))


def _tell_apart(members: Floats, outsiders: Floats) -> Estimate:
    """The error is the chance that an outsider is nearer to the release than a member is."""
    n, m = len(members), len(outsiders)
    variance = (n + m + 1) / (12 * n * m)  # of Mann and Whitney's statistic, with no difference
    return Estimate(float(quantiles(members, outsiders).mean()), 0.5, variance)


def _infer(
    secret: Compared, lookup: _Lookup, members: Indices, outsiders: Indices
) -> Estimate | None:
    truths = secret.before[members], secret.outside[outsiders]
    if not secret.is_comparable or any(np.isnan(truth).all() for truth in truths):
        return None
    values = secret.before[~np.isnan(secret.before)]
    shown = _on_original_scale(secret, values)
    given = [~np.isnan(truth) for truth in truths]
    cases = [(t[ok], found[ok]) for t, found, ok in zip(truths, lookup.found, given, strict=True)]
    if secret.nominal or len(np.unique(values)) <= MOST_CLASSES:
        return _infer_label(values, shown, lookup.of_row, cases)
    medians = pd.Series(shown).groupby(lookup.of_row).median().fillna(np.median(values))
    guesses = quantiles(medians.to_numpy(), values)
    inside, outside = (np.abs(guesses[found] - quantiles(t, values)) for t, found in cases)
    spread = np.concatenate([inside, outside]).var()
    variance = spread / len(inside) + spread / len(outside)
    return Estimate(float(inside.mean()), float(outside.mean()), float(variance))


def _on_original_scale(secret: Compared, values: Floats) -> Floats:
    """A masked secret's values, each replaced by the original's value of the same rank."""
    given = ~np.isnan(secret.after)
    if np.isin(secret.after[given], values).all():
        return secret.after
    ranks = quantiles(secret.after, secret.after[given])
    places = (ranks * len(values)).astype(np.intp).clip(max=len(values) - 1)
    return np.where(given, np.sort(values)[places], np.nan)


def _infer_label(
    values: Floats, shown: Floats, of_row: Indices, cases: list[tuple[Floats, Indices]]
) -> Estimate | None:
    """Each of the commonest labels weighs the same, and so do all the others together."""
    labels, counts = np.unique(values, return_counts=True)
    stratum = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), MOST_CLASSES)
    weight = 1 / np.bincount(stratum, counts)[stratum]

    given = ~np.isnan(shown)
    entries = of_row[given] * len(labels) + np.searchsorted(labels, shown[given])
    entries, tallies = np.unique(entries, return_counts=True)
    owner, label = np.divmod(entries, len(labels))
    by_vote = np.lexsort((-tallies * weight[label], owner))
    winners = by_vote[np.diff(owner, prepend=-1) > 0]
    guesses = np.full(of_row.max() + 1, np.nan)
    guesses[owner[winners]] = labels[label[winners]]

    sizes, misses = np.zeros((2, 2, MOST_CLASSES + 1))
    for side, (truth, found) in enumerate(cases):
        place = np.searchsorted(labels, truth).clip(max=len(labels) - 1)
        strata = np.where(labels[place] == truth, stratum[place], MOST_CLASSES)
        np.add.at(sizes[side], strata, 1)
        np.add.at(misses[side], strata, guesses[found] != truth)
    in_both = (sizes > 0).all(axis=0)
    if not in_both.any():
        return None
    sizes, misses = sizes[:, in_both], misses[:, in_both]
    error, baseline = (misses / sizes).mean(axis=1)
    smoothed = (misses + 1) / (sizes + 2)  # three hits out of three are no certainty
    variance = (smoothed * (1 - smoothed) / sizes).sum() / in_both.sum() ** 2
    return Estimate(float(error), float(baseline), float(variance))


def refuse_members(columns: Sequence[Compared]) -> None:
    """A control that is a part of the original would hide every leak."""
    pairs = [(c.filled(c.before), c.filled(c.outside)) for c in columns if c.is_comparable]
    if not pairs:
        return
    of_record = classes_of((before for before, _ in pairs), len(pairs[0][0]))
    by_chance = (np.bincount(of_record)[of_record] > 1).mean()
    shared = among(pairs)
    if shared.mean() > by_chance + max(0.25, 2 / np.sqrt(len(shared))):
        raise InputError(
            f"{shared.sum():,} of the control's {len(shared):,} rows are records of the original.",
            "Use records that were set aside before masking.",
            code="control-overlaps",
        )
