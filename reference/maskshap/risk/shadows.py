"""The attacker who knows the method, and runs it to learn what each person does to a file.

The people are cut into two random halves, and each half is masked. So everybody is a member of one
file and an outsider to the other, and no control is needed. More cuts narrow the intervals. This
is the shadow-model attack of the literature on membership inference.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.membership import shadow_scores
from maskshap.risk.compared import Comparison, Flags, Remask, compare
from maskshap.risk.effort import Work
from maskshap.risk.estimate import Estimate, pooled
from maskshap.risk.scenes import SoughtSecret
from maskshap.risk.secrets import Answered, Learnt, Pool, least_error, tell_apart
from maskshap.risk.unusual import numbered

CLASSES = 20  # that a sample has room for, however large they are
SCARCE = 10  # people; a half may hide a label that fewer hold, though the real file shows it
ENOUGH = 20  # people of a small group, such as those with a rare answer, that a sample takes in


class Shadows:
    """The cuts so far, and what the attackers learn from them."""

    def __init__(
        self, tables: Comparison, unusual: Flags, smallest_class: int, remask: Remask, work: Work
    ) -> None:
        self.rows = _sample(tables, unusual, smallest_class, work)
        self.pool = Pool(tables, tables.original.take(self.rows), has_shadows=True)
        self.people = numbered(self.pool.records)
        self.groups = np.ones(len(self.rows), bool), unusual[self.rows]
        self.remask, self.rng = remask, work.rng
        self.clues: list[dict[str, tuple[Floats, Floats]]] = []  # for each cut, by attacker
        # For each group, secret and attacker: an estimate from each cut.
        self.inferences: list[dict[Any, dict[str, list[Estimate]]]] = [{}, {}]

    def cut(self) -> None:
        """Mask both halves of one more cut, and attack them. The masking may raise InputError."""
        first = (self.rng.permutation(self.people.max() + 1) % 2 == 0)[self.people]
        one, other = self._attack(first), self._attack(~first)
        shared = [name for name in one.clues if name in other.clues]
        self.clues.append({n: _by_side(first, one.clues[n], other.clues[n]) for n in shared})
        for secret in self.pool.secrets:
            for name, guesses in one.guesses[secret.name].items():
                inside, outside = _by_side(first, guesses, other.guesses[secret.name][name])
                inside = self._with_lost_labels(secret, name, inside, (one, other), first)
                inside, outside = (self.pool.errors(secret, each) for each in (inside, outside))
                for group, found in zip(self.groups, self.inferences, strict=True):
                    if estimate := self.pool.inference(secret, inside, outside, group):
                        found.setdefault(secret.name, {}).setdefault(name, []).append(estimate)

    def learnt(self) -> tuple[Learnt, Learnt]:
        """What is learnt of everybody, and of the unusual people. It needs two cuts or more."""
        everybody, unusual = map(self._learnt_of, self.groups, self.inferences)
        return everybody, unusual

    def _learnt_of(self, group: Flags, tried: dict[Any, dict[str, list[Estimate]]]) -> Learnt:
        best = {name: least_error([*map(pooled, each.values())]) for name, each in tried.items()}
        return Learnt({name: each for name, each in best.items() if each}, self._membership(group))

    def _attack(self, is_member: Flags) -> Answered:
        released = self.remask(self.rows[is_member])
        return self.pool.attack(compare(self.pool.records, released), is_member)

    @cached_property
    def _real(self) -> Answered:
        return self.pool.attack(self.pool.columns, np.ones(len(self.rows), bool))

    def _with_lost_labels(
        self,
        secret: SoughtSecret,
        attacker: str,
        guesses: Floats,
        halves: tuple[Answered, Answered],
        first: Flags,
    ) -> Floats:
        """The guesses at members' secrets, from the real file for scarce labels that a half lost.

        Six people's diagnosis is three people's in a half, so the half may hide it as too rare
        while the real file shows it.
        """
        if secret.is_amount:
            return guesses
        truth = self.pool.truths[secret.name]
        holders = np.bincount(np.searchsorted(secret.labels, truth), self.pool.weights)
        scarce = secret.labels[holders[: len(secret.labels)] < SCARCE]
        in_real_file = np.intersect1d(secret.shown, scarce)
        for half, members in zip(halves, (first, ~first), strict=True):
            lost = np.setdiff1d(in_real_file, half.shown[secret.name])
            if len(lost):
                real = self._real.guesses[secret.name][attacker]
                concerned = np.isin(truth, lost) | np.isin(real, lost)
                guesses = np.where(members & concerned, real, guesses)
        return guesses

    def _membership(self, group: Flags) -> Estimate:
        people = np.unique(self.people[group], return_inverse=True)[1]

        def by_person(name: str, side: int) -> Floats:
            """For each cut and person, the mean clue of their rows."""
            sums = [np.bincount(people, cut[name][side][group]) for cut in self.clues]
            return np.asarray(np.array(sums) / np.bincount(people))

        names = [name for name in self.clues[0] if all(name in cut for cut in self.clues)]
        scores = [shadow_scores(by_person(name, 0), by_person(name, 1)) for name in names]
        inside, outside = np.sum(scores, axis=0)
        scores.append((inside, outside))  # all clues together
        tried = [[*map(tell_apart, *score)] for score in scores]
        # For each cut, the attacker takes the clue that did best in the others. The best of
        # several on the same cuts would look good by luck.
        errors = np.array([[estimate.error for estimate in each] for each in tried])
        chosen = (errors.sum(axis=1, keepdims=True) - errors).argmin(axis=0)
        estimate = pooled(tried[attacker][cut] for cut, attacker in enumerate(chosen))
        # Each cut is also a shadow of the others, so the luck of any two counts twice.
        return replace(estimate, variance=2 * estimate.variance)


def _by_side(in_first: Flags, of_first: Floats, of_second: Floats) -> tuple[Floats, Floats]:
    """Each record's number from the file that holds it, and from the one that does not."""
    return np.where(in_first, of_first, of_second), np.where(in_first, of_second, of_first)


def _sample(tables: Comparison, unusual: Flags, smallest_class: int, work: Work) -> Indices:
    """All rows or, of a large table, those of some people, among whom no small group is lost."""
    people = numbered(tables.original)
    count = people.max() + 1
    wanted = max(work.effort.remasked * count // len(people), CLASSES * smallest_class, ENOUGH)
    chosen = np.isin(people, work.sample(count, wanted))
    rare = [c.before == c.rare_answer for c in tables.secrets if c.rare_answer is not None]
    for group in (unusual, *rare):
        others = np.unique(people[group & ~chosen])
        lacking = max(ENOUGH - len(np.unique(people[group & chosen])), 0)
        chosen |= np.isin(people, others[work.sample(len(others), lacking)])
    return np.flatnonzero(chosen)
