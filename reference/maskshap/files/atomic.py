"""Writing files whole or not at all, and keeping two commands from writing the same file."""

import glob
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from maskshap.checks import InputError

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@contextmanager
def claim(paths: Iterable[Path]) -> Iterator[None]:
    """Reserve these paths while the block runs, or refuse if a running command has one of them.

    The claim is a lock on a hidden file beside each path. The system lifts it when the process
    ends, however it ends, and the next claim removes what a killed process left behind.
    """
    with ExitStack() as stack:
        for path in paths:
            refuse_special(path)
            try:
                stack.enter_context(_locked(_hidden(path, "lock")))
            except BlockingIOError:
                raise InputError(
                    f"Another maskshap command is writing {path}.",
                    "Wait until it ends, or choose another name.",
                    code="in-use",
                ) from None
            except OSError as error:
                raise _cannot_write([path], error) from None
            for draft in path.parent.glob(glob.escape(_hidden(path, "").name) + "?" * 16 + ".tmp"):
                _remove(draft)
        yield


if sys.platform == "win32":  # pragma: no cover

    @contextmanager
    def _locked(path: Path) -> Iterator[None]:
        try:  # Windows deletes a temporary file when its process ends
            descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            raise BlockingIOError from None
        with os.fdopen(descriptor):
            yield

else:
    import fcntl

    @contextmanager
    def _locked(path: Path) -> Iterator[None]:
        with os.fdopen(os.open(path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o666)) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise
            except OSError:
                pass  # some network drives have no locks, and must stay writable
            if not os.fstat(file.fileno()).st_nlink:  # its holder removed it as we opened it
                raise BlockingIOError
            try:
                yield
            finally:
                _remove(path)


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A binary file that becomes `path` only if the block ends without an error.

    A file that is replaced hands on its permissions. A link, a device or a folder is refused.
    """
    with whole_files([path]) as [file]:
        yield file


@contextmanager
def whole_files(paths: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    """As `whole_file`, for several. None replaces its path until all are safely on the disk."""
    for path in paths:
        refuse_special(path)
    drafts = {path: _draft(path) for path in paths}
    try:
        with ExitStack() as stack:
            files: list[BinaryIO] = [stack.enter_context(d.open("x+b")) for d in drafts.values()]
            for path in filter(Path.exists, paths):
                drafts[path].chmod(stat.S_IMODE(path.stat().st_mode))
            yield files
            for file in files:
                file.flush()
                os.fsync(file.fileno())
        _rename_all(drafts)
    except OSError as error:
        raise _cannot_write(paths, error) from None
    finally:
        for draft in drafts.values():
            _remove(draft)
    for folder in {path.parent for path in paths}:
        _sync_folder(folder)


def _rename_all(drafts: Mapping[Path, Path]) -> None:
    """Give each draft its name. If anything stops that halfway, put the old files back."""
    backups = {path: _draft(path) for path in drafts if path.exists()}
    try:
        for path, backup in backups.items():
            try:
                backup.hardlink_to(path)
            except OSError:  # such as on a USB stick
                shutil.copy2(path, backup)
        for path, draft in drafts.items():
            draft.replace(path)
    except BaseException:  # Ctrl-C too
        for path in (path for path, draft in drafts.items() if not draft.exists()):
            if path in backups:
                backups[path].replace(path)
            else:
                _remove(path)
        raise
    finally:
        for backup in backups.values():
            _remove(backup)


def _sync_folder(folder: Path) -> None:
    """Make the new names survive a power cut, on systems that can open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _hidden(path: Path, ending: str) -> Path:
    return path.with_name(f".maskshap-{path.name}.{ending}")


def _draft(path: Path) -> Path:
    return _hidden(path, f"{secrets.token_hex(8)}.tmp")


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _cannot_write(paths: Sequence[Path], error: OSError) -> InputError:
    return InputError(
        f"Cannot write {' and '.join(map(str, paths))}: {error.strerror or error}.",
        "Nothing was changed.",
        code="cannot-write",
    )


def refuse_special(path: Path) -> None:
    """Refuse a path that is taken by anything but an ordinary file."""
    if os.path.lexists(path) and not stat.S_ISREG(path.lstat().st_mode):
        kind = (
            "a link" if path.is_symlink() else "a folder" if path.is_dir() else "a device or pipe"
        )
        raise InputError(f"Cannot write {path}: it is {kind}. Name an ordinary file.")


def inert(text: str) -> str:
    """A text cell, with an apostrophe in front if a spreadsheet would take it for a formula.

    >>> inert("=1+1"), inert("a=1")
    ("'=1+1", 'a=1')
    """
    return f"'{text}" if FORMULA.match(text) else text
