"""The fast routes, which work on a model's plain arrays."""

from collections.abc import Iterator

import numpy as np

from maskshap.checks import Floats
from maskshap.explaining.answers import Answer
from maskshap.explaining.games import Background, means
from maskshap.explaining.problem import Problem
from maskshap.fast.coalitions import differing
from maskshap.fast.rbf import rbf_values
from maskshap.fast.slices import Progress, part_of, slices
from maskshap.fast.trees import background_values, path_values
from maskshap.models.forms import Forest, Linear, Rbf
from maskshap.models.unpacking import Unpacked

_HELD_FEATURES = 2**22  # cells, of rows that may have become thousands of one-hot features


def tree_path(problem: Problem, model: Unpacked, forest: Forest, progress: Progress) -> Answer:
    values = np.zeros((*problem.X.shape, len(forest.offset)))
    for rows, X in _features(problem, model, problem.X):
        tick = part_of(progress, len(X) / len(values))
        found, base = path_values(forest, X, model.players, tick)
        values[rows, : found.shape[1]] = found
    values *= model.scale
    return Answer(values, base * model.scale + model.shift, _gross(model))


def with_background(
    problem: Problem, model: Unpacked, background: Background, base: Floats, progress: Progress
) -> Answer:
    if isinstance(model.form, Linear):
        values, gross = _linear(problem, model, model.form, background)
        progress(1)
    else:
        values, gross = np.zeros((*problem.X.shape, base.size)), _gross(model)
        # The values are an average over the background, so its parts add up.
        for others, theirs in _features(problem, model, background.cells):
            shares = background.shares[others]
            for rows, X in _features(problem, model, problem.X):
                tick = part_of(progress, len(X) / len(values) * len(theirs) / len(background.cells))
                found = _solve(model.form, model, X, theirs, shares, tick)
                values[rows, : found.shape[1]] += found
    values[~differing(problem.X, background.cells)] = 0
    values *= model.scale
    return Answer(values, base.ravel(), gross)


def _solve(
    form: Rbf | Forest, model: Unpacked, X: Floats, theirs: Floats, shares: Floats, tick: Progress
) -> Floats:
    if isinstance(form, Rbf):
        return rbf_values(form, X, theirs, shares, players=model.players, progress=tick)
    return background_values(form, X, theirs, shares, model.players, tick)


def _linear(
    problem: Problem, model: Unpacked, form: Linear, background: Background
) -> tuple[Floats, float]:
    """Each feature gives its column weight · (x − mean)."""
    mean = np.zeros(len(model.players))
    for others, theirs in _features(problem, model, background.cells):
        shares = background.shares[others]
        mean += means(theirs, shares) * (shares.sum() / background.shares.sum())
    values, gross = np.zeros((*problem.X.shape, form.weights.shape[1])), 0.0
    for rows, X in _features(problem, model, problem.X):
        for player in np.unique(model.players):
            team = model.players == player
            values[rows, player] = (X[:, team] - mean[team]) @ form.weights[team]
        gross = max(gross, ((np.abs(X) + np.abs(mean)) @ form.gross * np.abs(model.scale)).max())
    return values, gross


def _features(problem: Problem, model: Unpacked, cells: Floats) -> Iterator[tuple[slice, Floats]]:
    """The form's features, for some rows at a time."""
    for rows in slices(len(cells), _HELD_FEATURES // model.width):
        with problem.f.failing("transform its rows"):
            features = model.features(problem.table(cells[rows]))
        yield rows, features


def _gross(model: Unpacked) -> float:
    if isinstance(model.form, Forest):
        leaves = (np.abs(tree.value).max() for tree in model.form.trees)
        terms = np.abs(model.form.offset).max() + sum(leaves) / len(model.form.offset)
    else:
        terms = np.abs(model.form.weights).sum(axis=0).max()
    return float(terms * np.abs(model.scale).max())
