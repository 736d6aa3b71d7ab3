"""Writing a file whole or not at all, and text that a spreadsheet will not run."""

import os
import re
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from maskshap.checks import InputError

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A binary file that becomes `path` only if the block ends without an error.

    A file that is replaced hands on its permissions. A link, a device or a folder is refused.
    """
    refuse_special(path)
    draft = path.with_name(f".maskshap-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x+b") as file:
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed."
        ) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()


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
