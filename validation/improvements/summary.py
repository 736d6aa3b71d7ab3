"""The tables of the generated page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from maskshap.models import MODELS
from validation.improvements import experiment
from validation.improvements.experiment import GAINS, HELD_OUT, SEEDS, TUNING
from validation.pages import number
from validation.replication.treatments import Setting


def of_methods(results: pd.DataFrame) -> dict[str, Any]:
    gained = experiment.gains(results)
    cells = _cells(gained, ["masking", "target", "data", "model"])
    tally = pd.crosstab([cells["masking"], cells["target"]], cells["outcome"])
    tally = tally.reindex(columns=["win", "tie", "loss"], fill_value=0)
    means = gained.groupby(["masking", "target"])[["linkage_ratio", "gain_in_score"]].median()
    mdav = results[(results["masking"] == "mdav") & (results["parameter"] == experiment.K)]
    mdav = mdav.groupby(["target", "data", "model"])["mean_spearman"].mean().reset_index()
    return {
        "tally": tally.join(means.set_axis(["linkage over MDAV's", "gain in R²"], axis=1)),
        "methods": {
            key: _by_model(its, "cell") for key, its in cells.groupby(["masking", "target"])
        },
        "baseline": {key: _by_model(its, "mean_spearman") for key, its in mdav.groupby("target")},
    }


def of_ideas(gained: pd.DataFrame, chosen: Sequence[Setting]) -> dict[str, Any]:
    cells = _cells(gained, ["masking", "parameter", "data"])
    table = cells.pivot(index=["masking", "parameter"], columns="data", values="cell")
    held_out = cells[cells["data"].isin(HELD_OUT)].groupby("masking")["outcome"].agg(list)
    wins = {s: experiment.is_worth_shipping(held_out[s.masking]) for s in chosen}
    table = table[[*TUNING, *HELD_OUT]].fillna("").rename_axis(["idea", "knob"])
    return {"ideas": table, "wins": wins}


def _cells(gained: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The gain at equal linkage for each value of the keys. A win or a loss is named."""
    rows = []
    for values, runs in gained.groupby(keys, sort=False):
        outcome, seeds = experiment.outcome(runs), runs["repeat"].nunique()
        cell = number(runs[GAINS[0]].mean())
        cell += "" if outcome == "tie" else f" **{outcome}**"
        cell += "" if seeds == SEEDS else f" ({seeds} of {SEEDS})"
        rows.append(dict(zip(keys, values, strict=True)) | {"outcome": outcome, "cell": cell})
    return pd.DataFrame(rows)


def _by_model(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    table = runs.pivot(index="data", columns="model", values=column)
    return table.reindex(index=[*TUNING, *HELD_OUT], columns=MODELS)
