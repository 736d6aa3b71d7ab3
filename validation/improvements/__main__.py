"""python -m validation.improvements"""

from collections.abc import Sequence
from pathlib import Path

import click
import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from maskshap import InputError
from maskshap.models import MODELS
from validation import datasets, pages
from validation.improvements import experiment, summary
from validation.improvements.experiment import BASELINE, HELD_OUT, METHODS, TREES, TUNING
from validation.improvements.ideas import IDEAS
from validation.replication.treatments import Setting

HERE = Path(__file__).parent


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/improvements",
    show_default=True,
    help="The folder for the results.",
)
@click.option("--jobs", type=click.IntRange(1), default=2, show_default=True, help="Processes.")
@click.option("--resume", is_flag=True, help="Keep the stages that OUT already holds.")
@click.option("--record", is_flag=True, help="Rewrite validation/improvements/README.md too.")
def main(out: Path, jobs: int, resume: bool, record: bool) -> None:
    """Measure refined-mdav, restored-mdav and two ideas for tree models against MDAV."""
    try:
        found = {name: datasets.load(name) for name in TUNING + HELD_OUT}
        out.mkdir(parents=True, exist_ok=True)
    except (InputError, datasets.Unavailable, OSError) as error:
        raise click.UsageError(str(error)) from None

    def stage(
        name: str,
        names: Sequence[str],
        targets: Sequence[str],
        settings: Sequence[Setting],
        models: Sequence[str],
    ) -> pd.DataFrame:
        path = out / f"{name}.csv"
        if not (resume and path.exists()):
            tasks = [
                delayed(experiment.run)(found[data], target, seed, settings, models)
                for data in names
                for target in targets
                for seed in range(experiment.SEEDS)
            ]
            done = Parallel(jobs, return_as="generator")(tasks)
            pd.concat(tqdm(done, name, len(tasks), disable=None)).to_csv(path, index=False)
        return pd.read_csv(path)

    methods = stage("methods", list(found), ("kept", "masked"), BASELINE + METHODS, MODELS)
    baseline = methods[methods["masking"] == "mdav"]
    knobs = [Setting(idea, knob) for idea, (_, values) in IDEAS.items() for knob in values]
    tuning = stage("tuning", TUNING, ["kept"], [Setting("none"), *knobs], TREES)
    chosen = experiment.best_knobs(experiment.gains(pd.concat([baseline, tuning])))
    held_out = stage("held-out", HELD_OUT, ["kept"], [Setting("none"), *chosen], TREES)

    ideas = experiment.gains(pd.concat([baseline, tuning, held_out]))
    tables = summary.of_methods(methods) | summary.of_ideas(ideas, chosen)
    page = pages.render(HERE / "page.md.jinja", **tables)
    for folder in (out, HERE) if record else (out,):
        (folder / "README.md").write_text(page, encoding="utf-8")
    click.echo(page)


if __name__ == "__main__":
    main()
