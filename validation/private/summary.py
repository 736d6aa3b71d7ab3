"""The tables of the page, from the file of results."""

from typing import Any

import pandas as pd

from validation.private import tables
from validation.private.trials import (
    ALL_ROWS,
    AT_EVERY_SIZE,
    EBM,
    MDAV,
    ON_EVERY_SPLIT,
    OURS,
    PEERS,
)

MORE_ROWS = ON_EVERY_SPLIT[-1]
BEST_AIM = "the best AIM"


def by_table(runs: pd.DataFrame, measure: str, methods: list[str]) -> pd.DataFrame:
    """A row for each method and a column for each table: the mean over splits and models."""
    means = runs.pivot_table(measure, "method", "table")
    return means.reindex(index=methods, columns=list(tables.TABLES)).dropna(how="all")


def with_mean(means: pd.DataFrame) -> pd.DataFrame:
    """A method that lacks a table has no mean."""
    return means.assign(
        **{"held out": means[list(tables.HELD_OUT)].mean(axis=1, skipna=False)},
        mean=means.mean(axis=1, skipna=False),
    )


def first_split(results: pd.DataFrame) -> pd.DataFrame:
    """The split on which every method ran, with the AIM that agreed best on each table."""
    runs = results[(results["size"] == ALL_ROWS) & (results["split"] == 0)]
    aim = runs[runs["method"].str.endswith("AIM")]
    best = aim.groupby(["table", "method"])["agreement"].mean().groupby("table").idxmax()
    chosen = aim[pd.MultiIndex.from_frame(aim[["table", "method"]]).isin(best)]
    return pd.concat([runs, chosen.assign(method=BEST_AIM)])


def context(results: pd.DataFrame) -> dict[str, Any]:
    results = results.fillna({"agreement": 0})  # a model that predicts one value explains nothing
    whole, first = results[results["size"] == ALL_ROWS], first_split(results)
    every = whole[whole["method"].isin(ON_EVERY_SPLIT)]
    cells = every.groupby("split")["method"].size()
    every = every[every["split"].isin(cells.index[cells == cells.max()])]  # finished splits only
    rivals = ["none", OURS, *PEERS, BEST_AIM, EBM]
    sized = results[(results["split"] == 0) & results["method"].isin(AT_EVERY_SIZE)]
    rows = {name: len(tables.split(name, 0)[0]) for name in tables.TABLES}
    sized = sized.assign(rows=sized["size"].where(sized["size"] > 0, sized["table"].map(rows)))
    main = {
        model: with_mean(by_table(runs, "agreement", list(ON_EVERY_SPLIT)))
        for model, runs in [("both", every), *every.groupby("model")]
    }
    deviations = every.pivot_table("agreement", ["table", "method"], "split").std(axis=1)
    return {
        "OURS": OURS,
        "MDAV": MDAV,
        "MORE_ROWS": MORE_ROWS,
        "BEST_AIM": BEST_AIM,
        "rows": rows,
        "splits": every["split"].nunique(),
        "main": main,
        "deviation": deviations.xs(OURS, level="method").max(),
        "first": with_mean(by_table(first, "agreement", _methods(first))),
        **{
            measure.replace(" ", "_").replace("-", "_"): by_table(first, measure, rivals)
            for measure in ("score", "log loss", "two-way error", "seconds")
        },
        "sizes": sized.pivot_table("agreement", ["table", "rows"], "method"),
    }


def _methods(runs: pd.DataFrame) -> list[str]:
    own = [name for name in runs["method"].unique() if name not in ("none", *PEERS, BEST_AIM)]
    return [*own, *PEERS, BEST_AIM]
