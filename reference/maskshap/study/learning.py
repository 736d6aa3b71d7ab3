"""Fitting a study's model on some rows, and scoring and explaining it on the test rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.metrics import accuracy_score, r2_score, roc_auc_score

from maskshap import models
from maskshap.checks import Floats
from maskshap.explaining import Explanation, explain
from maskshap.formulas.utility import accuracy, r_squared
from maskshap.study.data import Data
from maskshap.study.inputs import as_array, as_frame, baseline_row
from maskshap.study.plan import Model, Plan
from maskshap.study.targets import Target
from maskshap.study.treatments import Part
from maskshap.table.column import names_of

SCORES = ("score", "auc", "auc_error")
MOST_EXPLAINED = 1000  # test rows; all of them count for the score


@dataclass(frozen=True)
class Rows:
    """A part of the table, as one model takes it."""

    part: Part
    X: Floats
    given: Any  # X, or a frame of the same rows
    weights: Floats | None


@dataclass(frozen=True)
class Learnt:
    explanation: Explanation  # the outputs of all targets, side by side
    scores: dict[str, float]  # by their columns in the results
    explained: str  # "prediction", "probability" or "raw score"


def rows_for(data: Data, model: Model, part: Part, like: Part | None = None) -> Rows:
    """Gaps are filled from `like`, or else from the part itself."""
    X = as_array(data, part.table, None if like is None else like.table)
    weights = None if data.weight is None else part.table[data.weight].to_numpy(dtype=float)
    return Rows(part, X, as_frame(data, part.table, X) if model.takes_frames else X, weights)


def learn(plan: Plan, model: Model, train: Rows, test: Rows) -> Learnt:
    """A model for each target. Their scores are averaged."""
    data, X = plan.data, test.X[:MOST_EXPLAINED]
    rng = np.random.default_rng(train.part.model_seed) if plan.samples else None
    options = explain_options(plan, model, train)
    values, base_values, scores = [], [], []
    for target in data.targets:
        fitted, seen = fit(model, target, train)
        scores.append((_score(fitted, target, seen, test), *_auc(fitted, target, seen, test)))
        output = output_of(model, fitted)
        explained = explain(output, test.given[:MOST_EXPLAINED], rng=rng, **options)
        outputs = _outputs(data, target, seen, np.atleast_3d(explained.values).shape[2])
        values.append(np.atleast_3d(explained.values) @ outputs)
        base_values.append(np.reshape(explained.base_values, (len(X), -1)) @ outputs)
    explanation = Explanation(np.dstack(values), np.hstack(base_values), X, names_of(data.features))
    means = dict(zip(SCORES, np.mean(scores, axis=0).tolist(), strict=True))
    if not target.classes:
        return Learnt(explanation, means, "prediction")
    return Learnt(explanation, means, "probability" if output is fitted else "raw score")


def fit(model: Model, target: Target, train: Rows) -> tuple[Any, NDArray[Any]]:
    """The fitted model, and the classes that it saw: resampling or masking can lose one."""
    y, seen = target.values(train.part.table), np.empty(0)
    if target.classes:
        seen, y = np.unique(y, return_inverse=True)
    seeds = [key for key in model.estimator.get_params() if key.split("__")[-1] == "random_state"]
    estimator = clone(model.estimator).set_params(**dict.fromkeys(seeds, train.part.model_seed))
    # A mean of 1, so that the unit of the weights does not change a model's penalty.
    weights = None if train.weights is None else train.weights / train.weights.mean()
    return models.fit(estimator, train.given, y, weights), seen


def output_of(model: Model, fitted: Any) -> Any:
    """What is explained. A user's own classifier keeps its probabilities, whatever they cost."""
    return models.exact_output(fitted) if model.ours else fitted


def explain_options(plan: Plan, model: Model, train: Rows) -> dict[str, Any]:
    """The game, and the background: what the model was trained on."""
    options = {"game": plan.game, "samples": plan.samples}
    if plan.game == "tree_path":
        return options
    if plan.game == "baseline" and not model.takes_frames:
        return options | {"background": baseline_row(plan.data, train.X, train.weights)}
    weights = {} if train.weights is None else {"weights": train.weights}
    return options | {"background": train.given} | weights


def _outputs(data: Data, target: Target, seen: NDArray[Any], width: int) -> Floats:
    """The matrix that takes a model's own outputs to the study's."""
    if not target.classes:
        return np.eye(1) / (target.deviation if len(data.targets) > 1 else 1)
    return _classes(target, seen, width)


def _classes(target: Target, seen: NDArray[Any], width: int) -> Floats:
    outputs: Floats = np.eye(len(target.classes))[seen]  # a lost class has values of 0
    if width == 1 and len(seen) == 2:  # one raw score, for the second class against the first
        return outputs[1:] - outputs[:1]
    return np.eye(width, len(seen)) @ outputs  # LightGBM has two outputs though it saw one class


def _score(fitted: Any, target: Target, seen: NDArray[Any], test: Rows) -> float:
    """R², or accuracy."""
    truth, predicted = target.values(test.part.table), np.ravel(fitted.predict(test.given))
    if target.classes:
        predicted = seen[predicted]
    if test.weights is None:
        return (accuracy if target.classes else r_squared)(truth, predicted)
    weighted = accuracy_score if target.classes else r2_score
    return float(weighted(truth, predicted, sample_weight=test.weights))


def _auc(fitted: Any, target: Target, seen: NDArray[Any], test: Rows) -> tuple[float, float]:
    """The AUC of each class against the rest, averaged, and the standard error of a guess's."""
    truth = target.values(test.part.table)
    present, counts = np.unique(truth, return_counts=True)
    if not target.classes or len(present) < 2 or not hasattr(fitted, "predict_proba"):
        return np.nan, np.nan
    chances = fitted.predict_proba(test.given)
    chances = chances @ _classes(target, seen, chances.shape[1])
    areas = [roc_auc_score(truth == c, chances[:, c], sample_weight=test.weights) for c in present]
    n = len(truth)
    errors = np.sqrt((n + 1) / (12 * counts * (n - counts)))  # of Mann and Whitney's statistic
    return float(np.mean(areas)), float(errors.mean())
