"""The study, for users: check the options, run the loop, and write its files."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError
from maskshap.study.data import BUNDLED, bundled
from maskshap.study.plan import Plan, make_plan, names_only
from maskshap.study.results import Study, results_csv, study_json
from maskshap.study.run import Interrupted, run_plan
from maskshap.tables import read_table
from maskshap.tables.atomic import refuse_special, whole_file

__all__ = ["Study", "run_study"]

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
    frame, source = _frame(table)
    if checks.amount(max_linkage, "max_linkage") > 1:
        raise InputError(f"max_linkage = {max_linkage} is no share. Use 0.2 for 20%.")
    if jobs != -1:
        jobs = checks.whole(jobs, "jobs")
    plan = make_plan(
        frame,
        target=BUNDLED.get(source or "") if target is None else target,
        drop=drop,
        task=task,
        mask=mask,
        model=model,
        game=game,
        samples=samples,
        repeats=repeats,
        seed=seed,
        mask_target=mask_target,
    )
    settings = {
        "max_linkage": float(max_linkage),
        "source": source,
        "reading": frame.attrs.get("reading_flags", []),
        "custom": not names_only(mask, model),
    }
    if out is not None:
        _reserve(Path(out), force, source)
    try:
        study = run_plan(plan, settings, jobs=jobs, scheduler=scheduler, progress=progress)
    except Interrupted as stop:
        _write(stop.study, plan, out)
        raise
    _write(study, plan, out)
    return study


def _frame(table: Any) -> tuple[pd.DataFrame, str | None]:
    """The table, and the name by which a command finds it, if it has one."""
    if isinstance(table, pd.DataFrame):
        return table, table.attrs.get("path")  # which only `maskshap study` sets
    if isinstance(table, str) and table in BUNDLED:
        return bundled(table), table
    if isinstance(table, str | PathLike):
        return read_table(table), str(table)
    return pd.DataFrame(np.array(checks.table(table, "table", allow_nan=True))), None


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
        file.write(page(study, plan).encode())
