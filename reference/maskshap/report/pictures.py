"""The plots of a study's report, drawn small enough that a phone shows their text."""

import base64
import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maskshap.explaining import Explanation
from maskshap.report.drift_plots import plot_curves, plot_tradeoff
from maskshap.report.feature_plots import plot_beeswarm, plot_importances
from maskshap.study.example import Example
from maskshap.study.ranking import AGREEMENT, by_setting

MOST_FEATURES = 12  # in a plot
WIDTH = 4.4  # inches. On a phone's 340 pixels, text of 10 points is then 11 pixels high
TEXT: Any = {"font.size": 12, "axes.labelsize": 10.5, "xtick.labelsize": 10, "ytick.labelsize": 10}
LEGEND_ROW = 0.22  # inches
FLOORS = ("bootstrap", "shuffled")


@dataclass(frozen=True)
class Picture:
    caption: str
    png: str  # base64


def tradeoffs(
    results: pd.DataFrame, limit: float | None, ruled_out: list[str], advised: str | None
) -> Iterator[Picture]:
    """Risk against agreement, for each model by itself, since each has its own floors."""

    def plot(runs: pd.DataFrame, ax: Axes) -> None:
        runs = runs[~runs["masking"].isin(["none", "reseed"])].fillna({AGREEMENT: 0})
        plot_tradeoff(runs, measure=AGREEMENT, max_linkage=limit, ruled_out=ruled_out, ax=ax)
        ax.set_ylim(top=ax.get_ylim()[1] + 0.06)  # room for the ring, and the frontier's labels
        ax.set(xlabel="share of people whose row is found", ylabel="agreement")
        if advised:
            x, y = by_setting(runs).loc[[advised], ["linkage", "agreement"]].to_numpy().T
            ring: dict[str, Any] = {"facecolors": "none", "edgecolors": "black"}
            ax.scatter(x, y, s=260, zorder=5, clip_on=False, **ring)

    for model, runs in results.groupby("model", sort=False):
        yield _picture(f"Risk against agreement, for {model}.", partial(plot, runs), 3.6)


def curves(results: pd.DataFrame) -> Iterator[Picture]:
    """Agreement against strength, for each masking that was tried at more than one."""

    def plot(masking: str, ax: Axes) -> None:
        runs = results[results["masking"].isin([masking, *FLOORS])]
        plot_curves(runs, AGREEMENT, ax=ax).set(ylabel="agreement", ylim=(lowest, 1.1))

    lowest = min(results[AGREEMENT].fillna(0).min(), 0) - 0.05  # one scale for all
    strengths = results.groupby("masking", sort=False)["parameter"].nunique()
    for masking in strengths.index[strengths > 1]:
        yield _picture(masking, partial(plot, masking), 2.8)


def before_and_after(example: Example) -> Iterator[Picture]:
    """The features' importances, and a beeswarm each for before and after masking."""
    before, after, model, setting = example.before, example.after, example.model, example.setting
    height = 1 + 0.36 * min(len(before.feature_names), MOST_FEATURES)

    def swarm(explanation: Explanation, ax: Axes) -> None:
        # A nominal category's codes have no order, and as text they are drawn in grey.
        cells = explanation.data.astype(object)
        for j, name in enumerate(explanation.feature_names):
            if name in example.nominal:
                cells[:, j] = cells[:, j].astype(str)
        plot_beeswarm(replace(explanation, data=cells), top=MOST_FEATURES, ax=ax)
        ax.set(xlabel="Shapley value", ylabel="")

    def bars(ax: Axes) -> None:
        plot_importances(before, after, top=MOST_FEATURES, ax=ax).set(ylabel="")

    yield _picture(f"Importances for {model}, unmasked and under {setting}.", bars, height)
    for explanation, when in ((before, "unmasked"), (after, f"under {setting}")):
        caption = f"What moves {example.output} in {model}, {when}."
        yield _picture(caption, partial(swarm, explanation), height)


def _picture(caption: str, plot: Callable[[Axes], object], height: float) -> Picture:
    figure, buffer = Figure(figsize=(WIDTH, height), layout="constrained"), io.BytesIO()
    with matplotlib.rc_context(TEXT):
        plot(ax := figure.add_subplot())
        _move_legend_below(figure, ax)
        figure.savefig(buffer, format="png", dpi=160, metadata={"Software": None})
    return Picture(caption, base64.b64encode(buffer.getvalue()).decode())


def _move_legend_below(figure: Figure, ax: Axes) -> None:
    if (beside := ax.get_legend()) is None:
        return
    handles = [handle for handle in beside.legend_handles if handle]
    names = [text.get_text() for text in beside.get_texts()]
    beside.remove()
    columns = 2 if max(map(len, names)) <= 22 else 1
    figure.set_figheight(figure.get_figheight() + LEGEND_ROW * math.ceil(len(names) / columns))
    below = figure.legend(
        handles,
        [" "] * len(names),  # named below, as matplotlib drops a name that starts with "_"
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize="small",
        columnspacing=1,
    )
    for text, name in zip(below.get_texts(), names, strict=True):
        text.set_text(name)
