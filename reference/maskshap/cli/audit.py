"""`maskshap audit`."""

from pathlib import Path
from typing import Any

import click

from maskshap.checks import InputError
from maskshap.cli.reading import note, reading_options
from maskshap.columns import Roles
from maskshap.explaining import GAMES
from maskshap.models import MODELS
from maskshap.report.exposure import describe, verdict
from maskshap.report.terminal import drift_table
from maskshap.risk.gates import Gates
from maskshap.study.released import DriftOptions
from maskshap.tables.options import Reading
from maskshap.workflows.audit import audit_files


@click.command("audit")
@click.argument("original", type=Path)
@click.argument("masked", type=Path)
@click.option("--k", type=click.IntRange(min=1), help="Fail if a class has fewer rows.")
@click.option(
    "--max-linkage",
    type=click.FloatRange(0, 1),
    help="Fail if a larger share of the rows can be linked.",
)
@click.option("--keep", multiple=True, metavar="COL", help="A column released on purpose.")
@click.option("--drop", multiple=True, metavar="COL", help="Fail if MASKED holds this column.")
@click.option("--target", multiple=True, metavar="COL", help="Measure drift in predicting this.")
@click.option("--model", multiple=True, metavar="NAME", help=f"One of {', '.join(MODELS)}.")
@click.option("--game", type=click.Choice(GAMES), help="What stands for a missing feature.")
@click.option("--repeats", type=int, help="How many random splits.  [default: 5]")
@click.option("--seed", type=int, help="The same seed gives the same drift.  [default: 0]")
@reading_options
def command(
    original: Path,
    masked: Path,
    k: int | None,
    max_linkage: float | None,
    keep: tuple[str, ...],
    drop: tuple[str, ...],
    target: tuple[str, ...],
    reading: Reading,
    **drift: Any,
) -> None:
    """Measure a file that any tool masked against its original.

    Every column of MASKED counts, but for those named by --keep and an unchanged --target.
    With --k, --max-linkage or --drop, the exit status is 1 if the file falls short.
    """
    drift = {name: value for name, value in drift.items() if value not in (None, ())}
    if drift and not target:
        raise InputError(f"--{next(iter(drift))} has no effect without --target. Name a target.")
    audit = audit_files(
        original,
        masked,
        roles=Roles(target=target, keep=keep, drop=drop),
        gates=Gates(k=k, max_linkage=max_linkage),
        control=None,
        record=None,
        drift=DriftOptions(**drift),
        reading=reading,
        note=note,
    )
    click.echo(describe(audit.assessment, audit.loss))
    if audit.drift:
        click.echo(f"\n{drift_table(audit.drift)}")
    if audit.judgement:
        click.echo(f"\n{verdict(audit.judgement)}")
        raise SystemExit(0 if audit.judgement.passed else 1)
