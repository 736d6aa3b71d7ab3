"""Finding out before the work whether its files may be written."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

from maskshap.checks import InputError
from maskshap.files.atomic import claim, refuse_special


@contextmanager
def claimed_outputs(
    outputs: Mapping[str, Path | None], *, source: Path, force: bool
) -> Iterator[None]:
    """Reserve a command's output files while the block runs. A key is the flag that named one.

    An output is refused if it is the input or another output, if a running command is writing it,
    or if it exists and `force` is off.
    """
    named = {flag: path for flag, path in outputs.items() if path is not None}
    for first, second in combinations(named, 2):
        if os.path.realpath(named[first]) == os.path.realpath(named[second]):
            raise InputError(
                f"{first} and {second} both name {named[first]}.", "Give each its own file."
            )
    for flag, path in named.items():
        _refuse_to_overwrite(source, path, flag, force=force)
    with claim(named.values()):
        for flag, path in named.items():  # again, as another command may have just finished
            _refuse_to_overwrite(source, path, flag, force=force)
        yield


def _refuse_to_overwrite(source: Path, out: Path, flag: str, *, force: bool) -> None:
    """Refuse an `out` that is the input, or that exists. `flag` is how the user named it."""
    if out.exists() and source.exists() and out.samefile(source):
        raise InputError(f"{out} is the input, which is never overwritten. Choose another {flag}.")
    refuse_special(out)
    if out.exists() and not force:
        raise InputError(f"{out} exists. Choose another {flag}, or pass --force to replace it.")
