"""How much work an assessment may take. Past these sizes it samples, and says so."""

from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from maskshap.fast.classes import Indices
from maskshap.table.progress import tracked

FEW_ROWS = 2_000  # which an assignment matches within a second

Step = TypeVar("Step")


@dataclass(frozen=True)
class Effort:
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    progress: bool = False
    tried: int = 5_000  # records on which the attackers are compared
    work: float = 1e12  # products that the best of them may take at worst, seeking all records
    dense: int = 5_000  # the most rows for an assignment among all pairs
    matched: int = 40_000  # the most rows for any assignment
    guessed: int = 5_000  # members, and outsiders, whose secrets are guessed
    remasked: int = 5_000  # records that are split and masked again

    @classmethod
    def quick(cls, rng: np.random.Generator, progress: bool) -> "Effort":
        return cls(rng, progress, tried=500, work=1e10, dense=500, matched=10_000, guessed=2_000)

    def sample(self, count: int, most: int) -> Indices:
        """The numbers below `count`, or `most` of them at random."""
        if count <= most:
            return np.arange(count)
        return np.sort(self.rng.choice(count, most, replace=False))

    def steps(self, steps: Collection[Step], title: str) -> Iterable[Step]:
        return tracked(steps, title, " steps", shown=self.progress)

    def announced(self, title: str, rows: int) -> AbstractContextManager[object]:
        """A line that stands while a solver, which reports nothing, works on many rows."""
        shown = self.progress and rows > FEW_ROWS
        return tqdm(desc=title, bar_format="{desc}...", leave=False, disable=not shown)


FULL = Effort()  # a release
QUICK = Effort.quick(np.random.default_rng(), False)  # one setting of a study
GLANCE = QUICK  # figures that are shown and never gated
