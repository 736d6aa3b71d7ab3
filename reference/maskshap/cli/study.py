"""`maskshap study`."""

from typing import Any

import click

from maskshap.checks import InputError
from maskshap.cli.reading import note, reading_flags, reading_options
from maskshap.explaining import GAMES
from maskshap.models import MODELS
from maskshap.report.terminal import summary
from maskshap.report.text import printable
from maskshap.study.data import BUNDLED, TASKS
from maskshap.study.registry import MASKINGS
from maskshap.study.results import Study
from maskshap.study.run import Interrupted
from maskshap.studying import FILES, run_study
from maskshap.tables import read_table


@click.command("study")
@click.argument("data", default="diabetes")
@click.option("--target", multiple=True, metavar="COL", help="A column to predict. Repeatable.")
@click.option("--drop", multiple=True, metavar="COL", help="A column to leave out. Repeatable.")
@click.option("--task", type=click.Choice(TASKS), help="By default, the target's values decide.")
@click.option(
    "--mask",
    multiple=True,
    metavar="NAME[:VALUES]",
    help=f"Settings to try, such as mdav:3,5,10. Repeatable. Default: {', '.join(MASKINGS)}.",
)
@click.option(
    "--model",
    multiple=True,
    metavar="NAME",
    help=f"One of {', '.join(MODELS)}. Repeatable. By default linear and forest.",
)
@click.option(
    "--game",
    type=click.Choice(GAMES),
    default="baseline",
    show_default=True,
    help="What stands for a missing feature. tree_path needs a tree model.",
)
@click.option("--samples", type=int, help="Estimate Shapley values from this many coalitions.")
@click.option("--repeats", default=5, show_default=True, help="How many random splits.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same results.")
@click.option("--mask-target", is_flag=True, help="Mask the target along with the features.")
@click.option(
    "--max-linkage",
    default=0.2,
    show_default=True,
    help="The largest share of linkable rows that the advice accepts.",
)
@click.option("--jobs", default=1, show_default=True, help="Processes to use; -1 for all cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--out", metavar="DIR", help=f"Write {', '.join(FILES)} there.")
@click.option("--force", is_flag=True, help="Replace a study that --out already holds.")
@reading_options
def command(data: str, reading: dict[str, Any], target: tuple[str, ...], **options: Any) -> None:
    """Find the masking that keeps a table both safe and explainable.

    DATA is a CSV, text or xlsx file, or one of the bundled tables: diabetes (the default) or iris.
    """
    table: Any = data
    if data not in BUNDLED:
        table = read_table(data, **reading)
        table.attrs |= {"path": data, "reading_flags": reading_flags(reading)}
    elif reading:
        raise InputError(f"--{next(iter(reading))} has no effect on {data}. Leave it out.")
    try:
        study = run_study(table, target=target or None, progress=True, **options)
    except Interrupted as stop:
        _show(stop.study, options["out"])
        raise
    _show(study, options["out"])


def _show(study: Study, out: str | None) -> None:
    for sentence in study.notes:
        note(sentence)
    click.echo(summary(study))
    if out is not None:
        click.echo(f"Wrote {', '.join(FILES)} into {printable(out)}.", err=True)
