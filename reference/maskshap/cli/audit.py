"""`maskshap audit`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from maskshap.checks import InputError
from maskshap.cli.reading import note, reading_options
from maskshap.cli.roles import ROLES, gate_options, role_options
from maskshap.explaining import GAMES
from maskshap.files.options import Reading
from maskshap.models import MODELS
from maskshap.report.exposure import describe, verdict
from maskshap.report.terminal import drift_table
from maskshap.risk.gates import Gates, Judgement
from maskshap.risk.results import Basis
from maskshap.study.settings import StudySettings
from maskshap.table.column import Roles
from maskshap.workflows.audit import Audit, audit_files


@click.command("audit")
@click.argument("original", type=Path)
@click.argument("masked", type=Path)
@role_options(
    *ROLES,
    target="A column that a model will predict. Its drift is measured too.",
    drop="Fail if MASKED holds this column.",
)
@gate_options()
@click.option("--control", type=Path, metavar="FILE", help="Records that were never masked.")
@click.option("--record", type=Path, metavar="FILE", help="The record that release wrote.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--model", multiple=True, metavar="NAME", help=f"One of {', '.join(MODELS)}.")
@click.option("--game", type=click.Choice(GAMES), help="What stands for a missing feature.")
@click.option("--repeats", type=int, help="How many random splits.  [default: 5]")
@click.option("--seed", type=int, help="The same seed gives the same drift.  [default: 0]")
@reading_options
def command(
    original: Path,
    masked: Path,
    roles: Roles,
    gates: Gates,
    control: Path | None,
    record: Path | None,
    as_json: bool,
    reading: Reading,
    **drift: Any,
) -> None:
    """Measure a file that any tool masked against its original.

    An attacker is taken to know every column of MASKED, but for those named by --sensitive or
    --keep, and an unchanged --target. The gates have the default limits of release, and the
    exit status is 1 if one fails. Inference and membership need a --control or a --record.
    """
    drift = {name: value for name, value in drift.items() if value not in (None, ())}
    if drift and not roles.target:
        raise InputError(f"--{next(iter(drift))} has no effect without --target. Name a target.")
    audit = audit_files(
        original,
        masked,
        roles=roles,
        gates=gates,
        control=control,
        record=record,
        drift=replace(StudySettings(**drift), model=list(drift.get("model", ()))),
        reading=reading,
        note=note,
    )
    click.echo(json.dumps(audit.as_dict(), indent=2) if as_json else _in_words(audit))
    if not audit.judgement.passed:
        raise SystemExit(1)


def _in_words(audit: Audit) -> str:
    figures = describe(audit.judgement.assessment, audit.loss)
    drift = [drift_table(audit.drift)] if audit.drift else []
    return "\n\n".join([figures, *drift, verdict(audit.judgement, _next_step(audit.judgement))])


def _next_step(judgement: Judgement) -> str:
    """What to do about what failed, or was not measured."""
    found, codes = judgement.assessment, {failure.code for failure in judgement.failures}
    if codes == {"linkage"} and found.basis == Basis.BOUND:
        return (
            "Audit the file before its rows are shuffled, or pass the --record of its release. "
            "If it is wholly synthetic, pass a --control and --max-linkage 1."
        )
    if codes and codes <= {"drop", "not-judged", "order", "not-measured"}:
        return "Do not hand this file over yet. Mend what is named above, and audit it again."
    if codes:
        return "Do not hand this file over. maskshap study finds a masking that passes."
    if found.membership is None and "max_membership" in judgement.gates.in_force():
        return "Before you hand it over, audit it with a --control: records that were never masked."
    return ""
