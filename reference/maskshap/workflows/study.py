"""The study, for users: check the options, run the loop, and write its files."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from maskshap import checks
from maskshap.checks import InputError
from maskshap.files.bundled import BUNDLED, bundled
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.risk.gates import MAX_INFERENCE, MAX_LINKAGE, Gates
from maskshap.study.cost import HOUR, estimate, may_be_long
from maskshap.study.example import example_of
from maskshap.study.options import MOST_ROWS, Machines, Options, Source
from maskshap.study.plan import Plan, make_plan
from maskshap.study.results import Study
from maskshap.study.resuming import finished_trials
from maskshap.study.run import run_plan
from maskshap.table import frames
from maskshap.table.column import Roles
from maskshap.workflows.study_folder import Folder, reserve, save

WORTH_PROCESSES = 10  # seconds of work; less is done before more processes have started


@dataclass(frozen=True)
class Listener:
    """What a command does as the study goes."""

    note: Callable[[str], object]
    show: Callable[[Study], object]  # before anything is drawn or written
    written: Callable[[Study, list[str]], object]  # with the names of its files


def run_study(
    table: Any = "diabetes",
    *,
    target: Any = None,
    drop: Any = None,
    task: str | None = None,
    mask: Any = None,
    model: Any = None,
    game: str = "baseline",
    samples: int | None = None,
    repeats: int = 5,
    seed: int = 0,
    mask_target: bool = False,
    max_linkage: float = MAX_LINKAGE,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    progress: bool = False,
    sensitive: Any = None,
    person: Any = None,
    categorical: Any = None,
    weight: Any = None,
    k: int | None = None,
    l: int | None = None,  # noqa: E741
    t: float | None = None,
    max_inference: float = MAX_INFERENCE,
    rows: int = MOST_ROWS,
    categories: bool | None = None,
    frames: bool | None = None,
    resume: bool = False,
) -> Study:
    """Mask the training rows in many ways, and measure what each does to risk and explanations.

    `table` is a pandas, polars or Arrow frame, an array, a file's path, "diabetes" or "iris".
    The other arguments are the options of `maskshap study`; one that the command repeats takes a
    value or a list. `model` also takes sklearn estimators, and `mask` functions from a table to a
    masked table. Pass a dict to name them. `frames=True` gives your estimators pandas frames.

    A study that will take hours starts with a warning that says so.

    >>> study = run_study("iris", mask="mdav:5", model="tree", repeats=2)
    >>> list(study.results["masking"].unique())
    ['none', 'reseed', 'bootstrap', 'shuffled', 'mdav']
    """
    options = Options(
        roles=Roles(
            target=checks.listed(target),
            sensitive=checks.listed(sensitive),
            person=checks.listed(person),
            drop=checks.listed(drop),
            categorical=checks.listed(categorical),
        ),
        task=task,
        mask=mask,
        model=model,
        game=game,
        samples=samples,
        repeats=repeats,
        seed=seed,
        mask_target=mask_target,
        gates=Gates(k, l, t, max_linkage, max_inference),
        weight=weight,
        rows=rows,
        categories=categories,
        frames=frames,
    )
    machines = Machines(jobs, scheduler, progress)
    return study_table(table, Reading(), options, machines, folder_of(out, force, resume))


def folder_of(out: str | PathLike[str] | None, force: bool, resume: bool) -> Folder | None:
    if resume and out is None:
        raise InputError("--resume continues the study in a folder.", "Name it with --out.")
    return None if out is None else Folder(Path(out), force, resume)


def study_table(
    table: Any,
    reading: Reading,
    options: Options,
    machines: Machines,
    folder: Folder | None,
    listener: Listener | None = None,
) -> Study:
    """Read the table, run the study, and write its files. A stop loses no finished trial."""
    note = listener.note if listener else None
    frame, source = _frame(table, reading, options.roles, machines.progress)
    if machines.jobs != -1:
        machines = replace(machines, jobs=checks.whole(machines.jobs, "jobs"))
    if source.path in BUNDLED and not options.roles.target:
        options = replace(options, roles=replace(options.roles, target=(BUNDLED[source.path],)))
    plan = make_plan(frame, source, options)
    stored = reserve(folder, source.path) if folder else None
    earlier = finished_trials(stored, plan) if stored else []
    if note:
        for sentence in plan.data.notes:
            note(sentence)
        if earlier:
            note(f"Resuming after {len(earlier):,} of {plan.trials:,} trials.")
    machines = _fitted_to_cost(plan, plan.trials - len(earlier), machines, note)
    outcome = run_plan(plan, machines, earlier)
    try:
        if listener:
            for sentence in outcome.study.notes[len(plan.data.notes) :]:
                listener.note(sentence)
            listener.show(outcome.study)
    finally:  # a reader of the summary may have gone
        if folder:
            _write(outcome.study, plan, folder.path, listener)
    if outcome.stop:
        raise outcome.stop
    return outcome.study


def _frame(
    table: Any, reading: Reading, roles: Roles, progress: bool
) -> tuple[pd.DataFrame, Source]:
    if frames.is_frame(table):
        frame = frames.to_pandas(table, "table")
        said = frame.attrs  # by `read_table`, if the frame is from there
        return frame, Source(name=said.get("source", ""), notes=tuple(said.get("notes", ())))
    if isinstance(table, str) and table in BUNDLED:
        if flags := reading.flags():
            raise InputError(f"{flags[0]} has no effect on {table}. Leave it out.")
        return bundled(table), Source(path=table, name=table)
    if isinstance(table, str | PathLike):
        file = load(Path(table), reading, progress=progress)
        file.refuse_strays(roles.found_in(file.frame.columns, file.name).target)
        path = f"./{table}" if str(table) in BUNDLED else str(table)
        return file.frame, Source(path, tuple(reading.flags()), file.name, tuple(file.notes))
    return pd.DataFrame(np.array(checks.table(table, "table", allow_nan=True))), Source()


def _fitted_to_cost(
    plan: Plan, trials: int, machines: Machines, note: Callable[[str], object] | None
) -> Machines:
    """Say what the study will cost, and start no processes for one that is over in seconds."""
    all_cores = machines.jobs == -1
    if not trials or not (note or all_cores or may_be_long(plan)):
        return machines
    cost = estimate(plan, trials)
    if all_cores:
        jobs = min(cpu_count(), trials) if cost.seconds > WORTH_PROCESSES else 1
        machines = replace(machines, jobs=jobs)
    cores = 1 if machines.scheduler else min(machines.jobs, cpu_count())
    if note and cost.seconds > WORTH_PROCESSES:
        note(cost.sentence(cores))
    elif cost.seconds / cores >= HOUR:
        warnings.warn(cost.sentence(cores), stacklevel=4)
    return machines


def _write(study: Study, plan: Plan, folder: Path, listener: Listener | None) -> None:
    report = None
    try:
        from maskshap.report.page import page  # loads matplotlib

        # The example fits models again, and whoever stopped the study will not wait for that.
        example = example_of(study, plan, progress=bool(listener)) if study.complete else None
        report = page(study, example)
    finally:  # the results outlive a drawing that fails or is stopped
        files = save(folder, study, report)
        if listener:
            listener.written(study, files)
