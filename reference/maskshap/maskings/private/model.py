"""The teacher as a public function from a row's cells to its residual."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.formulas.private.teacher_step import class_weights

Cells: TypeAlias = dict[int, Groups]  # for each column, each row's cell

UNCLIPPED = 0.68  # the share of normal errors that are within their deviation


@dataclass(frozen=True, eq=False)
class Classes:
    """A target of classes. The teacher scores the second of two classes, or each of more."""

    class_of_cell: Groups  # −1 for a cell that is no class
    count: int

    clip = 1.0  # its residuals are weighted to be no longer

    @property
    def outputs(self) -> int:
        return 1 if self.count == 2 else self.count

    def chances(self, scores: Floats) -> Floats:
        if self.count == 2:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def residuals(self, cells: Groups, scores: Floats) -> Floats:
        classes = self.class_of_cell[cells][:, None]
        residuals = self._weighted(classes == np.arange(self.count), scores)
        return np.where(classes >= 0, residuals, 0)

    def expected_residuals(self, true_scores: Floats, scores: Floats) -> Floats:
        return self._weighted(self.chances(true_scores), scores)

    def slopes(self, scores: Floats) -> Floats:
        """How fast each expected residual falls as its own score rises."""
        p = self.chances(scores)
        slopes = p * (1 - p) * class_weights(p)[:, None]
        # Classes are fitted one by one, so a rival's step adds to each: step more gently.
        return slopes[:, 1:] if self.count == 2 else 1.5 * slopes

    def _weighted(self, outcomes: NDArray[Any], scores: Floats) -> Floats:
        p = self.chances(scores)
        residuals: Floats = (outcomes - p) * class_weights(p)[:, None]
        return residuals[:, 1:] if self.count == 2 else residuals


@dataclass(frozen=True, eq=False)
class Amount:
    """A numeric target, on a scale on which it is about normal."""

    score_of_cell: Floats  # NaN for missing values
    clip: float  # a larger error counts as this much

    outputs = 1

    def residuals(self, cells: Groups, scores: Floats) -> Floats:
        errors = np.nan_to_num(self.score_of_cell[cells][:, None] - scores)
        return np.asarray(np.clip(errors / self.clip, -1, 1))

    def expected_residuals(self, true_scores: Floats, scores: Floats) -> Floats:
        return np.asarray((true_scores - scores) * UNCLIPPED / self.clip)

    def slopes(self, scores: Floats) -> Floats:
        return np.full(scores.shape, UNCLIPPED / self.clip)


Link: TypeAlias = Classes | Amount  # how a teacher's scores relate to its target


@dataclass(frozen=True, eq=False)
class Teacher:
    """A sum of tables, each indexed by the cells of one or two columns."""

    target: int
    link: Link
    tables: dict[tuple[int, ...], Floats]

    def scores(self, cells: Cells) -> Floats:
        looked_up = (table[tuple(cells[j] for j in key)] for key, table in self.tables.items())
        return np.asarray(sum(looked_up))

    def residuals(self, cells: Cells) -> Floats:
        """Each row's residuals. They depend on that row alone."""
        return self.link.residuals(cells[self.target], self.scores(cells))
