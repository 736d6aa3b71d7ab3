"""Plots of an explanation: which features matter, and how."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.formulas.importance import importances, places
from maskshap.report import canvas

TICK_WIDTH = 20  # characters; a longer name takes two lines
# Blue to red, through no pale colour that white paper would swallow. Missing cells are grey.
SHADES = LinearSegmentedColormap.from_list("value", ["#3f90da", "#5b2a86", "#e76300"])
DOTS: dict[str, Any] = {
    "s": 9,
    "linewidths": 0,
    "cmap": SHADES.with_extremes(bad="0.7"),
    "plotnonfinite": True,
}


def plot_importances(
    explanation: Any,
    masked: Any = None,
    *,
    top: int = 20,
    output_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Bars of mean |Shapley value| for the `top` features, stacked by output.

    With `masked`, a second explanation, each feature has a bar for before and one for after,
    each summed over the outputs.
    """
    phi, names = _values(explanation, "explanation")
    shown = _leading(phi, top)
    if masked is None:
        parts = np.abs(phi).mean(axis=0).T[:, shown]
        titles = _output_names(output_names, len(parts))
        starts, offsets, height = parts.cumsum(axis=0) - parts, np.zeros(len(parts)), 0.7
    else:
        after, its_names = _values(masked, "masked")
        if its_names != names:
            raise InputError(
                f"explanation has the features {checks.quoted(names)}, but masked has "
                f"{checks.quoted(its_names)}. Pass the same columns, in the same order."
            )
        parts = np.array([importances(phi), importances(after)])[:, shown]
        titles = ["unmasked", "masked"]
        starts, offsets, height = np.zeros_like(parts), np.array([-0.2, 0.2]), 0.4
    ax = _feature_axes(ax, [names[j] for j in shown])
    entries: list[tuple[Artist, str]] = []
    for i, title in enumerate(canvas.labels(titles)):
        y = np.arange(len(shown)) + offsets[i]
        bars = ax.barh(y, parts[i], height, left=starts[i], color=canvas.colour(i))
        entries.append((bars[0], title))
    ax.set(xlabel="mean |Shapley value|", xlim=(0, 1.05 * (starts + parts).max() or 1))
    canvas.legend(ax, entries if len(entries) > 1 else [])
    return ax


def plot_beeswarm(
    explanation: Any, *, top: int = 20, output: int | None = None, ax: Axes | None = None
) -> Axes:
    """A dot for each row and each of the `top` features, coloured by the feature's value.

    `output` counts from 0, and is the last by default: a binary classifier's positive class.
    """
    values, names = _values(explanation, "explanation")
    phi, title = _one_output(values, output)
    shown, (data, labels) = _leading(phi, top), _data(explanation)
    ax = _feature_axes(ax, [names[j] for j in shown])
    ax.axvline(0, color="0.7", linewidth=0.8, zorder=0)
    x = phi[:, shown].T
    y = [place + _swarm(row, np.ptp(x)) for place, row in enumerate(x)]
    grey = np.full(len(data), np.nan)  # no label is high or low
    shade = [grey if j in labels else _low_to_high(data[:, j]) for j in shown]
    dots = ax.scatter(x.ravel(), np.ravel(y), c=np.ravel(shade), vmin=0, vmax=1, **DOTS)
    bar = ax.figure.colorbar(dots, ax=ax, label="feature's value", aspect=40)
    bar.set_ticks([0, 1], labels=["low", "high"])
    ax.set_xlabel(title)
    return ax


def plot_dependence(
    explanation: Any,
    feature: str,
    *,
    color_by: str | None = None,
    output: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """One feature's Shapley value against its own value, perhaps coloured by another feature."""
    values, names = _values(explanation, "explanation")
    phi, title = _one_output(values, output)
    (data, labels), j = _data(explanation), _column(feature, names)
    other = None if color_by is None else _column(color_by, names)
    known = ~np.isnan(data[:, j])
    x, y = data[known, j], phi[known, j]
    ax = canvas.axes(ax)
    ax.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    if other is None:
        ax.scatter(x, y, s=DOTS["s"], linewidths=0, color=canvas.colour(0))
    else:
        dots = ax.scatter(x, y, c=data[known, other], **DOTS)
        bar = ax.figure.colorbar(dots, ax=ax, label=canvas.labels(names)[other], aspect=40)
        if other in labels:
            bar.set_ticks(range(len(labels[other])), labels=labels[other])
    if j in labels:
        ax.set_xticks(range(len(labels[j])), labels[j], rotation=30, ha="right")
    gaps = "" if known.all() else f" (missing in {np.sum(~known)} of {len(known)} rows)"
    ax.set(xlabel=canvas.labels(names)[j] + gaps, ylabel=title)
    return ax


def _values(explanation: Any, name: str) -> tuple[Floats, list[str]]:
    """Shapley values as (rows, features, outputs), and the features' names."""
    if not hasattr(explanation, "base_values"):
        raise InputError(f"{name} is a {type(explanation).__name__}. Pass what explain returns.")
    shape = np.shape(explanation.values)
    flat = np.reshape(explanation.values, (shape[0], -1)) if len(shape) == 3 else explanation.values
    phi = checks.table(flat, name).reshape(shape[0], shape[1], -1)
    names = explanation.feature_names
    return phi, [f"x{j}" for j in range(shape[1])] if names is None else list(map(str, names))


def _data(explanation: Any) -> tuple[Floats, dict[int, list[str]]]:
    """The rows as numbers, with each label as its place in a list, and those lists by column."""
    cells, labels = np.array(explanation.data), {}
    for j, column in enumerate(cells.T if cells.dtype == object and cells.ndim == 2 else []):
        known = pd.notna(column)
        if not all(isinstance(cell, Real) for cell in column[known]):
            found, column[known] = np.unique(column[known].astype(str), return_inverse=True)
            labels[j] = canvas.labels(found.tolist())
    return checks.table(cells, "explanation.data", allow_nan=True), labels


def _column(feature: str, names: list[str]) -> int:
    return names.index(checks.find(feature, names, "feature"))


def _one_output(phi: Floats, output: int | None) -> tuple[Floats, str]:
    last = phi.shape[2] - 1
    chosen = last if output is None else checks.whole(output, "output", least=0)
    if chosen > last:
        raise InputError(f"output = {chosen} does not exist. Use a number from 0 to {last}.")
    return phi[:, :, chosen], f"Shapley value for output {chosen}" if last else "Shapley value"


def _output_names(names: Sequence[str] | None, count: int) -> list[str]:
    if names is None:
        return [f"output {i}" for i in range(count)]
    if len(names) != count:
        raise InputError(f"output_names has {len(names)} names. Give {count}: one an output.")
    return list(names)


def _leading(phi: Floats, top: int) -> NDArray[np.intp]:
    return np.argsort(places(importances(phi)))[: checks.whole(top, "top")]


def _feature_axes(ax: Axes | None, names: list[str]) -> Axes:
    ax = canvas.axes(ax, height=1.5 + 0.36 * len(names))
    ax.set_yticks(range(len(names)), canvas.labels(names, TICK_WIDTH), linespacing=0.9)
    ax.ticklabel_format(axis="x", scilimits=(-3, 4))  # long numbers would run into each other
    ax.set(ylabel="feature", ylim=(len(names) - 0.4, -0.6))
    return ax


def _swarm(x: Floats, span: float) -> Floats:
    """Heights within ±0.4. Dots in the same hundredth of the span stack up and down in turn."""
    bins = np.round(100 * (x - x.min()) / (span or 1))
    order = np.argsort(bins, kind="stable")
    turn = np.empty(len(x))
    turn[order] = np.arange(len(x)) - np.searchsorted(bins[order], bins[order])
    layer = np.ceil(turn / 2) * np.where(turn % 2, 1, -1)
    return np.asarray(0.4 * layer / max(layer.max(), 4))


def _low_to_high(column: Floats) -> Floats:
    """From 0 to 1 between the 5th and 95th percentile, so that no outlier takes all the colour."""
    known = column[~np.isnan(column)]
    for percentiles in ([5, 95], [0, 100]) if known.size else ():
        low, high = np.percentile(known, percentiles)
        if low < high:
            return np.asarray(np.clip((column - low) / (high - low), 0, 1))
    return np.where(np.isnan(column), np.nan, 0.5)
