"""What the plots share: axes, colours, and labels that show users' text as it is."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os.path import commonprefix
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from maskshap.checks import quoted
from maskshap.report.text import printable

# Petroff's ten colours, which stay apart under colour blindness; markers tell them apart in grey.
COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#94a4a2"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
MARKERS = "os^DvPX<>*"
LONGEST = 36  # characters; a longer label would squeeze the plot out of its figure
START = 7  # characters that such a label always keeps of its start
FONT = "DejaVu Sans"  # matplotlib brings it


@contextmanager
def own_settings(names: Iterable[object] = ()) -> Iterator[list[str]]:
    """Make and save figures inside, and they look the same whatever a user set for matplotlib.

    `names` are the user's words in them, for which fonts are found. It yields the notes to show.
    """
    lines = [printable(name) for name in names]
    fonts, lacking = _fonts_for({character for line in lines for character in line})
    notes = []
    if boxed := [line for line in lines if lacking & set(line)]:
        notes.append(
            f"No installed font has all the characters of {quoted(dict.fromkeys(boxed), 3)}, so "
            "the plots show boxes. Install one, such as Noto Sans CJK for Chinese, and delete the "
            f"font list in {matplotlib.get_cachedir()}."
        )
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams["font.family"] = fonts
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield notes


def _fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """The font families to try in turn, and the characters that none of them has."""
    # Last Resort has a box for every character. Of a family's files, the regular one comes last.
    installed = sorted(font_manager.fontManager.ttflist, key=lambda font: font.weight == 400)
    files = {
        f.name: f.fname for f in installed if f.style == "normal" and "Last Resort" not in f.name
    }
    fonts, lacking = [], {character for character in characters if not character.isspace()}
    for family in sorted(files, key=lambda name: (name != FONT, "Sans" not in name, name)):
        if not lacking:
            break
        try:
            font = font_manager.get_font(files[family])
        except (OSError, RuntimeError, ValueError):  # removed since it was listed, or damaged
            continue
        if covered := {character for character in lacking if font.get_char_index(ord(character))}:
            fonts.append(family)
            lacking -= covered
    return list(dict.fromkeys([FONT, *fonts])), lacking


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
    """A colour and a marker. Each further ten pair them anew, and have another filling."""
    turn, place = divmod(index, len(MARKERS))
    return {
        "color": colour(index + 3 * turn),
        "marker": MARKERS[place],
        "fillstyle": ("full", "none", "left")[turn % 3],
    }


def label(text: object) -> str:
    r"""One short line in which `$` starts no formula.

    >>> print(label("US$ or CA$"))
    US\$ or CA\$
    """
    line, half = printable(text), LONGEST // 2
    if len(line) > LONGEST:
        line = f"{line[:half]}…{line[1 - half :]}"
    return line.replace("$", r"\$")


def labels(names: Iterable[object], width: int = LONGEST) -> list[str]:
    """A label for each name, in lines of about `width`. Different names get different labels.

    >>> question = "In the last year, did you feel {} about your work and pay?"
    >>> labels([question.format("glad"), question.format("sad")])
    ['In the…glad about your work and pa…', 'In the…sad about your work and pay…']
    """
    lines = [printable(name) for name in names]
    shown: list[str] = []
    for line in lines:
        twins = [other for other in lines if other != line and label(other) == label(line)]
        if twins:  # so show the word at which it parts from the one most like it
            shared = max(len(commonprefix([line, other])) for other in twins)  # noqa: RUF071
            start = max(line.rfind(" ", 0, shared) + 1, shared - LONGEST // 3)
            rest = line[start:]
            line = f"{line[:START].rstrip()}…{rest[: LONGEST - START - 2]}"
            line += "" if line.endswith(rest) else "…"
        text = textwrap.fill(label(line), width, break_long_words=False)
        shown.append(f"{text} ({len(shown) + 1})" if text in shown else text)
    return shown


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
