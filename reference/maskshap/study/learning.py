"""Fit a study's model on some rows, then score it and explain it on the test rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics import accuracy_score, log_loss, r2_score, roc_auc_score

from maskshap import models
from maskshap.checks import Floats
from maskshap.explaining import Explanation, explain
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.gaps import filled, known_means
from maskshap.formulas.utility import accuracy, r_squared
from maskshap.study.plan import Learner, Plan
from maskshap.study.sample import StudiedTarget, has_labels
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind, names_of

MOST_EXPLAINED = 1000  # test rows; all of them count for the score
MOST_INTERACTING = 60  # features; the pairs of a wider table are not measured


@dataclass(frozen=True)
class ModelRows:
    """Some rows of the table, as one model takes them."""

    table: CodedTable
    X: Floats  # the features, with no value missing
    given: Any  # X, or a frame of the same rows
    weights: Floats | None


@dataclass(frozen=True)
class FittedModel:
    """A model of one target."""

    estimator: Any
    output: models.Predictor  # what is explained, read into plain arrays only once
    target: StudiedTarget
    seen: NDArray[np.intp]  # the classes that it learnt from: resampling or masking can lose one


@dataclass(frozen=True)
class Evaluation:
    """What the models of all targets give on the test rows, with their outputs side by side."""

    explanation: Explanation
    pair_rows: Indices | None  # the places of the test rows that `interactions` are of
    interactions: Floats | None  # None unless they were asked for, and have a fast route
    scores: dict[str, float]  # by their columns in the results, averaged over the targets
    explained: str  # "prediction", "probability" or "raw score"


def rows_for(
    plan: Plan, model: Learner, table: CodedTable, like: CodedTable | None = None
) -> ModelRows:
    """A missing label is one more label. A missing number is its mean in `like` or `table`."""
    features = table.select(names_of(plan.sample.features))
    means_of = features if like is None else like.select(features.names)
    X = filled(features.values, like=means_of.values)
    for j, column in enumerate(features.columns):
        if has_labels(column):
            X[:, j] = np.nan_to_num(features.values[:, j], nan=len(column.labels))
    weight = plan.settings.weight
    # A made-up weight may be missing or below 0.
    weights = None if weight is None else np.fmax(table.values_of(weight), 0)
    if not model.takes_frames:
        return ModelRows(table, X, X, weights)
    frame = features.to_frame()
    for column, x, missing in zip(features.columns, X.T, features.missing.T, strict=True):
        if column.is_quantity and (missing.any() or column.objects):
            frame[column.name] = x
    return ModelRows(table, X, frame, weights)


def evaluate(
    plan: Plan,
    model: Learner,
    train: ModelRows,
    test: ModelRows,
    seed: int,
    pair_rows: Indices | None,
) -> Evaluation:
    """Fit a model for each target. For the test rows in `pair_rows`, give interactions too."""
    fits = [fit(model, target, train, seed) for target in plan.sample.targets]
    X, options = test.X[:MOST_EXPLAINED], explain_options(plan, model, train)
    rng = np.random.default_rng(seed) if plan.settings.samples else None
    is_fast = not plan.settings.samples and all(each.output.unpacked(X.shape[1]) for each in fits)
    if not (is_fast and 1 < X.shape[1] <= MOST_INTERACTING):
        pair_rows = None
    values, base_values, interactions = [], [], []
    for fitted in fits:
        found = explain(fitted.output, test.given[:MOST_EXPLAINED], rng=rng, **options)
        own = np.atleast_3d(found.values)
        outputs = _outputs(fitted, own.shape[2], several=len(fits) > 1)
        values.append(own @ outputs)
        base_values.append(np.reshape(found.base_values, (len(X), -1)) @ outputs)
        if pair_rows is not None:
            few = test.given.take(pair_rows, axis=0)
            matrices = explain(fitted.output, few, interactions=True, **options).interactions
            assert matrices is not None
            interactions.append(matrices.reshape(*matrices.shape[:3], -1) @ outputs)

    names, scores = names_of(plan.sample.features), [_scores(each, test) for each in fits]
    explained = "raw score" if fits[-1].output.is_raw else "probability"
    return Evaluation(
        Explanation(np.dstack(values), np.hstack(base_values), X, names),
        pair_rows,
        np.concatenate(interactions, axis=3) if interactions else None,
        {name: float(np.mean([each[name] for each in scores])) for name in scores[0]},
        explained if fits[-1].target.classes else "prediction",
    )


def fit(model: Learner, target: StudiedTarget, train: ModelRows, seed: int) -> FittedModel:
    y, seen = target.values(train.table), np.empty(0, np.intp)
    if target.classes:
        seen, y = np.unique(y, return_inverse=True)
    seeds = [key for key in model.estimator.get_params() if key.split("__")[-1] == "random_state"]
    estimator = clone(model.estimator).set_params(**dict.fromkeys(seeds, seed))
    # A mean of 1, so that the unit of the weights does not change a model's penalty.
    weights = None if train.weights is None else train.weights / train.weights.mean()
    # Our own parameters are valid, and a forest would check them again for every tree.
    with config_context(skip_parameter_validation=model.ours):
        models.fit(estimator, train.given, y, weights)
    # A user's own classifier keeps its probabilities, whatever they cost.
    output = models.exact_predictor(estimator) if model.ours else models.predictor(estimator)
    return FittedModel(estimator, output, target, seen)


def explain_options(plan: Plan, model: Learner, train: ModelRows) -> dict[str, Any]:
    """The game, and the background: what the model was trained on."""
    options = {"game": plan.settings.game, "samples": plan.settings.samples}
    if plan.settings.game == "tree_path":
        return options
    if plan.settings.game == "baseline" and not model.takes_frames:
        return options | {"background": _baseline_row(plan, train)}
    weights = {} if train.weights is None else {"weights": train.weights}
    return options | {"background": train.given} | weights


def _baseline_row(plan: Plan, train: ModelRows) -> Floats:
    """The row that stands for missing features: a number's mean, a category's commonest label."""
    X, weights = train.X, train.weights
    row = known_means(X) if weights is None else np.average(X, axis=0, weights=weights)
    for j, column in enumerate(plan.sample.features):
        if plan.settings.categories and column.kind == Kind.CATEGORY:
            labels, places = np.unique(X[:, j], return_inverse=True)
            row[j] = labels[np.bincount(places, weights).argmax()]
    return row[None]


def _outputs(fitted: FittedModel, width: int, *, several: bool = False) -> Floats:
    """The matrix that takes a model's own `width` outputs to the study's."""
    target, seen = fitted.target, fitted.seen
    if not target.classes:
        return np.eye(1) / (target.deviation if several else 1)
    outputs: Floats = np.eye(len(target.classes))[seen]  # a lost class has values of 0
    if width == 1 and len(seen) == 2:  # one raw score, for the second class against the first
        return outputs[1:] - outputs[:1]
    return np.eye(width, len(seen)) @ outputs  # LightGBM has two outputs though it saw one class


def _scores(fitted: FittedModel, test: ModelRows) -> dict[str, float]:
    """R² or accuracy and, for a classifier with probabilities, how they rank and how they fit."""
    target, weights = fitted.target, test.weights
    truth, predicted = target.values(test.table), np.ravel(fitted.estimator.predict(test.given))
    if target.classes:
        predicted = fitted.seen[predicted.astype(np.intp)]
    if weights is None:
        score = (accuracy if target.classes else r_squared)(truth, predicted)
    else:
        weighted = accuracy_score if target.classes else r2_score
        score = weighted(truth, predicted, sample_weight=weights)
    scores = {"score": score, "auc": np.nan, "auc_error": np.nan, "log_loss": np.nan}
    if not target.classes or not hasattr(fitted.estimator, "predict_proba"):
        return scores

    chances = fitted.estimator.predict_proba(test.given).astype(float)
    chances = chances @ _outputs(fitted, chances.shape[1])
    chances /= chances.sum(axis=1, keepdims=True)
    classes = range(len(target.classes))
    scores["log_loss"] = log_loss(truth, chances, sample_weight=weights, labels=classes)
    present, counts = np.unique(truth, return_counts=True)
    if len(present) > 1:  # each class against the rest
        areas = [roc_auc_score(truth == c, chances[:, c], sample_weight=weights) for c in present]
        n = len(truth)
        errors = np.sqrt((n + 1) / (12 * counts * (n - counts)))  # of Mann and Whitney's statistic
        scores |= {"auc": np.mean(areas), "auc_error": errors.mean()}
    return scores
