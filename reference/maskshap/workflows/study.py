"""The study, for users: check the options, run the loop, and write its files."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError
from maskshap.columns import Roles
from maskshap.study.data import BUNDLED, bundled
from maskshap.study.example import example_of
from maskshap.study.options import Machines, Options, Source
from maskshap.study.plan import Plan, make_plan
from maskshap.study.results import Study, results_csv, study_json
from maskshap.study.run import Interrupted, run_plan
from maskshap.tables.atomic import refuse_special, whole_file
from maskshap.tables.options import Reading
from maskshap.tables.read import load

FILES = ("results.csv", "study.json", "report.html")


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
    max_linkage: float = 0.2,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    progress: bool = False,
) -> Study:
    """Mask the training rows in many ways, and measure what each does to risk and explanations.

    `table` is a DataFrame, an array, a file's path, "diabetes" or "iris". The other arguments
    are the options of `maskshap study`; one that the command repeats takes a value or a list.
    `model` also takes sklearn estimators, and `mask` functions from a table to a masked table.
    Pass a dict to name them.

    >>> study = run_study("iris", mask="mdav:5", model="tree", repeats=2)
    >>> list(study.results["masking"].unique())
    ['none', 'reseed', 'bootstrap', 'shuffled', 'mdav']
    """
    options = Options(
        roles=Roles(target=checks.listed(target), drop=checks.listed(drop)),
        task=task,
        mask=mask,
        model=model,
        game=game,
        samples=samples,
        repeats=repeats,
        seed=seed,
        mask_target=mask_target,
        max_linkage=max_linkage,
    )
    machines = Machines(jobs, scheduler, progress)
    return study_table(table, Reading(), options, machines, out=out, force=force)


def study_table(
    table: Any,
    reading: Reading,
    options: Options,
    machines: Machines,
    *,
    out: str | PathLike[str] | None,
    force: bool,
) -> Study:
    """Read the table, run the study, and write its files into `out`."""
    frame, source = _frame(table, reading)
    if machines.jobs != -1:
        machines = replace(machines, jobs=checks.whole(machines.jobs, "jobs"))
    if source.path in BUNDLED and not options.roles.target:
        options = replace(options, roles=replace(options.roles, target=(BUNDLED[source.path],)))
    plan = make_plan(frame, source, options)
    if out is not None:
        _reserve(Path(out), force, source.path)
    try:
        study = run_plan(plan, machines)
    except Interrupted as stop:
        _write(stop.study, plan, out)
        raise
    _write(study, plan, out)
    return study


def _frame(table: Any, reading: Reading) -> tuple[pd.DataFrame, Source]:
    if isinstance(table, pd.DataFrame):
        said = table.attrs  # by `read_table`, if the frame is from there
        return table, Source(name=said.get("source", ""), notes=tuple(said.get("notes", ())))
    if isinstance(table, str) and table in BUNDLED:
        if flags := reading.flags():
            raise InputError(f"{flags[0]} has no effect on {table}. Leave it out.")
        return bundled(table), Source(path=table, name=table)
    if isinstance(table, str | PathLike):
        file = load(Path(table), reading)
        return file.frame, Source(str(table), tuple(reading.flags()), file.name, tuple(file.notes))
    return pd.DataFrame(np.array(checks.table(table, "table", allow_nan=True))), Source()


def _reserve(folder: Path, force: bool, source: str | None) -> None:
    """Find out now, and not after the run, whether the results can be written."""
    present = [folder / name for name in FILES if (folder / name).exists()]
    for path in present:
        refuse_special(path)
        if source and Path(source).exists() and path.samefile(source):
            raise InputError(f"{path} is the input, and is never replaced. Choose another --out.")
    if present and not force:
        raise InputError(f"{present[0]} exists. Choose another --out, or add --force.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write into {folder}: {error.strerror}. Choose another --out."
        ) from None


def _write(study: Study, plan: Plan, out: str | PathLike[str] | None) -> None:
    if out is None:
        return
    results, record, report = (Path(out) / name for name in FILES)
    with whole_file(results) as first, whole_file(record) as second:
        first.write(results_csv(study).encode())
        second.write(study_json(study).encode())
        first.flush()  # a full disk must show before either file is replaced
    report.unlink(missing_ok=True)  # an older study's page must not outlive its results

    from maskshap.report.page import page  # loads matplotlib

    with whole_file(report) as file:
        file.write(page(study, example_of(study, plan)).encode())
