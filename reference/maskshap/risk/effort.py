"""How much work an assessment may take. Past these sizes it samples, and says so."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from maskshap.fast.classes import Indices
from maskshap.table.progress import tracked

Step = TypeVar("Step")


@dataclass(frozen=True)
class Effort:
    tried: int = 5_000  # records on which the ways of linking are compared
    products: float = 1e12  # that the best of them may take at worst, seeking all records
    dense: int = 5_000  # the most rows for an assignment among all pairs
    matched: int = 40_000  # the most rows for any assignment
    sought: int = 300  # unusual people, over fresh maskings, while their linkage is undecided
    guessed: int = 5_000  # members, and outsiders of a control, whose secrets are guessed
    remasked: int = 5_000  # records whose halves are masked again
    fewest_cuts: int = 2  # of those records into two halves, if a gate has failed
    cuts_to_pass: int = 8
    most_cuts: int = 24  # while a gate is undecided
    extras: bool = True  # whether to give the figures that no gate uses


FULL = Effort()  # for a release
QUICK = Effort(  # for comparing many settings
    tried=500,
    products=1e10,
    dense=500,
    matched=10_000,
    sought=60,
    guessed=2_000,
    remasked=1_500,
    cuts_to_pass=4,
    most_cuts=8,
    extras=False,
)
GLANCE = replace(
    QUICK, fewest_cuts=3, cuts_to_pass=3, most_cuts=3
)  # for figures that are shown and never gated


@dataclass(frozen=True)
class Work:
    """One assessment's effort, its random draws, and its progress bar."""

    effort: Effort
    rng: np.random.Generator
    progress: bool = False

    def sample(self, count: int, most: int) -> Indices:
        """The numbers below `count`, or `most` of them at random."""
        if count <= most:
            return np.arange(count)
        return np.sort(self.rng.choice(count, most, replace=False))

    def steps(self, steps: Collection[Step], title: str) -> Iterable[Step]:
        return tracked(steps, title, " steps", shown=self.progress)
