"""`explain`, which takes the fastest exact route that a model has."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.explaining import by_form, by_prediction
from maskshap.explaining.games import GAMES
from maskshap.explaining.problem import Problem, Solution, pose
from maskshap.explaining.result import Explanation
from maskshap.fast.slices import Computation
from maskshap.fast.terms import Terms
from maskshap.models.calling import Predictor, fitted_names, predictor
from maskshap.models.forms import Forest
from maskshap.models.library import RAW, library_of
from maskshap.models.steps import layers

_MOST_INTERACTIONS = 2**28  # numbers, which take 2 GB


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
    interactions: bool = False,
    jobs: int = 1,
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
    `interactions` adds each row's matrix of interaction values. `jobs` is the number of threads,
    or −1 for one on each core.

    >>> explain(lambda X: X[:, 0] * X[:, 1], [[3, 2]], background=[[1, 1]]).values
    array([[3., 2.]])
    """
    game, f = checks.find(game, GAMES, "game"), predictor(model, raw=raw)
    generator = checks.generator(rng)
    samples = None if samples is None else by_prediction.sample_size(samples, game, interactions)
    jobs = (os.cpu_count() or 1) if jobs == -1 else checks.whole(jobs, "jobs", most=1024)
    problem = pose(f, X, game, background, weights)
    (rows, width), outputs = problem.X.shape, problem.predictions.shape[1:]
    if interactions and problem.predictions.size * width**2 > _MOST_INTERACTIONS:
        raise InputError(
            f"The interactions of {rows:,} row(s) of {width:,} features would take "
            f"{8 * problem.predictions.size * width**2 / 1e9:,.1f} GB, and 2 GB is the limit.",
            "Explain fewer rows at a time.",
        )
    terms = Terms(width, pairs=bool(interactions))
    with _bar(progress) as done:
        answer = _solve(problem, terms, samples, generator, Computation(jobs, done))
    found = np.add(answer.values, 0.0, out=answer.values)  # turns −0.0 into 0.0
    names = checks.column_names(problem.table.like) or fitted_names(f.owner)
    shape = (rows, width, *outputs)
    matrices = terms.matrices(found).reshape(rows, width, width, *outputs) if terms.pairs else None
    return Explanation(
        values=np.ascontiguousarray(found[:, :width]).reshape(shape),
        base_values=np.full((rows, *outputs), answer.base.reshape(outputs)),
        data=problem.table.shown(),
        feature_names=[str(name) for name in names or (f"x{j}" for j in range(width))],
        standard_errors=None if answer.errors is None else answer.errors.reshape(shape),
        interactions=matrices,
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
    problem: Problem, terms: Terms, samples: int | None, rng: np.random.Generator, work: Computation
) -> Solution:
    """A fast route's answer is believed only if it adds up to the model's own predictions."""
    model = problem.f.unpacked(problem.X.shape[1]) if samples is None else None
    if problem.background is None:
        if model is not None and isinstance(model.form, Forest):
            answer = by_form.tree_path(problem, model, model.form, terms, work)
            if not len(problem.missed_rows(answer)):
                return answer
        raise _needs_trees(problem)
    base = problem.base(problem.background)
    if model is not None:
        answer = by_form.with_background(problem, model, problem.background, base, terms, work)
        if not len(problem.missed_rows(answer)):
            return answer
    try:
        answer = by_prediction.solve(problem, problem.background, base, terms, samples, rng, work)
    except InputError as error:
        if error.code != "too-many-coalitions":
            raise
        ways = f"{str(error).removeprefix(error.cause).strip()} {_other_way(problem)}"
        raise InputError(error.cause, ways.strip(), code=error.code) from None
    problem.require_sums(answer)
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
def _bar(shown: bool) -> Iterator[Callable[[float], object]]:
    """A function to call with each share of the work that gets done, from any thread."""
    if not shown:
        yield lambda share: None
        return
    from maskshap.table.progress import tracked

    percents, lock = iter(tracked(range(100), "Explaining", "%", shown=True)), threading.Lock()
    owed = 0.0

    def done(share: float) -> None:
        nonlocal owed
        with lock:
            whole, owed = divmod(owed + 100 * share, 1)
            for _ in range(int(whole)):
                next(percents, None)  # a fast route that is not believed has filled the bar already

    yield done
    done(1.01)
