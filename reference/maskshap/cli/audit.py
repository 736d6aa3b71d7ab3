"""`maskshap audit`."""

import json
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
from maskshap.risk.gates import Gates
from maskshap.study.released import DriftOptions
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
    --keep, and an unchanged --target. Inference and membership need a --control. No gate has a
    default limit. With a gate or --drop, the exit status is 1 if the file falls short.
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
        drift=DriftOptions(**drift),
        reading=reading,
        note=note,
    )
    click.echo(json.dumps(audit.as_dict(), indent=2) if as_json else _in_words(audit))
    if audit.judgement and not audit.judgement.passed:
        raise SystemExit(1)


def _in_words(audit: Audit) -> str:
    parts = [describe(audit.assessment, audit.loss)]
    if audit.drift:
        parts.append(drift_table(audit.drift))
    if audit.judgement:
        parts.append(verdict(audit.judgement))
    return "\n\n".join(parts)
