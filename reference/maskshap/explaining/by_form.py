"""The fast routes, which work on a model's plain arrays."""

from collections.abc import Iterator

import numpy as np

from maskshap.checks import Floats
from maskshap.explaining.games import Background, means
from maskshap.explaining.problem import Problem, Solution
from maskshap.fast.coalitions import differing
from maskshap.fast.rbf import rbf_values
from maskshap.fast.slices import Computation, slices
from maskshap.fast.terms import Terms
from maskshap.fast.trees import forest_values
from maskshap.models.forms import Forest, Linear, Rbf
from maskshap.models.unpacking import Unpacked

_HELD_FEATURES = 2**22  # cells, of rows that may have become thousands of one-hot features


def tree_path(
    problem: Problem, model: Unpacked, forest: Forest, terms: Terms, work: Computation
) -> Solution:
    values = np.empty((len(problem.X), len(terms), len(forest.offset)))
    for rows, X in features_of(problem, model, problem.X):
        part = work.part(len(X) / len(values))
        values[rows], base = forest_values(forest, model.players, terms, X, work=part)
    values *= model.scale
    return Solution(values, base * model.scale + model.shift, _gross(model))


def with_background(
    problem: Problem,
    model: Unpacked,
    background: Background,
    base: Floats,
    terms: Terms,
    work: Computation,
) -> Solution:
    values = np.zeros((len(problem.X), len(terms), base.size))
    if isinstance(model.form, Linear):
        gross = _fill_linear(values, problem, model, model.form, background)
    else:
        gross = _gross(model)
        # The values are an average over the background, so its parts add up.
        for others, theirs in features_of(problem, model, background.cells):
            for rows, X in features_of(problem, model, problem.X):
                part = work.part(len(X) / len(values) * len(theirs) / len(background.cells))
                given = model.players, terms, X, theirs, background.shares[others]
                if isinstance(model.form, Rbf):
                    values[rows] += rbf_values(model.form, *given, work=part)
                else:
                    values[rows] += forest_values(model.form, *given, work=part)[0]
    plays, (i, j) = differing(problem.X, background.cells), terms.members
    if not plays.all():
        values[~(plays[:, i] & plays[:, j])] = 0
    values *= model.scale
    return Solution(values, base.ravel(), gross)


def _fill_linear(
    values: Floats, problem: Problem, model: Unpacked, form: Linear, background: Background
) -> float:
    """Give each feature weight · (x − mean), and pairs nothing. Returns the answer's `gross`."""
    mean, gross = np.zeros(len(model.players)), 0.0
    for others, theirs in features_of(problem, model, background.cells):
        shares = background.shares[others]
        mean += means(theirs, shares) * (shares.sum() / background.shares.sum())
    for rows, X in features_of(problem, model, problem.X):
        for player in np.unique(model.players):
            own = model.players == player
            values[rows, player] = (X[:, own] - mean[own]) @ form.weights[own]
        gross = max(gross, ((np.abs(X) + np.abs(mean)) @ form.gross * np.abs(model.scale)).max())
    return gross


def features_of(problem: Problem, model: Unpacked, cells: Floats) -> Iterator[tuple[slice, Floats]]:
    """The form's features, for some rows at a time."""
    for rows in slices(len(cells), _HELD_FEATURES // model.width):
        with problem.f.failing("transform its rows"):
            features = model.features(problem.for_model(cells[rows]))
        yield rows, features


def _gross(model: Unpacked) -> float:
    """About the largest sum that the model could make, were none of its parts to cancel."""
    if isinstance(model.form, Forest):
        leaves = (np.abs(tree.value).max() for tree in model.form.trees)
        total = np.abs(model.form.offset).max() + sum(leaves) / len(model.form.offset)
    else:
        total = np.abs(model.form.weights).sum(axis=0).max()
    return float(total * np.abs(model.scale).max())
