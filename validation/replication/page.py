"""The generated pages. Their words are in templates/, and every figure in them is computed."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from validation import pages
from validation.datasets import SOURCES, Dataset
from validation.pages import number
from validation.replication import findings, probes
from validation.replication.rules import FLOORS
from validation.replication.statistics import mean, pick

TEMPLATES = Path(__file__).parent / "templates"
PAGES = ("README.md", "checks.md")


def write(out: Path, tables: dict[str, pd.DataFrame], found: dict[str, Dataset]) -> None:
    results = tables["results"]
    context: dict[str, Any] = {
        **{name.replace("-", "_"): table for name, table in tables.items()},
        "findings": findings,
        "probes": probes,
        "found": found,
        "sources": SOURCES,
        "runs": partial(pick, results),
        "mean": lambda measure, **where: number(mean(measure, **where)(results)),
        "check": partial(_statistic, tables["checks"]),
        "rows_of": partial(_rows_of, tables["checks"]),
    }
    for name in PAGES:
        text = pages.render(TEMPLATES / f"{name}.jinja", **context)
        (out / name).write_text(text, encoding="utf-8")


def files(out: Path) -> list[str]:
    """The pages, and the figures that they show."""
    text = (out / "README.md").read_text(encoding="utf-8")
    return [*PAGES, *re.findall(r"\]\((figures/.+?)\)", text)]


def _statistic(
    checks: pd.DataFrame, claim: int, words: str, protocol: str = "printed", column: str = "mean"
) -> str:
    """A figure of the one check of a claim that has these words."""
    own = pick(checks, claim=claim, protocol=protocol)
    (value,) = own[own["check"].str.contains(words, regex=False)][column]
    return number(value)


def _rows_of(checks: pd.DataFrame, claim: int) -> pd.DataFrame:
    own = pick(checks, claim=claim)
    marks = own["shuffled_too"].map({True: " †", False: ""}) + own["borderline"].map(
        {True: " ~", False: ""}
    )
    shown = own.assign(
        outcome=own["outcome"] + marks,
        interval=own["low"].map(number) + " to " + own["high"].map(number),
        check=pd.Categorical(own["check"], own["check"].unique()),
    )
    columns = ["check", "rule", "protocol", "mean", "interval", *FLOORS, "outcome"]
    return shown.sort_values("check", kind="stable")[columns]
