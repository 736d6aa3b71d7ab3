"""The routes for any model, which ask it to predict coalitions: all of them, or a sample."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.explaining.any_game import MOST_PLAYERS
from maskshap.explaining.games import Background
from maskshap.explaining.problem import Problem, Solution
from maskshap.fast import coalitions
from maskshap.fast.slices import Computation, even_slices
from maskshap.fast.terms import Terms
from maskshap.formulas import kernel_shap
from maskshap.models.forms import Indices

# Some rows, the features that play in them, and any drawn coalitions with their weights.
_Task: TypeAlias = tuple[Indices, Indices, tuple[Floats, Floats] | None]

_MOST_PREDICTIONS = 10**9
_FEWEST_SAMPLES = 20  # fewer say too little about their own error


def sample_size(samples: int, game: str, interactions: bool) -> int:
    if interactions:
        raise InputError("samples estimates no interactions.", "Drop one of the two.")
    if game == "tree_path":
        raise InputError('samples has no use with game="tree_path", which is exact. Drop it.')
    samples = checks.whole(samples, "samples", least=_FEWEST_SAMPLES)
    if samples > 2**MOST_PLAYERS:
        raise InputError(f"samples = {samples} is too many to hold. Use a million or fewer.")
    return samples


def cost(X: Floats, background: Background, samples: int | None) -> int:
    """The number of rows to predict: exactly if enumerated, and nearly if sampled."""
    players, rows = np.unique(coalitions.differing(X, background.cells).sum(1), return_counts=True)
    total = 0
    for n, count in zip(players.tolist(), rows.tolist(), strict=True):
        enumerated = samples is None or 2**n <= samples
        total += count * (2**n if enumerated else (samples or 0) + 2 * n + 2) if n else 0
    return total * len(background.cells)


def solve(
    problem: Problem,
    background: Background,
    base: Floats,
    terms: Terms,
    samples: int | None,
    rng: np.random.Generator,
    work: Computation,
) -> Solution:
    """Exact values or, with `samples`, estimates for the rows that have more coalitions."""
    X, others, shares = problem.X, background.cells, background.shares
    plays, total = coalitions.differing(X, others), cost(X, background, samples)
    most = plays.sum(axis=1).max()
    if samples is None and (most > MOST_PLAYERS or total > _MOST_PREDICTIONS):
        raise InputError(
            f"Exact values of {problem.f.name} need too many predictions: up to 2^{most} "
            f"coalitions, for {len(X)} row(s) and {len(others)} background row(s).",
            "Drop interactions, and pass samples=2000 for estimates of the values alone."
            if terms.pairs
            else "Pass samples=2000 for estimates with standard errors.",
            code="too-many-coalitions",
        )

    def f(cells: Floats) -> Floats:
        outputs = problem.predict(cells)
        work.done(len(cells) / total)
        return outputs

    def solved(task: _Task) -> tuple[Any, Floats, Floats | float]:
        rows, players, sample = task
        cells = np.ix_(rows, terms.places(players))
        if sample is None:
            given = f, X[rows], others, players, shares
            return cells, coalitions.enumerated_values(*given, pairs=terms.pairs), 0.0
        Z, weights = sample
        parts = coalitions.worths(f, X[rows], others, players, np.vstack([Z == 1, Z == 0]), shares)
        fits = [kernel_shap.fit_pairs(Z, weights, np.subtract(*np.split(v, 2, -1))) for v in parts]
        estimates, their_errors = np.concatenate(fits, axis=1).mT
        return cells, estimates, their_errors

    def tasks() -> Iterator[_Task]:
        for rows, players in coalitions.by_players(plays):
            sample = None
            if samples is not None and 2 ** len(players) > samples:
                sample = kernel_shap.draw_coalitions(len(players), samples, rng)
            for part in even_slices(len(rows), work.jobs):
                yield rows[part], players, sample

    values, errors = np.zeros((2, len(X), len(terms), base.size))
    for cells, found, error in work.map(solved, tasks()):
        values[cells], errors[cells] = found, error
    return Solution(values, base.ravel(), errors=None if samples is None else errors)
