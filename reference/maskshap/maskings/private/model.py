"""The teacher as a public function from a row's cells to its residual."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.formulas.private.teacher_step import class_weights


@dataclass(frozen=True, eq=False)
class Classes:
    """A target of classes. The teacher scores the second of two classes, or each of more."""

    class_of_cell: Groups  # −1 for a cell that is no class
    count: int

    def chances(self, scores: Floats) -> Floats:
        if self.count == 2:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def residuals(self, cells: Groups, scores: Floats) -> Floats:
        classes = self.class_of_cell[cells][:, None]
        return self._weighted(classes == np.arange(self.count), scores) * (classes >= 0)

    def expected_residuals(self, true_scores: Floats, scores: Floats) -> Floats:
        return self._weighted(self.chances(true_scores), scores)

    def slopes(self, scores: Floats) -> Floats:
        """How fast each expected residual falls as its own score rises."""
        p = self.chances(scores)
        slopes = p * (1 - p) * class_weights(p)[:, None]
        # Classes are fitted one by one, so a rival's step adds to each: step more gently.
        return slopes[:, 1:] if self.count == 2 else 1.5 * slopes

    def _weighted(self, outcomes: Floats, scores: Floats) -> Floats:
        p = self.chances(scores)
        residuals = (outcomes - p) * class_weights(p)[:, None]
        return residuals[:, 1:] if self.count == 2 else residuals


@dataclass(frozen=True, eq=False)
class Amount:
    """A numeric target, on a scale on which it is about normal."""

    score_of_cell: Floats  # NaN for missing values
    clip: float  # a larger error counts as this much

    UNCLIPPED = 0.68  # of normal errors, when the clip is their deviation

    def residuals(self, cells: Groups, scores: Floats) -> Floats:
        errors = np.nan_to_num(self.score_of_cell[cells][:, None] - scores)
        return np.asarray(np.clip(errors / self.clip, -1, 1))

    def expected_residuals(self, true_scores: Floats, scores: Floats) -> Floats:
        return (true_scores - scores) * self.UNCLIPPED / self.clip

    def slopes(self, scores: Floats) -> Floats:
        return np.full(scores.shape, self.UNCLIPPED / self.clip)


@dataclass(frozen=True, eq=False)
class Teacher:
    """A sum of tables, each indexed by the cells of one or two columns."""

    target: int
    link: Classes | Amount
    tables: dict[tuple[int, ...], Floats]

    def scores(self, cells: Sequence[Groups]) -> Floats:
        looked_up = (table[tuple(cells[j] for j in key)] for key, table in self.tables.items())
        return np.asarray(sum(looked_up))

    def residuals(self, cells: Sequence[Groups]) -> Floats:
        """Each row's residuals. They depend on that row alone."""
        return self.link.residuals(cells[self.target], self.scores(cells))
