"""The study, for users: read the table, run the loop, and write its files."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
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
from maskshap.risk.gates import MAX_INFERENCE, MAX_LINKAGE
from maskshap.study.cost import HOUR, estimate, may_be_long
from maskshap.study.example import example_of
from maskshap.study.plan import Plan, make_plan
from maskshap.study.results import Study
from maskshap.study.run import FinishedWork, run_plan
from maskshap.study.settings import MOST_ROWS, StudySettings
from maskshap.study.treatments import CONTROLS
from maskshap.study.workers import Machines
from maskshap.table import frames
from maskshap.workflows.study_folder import Folder, kept_in_cache, opened, save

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
    keep: Any = None,
    max_membership: float | None = None,
    all_repeats: bool = False,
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
    masks, functions = _by_name(mask, "mask")
    models, estimators = _by_name(model, "model")
    settings = StudySettings(
        target=list(checks.listed(target)),
        sensitive=list(checks.listed(sensitive)),
        person=list(checks.listed(person)),
        categorical=list(checks.listed(categorical)),
        keep=list(checks.listed(keep)),
        drop=list(checks.listed(drop)),
        weight=weight,
        categories=categories,
        task=task,
        mask=masks,
        mask_target=mask_target,
        model=models,
        frames=frames,
        game=game,
        samples=samples,
        repeats=repeats,
        all_repeats=all_repeats,
        rows=rows,
        seed=seed,
        k=k,
        l=l,
        t=t,
        max_linkage=max_linkage,
        max_inference=max_inference,
        max_membership=max_membership,
    )
    folder = folder_of(out, force, resume)
    frame, settings = read_source(table, Reading(), settings, progress=progress)
    plan = make_plan(frame, settings, functions=functions, estimators=estimators)
    return carry_out(plan, Machines(jobs, scheduler, progress), folder)


def _by_name(given: Any, option: str) -> tuple[list[str], dict[str, Any]]:
    """The names of the maskings or models that were given, and those that are Python objects."""
    labelled = (
        given.items() if isinstance(given, Mapping) else [("", v) for v in checks.listed(given)]
    )
    names, objects = [], {}
    for label, value in labelled:
        if isinstance(value, str) and not (label and option == "model"):
            names.append(value)
            continue
        name = str(label) or getattr(value, "__name__", type(value).__name__).strip("<>")
        if option == "mask":
            _check_function(name, value)
        if name in objects or (option == "mask" and name in CONTROLS):
            raise InputError(
                f'The name "{name}" is taken.',
                f'Give each its own, as in {option}={{"mine": ...}}.',
            )
        names.append(name)
        objects[name] = value
    return names, objects


def _check_function(name: str, function: object) -> None:
    if not callable(function):
        raise InputError(
            f"mask = {function!r} is no masking.",
            'Pass text such as "mdav:3,5", or a function that takes a table and returns it masked.',
        )
    if ":" in name:
        raise InputError(f'"{name}" holds a colon, which marks our own settings.', "Rename it.")


def folder_of(out: str | PathLike[str] | None, force: bool, resume: bool) -> Folder | None:
    if resume and out is None:
        raise InputError("--resume continues the study in a folder.", "Name it with --out.")
    return None if out is None else Folder(Path(out), force, resume)


def read_source(
    table: Any, reading: Reading, settings: StudySettings, *, progress: bool
) -> tuple[pd.DataFrame, StudySettings]:
    """The table as a frame, and the settings with the way in which a command finds it."""
    if frames.is_frame(table):
        return frames.to_pandas(table, "table"), settings
    if isinstance(table, str) and table in BUNDLED:
        if flags := reading.flags():
            raise InputError(f"{flags[0]} has no effect on {table}.", "Leave it out.")
        frame = bundled(table)
        frame.attrs["source"] = table
        return frame, replace(settings, source=table, target=settings.target or [BUNDLED[table]])
    if isinstance(table, str | PathLike):
        file = load(Path(table), reading, progress=progress)
        file.refuse_strays(settings.roles.found_in(file.frame.columns, file.name).target)
        file.frame.attrs |= {"source": file.name, "notes": list(file.notes)}
        path = f"./{table}" if str(table) in BUNDLED else str(table)
        return file.frame, replace(settings, source=path, reading=list(reading.flags()))
    return pd.DataFrame(np.array(checks.table(table, "table", allow_nan=True))), settings


def carry_out(
    plan: Plan, machines: Machines, folder: Folder | None, listener: Listener | None = None
) -> Study:
    """Run the study, show it, and write its files. A stop loses no finished trial."""
    if machines.jobs != -1:
        machines = replace(machines, jobs=checks.whole(machines.jobs, "jobs"))
    note = listener.note if listener else None
    with _earlier_work(plan, folder, is_command=listener is not None) as earlier:
        if note:
            for sentence in plan.sample.notes:
                note(sentence)
        if isinstance(earlier, Study):
            study, stop = earlier, None
        else:
            if note and earlier.trials:
                note(f"Going on after {len(earlier.trials):,} trials that were finished before.")
            left = len(plan.treatments) * plan.settings.repeats - len(earlier.trials)
            study, stop = run_plan(plan, _fitted_to_cost(plan, left, machines, note), earlier)
        try:
            if listener:
                for sentence in study.notes[len(plan.sample.notes) :]:
                    listener.note(sentence)
                listener.show(study)
        finally:  # a reader of the summary may have gone
            if folder:
                _write(study, plan, folder.path, listener)
        if stop:
            raise stop
    return study


def _earlier_work(
    plan: Plan, folder: Folder | None, *, is_command: bool
) -> AbstractContextManager[FinishedWork | Study]:
    """Where finished trials are kept. Without a folder, a call from Python writes nothing."""
    if folder:
        return opened(folder, plan)
    return kept_in_cache(plan) if is_command else nullcontext(FinishedWork())


def _fitted_to_cost(
    plan: Plan, trials: int, machines: Machines, note: Callable[[str], object] | None
) -> Machines:
    """Say what the study will cost, and start no processes for one that is over in seconds."""
    all_cores = machines.jobs == -1
    if not (note or all_cores or may_be_long(plan, trials)):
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
