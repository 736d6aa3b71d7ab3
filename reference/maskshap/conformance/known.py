"""The file in which an implementer lists the failures that are known, each with its reason."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from maskshap.checks import InputError, find
from maskshap.conformance.operations import OPERATIONS

VERSION = 1


def read_known(path: Path, operation: str, ids: Iterable[str]) -> dict[str, str]:
    """The operation's entries: a reason for each id of a law, a vector or a hard case."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    version = tables.pop("version", None)
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path} has version {version}, but this maskshap reads version {VERSION}. "
            "Upgrade maskshap."
        )
    if version != VERSION:
        raise InputError(f'{path} must begin with the line "version = {VERSION}".')
    entries = {find(name, OPERATIONS, "operation", f" for {path}"): t for name, t in tables.items()}
    own = entries.get(operation, {})
    if not isinstance(own, dict) or not all(isinstance(reason, str) for reason in own.values()):
        raise InputError(
            f'Under [{operation}] in {path}, write each entry as "id" = "reason", quotes and all.'
        )
    names = list(ids)
    return {find(id, names, "law or vector", f" for {path}"): why for id, why in own.items()}
