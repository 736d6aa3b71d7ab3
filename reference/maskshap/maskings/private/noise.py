"""The two sources of noise: OpenDP's for a release, and a seeded twin for studies and tests."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.private import budget, noisy_answers
from maskshap.formulas.private.bounded_sums import Wholes


class Cost(NamedTuple):
    rho: float
    delta: float = 0.0


class Noise(Protocol):
    """Each method but the first returns a noisy answer, and what that answer costs."""

    def budget(self, epsilon: float, delta: float) -> float:
        """The largest ρ that gives (ε, δ)-differential privacy."""

    def sums(self, sums: Wholes, sensitivity: float, sigma: float) -> tuple[Floats, Cost]:
        """The sums with normal noise. One person moves them by at most `sensitivity`, in L2."""

    def best(self, scores: Wholes, sensitivity: int, scale: float) -> tuple[int, Cost]:
        """The place of a high score. One person moves each score by at most `sensitivity`."""

    def common(
        self, counts: Wholes, cap: int, sigma: float, delta: float
    ) -> tuple[dict[int, float], Cost]:
        """The noisy counts that pass a threshold, by place. One person has at most `cap` rows."""


class ExactNoise:
    """OpenDP's exact samplers, fed by the operating system, and OpenDP's account of their cost."""

    def __init__(self) -> None:
        from opendp import domains, measurements, measures, metrics, mod

        mod.enable_features("contrib")  # OpenDP keeps all of its mechanisms behind this switch
        self.domains, self.metrics = domains, metrics
        self.measures, self.measurements = measures, measurements
        self.whole = domains.atom_domain(T="i64")

    def budget(self, epsilon: float, delta: float) -> float:
        return _exact_budget(epsilon, delta)

    def gaussian(self, sigma: float) -> Any:
        return self.measurements.make_gaussian(
            self.domains.vector_domain(self.whole), self.metrics.l2_distance(T=float), sigma
        )

    def sums(self, sums: Wholes, sensitivity: float, sigma: float) -> tuple[Floats, Cost]:
        mechanism = self.gaussian(sigma)
        return np.array(mechanism(sums.tolist()), float), Cost(mechanism.map(float(sensitivity)))

    def best(self, scores: Wholes, sensitivity: int, scale: float) -> tuple[int, Cost]:
        mechanism = self.measurements.make_noisy_max(
            self.domains.vector_domain(self.whole),
            self.metrics.linf_distance(T="i64"),
            self.measures.zero_concentrated_divergence(),
            scale,
        )
        return mechanism(scores.tolist()), Cost(mechanism.map(sensitivity))

    def common(
        self, counts: Wholes, cap: int, sigma: float, delta: float
    ) -> tuple[dict[int, float], Cost]:
        mechanism = self.measurements.make_gaussian_threshold(
            self.domains.map_domain(self.whole, self.whole),
            self.metrics.l02inf_distance(self.metrics.absolute_distance(T=float)),
            sigma,
            noisy_answers.key_threshold(sigma, cap, delta),
        )
        noisy = mechanism(dict(enumerate(counts.tolist())))
        # OpenDP also passes a count that is far below 0.
        passed = {place: float(count) for place, count in sorted(noisy.items()) if count > 0}
        return passed, Cost(*mechanism.map((cap, float(cap), float(cap))))


@cache
def _exact_budget(epsilon: float, delta: float) -> float:
    """The formula's ρ, lowered until OpenDP agrees that it gives (ε, δ)."""
    from opendp.combinators import make_zCDP_to_approxDP

    rho = budget.budget_for(epsilon, delta)
    while True:
        mechanism = make_zCDP_to_approxDP(ExactNoise().gaussian(budget.noise_scale(1, rho)))
        if mechanism.map(1.0).delta(float(epsilon)) <= delta:
            return rho
        rho *= 0.999


@dataclass(frozen=True)
class SeededNoise:
    """The same noise from numpy. Its seed and its low bits can show the input: never release it."""

    rng: np.random.Generator

    def budget(self, epsilon: float, delta: float) -> float:
        return _formula_budget(epsilon, delta)

    def sums(self, sums: Wholes, sensitivity: float, sigma: float) -> tuple[Floats, Cost]:
        noisy = noisy_answers.noisy_sums(sums.astype(float), sigma, self.rng)
        return noisy, Cost((sensitivity / sigma) ** 2 / 2)

    def best(self, scores: Wholes, sensitivity: int, scale: float) -> tuple[int, Cost]:
        place = noisy_answers.noisy_max(scores.astype(float), scale, self.rng)
        return place, Cost((sensitivity / scale) ** 2 / 2)

    def common(
        self, counts: Wholes, cap: int, sigma: float, delta: float
    ) -> tuple[dict[int, float], Cost]:
        threshold = noisy_answers.key_threshold(sigma, cap, delta)
        places, noisy = noisy_answers.common_keys(counts.astype(float), sigma, threshold, self.rng)
        passed = dict(zip(places.tolist(), noisy.tolist(), strict=True))
        return passed, Cost((cap / sigma) ** 2 / 2, delta)


_formula_budget = cache(budget.budget_for)
