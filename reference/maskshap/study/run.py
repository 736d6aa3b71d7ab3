"""The whole loop: every treatment in every repeat, gathered into a `Study`."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from maskshap.checks import InputError
from maskshap.study.data import TASKS
from maskshap.study.plan import Plan
from maskshap.study.results import COLUMNS, Study, versions
from maskshap.study.treatments import TEST_SHARE
from maskshap.study.trial import MOST_EXPLAINED, Outcome
from maskshap.study.workers import Runner, on_cluster, on_this_machine


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a study. `study` holds what had finished."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study


def run_plan(
    plan: Plan, settings: dict[str, Any], *, jobs: int, scheduler: str | None, progress: bool
) -> Study:
    """Run the plan. `settings` are recorded beside the plan's own."""
    outcomes: list[Outcome] = []
    total = len(plan.treatments) * plan.repeats
    workers = on_this_machine(plan, jobs) if scheduler is None else on_cluster(plan, scheduler)
    try:
        with workers as run, _bar(total, progress) as bar:
            for outcome in _outcomes(plan, run):
                outcomes.append(outcome)
                bar.update()
    except KeyboardInterrupt:
        if not any(outcome.rows for outcome in outcomes):
            raise
        raise Interrupted(_gather(plan, settings, outcomes, complete=False)) from None
    return _gather(plan, settings, outcomes, complete=True)


def _bar(total: int, progress: bool) -> "tqdm[Any]":
    every = 0.2 if sys.stderr.isatty() else 10  # seconds; a log file keeps every redraw
    return tqdm(total=total, desc="Trials", disable=not progress, leave=False, mininterval=every)


def _outcomes(plan: Plan, run: Runner) -> Iterator[Outcome]:
    none, *others = plan.treatments
    first = {}
    for outcome in run([(repeat, none, None) for repeat in range(plan.repeats)]):
        first[outcome.repeat] = outcome
        yield outcome
    if not any(outcome.unmasked for outcome in first.values()):
        problem = next(problem for problem in first[0].problems if problem.failed)
        raise InputError(f"The unmasked {problem.model or 'run'} failed. {problem.message}")
    # A setting at a time, so that an interrupted study holds whole settings.
    yield from run([(r, other, first[r].unmasked) for other in others for r in range(plan.repeats)])


def _gather(plan: Plan, settings: dict[str, Any], outcomes: list[Outcome], complete: bool) -> Study:
    data = plan.data
    results = _in_plan_order(plan, [row for outcome in outcomes for row in outcome.rows])
    notes = [*data.notes, *_limit_notes(plan, results), *_problem_notes(plan, outcomes)]
    if not complete:
        total = len(plan.treatments) * plan.repeats
        notes.append(f"The study was interrupted after {len(outcomes)} of {total} trials.")
    _, counts = np.unique(data.Y, axis=0, return_counts=True)
    return Study(
        results=results[list(COLUMNS)],
        settings={
            "target": data.targets,
            "drop": data.dropped,
            "task": TASKS[bool(data.classes)],
            "mask": [str(treatment) for treatment in plan.maskings],
            "model": list(plan.models),
            "game": plan.game,
            "samples": plan.samples,
            "repeats": plan.repeats,
            "seed": plan.seed,
            "mask_target": plan.mask_target,
            **settings,
        },
        data={
            "sha256": data.checksum,
            "rows": len(data.X),
            "features": data.features,
            "unique_target_rows": int((counts == 1).sum()),
        },
        notes=notes,
        versions=versions(),
        complete=complete,
    )


def _in_plan_order(plan: Plan, rows: list[dict[str, Any]]) -> pd.DataFrame:
    def place(row: dict[str, Any]) -> tuple[int, int, int]:
        treatment = treatments.index((row["masking"], str(row["parameter"])))
        return treatment, list(plan.models).index(row["model"]), row["repeat"]

    treatments = [(treatment.name, str(treatment.parameter)) for treatment in plan.treatments]
    return pd.DataFrame(sorted(rows, key=place)).astype({"parameter": float})


def _limit_notes(plan: Plan, results: pd.DataFrame) -> Iterator[str]:
    if round(TEST_SHARE * len(plan.data.X)) > MOST_EXPLAINED:
        yield f"Explained {MOST_EXPLAINED:,} random test rows a repeat. Scores use all of them."
    if plan.mask_target and plan.data.classes:
        yield "Each class was masked as a number, and then rounded to the nearest class."
    if (results["masking"] == "nmf").any():
        yield (
            "nmf is less safe than it looks: an attacker who scales the columns to [0, 1], as it "
            "does, can link nearly every row. The advice counts its linkage as 1."
        )
    if (constant := results["constant_rows"]).any():
        yield (
            f"In {(constant > 0).sum()} of {len(results)} runs, up to {constant.max()} test rows "
            "had the same Shapley value for every feature. They have no rank correlation, and "
            "are left out of its mean."
        )


def _problem_notes(plan: Plan, outcomes: list[Outcome]) -> Iterator[str]:
    """One note for each message, which names the settings that gave it."""
    settings = defaultdict(set)
    for outcome in outcomes:
        for problem in outcome.problems:
            settings[not problem.failed, problem.model, problem.message].add(problem.setting)
    for (warned, model, message), names in sorted(settings.items()):
        where = ", ".join(str(each) for each in plan.treatments if str(each) in names)
        if warned:
            yield f"{model or 'Masking'} warned under {where}: {message}"
        else:
            yield f"Skipped {model + ' under ' if model else ''}{where}: {message}"
