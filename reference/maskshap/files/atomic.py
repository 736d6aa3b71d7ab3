"""Writing a file whole or not at all, and text that a spreadsheet will not run."""

import os
import re
import secrets
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from maskshap.checks import InputError

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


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
    drafts = {path: path.with_name(f".maskshap-{secrets.token_hex(8)}.tmp") for path in paths}
    at_stake, written = list(paths), []
    try:
        with ExitStack() as stack:
            files: list[BinaryIO] = []
            for path in paths:
                at_stake = [path]
                files.append(stack.enter_context(drafts[path].open("x+b")))
                if path.exists():
                    drafts[path].chmod(stat.S_IMODE(path.stat().st_mode))
            at_stake = list(paths)
            yield files
            for file in files:
                file.flush()
                os.fsync(file.fileno())
        for path in paths:
            at_stake = [path]
            written.append(drafts[path].replace(path))
    except OSError as error:
        done = f"Only {_names(written)} was written." if written else "Nothing was changed."
        raise InputError(
            f"Cannot write {_names(at_stake)}: {error.strerror or error}.",
            done,
            code="cannot-write",
        ) from None
    finally:
        for draft in drafts.values():
            if os.path.lexists(draft):
                draft.unlink()


def _names(paths: Sequence[Path]) -> str:
    return " and ".join(map(str, paths))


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
