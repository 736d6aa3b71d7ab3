"""The record of a release, for the archive: what was done to which file, and what was measured.

It holds nothing that undoes the noise or the shuffle: no seed, and no figure of any one record.
"""

import hashlib
import json
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from maskshap.checks import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Record:
    original_sha256: str
    released_sha256: str
    setting: str
    block_size: int | None
    roles: dict[str, list[str]]  # the columns that were named, by flag
    columns: list[dict[str, str]]  # each column's name, kind and role
    reading: list[str]  # the flags with which the original was read
    gates: dict[str, float | None]
    assessment: dict[str, Any]  # measured before the rows were shuffled
    caveats: list[str]

    def as_json(self) -> str:
        head = {"format_version": FORMAT_VERSION, "maskshap": version("maskshap")}
        return json.dumps(head | asdict(self), indent=2, allow_nan=False) + "\n"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_record(path: Path, original: Path, released: Path) -> Record:
    """The record at `path`, once it proves to be that of these very files."""
    record = _parsed(path)
    for file, recorded in ((original, record.original_sha256), (released, record.released_sha256)):
        if checksum(file) != recorded:
            raise InputError(
                f"{path} is not the record of {file}: the file's checksum is another.",
                "Pass the files as they were at the release, or leave out --record.",
                code="other-file",
            )
    return record


def _parsed(path: Path) -> Record:
    try:
        fields = json.loads(path.read_bytes())
        format_version, _ = fields.pop("format_version"), fields.pop("maskshap")
        if format_version <= FORMAT_VERSION:
            return Record(**fields)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} is no record of a release.", "Pass a file that release --record wrote."
        ) from None
    raise InputError(
        f"{path} is a record of format {format_version}, but this maskshap reads up to "
        f"{FORMAT_VERSION}.",
        "Upgrade maskshap.",
    )
