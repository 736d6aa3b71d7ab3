"""Inference and membership: what an attacker learns about members that they do not about outsiders.

Outsiders are records that were not masked. Whatever a file says about them is knowledge of the
population, which is its purpose. Only what it says beyond that about members is disclosure.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.attackers import quantiles
from maskshap.formulas.extras.diversity import FEW
from maskshap.formulas.extras.inference import LEAST_BASELINE
from maskshap.risk import attackers
from maskshap.risk.compared import (
    Compared,
    Comparison,
    Flags,
    compare,
    missingness_columns,
)
from maskshap.risk.estimate import Estimate
from maskshap.risk.scenes import GuessScene, SoughtSecret
from maskshap.risk.views import Points, Space
from maskshap.table.coded import CodedTable

FULL_WEIGHT = 5  # people; a label that fewer of those judged have counts for less
LEAST_MISS = 0.01  # squared z-scores; a column that is kept better than this weighs no more


@dataclass(frozen=True)
class Learnt:
    """What an attacker learns of one group of people."""

    inferences: dict[Any, Estimate]
    membership: Estimate | None


@dataclass(frozen=True)
class Answered:
    """What the attackers say of each record, from one file. The inner keys are their names."""

    guesses: dict[Any, dict[str, Floats]]  # by secret
    shown: dict[Any, Floats]  # each secret, in the file's rows
    clues: dict[str, Floats]


class Pool:
    """The records that are attacked, members and outsiders alike, and their secrets."""

    def __init__(
        self, tables: Comparison, records: CodedTable, *, has_shadows: bool, all_views: bool = False
    ) -> None:
        self.records, self.targets, self.has_shadows = records, tables.roles.target, has_shadows
        self.all_views = all_views  # or else z-scores, which serve as well for our own maskings
        self.columns = compare(records, tables.released)  # beside the real file
        self.known = [column.name for column in tables.counted if column.is_comparable]
        wanted = {column.name: column for column in tables.secrets if column.is_comparable}
        self.truths = {
            c.name: c.before for c in self.columns if c.name in wanted and c.is_in_original
        }
        self.secrets = [_sought(c, wanted[c.name]) for c in self.columns if c.name in self.truths]
        self.precision = _precision(tables) if tables.paired else None
        self.weights = 1 / np.bincount(records.people)[records.people]  # each person counts once

    def attack(self, columns: Sequence[Compared], is_member: Flags) -> Answered:
        """Run every attacker on one file, whose columns stand beside these records."""
        scene, after = self._scene(columns), {column.name: column for column in columns}
        guesses, shown = {}, {}
        for secret in self.secrets:
            name = secret.name
            shown[name] = _on_original_scale(after[name], secret, self.truths[name][is_member])
            guessing = scene.guessing(replace(secret, shown=shown[name]))
            guesses[name] = dict(one for attack in attackers.INFERENCE for one in attack(guessing))
        clues = dict(one for attack in attackers.MEMBERSHIP for one in attack(scene))
        return Answered(guesses, shown, clues)

    def _scene(self, columns: Sequence[Compared]) -> GuessScene:
        known = [column for column in columns if column.name in self.known]
        if not known:  # to an attacker who knows nothing, all rows are equally near
            records, rows = (np.zeros((len(x), 1)) for x in (columns[0].before, columns[0].after))
            views = {"z-scores": Points(records, rows, np.ones(1))}
            return GuessScene([], views, [None], (), has_shadows=False)
        space = Space([*known, *missingness_columns(known)], paired=False)
        names = space.views if self.all_views else ["z-scores"]
        views = {name: space.points(name).scaled() for name in names}
        if self.precision:
            unit = np.array([self.precision[name] for name in space.names]) ** -0.5
            views["weighted"] = replace(views["z-scores"], unit=unit).scaled()
        return GuessScene(known, views, space.names, self.targets, self.has_shadows)

    def errors(self, secret: SoughtSecret, guesses: Floats) -> Floats:
        """Each record's error: a wrong label, or the miss in quantiles. NaN if it has no secret."""
        truth = self.truths[secret.name]
        if secret.is_amount:
            errors = np.abs(
                quantiles(guesses, secret.population) - quantiles(truth, secret.population)
            )
        else:
            errors = (guesses != truth).astype(float)
        return np.where(np.isnan(truth), np.nan, errors)

    def inference(
        self, secret: SoughtSecret, inside: Floats, outside: Floats, group: Flags
    ) -> Estimate | None:
        """The errors of a group's records as members, against those as outsiders. NaN is neither.

        Each stratum of labels counts the same, so that a rare diagnosis counts in full.
        """
        strata = _strata(secret, self.truths[secret.name])
        sides = [group & ~np.isnan(errors) for errors in (inside, outside)]

        def totals(values: Floats, rows: Flags) -> Floats:
            return np.bincount(strata[rows], (self.weights * values)[rows], FEW + 1).astype(float)

        ones = np.ones(len(strata))
        sizes = np.array([totals(ones, side) for side in sides])
        in_both = (sizes > 0).all(axis=0)
        # Outsiders who all have the common label say nothing of the rare one.
        if not in_both.any() or in_both.sum() < min(2, np.count_nonzero(sizes[0])):
            return None
        shares = np.minimum(totals(ones, sides[0] | sides[1]), FULL_WEIGHT)[in_both]
        shares, sizes = shares / shares.sum(), sizes[:, in_both]
        sums = np.array([totals(inside, sides[0]), totals(outside, sides[1])])[:, in_both]
        error, baseline = map(float, (sums / sizes) @ shares)
        if secret.is_amount:
            spread = np.concatenate([inside[sides[0]], outside[sides[1]]]).var()
            return Estimate(error, baseline, float((spread / sizes).sum()))
        smoothed = (sums + 0.5) / (sizes + 1)  # three hits out of three are no certainty
        variance = (shares**2 * smoothed * (1 - smoothed) / sizes).sum()
        return Estimate(error, baseline, float(variance), floor=LEAST_BASELINE)


def _strata(secret: SoughtSecret, truth: Floats) -> Indices:
    """Each record's stratum. An amount has only one."""
    if secret.is_amount:
        return np.zeros(len(truth), np.intp)
    return secret.strata.take(np.searchsorted(secret.labels, truth), mode="clip")  # NaN sorts last


def _sought(column: Compared, in_original: Compared) -> SoughtSecret:
    population = np.sort(column.before[~np.isnan(column.before)])
    distinct = len(np.unique(population))
    rare = in_original.rare_answer if distinct == 2 else None
    return SoughtSecret(
        column.name, column.after, population, not column.nominal and distinct > FEW, rare
    )


def _precision(tables: Comparison) -> dict[Any, float]:
    """For each known column, one over its usual squared miss in the real file."""
    precision = {}
    for column in tables.counted:
        if column.is_comparable:
            points = Space([column], paired=False).points("z-scores").scaled()
            miss = ((points.records - points.rows) ** 2).sum(axis=1).mean()
            precision[column.name] = 1 / max(float(miss), LEAST_MISS)
    return precision


def _on_original_scale(column: Compared, secret: SoughtSecret, of_members: Floats) -> Floats:
    """A masked secret's values. If they are new, each becomes the members' value of its rank."""
    given, values = ~np.isnan(column.after), np.sort(of_members[~np.isnan(of_members)])
    is_known = np.isin(column.after, secret.population)
    if is_known[given].all() or column.nominal or not len(values):
        return np.where(is_known, column.after, np.nan)
    ranks = quantiles(column.after, column.after[given])
    places = (ranks * len(values)).astype(np.intp).clip(max=len(values) - 1)
    return np.where(given, values[places], np.nan)


def tell_apart(members: Floats, outsiders: Floats, rows_each: float = 1) -> Estimate:
    """The error is the chance that an outsider scores higher than a member: 1 − AUC."""
    n, m = len(members) / rows_each, len(outsiders) / rows_each
    variance = (n + m + 1) / (12 * n * m)  # of Mann and Whitney's statistic, with no difference
    return Estimate(float(quantiles(outsiders, members).mean()), 0.5, variance)


def least_error(estimates: Sequence[Estimate | None]) -> Estimate | None:
    """The attacker who errs least on members. Going by the gain would reward unlucky outsiders."""
    return min(filter(None, estimates), key=lambda estimate: estimate.error, default=None)
