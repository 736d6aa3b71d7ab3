"""Inference and membership: what an attacker learns about members that they do not about outsiders.

Outsiders are records that were not masked. Whatever the release says about them is knowledge of
the population, which is its purpose. Only what it says beyond that about members is disclosure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.checks import InputError
from maskshap.fast import matching
from maskshap.fast.classes import Indices, classes
from maskshap.formulas.extras.attackers import quantiles
from maskshap.risk.classes import among
from maskshap.risk.compared import Compared, classes_of, gaps_as_labels
from maskshap.risk.effort import Effort
from maskshap.risk.estimate import Estimate
from maskshap.risk.guessing import Lookup, estimates
from maskshap.risk.views import Points, Space

TRIED = 300  # members on whom the views are compared


@dataclass(frozen=True)
class Learnt:
    inferences: dict[Any, Estimate]
    membership: Estimate | None


def learn(
    known: Sequence[Compared], secrets: Sequence[Compared], *, paired: bool, effort: Effort
) -> Learnt:
    """Attack the members and the outsiders alike. A secret is never among what is known."""
    sized = known[0]
    members = effort.sample(len(sized.before), effort.guessed)
    outsiders = effort.sample(len(sized.outside), effort.guessed)
    done: dict[tuple[Any, ...], list[Lookup]] = {}

    def lookups(secret: Compared | None) -> list[Lookup]:
        columns = [column for column in known if column.is_comparable and column is not secret]
        names = tuple(column.name for column in columns)
        if names not in done:
            views = _views(columns, paired, effort) if columns else [_blind(sized)]
            done[names] = [_look_up(points, members, outsiders) for points in views]
        return done[names]

    inferences = {}
    for secret in secrets:
        truth = np.concatenate([secret.before[members], secret.outside[outsiders]])
        tried = [one for each in lookups(secret) for one in estimates(secret, truth, each)]
        if tried:  # chosen on the members alone, or the luck of a few outsiders would count
            inferences[secret.name] = min(tried, key=lambda estimate: estimate.error)
    return Learnt(inferences, min(map(_tell_apart, lookups(None)), key=lambda one: one.error))


def _views(columns: Sequence[Compared], paired: bool, effort: Effort) -> Iterator[Points]:
    """The view that links best or, for rows that cannot be paired, every view."""
    space = Space([*columns, *gaps_as_labels(columns)], paired=paired)
    views = (space.points(name).scaled() for name in effort.steps(space.views, "Guessing"))
    if not paired:
        yield from views
        return
    tried = effort.sample(len(columns[0].after), TRIED)
    first, of_row, _ = classes(space.points("z-scores").rows)

    def links(points: Points) -> int:
        found = matching.nearest(points.rows[first], points.records[tried])[0]
        return int((found == of_row[tried]).sum())

    yield max(views, key=links)


def _blind(sized: Compared) -> Points:
    """To an attacker who knows nothing, all rows are equally near."""
    parts = (sized.before, sized.after, sized.outside)
    records, rows, outsiders = (np.zeros((len(part), 1)) for part in parts)
    return Points(records, rows, outsiders, np.ones(1))


def _look_up(points: Points, members: Indices, outsiders: Indices) -> Lookup:
    first, of_row, _ = classes(points.rows)
    queries = np.vstack([points.records[members], points.outsiders[outsiders]])
    is_member = np.arange(len(queries)) < len(members)
    found, distances = matching.nearest(points.rows[first], queries)
    return Lookup(points.rows[first], of_row, queries, is_member, found, distances)


def _tell_apart(lookup: Lookup) -> Estimate:
    """The error is the chance that an outsider is nearer to the release than a member is."""
    members, outsiders = lookup.distances[lookup.is_member], lookup.distances[~lookup.is_member]
    n, m = len(members), len(outsiders)
    variance = (n + m + 1) / (12 * n * m)  # of Mann and Whitney's statistic, with no difference
    return Estimate(float(quantiles(members, outsiders).mean()), 0.5, variance)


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
