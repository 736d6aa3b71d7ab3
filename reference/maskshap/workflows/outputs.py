"""Finding out before the work whether its file may be written."""

from pathlib import Path

from maskshap.checks import InputError
from maskshap.files.atomic import refuse_special


def refuse_to_overwrite(source: Path, out: Path, flag: str, *, force: bool) -> None:
    """Refuse an `out` that is the input, or that exists. `flag` is how the user named it."""
    if out.exists() and source.exists() and out.samefile(source):
        raise InputError(f"{out} is the input, which is never overwritten. Choose another {flag}.")
    refuse_special(out)
    if out.exists() and not force:
        raise InputError(f"{out} exists. Choose another {flag}, or pass --force to replace it.")
