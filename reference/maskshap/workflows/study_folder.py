"""A study's folder. Its three files change together, and no other file in it is touched."""

import os
import shutil
import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, mkdtemp

from maskshap.checks import InputError
from maskshap.files.atomic import refuse_special
from maskshap.study.results import Study, results_csv, study_json

RESULTS, RECORD, REPORT = FILES = ("results.csv", "study.json", "report.html")


@dataclass(frozen=True)
class Folder:
    path: Path
    force: bool = False  # replace the study that is there
    resume: bool = False  # continue it


def reserve(folder: Folder, source: str | None) -> Study | None:
    """Find out before the run whether the results can be written. Gives the study to resume."""
    present = [folder.path / name for name in FILES if os.path.lexists(folder.path / name)]
    for path in present:
        refuse_special(path)
        if source and Path(source).exists() and path.samefile(source):
            raise InputError(f"{path} is the input, and is never replaced. Choose another --out.")
    if present and not (folder.force or folder.resume):
        raise InputError(
            f"{present[0]} exists. Choose another --out, or add --force to replace it or --resume "
            "to continue it."
        )
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder.path).close()
    except OSError as error:
        raise InputError(
            f"Cannot write into {folder.path}: {error.strerror}. Choose another --out."
        ) from None
    return Study.load(folder.path) if present and folder.resume else None


def save(folder: Path, study: Study, report: str | None) -> list[str]:
    """Replace the folder's study, and name its files. Failing that, keep the results elsewhere."""
    results = {RESULTS: results_csv(study), RECORD: study_json(study)}
    texts = results if report is None else results | {REPORT: report}
    try:
        _see_through(lambda: _replace(folder, texts))
    except OSError as error:
        raise InputError(
            f"Cannot write into {folder}: {error.strerror or error}. Nothing in it was changed.",
            _keep_elsewhere(results),
            code="cannot-write",
        ) from None
    return list(texts)


def _see_through(write: Callable[[], None]) -> None:
    """Writing takes a moment and the trials may have taken hours, so one stop waits for it."""
    try:
        write()
    except KeyboardInterrupt:
        write()
        raise


def _keep_elsewhere(results: Mapping[str, str]) -> str:
    spare = None
    try:
        spare = Path(mkdtemp(prefix="maskshap-study-"))
        _replace(spare, results)
    except OSError:
        if spare:
            shutil.rmtree(spare, ignore_errors=True)
        return "The temporary folder has no room for the results either, so make room and rerun."
    return f"The results are in {spare}. Move that where there is room, and --resume it as --out."


def _replace(folder: Path, texts: Mapping[str, str]) -> None:
    """Write every draft before any file is replaced. A file with no new text is removed."""
    with TemporaryDirectory(prefix=".maskshap-", dir=folder) as hidden:
        drafts = Path(hidden)
        for name, text in texts.items():
            _write(drafts / name, text, like=folder / name)
        _swap(folder, drafts)


def _write(draft: Path, text: str, like: Path) -> None:
    with draft.open("xb") as file:
        if like.exists():
            draft.chmod(stat.S_IMODE(like.stat().st_mode))
        file.write(text.encode(errors="backslashreplace"))  # a file's name may be no Unicode
        file.flush()
        os.fsync(file.fileno())  # some file systems report a full disk only now


def _swap(folder: Path, drafts: Path) -> None:
    """Move the old files out and the new ones in. If anything stops that, move them back."""
    outgoing = [(folder / name, drafts / f"old {name}") for name in FILES]
    incoming = [(drafts / name, folder / name) for name in FILES]
    moves = [(source, goal) for source, goal in outgoing + incoming if source.exists()]
    begun = []
    try:
        for source, goal in moves:
            begun.append((source, goal))
            source.replace(goal)
    except BaseException:  # Ctrl-C too
        for source, goal in reversed(begun):
            if goal.exists():
                goal.replace(source)
        raise
