"""A law is data: an id, a sentence, a level, and a check of inputs against outputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np

MOST_ITEMS = 12  # of a list that is shown


class Level(StrEnum):
    REQUIRED = "required"  # the mathematics
    CONVENTION = "convention"  # our choice where the papers are silent
    REFUSAL = "refusal"  # bad input is refused


@dataclass(frozen=True)
class Precision:
    """How far an answer may be off: a share of the data's spread, plus a share of its size."""

    accuracy: float
    rounding: float

    def tolerance(self, values: Any, axis: int | None = None) -> Any:
        """For an answer in the units of these values. An offset buys only rounding."""
        spread, size = np.ptp(values, axis=axis), np.abs(values).max(axis=axis)
        return self.accuracy * spread + self.rounding * size


# Six digits of the spread let an iterative solver pass, and no wrong formula.
# R writes 15 digits, and sums lose a few more bits.
FLOAT64 = Precision(accuracy=1e-6, rounding=1e-13)
# A float32 has seven digits, and a sum of thousands loses two or three of them.
FLOAT32 = Precision(accuracy=1e-4, rounding=2e-6)
tolerance = FLOAT64.tolerance


@dataclass(frozen=True, eq=False)
class Case:
    """The inputs of one call, which also read as attributes: `case.data`, `case.k`."""

    inputs: Mapping[str, Any]
    id: str = ""
    level: Level = Level.REQUIRED
    expected: Any = None  # a stored vector's answer
    tolerance: Any = 0.0  # of that answer
    hard: bool = False  # large or extreme, so that a refusal or slowness is excused
    precision: Precision = FLOAT64
    repeat: int = 0  # tells apart calls that have the same inputs

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["inputs"][name]
        except KeyError:
            raise AttributeError(name) from None

    def but(self, **changes: Any) -> "Case":
        """The same call with some inputs changed. A stored answer does not carry over."""
        return replace(self, inputs={**self.inputs, **changes}, expected=None)


class Broken(AssertionError):
    """What a check raises."""

    def __init__(
        self, problem: str, expected: Any = None, got: Any = None, cause: str = ""
    ) -> None:
        super().__init__(problem)
        self.problem, self.expected, self.got, self.cause = problem, expected, got, cause


class Undecided(Exception):
    """What a check raises if its search is too long to finish. The case is then not judged."""


Check: TypeAlias = Callable[..., None]
Condition: TypeAlias = Callable[[Case], bool]
Relatives: TypeAlias = Callable[[Case], list[Case]]


@dataclass(frozen=True)
class Law:
    """`check(case, output, *outputs of the cases in also(case))` holds wherever `where(case)`.

    A `feat` is a convention only in that its input need not be answered. A wrong answer fails.
    """

    id: str
    sentence: str
    level: Level
    check: Check
    where: Condition | None = None
    also: Relatives | None = None
    feat: bool = False

    @property
    def page(self) -> str:
        """The name of the law's page in specs/formulas/."""
        return self.id.partition(".")[0]

    def applies(self, case: Case) -> bool:
        """A hard case meets only required laws of one call, and an optional one only its level."""
        if case.hard:
            fair = self.level is Level.REQUIRED and not self.also
        elif case.level is Level.REQUIRED:
            fair = self.level is not Level.REFUSAL
        else:
            fair = self.level is case.level
        return fair and (not self.where or self.where(case))

    def calls(self, case: Case) -> list[Case]:
        return [case, *(self.also(case) if self.also else [])]


class Book(list[Law]):
    """The laws of one module, in the order in which they are written."""

    def law(
        self,
        id: str,
        level: Level = Level.REQUIRED,
        *,
        where: Condition | None = None,
        also: Relatives | None = None,
        feat: bool = False,
    ) -> Callable[[Check], Check]:
        """Enter a check in the book. Its docstring is the law's sentence."""

        def enter(check: Check) -> Check:
            sentence = " ".join((check.__doc__ or "").split())
            self.append(Law(id, sentence, level, check, where, also, feat))
            return check

        return enter


def agree(got: Any, expected: Any, within: Any) -> bool:
    """Whether all cells are that close. NaN agrees with NaN, and an infinity with itself."""
    return bool(close_cells(got, expected, within).all())


def close_cells(got: Any, expected: Any, within: Any) -> Any:
    return np.isclose(got, expected, rtol=0, atol=within, equal_nan=True)


def require(holds: Any, problem: str, expected: Any = None, got: Any = None) -> None:
    if not holds:
        raise Broken(problem, expected, got)


def require_close(what: str, got: Any, expected: Any, within: Any) -> None:
    """Of a table too large to show, the failure gives the worst cell alone."""
    wrong = ~close_cells(got, expected, within)
    if not wrong.any():
        return
    with np.errstate(invalid="ignore"):
        off = np.where(wrong, np.abs(np.subtract(got, expected, dtype=float)), 0)
    if max(off.shape, default=0) <= MOST_ITEMS:
        raise Broken(f"{what} is off by {off.max():.3g}.", expected, got)
    place = np.unravel_index(off.argmax(), off.shape)
    expected, got = np.broadcast_arrays(expected, got)
    problem = f"{what} is off by {off.max():.3g}, at {np.array(place).tolist()}."
    raise Broken(problem, expected[place], got[place])


def require_between(what: str, got: float, low: float, high: float, within: float) -> None:
    wanted = f"{low:.6g} to {high:.6g}"
    require(low - within <= got <= high + within, f"{what} is out of bounds.", wanted, got)
