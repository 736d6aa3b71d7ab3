"""Judging a file that any tool masked, against its original."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from maskshap import checks
from maskshap.columns import Roles
from maskshap.risk.exposure import Exposure, expose
from maskshap.study.released import DriftOptions, audit_drift
from maskshap.study.results import Study
from maskshap.tables.options import Reading
from maskshap.workflows.pairing import read_pair, shortfalls


@dataclass(frozen=True)
class Audit:
    exposure: Exposure
    drift: Study | None  # None without a target, or if the rows cannot be paired
    failures: list[str] | None  # None if no gate was asked for


def audit_files(
    original: Path,
    masked: Path,
    *,
    roles: Roles,
    k: int | None,
    max_linkage: float | None,
    drift: DriftOptions,
    reading: Reading,
    note: Callable[[str], object],
) -> Audit:
    if max_linkage is not None:
        checks.amount(max_linkage, "--max-linkage")  # NaN is within any range
    pair = read_pair(original, masked, roles, reading, note)
    exposure = expose(pair.original, pair.masked, pair.kept, trust_order=False)
    study = None
    if pair.targets and exposure.in_order:
        study = audit_drift(pair.original, pair.masked, pair.targets, drift, progress=True)
        for sentence in study.notes:
            note(sentence)
    elif pair.targets:
        note("Drift was not measured: it needs the rows in the original's order.")
    gated = k is not None or max_linkage is not None or roles.drop
    return Audit(exposure, study, shortfalls(pair, exposure, k, max_linkage) if gated else None)
