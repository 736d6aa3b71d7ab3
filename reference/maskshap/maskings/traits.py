"""What a masking declares about itself, so that no other code need know it by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.kinds import Kind

QUANTITIES = frozenset({Kind.NUMBER, Kind.WHOLE})


@dataclass(frozen=True)
class Parameter:
    """The number that sets a masking's strength."""

    name: str
    whole: bool
    least: float
    is_idle: Callable[[float, int], bool]  # whether a value masks nothing in so many columns
    stronger: str  # how to mask more
    most: float = np.inf

    def checked(self, value: float, name: str) -> float:
        in_range = np.isfinite(value) and self.least <= value <= self.most
        if in_range and (value.is_integer() or not self.whole):
            return value
        kind = "a whole number" if self.whole else "a finite number"
        span = "or more" if self.most == np.inf else f"to {self.most:g}"
        raise InputError(
            f"{name} = {value:.15g} is not allowed. Use {kind}, {self.least:g} {span}."
        )


GROUP_SIZE = Parameter("group size", True, 1, lambda k, _: k == 1, "Use a larger group size.")
COMPONENTS = Parameter("components", True, 1, lambda k, width: k >= width, "Use fewer components.")
VARIANCE_RATIO = Parameter(
    "variance ratio", False, 0, lambda ratio, _: ratio == 0, "Use a larger variance ratio."
)
SCALE = Parameter("scale", False, 0, lambda scale, _: scale == 0, "Use a larger scale.")


@dataclass(frozen=True)
class Options:
    """What every masking is offered. Each takes what it has a use for."""

    rng: np.random.Generator | None = None  # None draws from fresh entropy
    block_size: int | None = None
    progress: bool = False


@dataclass(frozen=True)
class Masking:
    name: str
    run: Callable[[Floats, Any, Options], Any]  # the table, the parameter's value and the options
    parameter: Parameter
    defaults: tuple[float, ...]  # what a study tries when it is given no values
    kinds: frozenset[Kind] = QUANTITIES  # of the columns that it takes
    needs_target: bool = False
    k_anonymous: bool = False  # whether every row is shared by as many rows as its parameter says
    in_blocks: bool = False  # whether `Options.block_size` has an effect
    caveat: str = ""  # what whoever releases its result should know
