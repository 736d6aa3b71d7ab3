"""The record of a release, for the archive: what was done to which file, and what was measured.

It holds nothing that undoes the noise or the shuffle: no seed, and no figure of any one record.
It does hold figures of the original, so it is the steward's own, and never goes with the file.
"""

import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from maskshap.checks import InputError
from maskshap.maskings.registry import one_setting
from maskshap.risk.gates import Gates, Guarantee, Judgement
from maskshap.table.coded import CodedTable
from maskshap.table.column import Role, Roles, having, names_of

FORMAT_VERSION = 2
CONFIDENTIAL = "The steward's own: it holds figures of the original. Do not hand it over."
FLAGS = {"sensitive": Role.SENSITIVE, "person": Role.PERSON, "keep": Role.KEPT}


@dataclass(frozen=True)
class Record:
    original_sha256: str
    released_sha256: str
    setting: str
    block_size: int | None
    roles: dict[str, list[str]]  # by flag, as decided: with a person that was found, not named
    columns: list[dict[str, str]]  # each column's name, kind and role
    reading: list[str]  # the flags with which the original was read
    changes: list[str]  # what was mended before masking, in sentences
    gates: Gates  # as applied; with a guarantee there are none
    guarantee: Guarantee | None
    assessment: dict[str, Any]  # measured before the rows were shuffled
    caveats: list[str]

    @classmethod
    def of(
        cls,
        table: CodedTable,
        judgement: Judgement,
        *,
        original_sha256: str,
        released_sha256: str,
        setting: str,
        roles: Roles,
        block_size: int | None = None,
        reading: Iterable[str] = (),
        changes: Iterable[str] = (),
        caveats: Iterable[str] = (),
    ) -> "Record":
        """The record of a release of `table`, the original, with the `roles` that were named."""
        columns = [*table.columns, *table.left_out]
        decided = {flag: names_of(having(columns, role)) for flag, role in FLAGS.items()}
        return cls(
            original_sha256=original_sha256,
            released_sha256=released_sha256,
            setting=setting,
            block_size=block_size,
            roles={flag: [*map(str, names)] for flag, names in (asdict(roles) | decided).items()},
            columns=[{"name": str(c.name), "kind": c.kind, "role": c.role} for c in columns],
            reading=list(reading),
            changes=list(changes),
            gates=judgement.gates,
            guarantee=judgement.guarantee,
            assessment=judgement.assessment.as_dict(),
            caveats=[*caveats, *(finding.sentence for finding in judgement.caveats)],
        )

    def as_json(self) -> str:
        head = {
            "format_version": FORMAT_VERSION,
            "maskshap": version("maskshap"),
            "confidential": CONFIDENTIAL,
        }
        fields = head | asdict(self) | {"lifted": self.gates.lifted}
        return json.dumps(fields, indent=2, allow_nan=False) + "\n"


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
        format_version = fields.pop("format_version")
        if format_version <= FORMAT_VERSION:
            return _from_fields(_from_version_1(fields) if format_version == 1 else fields)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} is no record of a release.", "Pass a file that release --record wrote."
        ) from None
    raise InputError(
        f"{path} is a record of format {format_version}, but this maskshap reads up to "
        f"{FORMAT_VERSION}.",
        "Upgrade maskshap.",
    )


def _from_fields(fields: dict[str, Any]) -> Record:
    for derived in ("maskshap", "confidential", "lifted"):
        fields.pop(derived, None)
    gates, guarantee = Gates(**fields.pop("gates")), fields.pop("guarantee")
    return Record(**fields, gates=gates, guarantee=guarantee and Guarantee(**guarantee))


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 left out a k that the setting implied, and measured less of the unusual people."""
    gates, figures = fields["gates"], fields["assessment"]
    k = gates["k"] or one_setting(fields["setting"]).k
    return fields | {
        "changes": [],
        "gates": asdict(Gates(**gates | {"k": k}).with_defaults()),
        "guarantee": None,
        "assessment": figures
        | {
            "inferences": figures["inferences"] | figures["rare_inferences"],
            "outliers": math.ceil(figures["records"] / 20),
        },
    }
