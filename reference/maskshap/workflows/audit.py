"""Judging a file that any tool masked, against its original."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from maskshap.checks import quoted
from maskshap.files.options import Reading
from maskshap.measures.loss import column_losses
from maskshap.risk.assessment import assess
from maskshap.risk.gates import Gates, Judgement, judge
from maskshap.risk.results import Assessment, Finding
from maskshap.risk.stored import with_stored
from maskshap.study.released import DriftOptions, audit_drift
from maskshap.study.results import Study
from maskshap.table import dates
from maskshap.table.column import Column, Kind, Role, Roles
from maskshap.table.describe import describe, holds_numbers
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
        """What `--json` prints. `specs/reference/audit.md` lists the fields."""
        nothing: dict[str, Any] = {"passed": None, "held": [], "failures": [], "caveats": []}
        drift = None
        if self.drift:  # through pandas' own JSON, which writes NaN and infinity as null
            drift = json.loads(self.drift.results.to_json(orient="records", double_precision=15))
        return {
            "format_version": FORMAT_VERSION,
            **(
                {
                    "passed": self.judgement.passed,
                    "held": self.judgement.held,
                    "failures": [*map(asdict, self.judgement.failures)],
                    "caveats": [*map(asdict, self.judgement.caveats)],
                }
                if self.judgement
                else nothing
            ),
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
    labels = tuple(name for name in pair.roles.categorical if name in pair.original)
    columns = describe(pair.original, Roles(categorical=labels))
    found = assess(
        pair.original,
        pair.masked,
        sensitive=pair.roles.sensitive,
        person=pair.roles.person,
        target=pair.roles.target,
        keep=pair.roles.keep,
        columns=columns,
        control=read_control(control, pair.original, reading, note) if control else None,
        paired=False if stored else None,  # a release is shuffled
        k=gates.k,
        rng=drift.seed,
        progress=True,
    )
    if stored:
        found = with_stored(found, stored.assessment)
    if found.unmasked and found.masked_alone:
        note("--sensitive or --keep takes a column that was released on purpose out of linkage.")
    faults = list(pair.faults)
    if found.membership is None:
        note("Inference and membership were not measured: they need a --control.")
        if gates.max_inference is not None:
            faults.append(Finding("not-measured", "--max-inference needs a --control"))
    is_gated = True
    for fault in () if is_gated else faults:
        note(f"Any gate would fail, as {fault.sentence}.")
    judgement = judge(found, gates, faults=faults)
    if roles.drop and not any(fault.code == "drop" for fault in faults):
        judgement = replace(judgement, held=(f"no {quoted(pair.roles.drop)}", *judgement.held))
    return Audit(
        assessment=found,
        loss=_loss(pair, columns, found),
        drift=_drift(pair, found, drift, note) if wants_drift else None,
        gates=gates,
        judgement=judgement if is_gated else None,
    )


def _with_recorded(roles: Roles, record: Record, note: Callable[[str], object]) -> Roles:
    """The roles of the release, for each flag that the audit does not give itself."""
    flags = ("target", "sensitive", "person", "keep", "categorical")
    named = {flag: tuple(record.roles.get(flag, ())) for flag in flags if not getattr(roles, flag)}
    for flag, names in named.items():
        if names:
            note(f"--{flag} is {quoted(names)}, as in the record.")
    return replace(roles, **named)


def _loss(pair: Pair, columns: list[Column], found: Assessment) -> float | None:
    """The mean loss of the counted numbers and dates, and of the categories that were changed."""
    if not found.paired:
        return None

    def counts(column: Column) -> bool:
        if column.name not in found.counted or column.name in found.recoded:
            return False
        if column.is_numeric:
            return holds_numbers(pair.masked[column.name])
        if column.kind == Kind.DATE:  # in another format, they would be read as gaps
            return column.date_format in dates.formats_of(pair.masked[column.name].dropna())
        return column.kind != Kind.TEXT and column.name not in found.unmasked

    masked = [replace(column, role=Role.QUASI) for column in filter(counts, columns)]
    losses = column_losses(pair.original, pair.masked, masked)
    return fmean(losses.values()) if losses else None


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
