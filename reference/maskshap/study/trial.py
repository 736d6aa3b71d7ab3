"""One turn of the loop: mask the training rows, fit, explain the test rows, and compare."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from maskshap.checks import Floats, InputError
from maskshap.explaining import Explanation, explain
from maskshap.formulas.utility import accuracy, r_squared
from maskshap.measures.drift import compare
from maskshap.measures.loss import information_loss
from maskshap.risk.nearest_row import disclosure_risk
from maskshap.study.plan import Plan
from maskshap.study.treatments import CONTROLS, Part, Treatment, split

MOST_EXPLAINED = 1000  # test rows; all of them count for the score

# explain's cures name its own arguments, which a study spells otherwise.
CURES = {
    "too-many-coalitions": "Use --model forest, or --samples 2000 for estimates.",
    "needs-trees": "Use --model forest, or another --game.",
}


@dataclass(frozen=True)
class Problem:
    """A step that failed, or that warned."""

    setting: str
    model: str  # empty if the masking itself is meant
    message: str
    failed: bool


@dataclass(frozen=True)
class Findings:
    """What one trial found."""

    repeat: int
    rows: list[dict[str, Any]] = field(default_factory=list)  # of results.csv
    problems: list[Problem] = field(default_factory=list)
    unmasked: dict[str, Floats] = field(default_factory=dict)  # each model's Shapley values


def run_trial(
    plan: Plan, repeat: int, treatment: Treatment, unmasked: dict[str, Floats] | None
) -> Findings:
    """A row for each model in `unmasked`. Without it, this is the unmasked run of all models."""
    findings = Findings(repeat)
    # One thread, as sums come out differently when a library shares them among several.
    with threadpool_limits(1), _noting(findings, treatment, ""):
        train, treated, test = _parts(plan, repeat, treatment)
        before = train.exposed(plan.mask_target)
        after = before if treatment.name in CONTROLS else treated.exposed(plan.mask_target)
        shared = {
            "masking": treatment.name,
            "parameter": treatment.parameter,
            "repeat": repeat,
            "information_loss": information_loss(before, after),
            **asdict(disclosure_risk(before, after)),
        }
        for model in plan.models if unmasked is None else unmasked:
            with _noting(findings, treatment, model):
                explanation, score = _fit_and_explain(plan, model, treated, test)
                if unmasked is None:
                    findings.unmasked[model] = explanation.values
                drift = compare((unmasked or findings.unmasked)[model], explanation.values)
                findings.rows.append({**shared, **asdict(drift), "model": model, "score": score})
    return findings


def explanation_under(plan: Plan, treatment: Treatment, model: str) -> Explanation:
    """The explanation that the first repeat compared, made again for a plot."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # the trial noted them
        _, treated, test = _parts(plan, 0, treatment)
        return _fit_and_explain(plan, model, treated, test)[0]


def _parts(plan: Plan, repeat: int, treatment: Treatment) -> tuple[Part, Part, Part]:
    train, test = split(plan.data, plan.rng(repeat, "split"))
    return train, treatment.change(train, plan.rng(repeat, treatment)), test


@contextmanager
def _noting(findings: Findings, treatment: Treatment, model: str) -> Iterator[None]:
    """Turn warnings and any failure into problems, so that the other results survive."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield
        except Exception as error:  # a user's estimator or masking can raise anything
            findings.problems.append(Problem(str(treatment), model, _cause(error), True))
    for warning in caught or []:
        if not issubclass(warning.category, DeprecationWarning | ResourceWarning):
            first_line = str(warning.message).strip().partition("\n")[0]
            findings.problems.append(Problem(str(treatment), model, first_line, False))


def _cause(error: Exception) -> str:
    if not isinstance(error, InputError):
        return f"{type(error).__name__}: {error}"
    return f"{error.cause} {CURES[error.code]}" if error.code in CURES else str(error)


def _fit_and_explain(plan: Plan, model: str, train: Part, test: Part) -> tuple[Explanation, float]:
    """A model for each target. Their outputs stand side by side, and their scores are averaged."""
    data = plan.data
    rng = np.random.default_rng(train.model_seed)
    X = test.X[:MOST_EXPLAINED]
    values, base_values, scores = [], [], []
    for target in range(len(data.targets)):
        y, truth = (_as_learnt(plan, target, part.Y[:, target]) for part in (train, test))
        fitted = _seeded(plan.models[model], train.model_seed).fit(train.X, y)
        score = accuracy if data.classes else r_squared
        scores.append(score(truth, np.ravel(fitted.predict(test.X))))
        explained = explain(
            fitted,
            X,
            game=plan.game,
            background=None if plan.game == "tree_path" else train.X,
            samples=plan.samples,
            rng=rng if plan.samples else None,
        )
        # Resampling or masking can lose a class, whose probability is then 0 throughout.
        outputs = np.eye(len(data.classes[target]))[fitted.classes_] if data.classes else np.eye(1)
        if len(data.targets) > 1 and not data.classes:
            outputs = outputs / data.Y[:, target].std()
        values.append(np.atleast_3d(explained.values) @ outputs)
        base_values.append(np.reshape(explained.base_values, (len(X), -1)) @ outputs)
    explanation = Explanation(np.dstack(values), np.hstack(base_values), X, data.features)
    return explanation, float(np.mean(scores))


def _as_learnt(plan: Plan, target: int, y: Floats) -> Any:
    """A quantity as it is; a class as its number, and a masked class as the nearest one's."""
    if not plan.data.classes:
        return y
    classes = np.array(list(plan.data.classes[target]))
    return np.searchsorted((classes[:-1] + classes[1:]) / 2, y)


def _seeded(estimator: Any, seed: int) -> Any:
    seeds = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return clone(estimator).set_params(**dict.fromkeys(seeds, seed))
