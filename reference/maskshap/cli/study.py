"""`maskshap study`."""

import click

from maskshap.cli.reading import note, reading_options
from maskshap.columns import Roles
from maskshap.explaining import GAMES
from maskshap.maskings.registry import MASKINGS
from maskshap.models import MODELS
from maskshap.report.terminal import summary
from maskshap.report.text import printable
from maskshap.study.data import TASKS
from maskshap.study.options import Machines, Options
from maskshap.study.results import Study
from maskshap.study.run import Interrupted
from maskshap.tables.options import Reading
from maskshap.workflows.study import FILES, study_table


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
def command(
    data: str,
    target: tuple[str, ...],
    drop: tuple[str, ...],
    task: str | None,
    mask: tuple[str, ...],
    model: tuple[str, ...],
    game: str,
    samples: int | None,
    repeats: int,
    seed: int,
    mask_target: bool,
    max_linkage: float,
    jobs: int,
    scheduler: str | None,
    out: str | None,
    force: bool,
    reading: Reading,
) -> None:
    """Find the masking that keeps a table both safe and explainable.

    DATA is a CSV, text or xlsx file, or one of the bundled tables: diabetes (the default) or iris.
    """
    roles = Roles(target=target, drop=drop)
    options = Options(
        roles, task, mask, model, game, samples, repeats, seed, mask_target, max_linkage
    )
    machines = Machines(jobs, scheduler, progress=True)
    try:
        study = study_table(data, reading, options, machines, out=out, force=force)
    except Interrupted as stop:
        _show(stop.study, out)
        raise
    _show(study, out)


def _show(study: Study, out: str | None) -> None:
    for sentence in study.notes:
        note(sentence)
    click.echo(summary(study))
    if out is not None:
        click.echo(f"Wrote {', '.join(FILES)} into {printable(out)}.", err=True)
