"""`maskshap study`."""

import sys
from typing import Any

import click

from maskshap.cli.reading import note, reading_options
from maskshap.cli.roles import gate_options, role_options
from maskshap.explaining import GAMES
from maskshap.files.options import Reading
from maskshap.maskings.registry import MASKINGS
from maskshap.models import BOOSTERS, MODELS
from maskshap.report.terminal import summary
from maskshap.report.text import printable
from maskshap.risk.gates import MAX_INFERENCE, MAX_LINKAGE
from maskshap.study.options import MOST_ROWS, Machines, Options
from maskshap.study.results import Study
from maskshap.study.targets import TASKS
from maskshap.workflows.study import Listener, folder_of, study_table
from maskshap.workflows.study_folder import FILES


@click.command("study")
@click.argument("data", default="diabetes")
@role_options("target", "sensitive", "person", "categorical", "drop")
@click.option("--weight", metavar="COL", help="A column of sample weights.")
@click.option(
    "--categories/--no-categories",
    default=None,
    help="Study categories and dates too. On, unless every --mask is for numbers alone.",
)
@click.option("--task", type=click.Choice(TASKS), help="By default, the target's values decide.")
@click.option(
    "--mask",
    multiple=True,
    metavar="NAME[:VALUES]",
    help=f"Settings to try, such as mdav:3,5,10. Repeatable. Of {', '.join(MASKINGS)}; by default "
    "all that suit the table.",
)
@click.option("--mask-target", is_flag=True, help="Mask the target along with the features.")
@click.option(
    "--model",
    multiple=True,
    metavar="NAME",
    help=f"One of {', '.join(MODELS)}; or {' or '.join(BOOSTERS)}, if installed. Repeatable. By "
    "default linear and forest.",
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
@click.option(
    "--rows", default=MOST_ROWS, show_default=True, help="Study a sample of a longer table."
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same results.")
@gate_options(max_linkage=MAX_LINKAGE, max_inference=MAX_INFERENCE)
@click.option("--jobs", default=-1, help="Processes to use. By default, -1: one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--out", metavar="DIR", help=f"Write {', '.join(FILES)} there.")
@click.option("--force", is_flag=True, help="Replace a study that --out already holds.")
@click.option("--resume", is_flag=True, help="Continue the study that --out holds.")
@reading_options
def command(
    data: str,
    jobs: int,
    scheduler: str | None,
    out: str | None,
    force: bool,
    resume: bool,
    reading: Reading,
    **options: Any,  # the fields of `Options`
) -> None:
    """Find the masking that keeps a table both safe and explainable.

    DATA is a file, or one of the bundled tables: diabetes (the default) or iris.
    """

    def show(study: Study) -> None:
        click.echo(summary(study, sys.stdout.encoding or "utf-8"))

    def written(study: Study, files: list[str]) -> None:
        is_whole = study.complete and len(files) == len(FILES)
        rest = "" if is_whole else " Add --resume to continue it."
        click.echo(f"Wrote {', '.join(files)} into {printable(out)}.{rest}", err=True)

    machines = Machines(jobs, scheduler, progress=True)
    folder, listener = folder_of(out, force, resume), Listener(note, show, written)
    study_table(data, reading, Options(**options), machines, folder, listener)
