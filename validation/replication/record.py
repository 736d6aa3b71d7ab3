"""The recorded outcome of every check, against which a new run is held."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from maskshap import InputError
from validation.replication.rules import NOT_RUN, verdict

FORMAT_VERSION = 1


def changes(checks: pd.DataFrame, path: Path, form: str) -> list[str]:
    """A sentence for each verdict that is not the recorded one.

    Where data is missing, the recorded verdict is that of the checks that did run.
    """
    recorded, sentences = _read(path).get(form, {}), []
    ran = checks[checks["outcome"] != NOT_RUN]
    for (claim, protocol), its in ran.groupby(["claim", "protocol"]):
        outcomes = recorded.get(f"{claim} {protocol}", {})
        known = all(check in outcomes for check in its["check"])
        before = verdict(its["check"].map(outcomes)) if known else "not recorded"
        if before != (now := verdict(its["outcome"])):
            sentences.append(f'Claim {claim}, {protocol} protocol: "{before}" is now "{now}".')
    return sentences


def write(checks: pd.DataFrame, path: Path, form: str) -> None:
    """Replace one form's outcomes, and keep the other's."""
    outcomes = {
        f"{claim} {protocol}": dict(zip(its["check"], its["outcome"], strict=True))
        for (claim, protocol), its in checks.groupby(["claim", "protocol"])
    }
    record = _read(path) | {"format_version": FORMAT_VERSION, form: outcomes}
    text = json.dumps(record, indent=1, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8")


def _read(path: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
    if record.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {record['format_version']}, but this code reads up to "
            f"{FORMAT_VERSION}. Update the checkout."
        )
    return record
