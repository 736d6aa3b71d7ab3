"""Risk against agreement, for every family of maskings."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maskshap.report.canvas import COLOURS, MARKERS, own_settings
from validation.distill.stages import PICTURED_MODELS, PICTURED_SPLITS
from validation.distill.summary import AGREEMENT, RISKS, by_split
from validation.distill.trials import BOOTSTRAP, NO_STEP_6

SHAPES = MARKERS[:9]  # without the star, which is distillation's
TITLES = {
    "linkage": "Linkage: records whose row is found",
    "inference": "Inference: error on the target that is removed",
    "membership": "Membership: 2·AUC − 1",
}


def points(*results: pd.DataFrame) -> pd.DataFrame:
    """Each setting's means over the tables and splits, and the share of those on which it ran."""
    runs = pd.concat(results, ignore_index=True)
    runs = runs[runs["repeat"] < PICTURED_SPLITS]
    runs = runs[runs["problem"].isna() & ~runs["setting"].isin(["none", NO_STEP_6])]
    measures = {name: by_split(runs, name, PICTURED_MODELS) for name in (AGREEMENT, *RISKS)}
    means = pd.DataFrame({name: splits.mean() for name, splits in measures.items()})
    means["ran"] = measures[AGREEMENT].notna().mean()
    parts = means.index.str.extract(r"([^:]+):?(.*)").set_axis(means.index)
    means = means.assign(family=parts[0], strength=pd.to_numeric(parts[1]))
    return means.sort_values(["family", "strength"])


def draw(means: pd.DataFrame, path: Path) -> None:
    with own_settings():
        figure = Figure((12, 4.4), layout="constrained")
        panels = figure.subplots(1, len(RISKS), sharey=True)
        for ax, risk in zip(panels, RISKS, strict=True):
            _panel(ax, means, risk)
        panels[0].set_ylabel("Agreement of explanations (higher is better)")
        figure.supxlabel("Risk (lower is better)", fontsize="medium")
        lines, names = panels[0].get_legend_handles_labels()
        figure.legend(lines, names, loc="outside right center", frameon=False)
        figure.savefig(path, dpi=110)


def _panel(ax: Axes, means: pd.DataFrame, risk: str) -> None:
    ours = means[means["family"] == "distill"]
    ax.plot(ours[risk], ours[AGREEMENT], "*-", color="black", ms=12, label="distill", zorder=3)
    others = means[~means["family"].isin(["distill", BOOTSTRAP])]
    families = sorted(others["family"].unique(), key=str.lower)
    for number, family in enumerate(families):
        its = others[others["family"] == family]
        colour, marker = COLOURS[number % len(COLOURS)], SHAPES[number % len(SHAPES)]
        fill = "full" if (its["ran"] == 1).all() else "none"
        ax.plot(its[risk], its[AGREEMENT], label=family, c=colour, marker=marker, fillstyle=fill)
    level = means[AGREEMENT][BOOTSTRAP]
    ax.axhline(level, color="grey", ls="--", lw=1, label="retraining on\na bootstrap")
    ax.set_title(TITLES[risk], fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
