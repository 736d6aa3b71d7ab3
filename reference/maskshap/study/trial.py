"""One turn of the loop: mask the training rows, fit, explain the test rows, and compare."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from threadpoolctl import threadpool_limits

from maskshap.checks import Floats, InputError
from maskshap.measures.drift import compare
from maskshap.study.learning import Learnt, learn, rows_for
from maskshap.study.plan import Plan
from maskshap.study.risks import risk_and_loss
from maskshap.study.treatments import CONTROLS, Part, Treatment, split

# Other rooms' cures name their own arguments, which a study spells otherwise.
CURES = {
    "too-many-coalitions": "Use --model forest, or --samples 2000 for estimates.",
    "needs-trees": "Use --model forest, or another --game.",
}


@dataclass(frozen=True, order=True)
class Problem:
    """A step that failed, or that warned."""

    setting: str
    repeat: int
    model: str  # empty if the masking itself is meant
    message: str
    failed: bool


@dataclass(frozen=True)
class Findings:
    """What one trial found."""

    setting: str
    repeat: int
    rows: list[dict[str, Any]] = field(default_factory=list)  # of results.csv
    problems: list[Problem] = field(default_factory=list)
    unmasked: dict[str, Floats] = field(default_factory=dict)  # each model's Shapley values
    risk: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Parts:
    train: Part
    treated: Part
    test: Part


def run_trial(plan: Plan, repeat: int, treatment: Treatment, first: Findings | None) -> Findings:
    """A row for each model that ran in `first`, the repeat's unmasked trial; None is that trial."""
    findings = Findings(str(treatment), repeat)
    # One thread, as sums come out differently when a library shares them among several.
    with threadpool_limits(1), _noting(findings, ""):
        parts = parts_of(plan, repeat, treatment)
        if first is not None and treatment.name in CONTROLS:
            findings.risk.update(first.risk)  # a control masks nothing
        else:
            findings.risk.update(risk_of(plan, repeat, treatment, parts))
        for model in plan.models if first is None else first.unmasked:
            with _noting(findings, model):
                learnt = learnt_from(plan, model, parts)
                if first is None:
                    findings.unmasked[model] = learnt.explanation.values
                drift = compare((first or findings).unmasked[model], learnt.explanation.values)
                findings.rows.append(
                    {
                        "masking": treatment.name,
                        "parameter": treatment.parameter,
                        "model": model,
                        "repeat": repeat,
                        "target_masked": treatment.masks_target,
                        "explained": learnt.explained,
                        **learnt.scores,
                        **asdict(drift),
                        **findings.risk,
                    }
                )
    return findings


def parts_of(plan: Plan, repeat: int, treatment: Treatment) -> Parts:
    train, test = split(plan.data, plan.rng(repeat, "split"))
    return Parts(train, treatment.change(plan.data, train, plan.rng(repeat, treatment)), test)


def risk_of(plan: Plan, repeat: int, treatment: Treatment, parts: Parts) -> dict[str, float]:
    tables = parts.train.table, parts.treated.table, parts.test.table
    return risk_and_loss(plan, treatment, *tables, rng=plan.rng(repeat, f"risk of {treatment}"))


def learnt_from(plan: Plan, name: str, parts: Parts) -> Learnt:
    """Every model of a repeat sees the same test rows, whose gaps the unmasked rows fill."""
    data, model = plan.data, plan.models[name]
    test = rows_for(data, model, parts.test, like=parts.train)
    return learn(plan, model, rows_for(data, model, parts.treated), test)


@contextmanager
def _noting(findings: Findings, model: str) -> Iterator[None]:
    """Turn warnings and any failure into problems, so that the other results survive."""

    def add(message: str, failed: bool) -> None:
        problem = Problem(findings.setting, findings.repeat, model, message, failed)
        if problem not in findings.problems:
            findings.problems.append(problem)

    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield
        except Exception as error:  # a user's estimator or masking can raise anything
            add(_cause(error), failed=True)
    for warning in caught or []:
        if not issubclass(warning.category, DeprecationWarning | ResourceWarning):
            add(str(warning.message).strip().partition("\n")[0], failed=False)


def _cause(error: Exception) -> str:
    if not isinstance(error, InputError):
        return f"{type(error).__name__}: {error}"
    return f"{error.cause} {CURES[error.code]}" if error.code in CURES else str(error)
