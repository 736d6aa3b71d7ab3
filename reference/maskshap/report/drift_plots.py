"""Plots of a study's results: a measure against the masking's strength, or against its risk."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from maskshap import checks
from maskshap.checks import InputError
from maskshap.maskings.registry import masking_of, spelt
from maskshap.report import canvas

TITLES = {
    "distance_of_means": "distance of mean Shapley values",
    "spearman_of_means": "rank correlation of mean Shapley values",
    "mean_distance": "mean distance of rows",
    "mean_spearman": "mean rank correlation of rows",
    "distortion_rate": "distortion rate",
    "irregularity": "irregularity (Eq. 4)",
    "irregularity_bounded": "bounded irregularity",
    "importance_spearman": "rank correlation of importances",
    "top_overlap": "share of top features kept",
    "score": "score on unmasked test rows",
    "information_loss": "information loss (%)",
    "linkage": "linkage: share of rows re-identified",
    "smallest_class": "smallest class",
    "auc": "AUC on unmasked test rows",
    "top_spearman": "mean rank correlation of rows' largest values",
    "outlier_linkage": "linkage of the most unusual people",
    "copies": "rows that copy a record",
    "diversity": "l-diversity",
    "closeness": "t-closeness",
    "inference": "inference of the worst secret",
    "target_inference": "inference of the target",
    "log_loss": "log loss on unmasked test rows",
}
HIGHER_IS_BETTER = (
    *("spearman_of_means", "mean_spearman", "importance_spearman"),
    *("top_overlap", "score", "smallest_class", "auc", "top_spearman", "diversity"),
)
FLOORS = {"none": "-", "reseed": ":", "bootstrap": "--", "shuffled": "-."}
BAND = (0.1, 0.9)  # quantiles over repeats
CROWDED = 0.04  # of the plot's size: a point this near the next would overprint its label


def plot_curves(results: Any, measure: str, *, ax: Axes | None = None) -> Axes:
    """A measure against the parameter, with a line for each masking and model.

    `results` is a `Study` or some rows of its `results`. A line is the mean over repeats, and
    its band runs from their 10th to their 90th percentile. Each control is a grey floor,
    with one for each model.
    """
    runs, measure = _runs(results, measure, "model")
    settings = runs[runs["parameter"].notna()]
    ax = canvas.axes(ax)
    lines = [column for column in ("masking", "model") if settings[column].nunique() > 1]
    entries: list[tuple[Artist, str]] = []
    for index, (names, line) in enumerate(settings.groupby(lines or ["masking"], sort=False)):
        values = line.groupby("parameter")[measure]
        mean, (low, high) = values.mean(), (values.quantile(q) for q in BAND)
        (drawn,) = ax.plot(mean.index, mean, markersize=4, **canvas.style(index))
        ax.fill_between(mean.index, low, high, color=drawn.get_color(), alpha=0.15, linewidth=0)
        entries.append((drawn, ", ".join(map(canvas.label, names))))
    if (settings["parameter"] % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    maskings = map(masking_of, settings["masking"].astype(str))
    kinds = (masking.parameter.name if masking else "parameter" for masking in maskings)
    ax.set_xlabel(" or ".join(dict.fromkeys(kinds)) or "parameter")
    _finish(ax, runs, measure, entries)
    return ax


def plot_tradeoff(
    results: Any,
    *,
    measure: str = "importance_spearman",
    max_linkage: float | None = None,
    ruled_out: Collection[str] = (),
    ax: Axes | None = None,
) -> Axes:
    """A measure against linkage, with a point for each setting.

    A point is the measure's mean over models and repeats, at the worst linkage of any repeat.
    The frontier is the best value to be had at each linkage or below, and its settings carry
    their parameter. Linkage above `max_linkage` is shaded. Settings in `ruled_out`, such as
    "mdav:3", are crossed out and take no part in the frontier.
    """
    runs, measure = _runs(results, measure, "linkage")
    limit = None if max_linkage is None else checks.amount(max_linkage, "max_linkage")
    settings = runs[~runs["masking"].isin(FLOORS)].assign(value=runs[measure])
    by_setting = settings.groupby(["masking", "parameter"], sort=False, dropna=False)
    points = by_setting.agg({"linkage": "max", "value": "mean"}).dropna().reset_index()
    ax = canvas.axes(ax)
    entries: list[tuple[Artist, str]] = []
    for index, (name, own) in enumerate(points.groupby("masking", sort=False)):
        (drawn,) = ax.plot(own["linkage"], own["value"], ls="", zorder=3, **canvas.style(index))
        entries.append((drawn, canvas.label(name)))
    names = map(spelt, points["masking"].astype(str), points["parameter"].astype(float))
    is_out = np.array([name in checks.listed(ruled_out) for name in names], dtype=bool)
    if not is_out.all():
        entries.append((_frontier(ax, points[~is_out], measure in HIGHER_IS_BETTER), "frontier"))
    if is_out.any():
        x, y = points["linkage"][is_out], points["value"][is_out]
        (crosses,) = ax.plot(x, y, "kx", markersize=10, markeredgewidth=0.8, zorder=4)
        entries.append((crosses, "ruled out"))
    if limit is not None:
        shade = ax.axvspan(limit, max(limit, 1.05), color="0.93", zorder=0)
        entries.append((shade, f"linkage above {limit:g}"))
    # A square-root scale spreads out the low risks, among which the choice is made.
    ax.set_xscale("function", functions=(lambda x: np.sign(x) * np.sqrt(abs(x)), np.square))
    ticks = (0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 1)
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set(xlim=(-0.001, 1.05), xlabel=TITLES["linkage"])
    _finish(ax, runs, measure, entries)
    return ax


def _runs(results: Any, measure: str, needed: str) -> tuple[pd.DataFrame, str]:
    """The results, with infinities turned into NaN, and the measure's exact name."""
    runs = results if isinstance(results, pd.DataFrame) else getattr(results, "results", None)
    if not isinstance(runs, pd.DataFrame):
        raise InputError(
            f"results is a {type(results).__name__}. Pass a Study, or rows of its results."
        )
    if runs.empty:
        raise InputError("results has no rows. Check the filter that chose them.")
    if lacking := [name for name in ("masking", "parameter", needed) if name not in runs]:
        raise InputError(f"results lacks {checks.quoted(lacking)}. Keep results.csv's columns.")
    measure = checks.find(measure, runs.select_dtypes("number").columns, "measure")
    values = runs[measure].astype(float).replace([np.inf, -np.inf], np.nan)
    return runs.assign(**{measure: values}).reset_index(drop=True), measure


def _frontier(ax: Axes, points: pd.DataFrame, higher_is_better: bool) -> Artist:
    merit = points["value"] if higher_is_better else -points["value"]
    ordered = points.assign(merit=merit).sort_values(["linkage", "merit"], ascending=[True, False])
    best = ordered[ordered["merit"] > ordered["merit"].cummax().shift(fill_value=-np.inf)]
    gaps = np.hypot(
        best["linkage"].pow(0.5).diff(-1), best["value"].diff(-1) / (np.ptp(merit) or 1)
    )
    labelled = best[~(gaps < CROWDED)]
    for x, y, parameter in labelled[["linkage", "value", "parameter"]].dropna().to_numpy():
        shift = (-4, 4 if higher_is_better else -10)  # to the side where no point can lie
        ax.annotate(
            f"{parameter:g}", (x, y), shift, textcoords="offset points", ha="right", size="small"
        )
    x, y = [*best["linkage"], 1], [*best["value"], best["value"].iloc[-1]]
    return ax.step(x, y, where="post", color="black", linewidth=1.2)[0]


def _finish(ax: Axes, runs: pd.DataFrame, measure: str, entries: list[tuple[Artist, str]]) -> None:
    """Add the floors, the measure's name, the legend, and a count of what could not be drawn."""
    models = runs.get("model", pd.Series("", runs.index))
    for control, dashes in FLOORS.items():
        levels = runs[measure].where(runs["masking"] == control).groupby(models, sort=False).mean()
        floors = [
            ax.axhline(level, color="0.45", linestyle=dashes, linewidth=0.9, zorder=1)
            for level in levels.dropna()
        ]
        entries += [(floor, "unmasked" if control == "none" else control) for floor in floors[:1]]
        for place, (model, level) in enumerate(levels.items() if len(floors) > 1 else ()):
            where = (1 - place / len(levels), level)  # side by side, since floors can be close
            options: dict[str, Any] = {"ha": "right", "va": "bottom", "size": "small"}
            ax.annotate(
                canvas.label(model),
                where,
                xycoords=ax.get_yaxis_transform(),
                color="0.3",
                **options,
            )
    ax.autoscale(axis="y")  # else a floor just outside the lines' range lies on the frame
    ax.set_ylabel(TITLES.get(measure, canvas.label(measure)))
    if undrawn := runs[measure].isna().sum():
        note = f"{undrawn} of {len(runs)} runs are undefined or infinite"
        ax.annotate(note, (0.01, 0.01), xycoords="axes fraction", size="small", color="0.3")
    canvas.legend(ax, entries)
