"""Finished trials, put in order and described as a `Study`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from maskshap.checks import quoted
from maskshap.study.inputs import unsteady_baselines
from maskshap.study.learning import MOST_EXPLAINED
from maskshap.study.plan import Plan
from maskshap.study.results import COLUMNS, FORMAT_VERSION, Study, typed, versions
from maskshap.study.treatments import TEST_SHARE
from maskshap.study.trial import Findings, Problem
from maskshap.table.column import names_of


def gather(plan: Plan, finished: list[Findings]) -> Study:
    """The study does not depend on the order in which its trials finished."""
    places = {str(treatment): place for place, treatment in enumerate(plan.treatments)}
    models = list(plan.models)
    rows = {
        (places[findings.setting], models.index(row["model"]), findings.repeat): row
        for findings in finished
        for row in findings.rows
    }
    results = typed(pd.DataFrame([rows[place] for place in sorted(rows)], columns=list(COLUMNS)))
    problems = sorted(problem for findings in finished for problem in findings.problems)
    notes = [*plan.data.notes, *_limit_notes(plan, results), *_problem_notes(plan, problems)]
    complete = len(finished) == plan.trials
    if not complete:
        notes.append(f"The study was interrupted after {len(finished)} of {plan.trials} trials.")
    return Study(
        results=results,
        settings=settings_of(plan),
        data=data_of(plan),
        notes=notes,
        versions=versions(),
        complete=complete,
        problems=[asdict(problem) for problem in problems],
    )


def settings_of(plan: Plan) -> dict[str, Any]:
    data = plan.data
    return {
        "measured_as": FORMAT_VERSION,
        "target": data.target_names,
        "sensitive": list(data.roles.sensitive),
        "person": list(data.roles.person),
        "categorical": list(data.roles.categorical),
        "drop": list(data.roles.drop),
        "weight": data.weight,
        "categories": data.categories,
        "unstudied": data.unstudied,
        "task": data.task,
        "mask": [str(treatment) for treatment in plan.maskings],
        "model": list(plan.models),
        "game": plan.game,
        "samples": plan.samples,
        "repeats": plan.repeats,
        "rows": plan.rows,
        "seed": plan.seed,
        "mask_target": plan.mask_target,
        **asdict(plan.gates),
        "source": plan.source.path,
        "reading": list(plan.source.reading),
        "custom": not plan.spellable,
    }


def data_of(plan: Plan) -> dict[str, Any]:
    data = plan.data
    return {
        "sha256": data.checksum,
        "rows": len(data.table),
        "all_rows": data.all_rows,
        "features": names_of(data.features),
        "unique_target_rows": int((~data.table.duplicated(data.target_names, keep=False)).sum()),
    }


def _limit_notes(plan: Plan, results: pd.DataFrame) -> Iterator[str]:
    if round(TEST_SHARE * len(plan.data.table)) > MOST_EXPLAINED:
        yield f"Explained {MOST_EXPLAINED:,} random test rows a repeat. Scores use all of them."
    if plan.game == "baseline" and (tied := unsteady_baselines(plan.data)):
        yield (
            f"The commonest label of {quoted(tied, 5)} is nearly tied with the next. It is the "
            "baseline, so agreement drops wherever it flips, under the bootstrap too. "
            "--game interventional avoids that."
        )
    if len(raw := results["model"][results["explained"] == "raw score"].unique()):
        yield (
            f"Explained the raw scores (log-odds) of {quoted(raw)}, and not the probabilities, "
            "because only the scores have a fast exact route."
        )
    if (constant := results["constant_rows"]).any():
        yield (
            f"In {(constant > 0).sum()} of {len(results)} runs, up to {constant.max():.0f} test "
            "rows had the same Shapley value for every feature. They have no rank correlation, "
            "and are left out of its mean."
        )


def _problem_notes(plan: Plan, problems: list[Problem]) -> Iterator[str]:
    """One note for each message, which names the settings that gave it."""
    settings = defaultdict(set)
    for problem in problems:
        settings[not problem.failed, problem.model, problem.message].add(problem.setting)
    for (warned, model, message), names in sorted(settings.items()):
        where = ", ".join(str(each) for each in plan.treatments if str(each) in names)
        if warned:
            yield f"{model or 'Masking'} warned under {where}: {message}"
        else:
            yield f"Skipped {model + ' under ' if model else ''}{where}: {message}"
