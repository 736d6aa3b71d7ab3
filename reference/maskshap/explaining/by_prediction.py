"""The routes for any model, which ask it to predict coalitions: all of them, or a sample."""

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.explaining.answers import Answer
from maskshap.explaining.any_game import MOST_PLAYERS
from maskshap.explaining.games import Background
from maskshap.explaining.problem import Problem
from maskshap.fast import coalitions
from maskshap.fast.slices import Progress
from maskshap.formulas import kernel_shap

_MOST_PREDICTIONS = 10**9
_FEWEST_SAMPLES = 20  # fewer say too little about their own error


def sample_size(samples: int, game: str) -> int:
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
    samples: int | None,
    rng: np.random.Generator,
    progress: Progress,
) -> Answer:
    """Exact values or, with `samples`, estimates for the rows that have more coalitions."""
    X, others, shares = problem.X, background.cells, background.shares
    plays, total = coalitions.differing(X, others), cost(X, background, samples)
    most = plays.sum(axis=1).max()
    if samples is None and (most > MOST_PLAYERS or total > _MOST_PREDICTIONS):
        raise InputError(
            f"Exact values of {problem.f.name} need too many predictions: up to 2^{most} "
            f"coalitions, for {len(X)} row(s) and {len(others)} background row(s).",
            "Pass samples=2000 for estimates with standard errors.",
            code="too-many-coalitions",
        )

    def f(cells: Floats) -> Floats:
        outputs = problem.predict(cells)
        progress(len(cells) / total)
        return outputs

    values, errors = np.zeros((2, *X.shape, base.size))
    for rows, players in coalitions.by_players(plays):
        cells = np.ix_(rows, players)
        if samples is None or 2 ** len(players) <= samples:
            values[cells] = coalitions.enumerated_values(f, X[rows], others, players, shares)
            continue
        Z, weights = kernel_shap.draw_coalitions(len(players), samples, rng)
        parts = coalitions.worths(f, X[rows], others, players, np.vstack([Z == 1, Z == 0]), shares)
        fits = [kernel_shap.fit_pairs(Z, weights, np.subtract(*np.split(v, 2, -1))) for v in parts]
        values[cells], errors[cells] = np.concatenate(fits, axis=1).mT
    return Answer(values, base.ravel(), errors=None if samples is None else errors)
