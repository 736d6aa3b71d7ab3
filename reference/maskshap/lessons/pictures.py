"""Pictures that only the lessons draw."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

UP, DOWN = "#d55e00", "#0072b2"  # told apart by colour-blind readers too


def waterfall(explanation: Any, row: int = 0, *, ax: Axes | None = None) -> Axes:
    """One row's Shapley values as steps from the base value, at the top, to the prediction."""
    if ax is None:
        _, ax = plt.subplots(figsize=(6.4, 4), layout="constrained")
    values, base = explanation.values[row], explanation.base_values[row]
    order = np.argsort(-np.abs(values), kind="stable")
    steps = values[order]
    ends = base + np.cumsum(steps)
    places = np.arange(len(steps))

    bars = ax.barh(places, steps, left=ends - steps, color=np.where(steps > 0, UP, DOWN).tolist())
    ax.bar_label(bars, [f"{step:+.3g}" for step in steps.round(3) + 0], padding=3, fontsize="small")
    ax.vlines(ends[:-1], places[:-1], places[1:], color="0.3", linewidth=0.8)
    ax.axvline(base, color="0.5", linestyle=":", zorder=0)

    names, data = explanation.feature_names, explanation.data[row]
    ax.set_yticks(places, [_label(names[j], data[j]) for j in order])
    ax.set_ylim(len(steps) - 0.4, -0.6)
    ax.use_sticky_edges = False
    ax.margins(x=0.18)  # room for the numbers
    ax.set_xlabel(f"from the base value, {base:.4g} (dotted), to {ends[-1]:.4g}")
    return ax


def _label(name: str, value: Any) -> str:
    return f"{name} = {value:.4g}" if isinstance(value, float) else f"{name} = {value}"


def side_by_side(draw: Callable[..., object], **explanations: Any) -> None:
    """The same picture of several explanations, on one scale. Each keyword is a title."""
    count = len(explanations)
    _, axes = plt.subplots(
        1, count, figsize=(5.2 * count, 4.2), sharex=True, squeeze=False, layout="constrained"
    )
    for ax, (title, explanation) in zip(axes[0], explanations.items(), strict=True):
        draw(explanation, ax=ax)
        ax.set_title(title)
