"""Learn how a target depends on the other columns from noisy gradients, and label made-up rows.

The gradients are sums over the records. The curvature that turns them into steps is taken from
made-up rows, and so costs nothing.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.linalg import block_diag

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.formulas.private.teacher_step import posterior
from maskshap.maskings.private import terms
from maskshap.maskings.private.curator import Curator
from maskshap.maskings.private.grid import Grid
from maskshap.maskings.private.model import Amount, Classes, Teacher
from maskshap.maskings.private.network import normal_scores
from maskshap.maskings.private.terms import Term

STEPS = np.array([1, 2, 3, 4, 5, 5, 5, 5]) / 30  # each step's share of the gradients' budget
PAIRS_AFTER = (3, 5)
CHOOSING, SIZING = 0.1, 0.04  # shares for choosing pairs, and for the size of the residuals
MOST_CLASSES = 12
FOCUS = 0.35
SAMPLING = 0.2
KNOTS = 0.9
PAIR_RATE = 1.0
NU = 1.0
BALANCE = 3


def link_for(grid: Grid) -> Classes | Amount | None:
    """How a teacher predicts this target, or None if it has one value or too many labels."""
    used = np.flatnonzero(grid.shares)
    if not grid.varies:
        return None
    if grid.is_number and np.count_nonzero(grid.shares[:-1]) > 2:
        return Amount(_smooth_scores(grid), 1.0)
    if len(used) > MOST_CLASSES:
        return None
    class_of_cell = np.full(len(grid), -1)
    class_of_cell[used] = np.arange(len(used))
    return Classes(class_of_cell, len(used))


def _smooth_scores(grid: Grid) -> Floats:
    """A broken line through the normal scores of a few quantiles, standardised."""
    shares, centres = grid.shares[:-1] / grid.shares[:-1].sum(), grid.centres
    ranks = np.cumsum(shares) - shares / 2
    inner = np.searchsorted(ranks, [0.1, 0.3, 0.5, 0.7, 0.9]).clip(max=len(ranks) - 1)
    knots = np.unique([0, *inner, len(ranks) - 1])
    scores = np.interp(centres, centres[knots], normal_scores(ranks[knots]))
    scores -= shares @ scores
    return np.append(scores / np.sqrt(shares @ scores**2), np.nan)


@dataclass(frozen=True)
class Gradient:
    """A noisy gradient, and the teacher at which it was taken."""

    sums: Floats
    variances: Floats
    link: Classes | Amount
    scores: Floats  # of the made-up rows


class Training:
    """A teacher's terms and coefficients, and the gradients so far."""

    def __init__(
        self, target: int, link: Classes | Amount, cells: dict[int, Groups], rows: float
    ) -> None:
        self.target, self.link, self.cells = target, link, cells
        sample = len(next(iter(cells.values())))
        self.weight = rows / sample  # records for each made-up row
        outputs = link.count if isinstance(link, Classes) and link.count > 2 else 1
        self.terms: list[Term] = []
        self.design, self.coefficients = np.empty((sample, 0)), np.empty((0, outputs))
        self.gradients: list[Gradient] = []

    def add(self, new: list[Term]) -> None:
        self.terms += new
        self.design = np.hstack([self.design, *(term.design(self.cells) for term in new)])
        self.coefficients = np.pad(self.coefficients, ((0, sum(map(len, new))), (0, 0)))

    @property
    def spans(self) -> list[slice]:
        stops = np.cumsum([len(term) for term in self.terms])
        return [slice(stop - len(term), stop) for term, stop in zip(self.terms, stops, strict=True)]

    @property
    def teacher(self) -> Teacher:
        tables: dict[tuple[int, ...], Floats] = {}
        for term, span in zip(self.terms, self.spans, strict=True):
            key = tuple(term.bases)
            tables[key] = tables.get(key, 0) + term.table(self.coefficients[span])
        return Teacher(self.target, self.link, tables)

    def importances(self) -> dict[int, float]:
        """For each column, the deviation of its own terms' scores."""
        tables = self.teacher.tables
        return {
            j: float(tables[j,][cells].std(axis=0).sum())
            for j, cells in self.cells.items()
            if (j,) in tables
        }

    def ask(self, curator: Curator, rho: float) -> None:
        """Get the gradient. Terms that have mattered more get a larger part of it."""
        sizes = np.array(
            [min(term.size, 3 * term.usual_size) * len(term) ** 0.25 for term in self.terms]
        )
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
        surprise, variances = self._surprise(scores)
        curvatures = [
            self.weight * (rooted := self.design * np.sqrt(slope)[:, None]).T @ rooted
            for slope in self.link.slopes(scores).T
        ]
        z = np.column_stack([H @ c for H, c in zip(curvatures, self.coefficients.T, strict=True)])
        z += surprise
        unit = self.link.clip if isinstance(self.link, Amount) else 1
        for _ in range(2):
            prior = block_diag(*(term.size**2 * term.shape for term in self.terms))
            fits = [
                posterior(each, H, prior, np.diag(variances) + SAMPLING * unit * H)
                for each, H in zip(z.T, curvatures, strict=True)
            ]
            self.coefficients = prior @ np.column_stack([u for u, _ in fits])
            for term, span in list(zip(self.terms, self.spans, strict=True))[1:]:
                own = prior[span, span]
                seen = sum(u[span] @ own @ u[span] for u, _ in fits) * term.size**2
                told = sum(np.sum(Q[span, span] * own) for _, Q in fits)
                term.size = np.sqrt((seen + NU * (term.usual_size / 2) ** 2) / (told + NU))

    def _surprise(self, scores: Floats) -> tuple[Floats, Floats]:
        """The gradients less what the present teacher would give, averaged, and their variance.

        A later gradient counts more, as it was taken closer to the present teacher.
        """
        total, weights = np.zeros_like(self.coefficients), np.zeros(len(self.coefficients))
        variances = np.zeros(len(weights))
        for age, gradient in enumerate(self.gradients, 1):
            known = len(gradient.sums)
            expected = gradient.link.expected_residuals(scores, gradient.scores)
            surprise = gradient.sums - self.weight * self.design[:, :known].T @ expected
            scale = gradient.link.clip / self.link.clip if isinstance(self.link, Amount) else 1
            weight = age / (gradient.variances * scale**2)
            total[:known] += weight[:, None] * surprise * scale
            weights[:known] += weight
            variances[:known] += weight**2 * gradient.variances * scale**2
        return total / weights[:, None], variances / weights**2


def learn_teacher(
    curator: Curator,
    target: int,
    link: Classes | Amount,
    grids: dict[int, Grid],
    cells: dict[int, Groups],
    rows: float,
    rho: float,
) -> Teacher:
    """Spend at most ρ on a teacher of the target. `cells` are made-up rows of the features."""
    training = Training(target, link, cells, rows)
    first = next(iter(cells))
    sigma = curator.sigma(rho / len(cells))
    signal = rows / sigma
    knots = int(np.clip(KNOTS * np.sqrt(signal), 3, 24))
    training.add([terms.intercept(first, grids[first])])
    for j in cells:
        training.add(terms.main_terms(j, grids[j], knots, min(3 / signal, 0.5)))
    if isinstance(link, Classes):
        log_shares = np.log(grids[target].shares[link.class_of_cell >= 0])
        training.coefficients[0] = np.diff(log_shares) if link.count == 2 else log_shares

    pairs = min(int(PAIR_RATE * np.sqrt(signal) / 6), 6) if len(cells) > 1 else 0
    sizing = SIZING * rho * isinstance(link, Amount)
    choosing = CHOOSING * rho * (pairs > 0)
    reserved = curator.left - rho + sizing / len(STEPS)
    for number, share in enumerate(STEPS, 1):
        is_last = number == len(STEPS)  # it also gets what the choice of pairs did not spend
        training.ask(
            curator, curator.left - reserved if is_last else share * (rho - sizing - choosing)
        )
        training.step()
        if sizing:
            _resize(curator, training, rows * (1 - grids[target].shares[-1]), sizing / len(STEPS))
        if number in PAIRS_AFTER and pairs:
            _add_pairs(curator, training, grids, pairs, signal, choosing / len(PAIRS_AFTER))
    return training.teacher


def _resize(curator: Curator, training: Training, rows: float, rho: float) -> None:
    """Set the clip to the deviation of the errors, as their mean size gives it."""
    assert isinstance(training.link, Amount)
    clip = training.link.clip
    wide = replace(training.teacher, link=replace(training.link, clip=2 * clip))
    deviation = 1.27 * 2 * clip * curator.residual_size(wide, rho) / rows
    training.link = replace(
        training.link, clip=float(np.clip(deviation, clip / 3, min(2 * clip, 1)))
    )


def _add_pairs(
    curator: Curator,
    training: Training,
    grids: dict[int, Grid],
    count: int,
    signal: float,
    rho: float,
) -> None:
    """Add the pairs of important columns in whose table the residuals are largest."""
    importance = training.importances()
    leading = sorted(importance, key=lambda j: -importance[j])[: 3 + 2 * count]
    taken = [tuple(term.bases) for term in training.terms]
    pairs = [pair for pair in combinations(sorted(leading), 2) if pair not in taken]
    groups = {j: grids[j].groups(3, 0.05) for j in leading}
    teacher, rows = training.teacher, training.weight * len(training.design)
    knots = int(np.clip(KNOTS * np.sqrt(signal) / 2, 3, 6))
    for _ in range(min(count, len(pairs))):
        # By chance alone, the residuals of m groups sum to about √(rows · m) / 2 in size.
        candidates = [
            (
                [(j, groups[j]), (k, groups[k])],
                np.sqrt(rows * (groups[j].max() + 1) * (groups[k].max() + 1)) / 3,
            )
            for j, k in pairs
        ]
        pair = pairs.pop(curator.worst_residuals(teacher, candidates, rho / count))
        training.add([terms.pair_term({j: grids[j] for j in pair}, knots, min(8 / signal, 0.5))])


def labelled(
    teacher: Teacher, grids: dict[int, Grid], cells: dict[int, Groups], rng: np.random.Generator
) -> Floats:
    """The target's position in each made-up row.

    The chance in the labels is balanced: within each group of each feature, it sums to about 0.
    So a model that is fitted to them finds less that is not in the teacher.
    """
    link, grid, scores = teacher.link, grids[teacher.target], teacher.scores(cells)
    groupings = [grids[j].groups(16, 20 / len(scores))[cells[j]] for j in cells] * BALANCE
    if isinstance(link, Classes):
        used = np.flatnonzero(link.class_of_cell >= 0)
        drawn = used[_balanced_classes(link.chances(scores), groupings, rng)]
        return np.asarray(
            grid.starts[drawn] + grid.shares[drawn] * rng.uniform(0.01, 0.99, len(drawn))
        )
    errors = link.clip * rng.standard_normal(len(scores))
    for groups in groupings:
        errors -= (np.bincount(groups, errors) / (np.bincount(groups) + 1))[groups]
    ranks = np.argsort(np.argsort(scores[:, 0] + errors))
    positions = (ranks + rng.random(len(ranks))) / len(ranks) * (1 - grid.shares[-1])
    return np.where(rng.random(len(ranks)) < grid.shares[-1], 1.0, positions)


def _balanced_classes(chances: Floats, groupings: list[Groups], rng: np.random.Generator) -> Groups:
    """Each row's likeliest class after Gumbel noise, with offsets that undo each group's luck."""
    keys = np.log(chances + 1e-12) + rng.gumbel(size=chances.shape)
    variances = chances * (1 - chances)
    for groups in groupings:
        luck = (keys.argmax(axis=1)[:, None] == np.arange(keys.shape[1])) - chances
        for k in range(keys.shape[1]):
            offsets = np.bincount(groups, luck[:, k]) / (np.bincount(groups, variances[:, k]) + 2)
            keys[:, k] -= offsets[groups] / 2
    return np.asarray(keys.argmax(axis=1))
