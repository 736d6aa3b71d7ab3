"""`explain`, which takes the fastest exact route that a model has."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.explaining import by_form, by_prediction
from maskshap.explaining.answers import Answer, missed_rows, require_sums
from maskshap.explaining.games import GAMES
from maskshap.explaining.problem import Problem, pose
from maskshap.explaining.result import Explanation
from maskshap.fast.slices import Progress, silent
from maskshap.models.calling import Predictor, predictor
from maskshap.models.forms import Forest
from maskshap.models.layers import layers
from maskshap.models.libraries import library_of
from maskshap.models.library import RAW


def explain(
    model: Any,
    X: Any,
    *,
    game: str = "baseline",
    background: Any = None,
    weights: Any = None,
    raw: bool = False,
    samples: int | None = None,
    rng: Seed = None,
    progress: bool = False,
) -> Explanation:
    """The exact Shapley values of a model's prediction for each row of X.

    `model` is a fitted estimator, pipeline or booster, one of its methods, or a function of a
    table. A classifier's outputs are its probabilities, or with `raw` its scores before the link.
    `game` says what stands for a missing feature:

    - `"baseline"`: the mean of `background` or, for a category, its commonest value.
    - `"interventional"`: each row of `background` in turn, with the predictions averaged.
    - `"tree_path"`: both branches of a split, by training weight. It needs no background.

    `weights` are those of the background's rows. `samples` runs KernelSHAP on that many random
    coalitions instead, and adds standard errors. `progress` shows a bar on stderr.

    >>> explain(lambda X: X[:, 0] * X[:, 1], [[3, 2]], background=[[1, 1]]).values
    array([[3., 2.]])
    """
    game, f = checks.find(game, GAMES, "game"), predictor(model, raw=raw)
    generator = checks.generator(rng)
    samples = None if samples is None else by_prediction.sample_size(samples, game)
    problem = pose(f, X, game, background, weights)
    with _bar(progress) as advance:
        answer = _solve(problem, samples, generator, advance)
    outputs = problem.predictions.shape[1:]
    shape = problem.X.shape + outputs
    return Explanation(
        values=np.ascontiguousarray(answer.values.reshape(shape)) + 0.0,  # turns −0.0 into 0.0
        base_values=np.full((len(problem.X), *outputs), answer.base.reshape(outputs)),
        data=problem.coding.shown(problem.X),
        feature_names=problem.names,
        standard_errors=None if answer.errors is None else answer.errors.reshape(shape),
    )


def predictions_needed(
    model: Any, X: Any, *, game: str, background: Any = None, samples: int | None = None
) -> int:
    """How many mixed rows `explain` would ask the model to predict. A fast route needs none."""
    problem = pose(predictor(model), X, game, background, None)
    if problem.background is None or (samples is None and problem.f.unpacked(problem.X.shape[1])):
        return 0
    return by_prediction.cost(problem.X, problem.background, samples)


def _solve(
    problem: Problem, samples: int | None, rng: np.random.Generator, progress: Progress
) -> Answer:
    """A fast route's answer is believed only if it adds up to the model's own predictions."""
    model = problem.f.unpacked(problem.X.shape[1]) if samples is None else None
    if problem.background is None:
        if model is not None and isinstance(model.form, Forest):
            answer = by_form.tree_path(problem, model, model.form, progress)
            if not len(missed_rows(problem, answer)):
                return answer
        raise _needs_trees(problem)
    base = problem.base(problem.background)
    if model is not None:
        answer = by_form.with_background(problem, model, problem.background, base, progress)
        if not len(missed_rows(problem, answer)):
            return answer
    try:
        answer = by_prediction.solve(problem, problem.background, base, samples, rng, progress)
    except InputError as error:
        if error.code != "too-many-coalitions":
            raise
        cure = f"{str(error).removeprefix(error.cause).strip()} {_other_way(problem)}"
        raise InputError(error.cause, cure.strip(), code=error.code) from None
    require_sums(problem, answer)
    return answer


def _needs_trees(problem: Problem) -> InputError:
    scores = "For the raw scores of a boosted classifier, pass raw=True, or its decision_function."
    return InputError(
        'game="tree_path" needs an output that is a sum of sklearn trees or boosted trees, with '
        f"each split on one column, and that of {problem.f.name} is not.",
        f'Pass game="interventional" with a background. {_other_way(problem) or scores}',
        code="needs-trees",
    )


def _other_way(problem: Problem) -> str:
    """How to get a fast route in this game, if we know a way."""
    scores = Predictor(problem.f.owner, RAW)
    model = scores.unpacked(problem.X.shape[1])
    if model is None:
        core = layers(scores.owner).core
        return library_of(core).tip if library_of(core).categories(core) else ""
    if problem.f == scores or not (problem.background or isinstance(model.form, Forest)):
        return ""
    return "Or pass raw=True for exact values of its raw scores, as in decision_function."


@contextmanager
def _bar(shown: bool) -> Iterator[Progress]:
    if not shown:
        yield silent
        return
    from tqdm import tqdm

    with tqdm(total=1, bar_format="Explaining {l_bar}{bar}| {elapsed}<{remaining}") as bar:
        # A fast route that is not believed has filled the bar already.
        yield lambda share: bar.update(min(share, 1 - bar.n))
        bar.update(1 - bar.n)
