"""python -m validation.explanations"""

from pathlib import Path

import click
import pandas as pd

from maskshap import InputError
from validation import datasets, pages
from validation.explanations import experiment
from validation.explanations.experiment import SIZES, TREATMENTS

HERE = Path(__file__).parent
REPEATS = 5
OF_REASONS = ["same class", "ρ", "same reason", "overlap", "size"]


def page(results: pd.DataFrame) -> str:
    def by_size(model: str) -> pd.DataFrame:
        rho = results[results["model"] == model].groupby(["treatment", "rows"])["ρ"]
        cells = rho.mean().map(pages.number) + " ± " + rho.sem().map("{:.2f}".format)
        return cells.unstack().loc[list(TREATMENTS)].rename(columns="{:,} rows".format)

    trees = results[results["model"] == "tree"]
    reasons = trees.groupby(["rows", "treatment"], sort=False)[OF_REASONS].mean()
    return pages.render(
        HERE / "page.md.jinja",
        by_size=by_size,
        rho=results.groupby(["model", "treatment", "rows"])["ρ"].mean(),
        reasons=reasons,
        size_before=trees.groupby("rows")["size before"].mean(),
        repeats=REPEATS,
        credit=datasets.ADULT.credit,
    )


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/explanations",
    show_default=True,
    help="The folder for the results.",
)
@click.option("--resume", is_flag=True, help="Keep the results that OUT already holds.")
@click.option("--record", is_flag=True, help="Rewrite validation/explanations/README.md too.")
def main(out: Path, resume: bool, record: bool) -> None:
    """Measure whether explanations survive masking better in larger files, and if reasons do."""
    path = out / "results.csv"
    try:
        out.mkdir(parents=True, exist_ok=True)
        if not (resume and path.exists()):
            experiment.run(*experiment.adult(), SIZES, REPEATS).to_csv(path, index=False)
    except (InputError, datasets.Unavailable, OSError) as error:
        raise click.UsageError(str(error)) from None
    text = page(pd.read_csv(path))
    for folder in (out, HERE) if record else (out,):
        (folder / "README.md").write_text(text, encoding="utf-8")
    click.echo(f"Wrote {out / 'README.md'}.")


if __name__ == "__main__":
    main()
