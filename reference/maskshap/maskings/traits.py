"""What a masking declares about itself, so that no other code need know it by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.checks import InputError
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind

QUANTITIES = frozenset({Kind.NUMBER, Kind.WHOLE, Kind.DATE})
CATEGORIES = frozenset({Kind.CATEGORY})
MIXED = QUANTITIES | CATEGORIES


@dataclass(frozen=True)
class Parameter:
    """The number that sets a masking's strength."""

    name: str
    whole: bool
    least: float
    is_idle: Callable[[float, int], bool]  # whether a value masks nothing in so many columns
    stronger: str  # how to mask more, in words
    most: float = np.inf
    step: Callable[[float], float] = lambda value: 2 * value  # the next stronger value to try
    caveat: Callable[[float], str] = lambda _: ""  # what to know of a value, if anything

    def checked(self, value: float, name: str) -> float:
        in_range = np.isfinite(value) and self.least <= value <= self.most
        if in_range and (value.is_integer() or not self.whole):
            return value
        kind = "a whole number" if self.whole else "a finite number"
        span = "or more" if self.most == np.inf else f"to {self.most:g}"
        raise InputError(
            f"{name} = {value:.15g} is not allowed. Use {kind}, {self.least:g} {span}."
        )

    def after(self, value: float) -> float:
        """The next stronger value that is allowed, or this one if there is none."""
        return min(max(self.step(value), self.least), self.most)


def _next_group_size(k: float) -> float:
    return next((size for size in (3, 5, 10, 20, 50, 100) if size > k), 2 * k)


GROUP_SIZE = Parameter(
    "group size", True, 1, lambda k, _: k == 1, "Use a larger group size.", step=_next_group_size
)
COMPONENTS = Parameter(
    "components",
    True,
    1,
    lambda k, width: k >= width,
    "Use fewer components.",
    step=lambda k: k // 2,
)
VARIANCE_RATIO = Parameter(
    "variance ratio", False, 0, lambda ratio, _: ratio == 0, "Use a larger variance ratio."
)
SCALE = Parameter("scale", False, 0, lambda scale, _: scale == 0, "Use a larger scale.")


@dataclass(frozen=True)
class Options:
    """What `apply_masking` offers every masking. Each takes what it has a use for."""

    rng: np.random.Generator | None = None  # None draws from fresh entropy
    block_size: int | None = None
    progress: bool = False
    safe: bool = False  # whether to form diverse groups and keep the table's rules
    sensitive: CodedTable | None = None  # the same rows' sensitive columns, which are not masked
    l: int | None = None  # noqa: E741  # the fewest values of each of those in a group
    t: float | None = None  # how far their distribution in a group may be from the table's
    delta: float | None = None  # this and the next two are for a private masking alone
    domain: Any = None
    rows: int | None = None


@dataclass(frozen=True)
class Masking:
    """A registry entry.

    `run` gets the columns to mask, the parameter's value and the options. It returns those columns
    masked, row i for record i, usually as `table.with_values(...)`.
    """

    name: str
    run: Callable[[CodedTable, Any, Options], CodedTable]
    parameter: Parameter
    defaults: tuple[float, ...]  # what a study tries when it is given no values
    kinds: frozenset[Kind] = QUANTITIES  # of the columns that it takes
    takes_ordered: bool = False  # whether it also takes categories that have an order
    takes_gaps: bool = False  # if not, missing values are filled for `run`, and put back after
    needs_target: bool = False  # it reads the target, and masks it with the rest
    k_anonymous: bool = False  # whether every row is shared by as many rows as its parameter says
    # It rounds its values, keeps the table's rules and replaces copies of a record by itself, so
    # `apply_masking` does none of that afterwards.
    mends_itself: bool = False
    # It is differentially private. `run` gets the whole table, unprotected, and may return any
    # rows and columns. Nothing that has read the original touches them afterwards.
    private: bool = False
    in_blocks: bool = False  # whether `Options.block_size` has an effect
    studied: bool = True  # whether a study tries it unasked, on a table that it takes
    studied_in_pair: bool = False  # and, with a partner for them, on a table with categories
    caveat: str = ""  # what whoever releases its result should know

    def takes(self, column: Column) -> bool:
        if column.kind in self.kinds or (column.ordered and self.takes_ordered):
            return True
        return column.is_numeric and Kind.NUMBER in self.kinds
