"""What the plots share: axes, colours, and labels that show users' text as it is."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from maskshap.report.text import printable

# Petroff's ten colours, which stay apart under colour blindness; markers tell them apart in grey.
COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#94a4a2"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
MARKERS = "os^DvPX<>*h"  # one more than the colours, so that 110 pairs differ
LONGEST = 36  # characters; a longer label would squeeze the plot out of its figure


def axes(ax: Axes | None, height: float = 4.2) -> Axes:
    """The axes given, or those of a new pyplot figure, without the top and right lines."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7.5, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def style(index: int) -> dict[str, Any]:
    return {"color": colour(index), "marker": MARKERS[index % len(MARKERS)]}


def label(text: object) -> str:
    r"""One short line in which `$` starts no formula.

    >>> print(label("US$ or CA$"))
    US\$ or CA\$
    """
    line, half = printable(text), LONGEST // 2
    if len(line) > LONGEST:
        line = f"{line[:half]}…{line[1 - half :]}"
    return line.replace("$", r"\$")


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """A legend to the right of the axes, where it hides no data."""
    if not entries:
        return
    handles, names = zip(*entries, strict=True)
    box = ax.legend(
        handles,
        [" "] * len(handles),  # named below, as matplotlib drops a name that starts with "_"
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize="small",
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)
