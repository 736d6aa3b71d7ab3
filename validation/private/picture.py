"""Agreement against ε."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from maskshap.report.canvas import COLOURS, own_settings
from validation.private.methods import EPSILONS
from validation.private.summary import BEST_AIM
from validation.private.trials import MDAV

LINES = {"private-distill": "private_distill", "noise on cells": "the paper's noise on each cell"}
LEVELS = {"bootstrap": ("a bootstrap: no masking", "--"), MDAV: ("MDAV, k = 5: no guarantee", ":")}
POINTS = {BEST_AIM: ("AIM", "D"), "MST": ("MST", "v")}  # these ran at ε = 1 alone


def draw(means: "pd.Series[float]", path: Path) -> None:
    """`means` has each method's mean agreement, or NaN if it did not run on every table."""
    with own_settings():
        figure = Figure((7.6, 4.2), layout="constrained")
        ax = figure.subplots()
        for method, (label, style) in LEVELS.items():
            ax.axhline(means[method], color="grey", ls=style, label=label)
        for (family, label), colour, marker in zip(LINES.items(), COLOURS, "os", strict=False):
            values = [means[f"{family}:{epsilon}"] for epsilon in EPSILONS]
            ax.plot(EPSILONS, values, marker=marker, color=colour, label=label)
        for (method, (label, marker)), colour in zip(POINTS.items(), COLOURS[2:], strict=False):
            if pd.notna(means.get(method)):
                ax.plot(1, means[method], marker, color=colour, label=label)
        ax.set(xscale="log", ylim=(0, 1), xlabel="ε (smaller is more private)")
        ax.set_ylabel("Agreement of explanations, mean of six tables")
        ax.set_xticks(EPSILONS, [f"{epsilon:g}" for epsilon in EPSILONS])
        ax.minorticks_off()
        ax.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside right center", frameon=False)
        figure.savefig(path, dpi=110)
