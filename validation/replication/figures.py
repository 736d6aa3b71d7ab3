"""Every kind of figure in the two papers, redrawn from our results."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maskshap.report import (
    plot_beeswarm,
    plot_curves,
    plot_dependence,
    plot_importances,
    plot_tradeoff,
)
from validation.datasets import Dataset
from validation.replication import paper_2022, paper_2024
from validation.replication.rules import FLOORS
from validation.replication.statistics import pick
from validation.replication.treatments import Setting

Named: TypeAlias = tuple[str, Figure]

MEASURES_2022 = ("distance_of_means", "mean_distance", "spearman_of_means", "mean_spearman")
MEASURES_2024 = ("top_overlap", "distortion_rate", "irregularity", "importance_spearman", "utility")
SHOWN = {  # the settings of which the 2024 paper draws an explanation
    "Cervical": {"mdav": (3, 10, 13), "laplace": (2, 3)},
    "Coimbra": {"mdav": (3, 10, 13), "laplace": (2, 3)},
    "USA Housing": {"mdav": (3, 6), "laplace": (3,)},
}


def headlines(results: pd.DataFrame) -> Iterator[Named]:
    """The figures of the generated page, as far as their data is at hand."""
    present = set(results["data"])
    figure, panels = _panels([f"Diabetes under MDAV, {p}" for p in paper_2022.PROTOCOLS], 2)
    for protocol, ax in zip(paper_2022.PROTOCOLS, panels, strict=True):
        runs = pick(results, data="Diabetes", protocol=protocol, masking=("mdav", "bootstrap"))
        plot_curves(runs, "mean_spearman", ax=ax).set_ylim(top=1)
    yield "models", figure
    if "Cervical" in present:
        figure, panels = _panels(["Cervical under MDAV, printed", "and under noise"], 2)
        for masking, ax in zip(("mdav", "laplace"), panels, strict=True):
            runs = pick(results, data="Cervical", protocol="printed")
            _curves_2024(runs, masking, "top_overlap", ax).set_ylim(0.45, 1.02)
        yield "overlap", figure
    if "USA Housing" in present:
        figure, (ax,) = _panels(["The forest on USA Housing under MDAV"], 1)
        runs = pick(results, data="USA Housing", masking="mdav")
        plot_curves(runs.assign(model=runs["protocol"]), "score", ax=ax).set_ylabel(
            "R² on the protocol's test rows"
        )
        yield "leakage", figure
    if names := [name for name in paper_2024.TOP if name in present]:
        figure, panels = _panels([f"{name}, sound" for name in names], 2)
        for name, ax in zip(names, panels, strict=True):
            runs = pick(results, data=name, protocol="sound")
            plot_tradeoff(runs.replace({"masking": {paper_2024.WEAK: "laplace"}}), ax=ax)
        yield "equal-risk", figure


def curves(results: pd.DataFrame) -> Iterator[Named]:
    for (paper, protocol, data), runs in results.groupby(["paper", "protocol", "data"]):
        name = f"{paper} {protocol} {data}"
        if paper == 2022:
            yield f"{name} comparisons", _comparisons(runs, name)
            yield f"{name} models", _models(runs, name)
        else:
            cells = [(masking, m) for m in MEASURES_2024 for masking in ("mdav", "laplace")]
            figure, panels = _panels([f"{name}: {masking}" for masking, _ in cells], 2)
            for (masking, measure), ax in zip(cells, panels, strict=True):
                _curves_2024(runs, masking, measure, ax)
            yield f"{name} curves", figure


def explanations(found: dict[str, Dataset]) -> Iterator[Named]:
    """Bars, beeswarms and dependence plots of seed 0."""
    for data in paper_2024.tables(found):
        grid = SHOWN[data.name]
        settings = [Setting("none"), *(Setting(m, p) for m in grid for p in grid[m])]
        for protocol in paper_2024.PROTOCOLS:
            releases = {str(s): paper_2024.release(data, protocol, s, 0) for s in settings}
            shown = {title: paper_2024.explained(data, r)[1] for title, r in releases.items()}
            for kind, figure in _feature_figures(data, shown):
                name = f"2024 {protocol} {data.name} {kind}"
                figure.suptitle(name)
                yield name, figure


def _comparisons(runs: pd.DataFrame, name: str) -> Figure:
    """The 2022 paper's Figures 1 and 2."""
    linear = pick(runs, model="linear", masking=paper_2022.GROUPS + FLOORS[1:])
    figure, panels = _panels([f"{name}: linear regression"] * 4, 2)
    for measure, ax in zip(MEASURES_2022, panels, strict=True):
        plot_curves(linear, measure, ax=ax)
    return figure


def _models(runs: pd.DataFrame, name: str) -> Figure:
    """The 2022 paper's Figures 3 to 6."""
    figure, panels = _panels([f"{name}: {masking}" for masking in paper_2022.GRID], 2)
    for masking, ax in zip(paper_2022.GRID, panels, strict=True):
        plot_curves(pick(runs, masking=(masking, *FLOORS[1:])), "mean_spearman", ax=ax)
    return figure


def _curves_2024(runs: pd.DataFrame, masking: str, measure: str, ax: Axes) -> Axes:
    chosen = pick(runs, masking=(masking, *FLOORS)).replace(
        {"masking": {"laplace": "laplace-scale"}}
    )
    if measure == "irregularity":  # ratios of importances span many powers of ten
        ax.set_yscale("log")
    return plot_curves(chosen, measure, ax=ax)


def _feature_figures(data: Dataset, shown: dict[str, Any]) -> Iterator[Named]:
    height, targets = 1.5 + 0.2 * min(data.X.shape[1], 20), list(data.Y.columns)
    figure, panels = _panels(list(shown), 2, height)
    for explanation, ax in zip(shown.values(), panels, strict=True):
        plot_importances(explanation, output_names=targets, ax=ax)
    yield "importances", figure

    swarms = [(title, 0) for title in shown]
    swarms += [(title, i) for title in ("none", "mdav:10") for i in range(1, len(targets))]
    figure, panels = _panels([f"{title}, {targets[i]}" for title, i in swarms], 2, height)
    for (title, output), ax in zip(swarms, panels, strict=True):
        plot_beeswarm(shown[title], output=output, ax=ax)
    yield "beeswarm", figure

    if paper_2024.AGE in data.X:
        figure, panels = _panels(list(shown), 2)
        for explanation, ax in zip(shown.values(), panels, strict=True):
            plot_dependence(explanation, paper_2024.AGE, color_by="Avg. Area Income", ax=ax)
        yield "dependence", figure


def _panels(titles: Sequence[str], columns: int, height: float = 3.6) -> tuple[Figure, list[Axes]]:
    rows = -(-len(titles) // columns)
    figure = Figure(figsize=(6.2 * columns, height * rows), dpi=80, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1, title=t) for i, t in enumerate(titles)]
