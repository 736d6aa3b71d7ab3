"""The search for an event that is far likelier on one table than on its neighbour.

Nothing here needs to be exact: the event that it finds is judged on other runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.conformance.privacy.statistics import ERROR, Measurements, Statistic
from maskshap.formulas.arrays import Table, Vector

MOST_CONDITIONS = 4
RUNS_FOR_A_CONDITION = 50  # with fewer, a further condition mostly fits the accidents of the runs
WORTH = 0.1  # what a further condition must add to the strength
MOST_TERMS = 64  # of a score
TERMS_SHOWN = 4


@dataclass(frozen=True)
class Score:
    """A weighted sum of statistics. One that a run does not have counts as its `usual` value."""

    terms: tuple[Statistic, ...]
    weights: tuple[float, ...]
    usual: tuple[float, ...]

    def of(self, sample: Measurements) -> Vector:
        values = np.column_stack([sample[term] for term in self.terms])
        return np.asarray(np.where(np.isnan(values), self.usual, values) @ self.weights)

    @property
    def name(self) -> str:
        terms = [f"{w:+.4g} × {t.name}" for w, t in zip(self.weights, self.terms, strict=True)]
        more = [f"+ {len(terms) - TERMS_SHOWN} more terms"] if len(terms) > TERMS_SHOWN else []
        return f"the sum ({' '.join(terms[:TERMS_SHOWN] + more)})"


@dataclass(frozen=True)
class Condition:
    subject: Statistic | Score
    above: bool
    threshold: float

    def values(self, sample: Measurements) -> Vector:
        return self.subject.of(sample) if isinstance(self.subject, Score) else sample[self.subject]

    def met_by(self, values: Vector) -> Any:
        return values > self.threshold if self.above else values < self.threshold

    def __str__(self) -> str:
        if self.subject == ERROR:
            return "there is an error" if self.above else "there is no error"
        return f"{self.subject.name} is {'above' if self.above else 'below'} {self.threshold!r}"


@dataclass(frozen=True)
class Event:
    """All of these conditions at once or, if `negated`, not all of them."""

    conditions: tuple[Condition, ...] = ()
    strength: float = -np.inf  # a rough lower bound on ε, from the runs that chose it
    negated: bool = False

    def hits(self, sample: Measurements) -> int:
        met = np.ones(sample.runs, dtype=bool)
        for condition in self.conditions:
            met &= condition.met_by(condition.values(sample))
        return int((met != self.negated).sum())

    @property
    def statistics(self) -> list[Statistic]:
        subjects = [condition.subject for condition in self.conditions]
        return [s for of in subjects for s in (of.terms if isinstance(of, Score) else [of])]

    def __str__(self) -> str:
        words = " and ".join(map(str, self.conditions)) or "anything"
        return f"it is not so that {words}" if self.negated else words


class Search:
    """Looks for events that are likelier in the first of two samples of one size.

    Many events are tried, so each chance is doubted by `caution` standard errors.
    """

    def __init__(
        self, likelier: Measurements, other: Measurements, delta: float, caution: float = 3.5
    ) -> None:
        self.runs = likelier.runs
        both = likelier + other
        self.values = {s: values for s, values in both.values.items() if varies(values)}
        self.is_first = np.arange(2 * self.runs) < self.runs
        low, high = wilson_limits(self.runs, caution)
        self.log_low, self.log_high = np.log(np.maximum(low - delta, 1e-300)), np.log(high)

    def of_values(self) -> Event:
        """The strongest event that reads no low bits."""
        plain = {s: values for s, values in self.values.items() if not s.low_bits}
        event = self.narrowed(plain, plain, MOST_CONDITIONS)
        if len(plain) < 2:
            return event
        score = dict([self.joint_score(plain)])
        joint = self.narrowed(score, {}, 1)
        # A sum is harder to read than plain conditions, so it must earn its place.
        return joint if joint.strength > event.strength + WORTH * max(1, joint.strength) else event

    def of_one_value(self) -> Event:
        """The strongest event of a single condition that reads no low bits."""
        return self.narrowed({s: v for s, v in self.values.items() if not s.low_bits}, {}, 1)

    def of_low_bits(self) -> Event:
        """The strongest event that starts from the low bits."""
        bits = {s: values for s, values in self.values.items() if s.low_bits}
        return self.narrowed(bits, self.values, 2)

    def narrowed(self, first: dict[Any, Vector], later: dict[Any, Vector], most: int) -> Event:
        """Add the best condition, one at a time, for as long as that makes the event stronger."""
        event, inside, subjects = Event(), np.ones(2 * self.runs, dtype=bool), first
        most = min(most, 1 + self.runs // RUNS_FOR_A_CONDITION)
        while subjects and len(event.conditions) < most:
            cuts = [self.best_cut(s, values[inside], inside) for s, values in subjects.items()]
            best = max(cuts, key=lambda cut: cut.strength)  # of equals, the first and plainest
            if best.strength <= event.strength + WORTH:
                break
            (condition,) = best.conditions
            inside &= condition.met_by(subjects[condition.subject])
            event, subjects = Event((*event.conditions, condition), best.strength), later
        return event

    def best_cut(self, subject: Statistic | Score, values: Vector, inside: Any) -> Event:
        """The best threshold on one subject, among the runs that are still inside the event."""
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]  # NaN sorts last
        ranked, is_first = values[order], self.is_first[inside][order]
        steps = np.flatnonzero(ranked[1:] > ranked[:-1])
        if not len(steps):
            return Event()
        hits = np.cumsum(is_first)[steps]
        other_hits = steps + 1 - hits
        below = self.log_low[hits] - self.log_high[other_hits]
        above = self.log_low[is_first.sum() - hits] - self.log_high[(~is_first).sum() - other_hits]
        is_above = bool(above.max() >= below.max())
        strengths = above if is_above else below
        step = steps[strengths.argmax()]
        condition = Condition(subject, is_above, between(ranked[step], ranked[step + 1]))
        return Event((condition,), float(strengths.max()))

    def joint_score(self, statistics: dict[Statistic, Vector]) -> tuple[Score, Vector]:
        """The weighted sum that best tells the samples apart, and its value in each run.

        Weights flatter the runs that they were fitted to. So the even runs are scored with the
        weights of the odd ones, and the reverse.
        """
        terms = list(statistics)
        values = np.column_stack(list(statistics.values()))
        usual, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        spread[spread == 0] = 1  # a spread too small to square
        z = np.nan_to_num((values - usual) / spread)
        is_even = np.arange(len(z)) % 2 == 0
        of_even, of_odd = (
            discriminant(z[half], self.is_first[half]) for half in (is_even, ~is_even)
        )
        weights = (of_even + of_odd) / 2 / spread
        scores = np.where(is_even, z @ of_odd, z @ of_even) + usual @ weights
        order = [j for j in np.argsort(-np.abs(weights * spread)) if weights[j]] or [0]
        score = Score(tuple(terms[j] for j in order), tuple(weights[order]), tuple(usual[order]))
        return score, scores


def discriminant(z: Table, is_first: Any) -> Vector:
    """Fisher's weights for the standardised columns that differ most, with a ridge for few runs."""
    means = z[is_first].mean(axis=0), z[~is_first].mean(axis=0)
    shift = means[0] - means[1]
    kept = np.argsort(-np.abs(shift))[:MOST_TERMS]
    within = (z - np.where(is_first[:, None], *means))[:, kept]
    covariance = (within.T @ within + len(kept) * np.eye(len(kept))) / len(z)
    weights = np.zeros(z.shape[1])
    weights[kept] = np.linalg.solve(covariance, shift[kept])
    return weights


def wilson_limits(runs: int, z: float) -> tuple[Vector, Vector]:
    """Rough limits on a chance, for each number of hits from 0 to `runs`."""
    hits = np.arange(runs + 1)
    centre = hits + z**2 / 2
    margin = z * np.sqrt(hits * (runs - hits) / runs + z**2 / 4)
    return (centre - margin) / (runs + z**2), (centre + margin) / (runs + z**2)


def varies(values: Vector | Sequence[float]) -> bool:
    """Whether two of the values differ, NaN aside."""
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def between(low: float, high: float) -> float:
    """A number of few digits near the middle of two others.

    >>> between(0.4172, 0.9), between(50, 51)
    (0.7, 50.5)
    """
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(number for number in rounded if abs(number - middle) <= (high - low) / 4)
