"""What the implementer claims and declares as public, and how much running may be spent on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from maskshap import checks
from maskshap.checks import InputError

COLUMNS = 3  # unless declared; enough to show a budget that is spent once for each
MOST_COLUMNS = 30
MOST_ROWS = 100_000
LEAST_RUNS = 300


@dataclass(frozen=True)
class Claim:
    """The claim (ε, δ), and the tables for which it is made."""

    epsilon: float
    delta: float
    low: tuple[float, ...]  # the public bounds of each column
    high: tuple[float, ...]
    labels: tuple[int, ...]  # the columns that hold whole-number codes, from low to high
    replace: bool  # whether neighbours differ by a replaced row, and not by an added one
    rows: tuple[float, float]  # the least and the most
    gaps: bool  # whether a cell may be missing
    outliers: bool  # whether a number may lie beyond the bounds
    pair: str  # the only pair of neighbours to judge, or ""
    runs: int | None  # a fixed number of runs, or None for as many as fit into `seconds`
    seconds: float

    def as_option(self, name: str) -> Any:
        """The value of one of `verify`'s options, in a form that its flag takes too."""
        if name == "bounds":
            return [f"{low!r}..{high!r}" for low, high in zip(self.low, self.high, strict=True)]
        if name == "neighbours":
            return "replace" if self.replace else "add"
        return list(self.labels) if name == "labels" else getattr(self, name)


def read_claim(
    covers: Mapping[str, tuple[float, float]],
    *,
    epsilon: float = 1.0,
    delta: float = 1e-6,
    bounds: Any = (0, 1),
    labels: Any = (),
    neighbours: str = "add",
    pair: str = "",
    runs: int | None = None,
    seconds: float = 40,
) -> Claim:
    """Check the options of `verify`, and the ranges that it read from `covers`.

    >>> claim = read_claim({}, bounds=["18..90", (0, 4)], labels=1)
    >>> claim.low, claim.high, claim.labels
    ((18.0, 0.0), (90.0, 4.0), (1,))
    """
    if checks.amount(delta, "delta") >= 1:
        raise InputError(
            f"delta = {delta} promises nothing.", "Use a chance below 1, such as 1e-6."
        )
    low, high = zip(*column_bounds(bounds, covers.get("columns", (1, math.inf))), strict=True)
    replace = checks.find(neighbours, ["add", "replace"], "kind of neighbours") == "replace"
    least, most = covers.get("rows", (1, math.inf))
    least = checks.whole(max(least, 1), "The least number of rows", most=MOST_ROWS)
    if most < (least if replace else least + 1):
        raise InputError(
            "No two neighbours have a number of rows that is declared as covered.",
            "Widen the range of rows or, if their number is public, use --neighbours replace.",
        )
    return Claim(
        epsilon=checks.amount(epsilon, "epsilon", zero=False),
        delta=float(delta),
        low=low,
        high=high,
        labels=label_columns(labels, low, high),
        replace=replace,
        rows=(least, most),
        gaps=covers.get("gaps", (0, math.inf))[1] > 0,
        outliers=covers.get("outliers", (0, math.inf))[1] > 0,
        pair=pair,
        runs=None if runs is None else checks.whole(runs, "runs", least=LEAST_RUNS, most=10**7),
        seconds=checks.amount(seconds, "seconds", zero=False),
    )


def column_bounds(bounds: Any, covered: tuple[float, float]) -> list[tuple[float, float]]:
    """The bounds of each column, from one range for all of them or a range for each."""
    entries = checks.listed(bounds)
    if all(isinstance(entry, Real) for entry in entries):
        entries = (entries,)
    ranges = [read_range(entry) for entry in entries]
    least, most = covered
    if len(ranges) == 1:
        ranges *= int(min(max(COLUMNS, least), most, MOST_COLUMNS + 1))
    if not 1 <= len(ranges) <= MOST_COLUMNS:
        raise InputError(f"A test of privacy takes from 1 to {MOST_COLUMNS} columns.")
    if not least <= len(ranges) <= most:
        raise InputError(
            f"There are bounds for {len(ranges)} columns, which is not a number that is covered.",
            "Give one range for all columns, or one for each.",
        )
    return ranges


def read_range(entry: Any) -> tuple[float, float]:
    """A column's bounds, from two numbers or from the text LOW..HIGH."""
    try:
        low, high = map(float, entry.split("..") if isinstance(entry, str) else entry)
    except (TypeError, ValueError, OverflowError):
        low = high = math.nan
    if not -checks.LARGEST < low < high < checks.LARGEST:
        raise InputError(
            f"Cannot use {entry!r} as a column's bounds.",
            "Give two finite numbers, the lower first: 18..90, or (18, 90) in Python.",
        )
    return low, high


def label_columns(labels: Any, low: tuple[float, ...], high: tuple[float, ...]) -> tuple[int, ...]:
    """The numbers of the columns that hold labels, counted from 0."""
    columns = [
        checks.whole(column, "A column of labels", least=0, most=len(low) - 1)
        for column in checks.listed(labels)
    ]
    for j in columns:
        if not (low[j].is_integer() and high[j].is_integer()):
            raise InputError(
                f"Column {j} holds labels, but its bounds are {low[j]:g} and {high[j]:g}.",
                "Give its lowest and its highest code, as whole numbers.",
            )
    return tuple(sorted(set(columns)))
