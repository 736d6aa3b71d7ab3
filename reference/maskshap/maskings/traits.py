"""What a masking declares about itself, so that no other code need know it by name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices
from maskshap.table.column import Column, Kind, Role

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
class Secret:
    """A sensitive column, coded as numbers."""

    column: Column
    values: Floats


@dataclass(frozen=True)
class Demands:
    """What each group must hold besides k rows. Only a masking that forms groups can meet it."""

    people: Indices | None = None  # whose each row is; a group then needs k different people
    secrets: tuple[Secret, ...] = ()
    l: int | None = None  # noqa: E741  # the fewest different values of each secret
    t: float | None = None  # how far a group's secrets may be from the whole table's


@dataclass(frozen=True)
class Options:
    """What every masking is offered. Each takes what it has a use for."""

    rng: np.random.Generator | None = None  # None draws from fresh entropy
    block_size: int | None = None
    progress: bool = False
    columns: tuple[Column, ...] = ()  # what each column of X is; none if all are plain numbers
    demands: Demands = field(default_factory=Demands)

    @property
    def targets(self) -> list[int]:
        """Which columns of X a model predicts."""
        return [j for j, column in enumerate(self.columns) if column.role == Role.TARGET]


@dataclass(frozen=True)
class Masking:
    """A registry entry.

    `run` gets a table coded as `coding.py` says, the parameter's value and the options. It returns
    a table of that shape, row i for record i, with a label's number wherever a category stood.
    """

    name: str
    run: Callable[[Floats, Any, Options], Any]
    parameter: Parameter
    defaults: tuple[float, ...]  # what a study tries when it is given no values
    kinds: frozenset[Kind] = QUANTITIES  # of the columns that it takes
    takes_ordered: bool = False  # whether it also takes categories that have an order
    takes_gaps: bool = False  # if not, gaps are filled for `run`, and put back afterwards
    needs_target: bool = False  # it reads the target, and masks it with the rest
    k_anonymous: bool = False  # whether every row is shared by as many rows as its parameter says
    replaces_copies: bool = False  # whether it sees to it that no row alone equals a record
    in_blocks: bool = False  # whether `Options.block_size` has an effect
    studied: bool = True  # whether a study tries it unasked, on a table that it takes
    studied_in_pair: bool = False  # and, with a partner for them, on a table with categories
    caveat: str = ""  # what whoever releases its result should know

    def takes(self, column: Column) -> bool:
        if column.kind in self.kinds or (column.ordered and self.takes_ordered):
            return True
        return column.is_numeric and Kind.NUMBER in self.kinds
