"""Judge a file that any tool masked, against its original."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.files.options import Reading
from maskshap.formulas.extras.mixed import Scale, column_loss
from maskshap.risk.compared import Comparison
from maskshap.risk.effort import FULL, Work
from maskshap.risk.frames import compare_frames, with_outsiders
from maskshap.risk.gates import Gates, Judgement, flag, judge
from maskshap.risk.measuring import measure
from maskshap.risk.results import Assessment, Finding
from maskshap.risk.stored import stored_assessment, with_stored
from maskshap.study.audited import audit_drift
from maskshap.study.results import Study
from maskshap.study.settings import StudySettings
from maskshap.table.column import Kind, Roles
from maskshap.workflows.pairing import FilePair, read_control, read_pair
from maskshap.workflows.record import Record, read_record

FORMAT_VERSION = 2  # of `as_dict`


@dataclass(frozen=True)
class Audit:
    judgement: Judgement
    loss: float | None = None  # in percent; None if the rows cannot be paired
    drift: Study | None = None  # None without a target, or if the rows cannot be paired

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints. `specs/reference/audit.md` lists the fields."""
        judgement, drift = self.judgement, None
        if self.drift:  # through pandas' own JSON, which writes NaN and infinity as null
            drift = json.loads(self.drift.results.to_json(orient="records", double_precision=15))
        return {
            "format_version": FORMAT_VERSION,
            "passed": judgement.passed,
            "failures": [asdict(finding) for finding in judgement.failures],
            "caveats": [asdict(finding) for finding in judgement.caveats],
            "held": judgement.held,
            "gates": asdict(judgement.gates),
            "lifted": judgement.gates.lifted,
            "guarantee": judgement.guarantee and asdict(judgement.guarantee),
            "assessment": judgement.assessment.as_dict(),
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
    drift: StudySettings,
    reading: Reading,
    note: Callable[[str], object],
) -> Audit:
    """Measure and judge the masked file. The `record` of its release lends roles and figures."""
    stored = read_record(record, original, masked) if record else None
    asked, wants_drift = gates, bool(roles.target)
    if stored and stored.guarantee:
        return _of_private_release(stored, gates, roles)
    if stored:
        roles, gates = (
            _with_recorded_roles(roles, stored, note),
            _with_recorded_gates(gates, stored),
        )
    gates.check_roles(roles.sensitive)
    pair = read_pair(original, masked, roles, reading, note)
    tables = _compared(pair, stored, note)
    everyone = None
    if control:
        everyone = with_outsiders(tables, read_control(control, pair.original, reading, note))
    work = Work(FULL, checks.generator(drift.seed), progress=True)
    found = measure(tables, gates, work, everyone)
    if stored:
        found = with_stored(found, stored_assessment(stored.assessment))
    if found.unmasked and found.masked_alone and not stored:
        note("--sensitive or --keep takes a column that was released on purpose out of linkage.")

    faults = list(pair.faults)
    if _is_the_original(tables):
        faults.append(Finding("unmasked", "the file is the original itself"))
    if found.membership is None:
        note("Inference and membership were not measured: they need a --control.")
        for gate in ("max_inference", "max_membership"):  # a default limit does not fail the file
            if (limit := getattr(asked, gate)) not in (None, 1):
                faults.append(Finding("not-measured", f"{flag(gate, limit)} needs a --control"))
    judgement = judge(found, gates, faults=faults)
    if roles.drop and not any(fault.code == "drop" for fault in faults):
        judgement = replace(judgement, held=(f"no {quoted(pair.roles.drop)}", *judgement.held))
    study = _drift(pair, tables, found, drift, note) if wants_drift else None
    return Audit(judgement, _loss(tables), study)


def _of_private_release(record: Record, gates: Gates, roles: Roles) -> Audit:
    """The guarantee and the figures of the record, whose checksums have matched."""
    if gates != Gates() or roles != Roles():
        raise InputError(
            "The record is that of a private release, which has a guarantee in place of gates.",
            "Leave out the gates and roles, or leave out --record.",
        )
    return Audit(judge(stored_assessment(record.assessment), gates, guarantee=record.guarantee))


def _with_recorded_roles(roles: Roles, record: Record, note: Callable[[str], object]) -> Roles:
    """The roles of the release, for each flag that the audit does not give itself."""
    flags = ("target", "sensitive", "person", "keep", "categorical")
    named = {each: tuple(record.roles.get(each, ())) for each in flags if not getattr(roles, each)}
    for each, names in named.items():
        if names:
            note(f"--{each} is {quoted(names)}, as in the record.")
    return replace(roles, **named)


def _with_recorded_gates(gates: Gates, record: Record) -> Gates:
    """The gates of the release, for each that the audit does not give itself."""
    given = {name: limit for name, limit in asdict(gates).items() if limit is not None}
    if "max_inference" in given:  # membership follows it
        given.setdefault("max_membership", None)
    return replace(record.gates, **given)


def _compared(pair: FilePair, record: Record | None, note: Callable[[str], object]) -> Comparison:
    if record:  # a release is shuffled
        return compare_frames(pair.original, pair.masked, pair.roles, False, roles_are_decided=True)
    tables = compare_frames(pair.original, pair.masked, pair.roles, None)
    if tables.roles.person and not pair.roles.person:
        note(f"{quoted(tables.roles.person)} repeats, so it was taken as the person.")
    return tables


def _is_the_original(tables: Comparison) -> bool:
    """Whether it has every column and cell of the original, however alike the records are."""
    intact = {column.name for column in tables.columns if column.is_intact}
    return tables.paired and intact >= set(tables.original.names)


def _loss(tables: Comparison) -> float | None:
    """The mean loss of the counted numbers and dates, and of the categories that were changed."""
    losses = []
    for column in tables.counted if tables.paired else ():
        if not column.is_comparable or column.is_recoded:
            continue
        source = tables.original.column(column.name)
        is_category = source.kind == Kind.CATEGORY and not source.is_numeric
        if source.kind == Kind.TEXT or (is_category and column.is_foreseeable):
            continue
        scale = Scale(source.scale if column.nominal or source.ordered else 0)
        losses.append(column_loss(column.before, column.after, scale))
    measured = [loss for loss in losses if loss is not None]
    return fmean(measured) if measured else None


def _drift(
    pair: FilePair,
    tables: Comparison,
    found: Assessment,
    settings: StudySettings,
    note: Callable[[str], object],
) -> Study | None:
    if not tables.paired:
        note("Drift was not measured: it needs the rows in the original's order.")
        return None
    if found.recoded:
        note(f"Drift was not measured: it needs values, and {quoted(found.recoded, 5)} is recoded.")
        return None
    settings = replace(settings, target=list(pair.roles.target))
    study = audit_drift(pair.original, pair.masked, settings, progress=True)
    for sentence in study.notes:
        note(sentence)
    return study
