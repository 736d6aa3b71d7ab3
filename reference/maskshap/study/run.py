"""The whole loop: every treatment in every repeat, gathered into a `Study`."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from maskshap.checks import InputError
from maskshap.study.options import Machines
from maskshap.study.plan import Plan
from maskshap.study.results import COLUMNS, Study, versions
from maskshap.study.treatments import TEST_SHARE
from maskshap.study.trial import MOST_EXPLAINED, Findings
from maskshap.study.workers import Runner, on_cluster, on_this_machine


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a study. `study` holds what had finished."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study


def run_plan(plan: Plan, machines: Machines) -> Study:
    finished: list[Findings] = []
    total = len(plan.treatments) * plan.repeats
    if machines.scheduler is None:
        workers = on_this_machine(plan, machines.jobs)
    else:
        workers = on_cluster(plan, machines.scheduler)
    try:
        with workers as run, _bar(total, machines.progress) as bar:
            for findings in _trials(plan, run):
                finished.append(findings)
                bar.update()
    except KeyboardInterrupt:
        if not any(findings.rows for findings in finished):
            raise
        raise Interrupted(_gather(plan, finished, complete=False)) from None
    return _gather(plan, finished, complete=True)


def _bar(total: int, progress: bool) -> "tqdm[Any]":
    every = 0.2 if sys.stderr.isatty() else 10  # seconds; a log file keeps every redraw
    return tqdm(total=total, desc="Trials", disable=not progress, leave=False, mininterval=every)


def _trials(plan: Plan, run: Runner) -> Iterator[Findings]:
    none, *others = plan.treatments
    first = {}
    for findings in run([(repeat, none, None) for repeat in range(plan.repeats)]):
        first[findings.repeat] = findings
        yield findings
    if not any(findings.unmasked for findings in first.values()):
        problem = next(problem for problem in first[0].problems if problem.failed)
        raise InputError(f"The unmasked {problem.model or 'run'} failed. {problem.message}")
    # A setting at a time, so that an interrupted study holds whole settings.
    yield from run([(r, other, first[r].unmasked) for other in others for r in range(plan.repeats)])


def _gather(plan: Plan, finished: list[Findings], complete: bool) -> Study:
    data = plan.data
    results = _in_plan_order(plan, [row for findings in finished for row in findings.rows])
    notes = [*data.notes, *_limit_notes(plan, results), *_problem_notes(plan, finished)]
    if not complete:
        total = len(plan.treatments) * plan.repeats
        notes.append(f"The study was interrupted after {len(finished)} of {total} trials.")
    _, counts = np.unique(data.Y, axis=0, return_counts=True)
    return Study(
        results=results[list(COLUMNS)],
        settings={
            "target": data.targets,
            "drop": data.dropped,
            "task": data.task,
            "mask": [str(treatment) for treatment in plan.maskings],
            "model": list(plan.models),
            "game": plan.game,
            "samples": plan.samples,
            "repeats": plan.repeats,
            "seed": plan.seed,
            "mask_target": plan.mask_target,
            "max_linkage": plan.max_linkage,
            "source": plan.source.path,
            "reading": list(plan.source.reading),
            "custom": not plan.spellable,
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


def _problem_notes(plan: Plan, finished: list[Findings]) -> Iterator[str]:
    """One note for each message, which names the settings that gave it."""
    settings = defaultdict(set)
    for findings in finished:
        for problem in findings.problems:
            settings[not problem.failed, problem.model, problem.message].add(problem.setting)
    for (warned, model, message), names in sorted(settings.items()):
        where = ", ".join(str(each) for each in plan.treatments if str(each) in names)
        if warned:
            yield f"{model or 'Masking'} warned under {where}: {message}"
        else:
            yield f"Skipped {model + ' under ' if model else ''}{where}: {message}"
