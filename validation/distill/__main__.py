"""python -m validation.distill"""

from pathlib import Path

import click

from maskshap import InputError
from validation import datasets, pages
from validation.distill import picture, stages, summary

HERE = Path(__file__).parent


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/distill",
    show_default=True,
    help="The folder for the results. Cells that it already holds are not run again.",
)
@click.option("--record", is_flag=True, help="Rewrite the pages in validation/distill too.")
def main(out: Path, record: bool) -> None:
    """Measure distillation against the bootstrap, MDAV and synthetic data, and attack it."""
    try:
        results = {stage: stages.results_of(stage, out) for stage in stages.STAGES}
    except (InputError, datasets.Unavailable, OSError) as error:
        raise click.UsageError(str(error)) from None
    for stage in ("targets", "mending"):
        if failed := set(results[stage]["problem"].dropna()):
            raise click.ClickException(f"Some trials in {out / stage} failed: {min(failed)}")

    points = picture.points(results["targets"], results["families"])
    context = summary.of_targets(results["targets"]) | summary.of_attack(results["attack"])
    context |= summary.of_mending(results["mending"])
    context |= {"points": points, "cost": results["cost"]}
    for folder in (out, HERE) if record else (out,):
        picture.draw(points, folder / "families.png")
        for name in ("README.md", "cells.md"):
            page = pages.render(HERE / f"{name}.jinja", **context)
            (folder / name).write_text(page, encoding="utf-8")
    click.echo(f"Wrote {out / 'README.md'}.")


if __name__ == "__main__":
    main()
