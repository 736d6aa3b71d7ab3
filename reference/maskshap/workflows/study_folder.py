"""A study's folder: its three files, and the journal that keeps each trial until they are written.

The journal has a line of JSON that says which study this is, and then one for each finished trial
or dry run. No other file in the folder is touched.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from maskshap.checks import InputError
from maskshap.files.atomic import claim, whole_file, whole_files
from maskshap.study.gating import DryRun
from maskshap.study.plan import Plan
from maskshap.study.results import Study, results_csv, study_json, versions
from maskshap.study.run import FinishedWork, facts_of
from maskshap.study.settings import FORMAT_VERSION
from maskshap.study.trial import Trial

RESULTS, RECORD, REPORT = FILES = ("results.csv", "study.json", "report.html")
JOURNAL = "trials.jsonl"

MAY_DIFFER = ("source", "reading")  # the checksum tells whether they gave the same table
AFRESH = "To start afresh, add --force and leave out --resume."


@dataclass(frozen=True)
class Folder:
    path: Path
    force: bool = False  # replace the study that is there
    resume: bool = False  # continue it, or draw the report of one that is finished


@contextmanager
def opened(folder: Folder, plan: Plan) -> Iterator[FinishedWork | Study]:
    """Hold the folder for this plan, and give what is done of it already: some work, or all.

    Whatever would keep the results from being written is found here, before the first trial.
    """
    paths, journal = [folder.path / name for name in FILES], folder.path / JOURNAL
    with _writing_into(folder.path):
        folder.path.mkdir(parents=True, exist_ok=True)
    with claim([*paths, journal]):
        present, source = (
            [path for path in paths if path.exists()],
            Path(plan.settings.source or ""),
        )
        for path in [*present, journal]:
            if path.exists() and source.exists() and path.samefile(source):
                raise InputError(
                    f"{path} is the input, and is never replaced.", "Choose another --out."
                )

        lines = _earlier_lines(folder, plan) if journal.exists() else []
        if not lines and present and folder.resume:
            stored = Study.load(folder.path)
            _require_same(_identity(stored.settings, stored.data, stored.versions), plan)
            if stored.complete:
                yield stored
                return
        elif not lines and present and not folder.force:
            raise InputError(
                f"{present[0]} exists.", "Choose another --out, or add --force to replace it."
            )
        with _journalled(journal, plan, lines) as work:
            yield work


@contextmanager
def kept_in_cache(plan: Plan) -> Iterator[FinishedWork]:
    """For a command with no folder: a journal in the user's cache, which goes when the study ends.

    A study runs without one if the cache cannot be written, or if the same study is running.
    """
    name = hashlib.sha256(_line(_identity_of(plan))).hexdigest()[:16]
    with ExitStack() as stack:
        try:
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "maskshap"
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            journal = cache / f"{name}.jsonl"
            stack.enter_context(claim([journal]))
            lines = _whole_lines(journal)[1:] if journal.exists() else []
            work = stack.enter_context(_journalled(journal, plan, lines))
        except (OSError, RuntimeError, InputError):  # RuntimeError: there is no home folder
            work = FinishedWork()
        yield work


def save(folder: Path, study: Study, report: str | None) -> list[str]:
    """Replace the folder's files together or not at all, and name them."""
    texts = {RESULTS: results_csv(study), RECORD: study_json(study)}
    texts |= {} if report is None else {REPORT: report}
    with whole_files([folder / name for name in texts]) as files:
        for file, text in zip(files, texts.values(), strict=True):
            file.write(text.encode(errors="backslashreplace"))  # a file's name may be no Unicode
    if report is None:
        (folder / REPORT).unlink(missing_ok=True)  # it would describe another study
    return list(texts)


@contextmanager
def _journalled(path: Path, plan: Plan, lines: list[dict[str, Any]]) -> Iterator[FinishedWork]:
    """The work in these lines, which adds all new work to the journal at `path`.

    The journal is removed when the block ends without an error, or if it holds no work.
    """
    work = FinishedWork()
    for line in lines:
        work.add(Trial(**line["trial"]) if "trial" in line else line["dry_run"])
    with whole_file(path) as file:  # written anew, without a line that a power cut tore
        file.writelines(map(_line, [_identity_of(plan), *lines]))
    try:
        with path.open("ab", buffering=0) as file:
            yield replace(work, keep=lambda done: _append(file, done))
    except BaseException:
        if not any(trial.rows for trial in work.trials.values()):
            path.unlink()
        raise
    path.unlink()


def _append(journal: BinaryIO, done: Trial | DryRun) -> None:
    if isinstance(done, Trial):
        line = _line({"trial": vars(replace(done, evaluations={}))})
    else:
        line = _line({"dry_run": done})
    with _writing_into(Path(journal.name).parent):
        while line:  # a full disk may take a part of it
            line = line[journal.write(line) :]
        os.fsync(journal.fileno())


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry, default=lambda number: number.item()).encode() + b"\n"


def _whole_lines(journal: Path) -> list[dict[str, Any]]:
    """The journal's lines, up to the first that is not whole."""
    lines = []
    with _writing_into(journal.parent), journal.open("rb") as file, suppress(ValueError):
        for line in file:
            lines.append(dict(json.loads(line)))
    return lines


def _earlier_lines(folder: Folder, plan: Plan) -> list[dict[str, Any]]:
    """The work in the folder's journal that this plan may take over."""
    journal, afresh = folder.path / JOURNAL, folder.force and not folder.resume
    identity, *lines = _whole_lines(journal) or [{}]
    if afresh and (plan.settings.custom or _difference(identity, plan)):
        return []
    if identity.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{journal} is no journal that this maskshap can read.", AFRESH)
    if lines:
        _require_same(identity, plan)
    if folder.resume:
        return lines
    # Nothing shows whether a user's function has changed, so its trials are run again.
    own = {str(each) for each in plan.maskings if each.setting is None}
    return [line for line in lines if line.get("trial", {}).get("setting") not in own]


def _identity(settings: Any, data: Any, libraries: dict[str, str]) -> dict[str, Any]:
    """What two runs must share to be the same study."""
    return {
        "format_version": FORMAT_VERSION,
        "settings": {name: value for name, value in settings.items() if name not in MAY_DIFFER},
        "table": [data["sha256"], data["features"]],
        "versions": libraries,
    }


def _identity_of(plan: Plan) -> dict[str, Any]:
    return _identity(plan.settings, facts_of(plan), versions())


def _difference(then: dict[str, Any], plan: Plan) -> str | None:
    """How a stored study differs from this plan's, if it does."""
    now = _identity_of(plan)
    if then.get("settings", {}).get("measured_as") != FORMAT_VERSION:
        return "The stored study is from a maskshap that measured otherwise."
    for name, value in now["settings"].items():
        if (stored := then["settings"].get(name)) != value:
            return f"The stored study has {name} = {json.dumps(stored)}, not {json.dumps(value)}."
    if then["table"] != now["table"]:
        return "The table has changed since the stored study was run."
    for name, value in now["versions"].items():
        if (stored := then["versions"].get(name)) != value:
            return f"The stored study was run with {name} {stored}, not {value}."
    return None


def _require_same(then: dict[str, Any], plan: Plan) -> None:
    if difference := _difference(then, plan):
        raise InputError(difference, f"Run it as before, or choose another --out. {AFRESH}")


@contextmanager
def _writing_into(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write into {folder}: {error.strerror or error}.",
            "Mend that and run the same command again, or choose another --out.",
            code="cannot-write",
        ) from None
