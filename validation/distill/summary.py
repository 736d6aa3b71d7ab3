"""The tables of the generated pages, and the verdict on each target."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from validation.distill.stages import ATTACKED, MENDED, MENDED_MODELS
from validation.distill.tables import SMOOTH, TABLES, TREES, TUNING
from validation.distill.trials import BOOTSTRAP, MDAV, NO_STEP_6, OURS, SYNTHESISERS
from validation.replication.rules import interval

AGREEMENT, ALL = "mean_spearman", "all tables"
RISKS = ("linkage", "inference", "membership")
SLACK = 0.05  # how far a table's trees may be below the bootstrap's


def by_split(results: pd.DataFrame, measure: str, models: Sequence[str]) -> pd.DataFrame:
    """A row for each table and split, and a column for each setting: the mean over the models.

    A constant model has no rank correlation. It explains nothing, and so counts as 0.
    """
    runs = results[results["model"].isin(models)]
    values = runs[measure].fillna(0) if measure == AGREEMENT else runs[measure]
    means = values.groupby([runs["table"], runs["repeat"], runs["setting"]]).mean()
    return means.unstack().dropna(how="all")


def cell(values: Any, sign: str = "") -> str:
    """The mean and the half-width of its 95% interval."""
    mean, _, high = interval(values)
    if pd.isna(mean):
        return "–"
    return f"{mean:{sign}.2f} ± {high - mean:.2f}".replace("-", "−")


def lead(gains: Any) -> str:
    """Paired differences, in bold if their whole interval is on one side of 0."""
    _, low, high = interval(gains)
    return f"**{cell(gains, '+')}**" if low > 0 or high < 0 else cell(gains, "+")


def compared(splits: pd.DataFrame, settings: Sequence[str], rival: str) -> pd.DataFrame:
    """Each setting on each table, and our lead over the rival."""
    rows = {
        _marked(table): {setting: cell(its[setting]) for setting in settings}
        | {f"{OURS} − {rival}": lead(its[OURS] - its[rival])}
        for table, its in _each_table(splits)
    }
    return pd.DataFrame(rows).T.rename_axis("table")


def leads(results: pd.DataFrame, measure: str, rival: str, models: Sequence[str]) -> pd.DataFrame:
    """Our lead over the rival, for each table and model."""
    columns = {
        model: {
            _marked(table): lead(its[OURS] - its[rival])
            for table, its in _each_table(by_split(results, measure, [model]))
            if its[rival].notna().any()
        }
        for model in models
    }
    return pd.DataFrame(columns).fillna("–").rename_axis("table")


def behind(splits: pd.DataFrame, rival: str, slack: float = 0, sign: int = 1) -> list[str]:
    """The tables on which our mean is worse than the rival's by more than `slack`, and how much."""
    gains = {table: its[OURS] - its[rival] for table, its in _each_table(splits)}
    return [f"{t} ({cell(g, '+')})" for t, g in gains.items() if sign * g.mean() < -slack]


def of_targets(results: pd.DataFrame) -> dict[str, Any]:
    models, settings = TREES + SMOOTH, [BOOTSTRAP, MDAV, *SYNTHESISERS, OURS]
    trees = by_split(results, AGREEMENT, TREES)
    means = pd.concat({ALL: trees.groupby("repeat").mean()})
    tree_leads = {name: its[OURS] - its[BOOTSTRAP] for name, its in _each_table(means)}
    smooth = {model: by_split(results, AGREEMENT, [model]) for model in SMOOTH}
    scores = {measure: by_split(results, measure, models) for measure in ("score", "auc")}
    risks = {risk: by_split(results, risk, TREES[:1]) for risk in (*RISKS, "outlier_linkage")}
    return {
        "trees": compared(pd.concat([trees, means]), settings, BOOTSTRAP),
        "trees_by_model": leads(results, AGREEMENT, BOOTSTRAP, TREES),
        "tree_leads": {name: cell(each, "+") for name, each in tree_leads.items()},
        "trees_ahead": tree_leads[ALL].mean() >= 0,
        "smooth": {model: compared(each, settings, MDAV) for model, each in smooth.items()},
        "step_6": leads(results, AGREEMENT, NO_STEP_6, models),
        "scores": {m: compared(each, ["none", *settings], MDAV) for m, each in scores.items()},
        "risks": {risk: compared(each, settings[1:], MDAV) for risk, each in risks.items()},
        "behind": {"trees": behind(trees, BOOTSTRAP, SLACK)}
        | {name: behind(each, MDAV) for name, each in (smooth | scores).items()}
        | {risk: behind(risks[risk], MDAV, sign=-1) for risk in RISKS},
        "cells": {
            measure: {
                model: compared(splits, settings, MDAV)
                for model in models
                if len(splits := by_split(results, measure, [model]))
            }
            for measure in (AGREEMENT, "score", "auc")
        },
    }


def of_mending(results: pd.DataFrame) -> dict[str, Any]:
    """The agreement of each setting as it is released, less that of the bare masking."""
    splits = by_split(results, AGREEMENT, MENDED_MODELS)
    gains = pd.DataFrame({name: splits[name] - splits[f"bare {name}"] for name in MENDED})
    gains["mean"] = gains.mean(axis=1)
    gains = pd.concat([gains, pd.concat({ALL: gains.groupby("repeat").mean()})])
    rows = {table: its.apply(lead) for table, its in _each_table(gains)}
    return {"mending": pd.DataFrame(rows).T.rename_axis("table")}


def of_attack(results: pd.DataFrame) -> dict[str, Any]:
    """The membership advantage on everybody, and on the unusual people."""
    cells = [f"{run.everybody:.2f} / {run.unusual:.2f}" for run in results.itertuples()]
    each = results.assign(cell=cells).pivot(index="table", columns="setting", values="cell")
    return {"attack": each.reindex(index=list(TABLES), columns=list(ATTACKED))}


def _each_table(splits: Any) -> list[tuple[str, pd.DataFrame]]:
    names = splits.index.unique(0)
    order = [name for name in TABLES if name in names] + [n for n in names if n not in TABLES]
    return [(name, splits.xs(name)) for name in order]


def _marked(table: str) -> str:
    return f"{table} †" if table in TUNING else table
