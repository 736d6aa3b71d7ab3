"""Judging a file that any tool masked, against its original."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from maskshap import checks
from maskshap.checks import quoted
from maskshap.columns import Roles, holds_numbers
from maskshap.formulas.extras.gaps import filled
from maskshap.measures.loss import information_loss
from maskshap.risk.assessment import assess
from maskshap.risk.gates import Gates, Judgement, judge
from maskshap.risk.results import Assessment, Finding
from maskshap.risk.stored import with_stored
from maskshap.study.released import DriftOptions, audit_drift
from maskshap.study.results import Study
from maskshap.tables.options import Reading
from maskshap.workflows.pairing import Pair, read_control, read_pair
from maskshap.workflows.record import Record, read_record

FORMAT_VERSION = 1  # of `as_dict`


@dataclass(frozen=True)
class Audit:
    assessment: Assessment
    loss: float | None  # in percent; None if the rows cannot be paired
    drift: Study | None  # None without a target, or if the rows cannot be paired
    gates: Gates
    judgement: Judgement | None  # None if no gate was asked for

    def as_dict(self) -> dict[str, Any]:
        nothing = {"passed": None, "failures": [], "caveats": []}
        drift = None
        if self.drift:
            results = self.drift.results.astype(object)
            drift = results.where(results.notna(), None).to_dict("records")
        return {
            "format_version": FORMAT_VERSION,
            **(asdict(self.judgement) if self.judgement else nothing),
            "gates": asdict(self.gates),
            "assessment": self.assessment.as_dict(),
            "information_loss": self.loss,
            "drift": drift,
        }


def audit_files(
    original: Path,
    masked: Path,
    *,
    roles: Roles,
    gates: Gates,
    control: Path | None,
    record: Path | None,
    drift: DriftOptions,
    reading: Reading,
    note: Callable[[str], object],
) -> Audit:
    stored = read_record(record, original, masked) if record else None
    wants_drift = bool(roles.target)
    roles = _with_recorded(roles, stored, note) if stored else roles
    gates.check_roles(roles.sensitive)
    pair = read_pair(original, masked, roles, reading, note)
    found = assess(
        pair.original,
        pair.masked,
        sensitive=pair.roles.sensitive,
        person=pair.roles.person,
        target=pair.roles.target,
        keep=pair.roles.keep,
        categorical=pair.roles.categorical,
        control=read_control(control, pair.original, reading, note) if control else None,
        paired=False if stored else None,  # a release is shuffled
        k=gates.k,
        rng=drift.seed,
        progress=True,
    )
    if stored:
        found = with_stored(found, stored.assessment)
    faults = list(pair.faults)
    if found.membership is None:
        note("Inference and membership were not measured: they need a --control.")
        if gates.max_inference is not None:
            faults.append(Finding("not-measured", "--max-inference needs a --control"))
    return Audit(
        assessment=found,
        loss=loss_of(pair.original, pair.masked, found),
        drift=_drift(pair, found, drift, note) if wants_drift else None,
        gates=gates,
        judgement=judge(found, gates, faults=faults) if gates.asked or roles.drop else None,
    )


def _with_recorded(roles: Roles, record: Record, note: Callable[[str], object]) -> Roles:
    """The roles of the release, for each flag that the audit does not give itself."""
    flags = ("target", "sensitive", "person", "keep", "categorical")
    named = {flag: tuple(record.roles.get(flag, ())) for flag in flags if not getattr(roles, flag)}
    for flag, names in named.items():
        if names:
            note(f"--{flag} is {quoted(names)}, as in the record.")
    return replace(roles, **named)


def loss_of(original: pd.DataFrame, masked: pd.DataFrame, found: Assessment) -> float | None:
    """The information loss in the counted columns that hold numbers in both tables."""
    names = [
        name
        for name in found.counted
        if name in original
        and all(holds_numbers(t[name]) and t[name].notna().any() for t in (original, masked))
    ]
    if not names or not found.paired:
        return None
    X, Y = (checks.table(t[names], "the table", allow_nan=True) for t in (original, masked))
    return information_loss(filled(X, like=X), filled(Y, like=X))


def _drift(
    pair: Pair, found: Assessment, options: DriftOptions, note: Callable[[str], object]
) -> Study | None:
    if not found.paired:
        note("Drift was not measured: it needs the rows in the original's order.")
        return None
    if found.recoded:
        note(f"Drift was not measured: it needs values, and {quoted(found.recoded, 5)} is recoded.")
        return None
    study = audit_drift(pair.original, pair.masked, pair.roles.target, options, progress=True)
    for sentence in study.notes:
        note(sentence)
    return study
