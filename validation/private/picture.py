"""Agreement against ε."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maskshap.report.canvas import COLOURS, own_settings
from validation.private.methods import EPSILONS
from validation.private.summary import BEST_AIM
from validation.private.tables import TABLES
from validation.private.trials import MDAV

LINES = {"private-distill": "private_distill", "noise on cells": "the paper's noise on each cell"}
LEVELS = {"bootstrap": ("a bootstrap: no masking", "--"), MDAV: ("MDAV, k = 5: no guarantee", ":")}
POINTS = {BEST_AIM: ("AIM, its best variant", "D"), "MST": ("MST", "v")}  # these ran at ε = 1 alone


def draw(agreement: pd.DataFrame, path: Path) -> None:
    """`agreement` has a row for each method and a column for each table, with NaN if not run."""
    raced = [name for name in TABLES if agreement.loc[list(POINTS), name].notna().all()]
    titles = {"All six tables": list(TABLES), f"Where AIM and MST ran: {', '.join(raced)}": raced}
    with own_settings():
        figure = Figure((10, 4.4), layout="constrained")
        panels = figure.subplots(1, 2, sharey=True)
        for ax, (title, names) in zip(panels, titles.items(), strict=True):
            _panel(ax, agreement[names].mean(axis=1, skipna=False))
            ax.set_title(title, fontsize="medium")
        panels[0].set_ylabel("Agreement of explanations")
        lines, labels = panels[1].get_legend_handles_labels()
        figure.legend(lines, labels, loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, dpi=110)


def _panel(ax: Axes, means: "pd.Series[float]") -> None:
    for method, (label, style) in LEVELS.items():
        ax.axhline(means[method], color="grey", ls=style, label=label)
    for (family, label), colour, marker in zip(LINES.items(), COLOURS, "os", strict=False):
        values = [means[f"{family}:{epsilon}"] for epsilon in EPSILONS]
        ax.plot(EPSILONS, values, marker=marker, color=colour, label=label)
    for (method, (label, marker)), colour in zip(POINTS.items(), COLOURS[2:], strict=False):
        ax.plot(1, means[method], marker, color=colour, label=label)
    ax.set(xscale="log", ylim=(-0.05, 1), xlabel="ε (smaller is more private)")
    ax.set_xticks(EPSILONS, [f"{epsilon:g}" for epsilon in EPSILONS])
    ax.minorticks_off()
    ax.spines[["top", "right"]].set_visible(False)
