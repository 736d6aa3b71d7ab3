"""Generated Markdown pages."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined
from tabulate import tabulate


def render(template: Path, **context: Any) -> str:
    """The template filled in. It may use `versions`, and the filters `table` and `number`."""
    environment = Environment(
        undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True
    )
    environment.filters.update(table=table, number=number)
    names = ("maskshap", "numpy", "scikit-learn")
    versions = ", ".join(f"{name} {version(name)}" for name in names)
    page = environment.from_string(template.read_text(encoding="utf-8"))
    return page.render(context, versions=versions)


def table(frame: pd.DataFrame, tablefmt: str = "github", **layout: Any) -> str:
    """A table, with its index if that has a name."""
    shown = frame.reset_index(drop=frame.index.names == [None])
    cells = [
        [number(c) if isinstance(c, float) else c for c in row]
        for row in shown.astype(object).to_numpy()
    ]
    return tabulate(cells, list(shown.columns), tablefmt, disable_numparse=True, **layout)


def number(value: float) -> str:
    """Two decimals, fewer for large values, and more where two would show a small one as 0."""
    if pd.isna(value):
        return "–"
    size = abs(value)
    decimals = 0 if size >= 100 else 1 if size >= 10 else 3 if 0 < size < 0.02 else 2
    return f"{value:,.{decimals}f}".replace("-", "−").replace("inf", "∞")
