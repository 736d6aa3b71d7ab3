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
from maskshap.risk.gates import Gates
from maskshap.study.plan import make_plan
from maskshap.study.results import Study
from maskshap.study.settings import MOST_ROWS, TASKS, StudySettings
from maskshap.study.workers import Machines
from maskshap.table.column import Roles
from maskshap.workflows.study import Listener, carry_out, folder_of, read_source
from maskshap.workflows.study_folder import FILES


@click.command("study")
@click.argument("data", default="diabetes")
@role_options("target", "sensitive", "person", "categorical", "keep", "drop")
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
    "--all-repeats",
    is_flag=True,
    help="Repeat the default settings that the first split rules out, too.",
)
@click.option(
    "--rows", default=MOST_ROWS, show_default=True, help="Study a sample of a longer table."
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same results.")
@gate_options()
@click.option("--jobs", default=-1, help="Processes to use. By default, -1: one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--out", metavar="DIR", help=f"Write {', '.join(FILES)} there.")
@click.option("--force", is_flag=True, help="Replace a study that --out already holds.")
@click.option("--resume", is_flag=True, help="Keep a finished study in --out, and draw it again.")
@reading_options
def command(
    data: str,
    roles: Roles,
    gates: Gates,
    mask: tuple[str, ...],
    model: tuple[str, ...],
    jobs: int,
    scheduler: str | None,
    out: str | None,
    force: bool,
    resume: bool,
    reading: Reading,
    **options: Any,  # the other fields of `StudySettings`
) -> None:
    """Find the masking that keeps a table both safe and explainable.

    DATA is a file, or one of the bundled tables: diabetes (the default) or iris.
    """

    def show(study: Study) -> None:
        click.echo(summary(study, sys.stdout.encoding or "utf-8"))

    def written(study: Study, files: list[str]) -> None:
        is_whole = study.complete and len(files) == len(FILES)
        rest = "" if is_whole else " Run the same command again to finish it."
        click.echo(f"Wrote {', '.join(files)} into {printable(out)}.{rest}", err=True)

    folder = folder_of(out, force, resume)
    settings = StudySettings(mask=list(mask), model=list(model), **options)
    settings = settings.with_roles(roles).with_gates(gates)
    plan = make_plan(*read_source(data, reading, settings, progress=True))
    carry_out(plan, Machines(jobs, scheduler, progress=True), folder, Listener(note, show, written))
