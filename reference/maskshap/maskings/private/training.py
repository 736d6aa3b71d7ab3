"""Fit a teacher's coefficients from noisy gradients.

The gradients are sums over the records. The curvature that turns them into steps is taken from
made-up rows, and so costs nothing. `specs/formulas/private-teacher.md` gives the formulas.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.linalg import block_diag

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.formulas.private.teacher_step import posterior
from maskshap.maskings.private.curator import Curator
from maskshap.maskings.private.model import Link, Teacher
from maskshap.maskings.private.terms import Term

FOCUS = 0.35  # the power of a term's size by which it is weighted in a gradient
SAMPLING = 0.2  # times the curvature: allows for the records' own chance, and for made-up rows


@dataclass(frozen=True)
class Gradient:
    """A noisy gradient, and the teacher at which it was taken."""

    sums: Floats
    variances: Floats
    link: Link
    scores: Floats  # of the made-up rows


class Training:
    """A teacher's terms and coefficients, and the gradients so far. Term 0 is the intercept."""

    def __init__(self, target: int, link: Link, cells: dict[int, Groups], rows: float) -> None:
        self.target, self.link, self.cells, self.rows = target, link, cells, rows
        sample = len(next(iter(cells.values())))
        self.weight = rows / sample  # records for each made-up row
        self.terms: list[Term] = []
        self.spans: list[slice] = []  # where each term's coefficients are
        self.design, self.coefficients = np.empty((sample, 0)), np.empty((0, link.outputs))
        self.gradients: list[Gradient] = []

    def add(self, terms: list[Term]) -> None:
        for term in terms:
            start = len(self.coefficients)
            self.terms.append(term)
            self.spans.append(slice(start, start + len(term)))
            self.coefficients = np.pad(self.coefficients, ((0, len(term)), (0, 0)))
        self.design = np.hstack([self.design, *(term.design(self.cells) for term in terms)])

    @property
    def teacher(self) -> Teacher:
        tables: dict[tuple[int, ...], Floats] = {}
        for term, span in zip(self.terms, self.spans, strict=True):
            key = tuple(term.bases)
            tables[key] = tables.get(key, 0) + term.table(self.coefficients[span])
        return Teacher(self.target, self.link, tables)

    def importances(self) -> dict[int, float]:
        """For each column, the deviation of its own terms' scores."""
        own = {key[0]: table for key, table in self.teacher.tables.items() if len(key) == 1}
        return {j: float(table[self.cells[j]].std(axis=0).sum()) for j, table in own.items()}

    def ask(self, curator: Curator, rho: float) -> None:
        """Get the gradient. Terms that have mattered more get a larger part of it."""
        sizes = np.array([min(t.size, 3 * t.usual_size) * len(t) ** 0.25 for t in self.terms])
        sizes[0] = sizes[1:].mean() if len(sizes) > 1 else 1
        weights = (sizes / sizes.max()) ** FOCUS
        weighted = [
            [(j, basis * weight ** (1 / len(term.bases))) for j, basis in term.bases.items()]
            for term, weight in zip(self.terms, weights, strict=True)
        ]
        noisy, sigma = curator.gradient(self.teacher, weighted, rho)
        by_entry = np.repeat(weights, [len(term) for term in self.terms])
        scores = self.design @ self.coefficients
        self.gradients.append(
            Gradient(noisy / by_entry[:, None], (sigma / by_entry) ** 2, self.link, scores)
        )

    def step(self) -> None:
        """Move to the likeliest coefficients, given all gradients, and adapt each term's prior."""
        scores = self.design @ self.coefficients
        gradient, variances = self._mean_gradient(scores)
        problems = []  # for each output: z, H and the covariance of z's noise
        for k, slopes in enumerate(self.link.slopes(scores).T):
            rooted = self.design * np.sqrt(self.weight * slopes)[:, None]
            H = rooted.T @ rooted
            noise = np.diag(variances) + SAMPLING * self.link.clip * H
            problems.append((gradient[:, k] + H @ self.coefficients[:, k], H, noise))
        for _ in range(2):
            prior = block_diag(*(term.size**2 * term.shape for term in self.terms))
            fits = [posterior(z, H, prior, noise) for z, H, noise in problems]
            self.coefficients = prior @ np.column_stack([u for u, _ in fits])
            for term, span in zip(self.terms[1:], self.spans[1:], strict=True):
                own = prior[span, span]
                squares = sum(float(u[span] @ own @ u[span]) for u, _ in fits) * term.size**2
                determined = sum(float(np.sum(Q[span, span] * own)) for _, Q in fits)
                # MacKay's update, with one imagined coefficient so that no size falls to 0.
                term.size = sqrt((squares + (term.usual_size / 2) ** 2) / (determined + 1))

    def _mean_gradient(self, scores: Floats) -> tuple[Floats, Floats]:
        """All gradients, moved to the present teacher and averaged, and the variance of that.

        A later gradient counts more, as it has less far to be moved.
        """
        total, weights = np.zeros_like(self.coefficients), np.zeros(len(self.coefficients))
        variances = np.zeros(len(weights))
        for number, gradient in enumerate(self.gradients, 1):
            known = len(gradient.sums)  # it knows nothing of later terms
            expected = gradient.link.expected_residuals(scores, gradient.scores)
            moved = gradient.sums - self.weight * (self.design[:, :known].T @ expected)
            scale = gradient.link.clip / self.link.clip
            weight = number / (gradient.variances * scale**2)
            total[:known] += weight[:, None] * moved * scale
            weights[:known] += weight
            variances[:known] += weight**2 * gradient.variances * scale**2
        return total / weights[:, None], variances / weights**2
