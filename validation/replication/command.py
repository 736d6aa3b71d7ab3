"""The command: run, judge, print, write, and hold the verdicts to the record."""

import shutil
import sys
from itertools import chain
from pathlib import Path

import click
import pandas as pd

from maskshap import InputError
from validation import datasets, pages
from validation.replication import figures, findings, page, record
from validation.replication.runs import run_all

HOME = Path(__file__).parents[1]
RECORD = HOME / "verdicts.json"


@click.command()
@click.option("--quick", is_flag=True, help="Two seeds, a thinner grid, and no page.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/validation",
    show_default=True,
    help="The folder for the figures and the CSV files.",
)
@click.option("--jobs", type=click.IntRange(1), default=2, show_default=True, help="Processes.")
@click.option("--resume", is_flag=True, help="Keep the runs that OUT already holds.")
@click.option("--record", "recording", is_flag=True, help="Make this run the recorded one.")
def main(quick: bool, out: Path, jobs: int, resume: bool, recording: bool) -> None:
    """Replicate both papers. Exit with 1 if a verdict is not the recorded one."""
    form = "quick" if quick else "full"
    try:
        found, missing = datasets.load_all()
        for note in missing:
            click.echo(note, err=True)
        if recording and missing:
            raise InputError("--record needs every data set. Get them, or drop --record.")
        results = run_all(found, form, out / "runs", jobs=jobs, resume=resume)
        tables = findings.tables(results)
        _print(tables)
        _write(out, tables, found, quick)
        if not quick and not missing:
            page.write(out, tables, found)
        if recording:
            _record(out, tables["checks"], form)
        changes = record.changes(tables["checks"], RECORD, form)
    except (InputError, OSError) as error:
        raise click.UsageError(str(error)) from None
    click.echo(f"\nFigures and CSV files are in {out}.")
    click.echo("\n".join(changes) or "Every verdict that could be reached is the recorded one.")
    sys.exit(1 if changes else 0)


def _print(tables: dict[str, pd.DataFrame]) -> None:
    table = findings.side_by_side(tables["verdicts"])
    click.echo(pages.table(table, tablefmt="simple", maxcolwidths=[None, 40, None, None, None]))
    for mark, meaning in findings.MARKS.items():
        click.echo(f"{mark} {meaning}")
    click.echo("\n" + pages.table(findings.counts(tables["verdicts"]), tablefmt="simple"))


def _write(
    out: Path, tables: dict[str, pd.DataFrame], found: dict[str, datasets.Dataset], quick: bool
) -> None:
    for name, table in tables.items():
        table.to_csv(out / f"{name}.csv", index=False)
    drawn = figures.headlines(tables["results"])
    if not quick:
        drawn = chain(drawn, figures.curves(tables["results"]), figures.explanations(found))
    (out / "figures").mkdir(exist_ok=True)
    for name, figure in drawn:
        figure.savefig(out / "figures" / f"{name.replace(' ', '-')}.png")


def _record(out: Path, checks: pd.DataFrame, form: str) -> None:
    record.write(checks, RECORD, form)
    if form == "full":
        (HOME / "figures").mkdir(exist_ok=True)
        for file in page.files(out):
            shutil.copyfile(out / file, HOME / file)
