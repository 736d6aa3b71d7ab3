"""Measure the same releases with `assess` and with its peers, and write README.md."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd

from maskshap import assess
from validation.datasets import Unavailable
from validation.pages import render
from validation.risk.releases import ROWS, Split, for_classes, for_inference, splits

HERE = Path(__file__).parent
EQUAL = 1e-12  # t is a sum of a few dozen shares
LEAST_CORRELATION = 0.8


@click.command()
@click.option("--pycanon", required=True, metavar="PYTHON", help="A Python that has pycanon.")
@click.option("--anonymeter", required=True, metavar="PYTHON", help="One that has anonymeter.")
def main(pycanon: str, anonymeter: str) -> None:
    """Exit with 1 if k, l or t differ from pycanon's, or inference ranks unlike anonymeter's."""
    try:
        tables = list(splits())
    except Unavailable as error:
        raise click.ClickException(str(error)) from None
    classes = [of_classes(split, pycanon) for split in tables]
    inferences = [of_inference(split, anonymeter) for split in tables]
    passed = all(each["difference"] <= EQUAL for each in classes) and all(
        each["correlation"] >= LEAST_CORRELATION for each in inferences
    )
    page = render(
        HERE / "page.md.jinja",
        classes=classes,
        inferences=inferences,
        passed=passed,
        rows=ROWS,
        least=LEAST_CORRELATION,
    )
    (HERE / "README.md").write_text(page, encoding="utf-8")
    click.echo(page)
    raise SystemExit(0 if passed else 1)


def of_classes(split: Split, python: str) -> dict[str, Any]:
    releases = for_classes(split)
    peer = ask(python, "pycanon", split, releases)
    found = [assess(split.original, table, sensitive=split.secret) for table in releases.values()]
    ours = pd.DataFrame(
        [(each.smallest_class, each.diversity, each.closeness) for each in found],
        index=pd.Index(releases, name="release"),
        columns=["k", "l", "t"],
    )
    difference = np.abs(ours.to_numpy() - peer["figures"]).max()
    return {"split": split, "version": peer["version"], "table": ours, "difference": difference}


def of_inference(split: Split, python: str) -> dict[str, Any]:
    releases = for_inference(split)
    peer = ask(python, "anonymeter", split, releases)
    found = [
        assess(split.original, table, sensitive=split.secret, control=split.control, paired=False)
        for table in releases.values()
    ]
    both = pd.DataFrame(
        {"`assess`": [each.inference for each in found], "anonymeter": np.ravel(peer["figures"])},
        index=pd.Index(releases, name="release"),
    )
    return {
        "split": split,
        "version": peer["version"],
        "table": both.sort_values("anonymeter", ascending=False),
        "correlation": both.corr("spearman").iloc[0, 1],
        "most_below": max(both.diff(axis=1)["anonymeter"].max(), 0.0),
    }


def ask(python: str, library: str, split: Split, releases: dict[str, pd.DataFrame]) -> Any:
    """What peers.py prints for these releases."""
    files = {f"released-{n:02}": table for n, table in enumerate(releases.values())}
    with TemporaryDirectory() as folder:
        for name, table in (files | {"original": split.original, "control": split.control}).items():
            table.to_csv(Path(folder) / f"{name}.csv", index=False)
        words = [python, str(HERE / "peers.py"), library, folder, split.secret]
        return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)
