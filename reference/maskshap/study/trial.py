"""One turn of the loop: mask the training rows, fit, explain the test rows, and compare."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

import numpy as np
from threadpoolctl import threadpool_limits

from maskshap.checks import InputError
from maskshap.fast.classes import Indices
from maskshap.measures.drift import compare
from maskshap.measures.loss import loss_of
from maskshap.risk.assessment import assess_release
from maskshap.risk.effort import QUICK
from maskshap.study.gating import figures_of
from maskshap.study.learning import Evaluation, evaluate, rows_for
from maskshap.study.pairs import SEARCHED_ROWS, PairInTrial, strongest_pairs, with_strongest_rows
from maskshap.study.plan import Plan
from maskshap.study.sample import TEST_SHARE, drawn
from maskshap.study.treatments import CONTROLS, Treatment, in_release
from maskshap.table.coded import CodedTable

# These errors suggest arguments of `explain`, which a study spells otherwise.
SUGGESTIONS = {
    "too-many-coalitions": "Use --model forest, or --samples 2000 for estimates.",
    "needs-trees": "Use --model forest, or another --game.",
}


class TrialProblem(TypedDict):
    """A step that failed, or that warned."""

    setting: str
    repeat: int
    model: str  # empty if the masking itself is meant
    message: str
    failed: bool


@dataclass(frozen=True)
class Trial:
    """What one setting gave in one repeat. All but `evaluations` is plain data, and is stored."""

    setting: str
    repeat: int
    risk: dict[str, float] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)  # of results.csv, one for each model
    pairs: list[PairInTrial] = field(default_factory=list)
    problems: list[TrialProblem] = field(default_factory=list)
    evaluations: dict[str, Evaluation] = field(default_factory=dict)  # by model, only for "none"


@dataclass(frozen=True)
class TrialTables:
    train: CodedTable  # in the table's order
    treated: CodedTable
    test: CodedTable  # in random order
    model_seed: int


def run_trial(plan: Plan, repeat: int, treatment: Treatment, unmasked: Trial | None) -> Trial:
    """Compare a treatment with `unmasked`, the repeat's trial of "none". None runs that trial."""
    trial = Trial(str(treatment), repeat)
    # One thread, as sums come out differently when a library shares them among several.
    with threadpool_limits(1), _noting_problems(trial, ""):
        tables = treat(plan, treatment, repeat, *split(plan, repeat))
        if unmasked is not None and treatment.name in CONTROLS:
            trial.risk.update(unmasked.risk)  # a control masks nothing
        elif plan.assessed:
            trial.risk.update(risk_and_loss(plan, treatment, repeat, tables))
        for model in plan.models if unmasked is None else unmasked.evaluations:
            with _noting_problems(trial, model):
                if unmasked is None:
                    rows = np.arange(min(len(tables.test), SEARCHED_ROWS))
                    before = after = with_strongest_rows(evaluated(plan, model, tables, rows))
                    trial.evaluations[model] = before
                else:
                    before = unmasked.evaluations[model]
                    has_pairs = treatment.name not in ("reseed", "shuffled")
                    after = evaluated(plan, model, tables, before.pair_rows if has_pairs else None)
                trial.pairs.extend(strongest_pairs(model, before, after))
                trial.rows.append(
                    {
                        "masking": treatment.name,
                        "parameter": treatment.parameter,
                        "model": model,
                        "repeat": repeat,
                        "target_masked": treatment.masks_target,
                        "explained": after.explained,
                        **after.scores,
                        **asdict(compare(before.explanation.values, after.explanation.values)),
                        **trial.risk,
                    }
                )
    return trial


def split(plan: Plan, repeat: int) -> tuple[Indices, Indices, int]:
    """The places of a repeat's training rows and test rows, and the seed of its models."""
    table, rng = plan.sample.table, plan.rng(repeat, "split")
    test = drawn(table, TEST_SHARE, plan.sample.targets[0], rng)
    return np.setdiff1d(np.arange(len(table)), test), test, int(rng.integers(2**31))


def treat(
    plan: Plan, treatment: Treatment, repeat: int, train: Indices, test: Indices, model_seed: int
) -> TrialTables:
    def taken(table: CodedTable, rows: Indices) -> CodedTable:
        return in_release(table.take(rows), masks_target=treatment.masks_target)

    table = plan.sample.table
    given = taken(table if treatment.rows_from is None else treatment.rows_from, train)
    treated = treatment.change(given, plan.rng(repeat, treatment))
    model_seed += 1 if treatment.other_seed else 0
    return TrialTables(taken(table, train), treated, taken(table, test), model_seed)


def risk_and_loss(
    plan: Plan, treatment: Treatment, repeat: int, tables: TrialTables
) -> dict[str, float]:
    """The quick attackers' figures, with the test rows as outsiders. The dry runs do the rest."""
    found = assess_release(
        tables.train,
        tables.treated,
        remask=None,
        control=tables.test,
        gates=plan.settings.gates,
        paired=treatment.paired,
        effort=QUICK,
        rng=plan.rng(repeat, f"risk of {treatment}"),
    )
    figures = figures_of(found, plan.settings.target)
    if treatment.paired is not False:
        figures["information_loss"] = loss_of(tables.train, tables.treated)
    return figures


def evaluated(
    plan: Plan, name: str, tables: TrialTables, pair_rows: Indices | None = None
) -> Evaluation:
    """Every model of a repeat sees the same test rows, filled in from the unmasked ones."""
    model = plan.models[name]
    train = rows_for(plan, model, tables.treated)
    test = rows_for(plan, model, tables.test, like=tables.train)
    return evaluate(plan, model, train, test, tables.model_seed, pair_rows)


@contextmanager
def _noting_problems(trial: Trial, model: str) -> Iterator[None]:
    """Turn warnings and any failure into problems, so that the other results survive."""

    def add(message: str, *, failed: bool) -> None:
        problem = TrialProblem(
            setting=trial.setting, repeat=trial.repeat, model=model, message=message, failed=failed
        )
        if problem not in trial.problems:
            trial.problems.append(problem)

    with warnings.catch_warnings(record=True) as caught:
        warnings.resetwarnings()  # sklearn sets each filter again for every tree of a forest
        warnings.simplefilter("always")
        try:
            yield
        except Exception as error:  # a user's estimator or masking can raise anything
            add(_message(error), failed=True)
    for warning in caught:
        if not issubclass(warning.category, DeprecationWarning | ResourceWarning):
            add(str(warning.message).strip().partition("\n")[0], failed=False)


def _message(error: Exception) -> str:
    if not isinstance(error, InputError):
        return f"{type(error).__name__}: {error}"
    return f"{error.cause} {SUGGESTIONS[error.code]}" if error.code in SUGGESTIONS else str(error)
