"""python -m validation.private"""

import shutil
from itertools import product
from pathlib import Path

import click
import pandas as pd

from maskshap import InputError
from validation import datasets, pages
from validation.private import peers, picture, summary, tables, trials

HERE = Path(__file__).parent


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/private",
    show_default=True,
    help="The folder for the results. What it already holds is not run again.",
)
@click.option("--splits", type=click.IntRange(0), default=tables.SPLITS, show_default=True)
@click.option("--peer", "chosen", type=click.Choice(trials.PEERS), multiple=True, help="Race it.")
@click.option("--peer-python", type=click.Path(exists=True), help="A Python that has dpmm.")
@click.option("--peer-splits", type=click.IntRange(1), default=1, show_default=True)
@click.option("--peer-seconds", type=click.IntRange(1), default=3600, help="CPU time for each run.")
@click.option("--record", is_flag=True, help="Rewrite the page in validation/private too.")
def main(
    out: Path,
    splits: int,
    chosen: tuple[str, ...],
    peer_python: str | None,
    peer_splits: int,
    peer_seconds: int,
    record: bool,
) -> None:
    """Measure the private release against MDAV, the bootstrap and other private methods."""
    if chosen and not peer_python:
        raise click.UsageError("--peer needs --peer-python, a Python in which dpmm is installed.")
    results = out / "results.csv"
    try:
        out.mkdir(parents=True, exist_ok=True)
        for split, table, method in product(range(peer_splits), tables.TABLES, chosen):
            run = peers.PeerRun(method, 1, table, split)
            peers.synthesise(run, out / "peers", Path(str(peer_python)), peer_seconds)
        for measured in trials.run(trials.all_trials(out / "peers", splits), results):
            click.echo(measured, err=True)
        context = summary.context(pd.read_csv(results))
    except (InputError, datasets.Unavailable, OSError) as error:
        raise click.UsageError(str(error)) from None

    picture.draw(context["first"], out / "epsilon.png")
    page = pages.render(HERE / "README.md.jinja", **context)
    (out / "README.md").write_text(page, encoding="utf-8")
    for name in ("README.md", "epsilon.png", "results.csv") if record else ():
        shutil.copyfile(out / name, HERE / name)
    click.echo(f"Wrote {out / 'README.md'}.")


if __name__ == "__main__":
    main()
