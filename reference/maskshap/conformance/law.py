"""A law is data: an id, a sentence, a level, and a check of inputs against outputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from maskshap.conformance.declared import Declared

MOST_ITEMS = 12  # of a list that is shown

Inputs: TypeAlias = dict[str, Any]  # of one call, by name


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
    hard: bool = False  # tried last and in one call only, and slowness is excused
    extreme: bool = False  # so large or so unusual that an error is excused too
    precision: Precision = FLOAT64
    rounding: Any = 0.0  # in each column of an answer, beyond that precision: a date has no hours
    declared: Declared = field(default_factory=Declared)
    repeat: int = 0  # tells apart calls that have the same inputs
    process: int = 0  # calls with the same number above 0 are the first that a new process gets

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["inputs"][name]
        except KeyError:
            raise AttributeError(name) from None

    def but(self, **changes: Any) -> "Case":
        """The same call with some inputs changed. A stored answer does not carry over."""
        return replace(self, inputs={**self.inputs, **changes}, expected=None)


class Broken(AssertionError):
    """What a check raises if its law does not hold.

    A law that calls the code itself gives the `calls` whose inputs the failure should show.
    `lines` are further lines of the failure, each with a name, and `figures` go into the JSON.
    """

    def __init__(
        self,
        problem: str,
        expected: Any = None,
        got: Any = None,
        cause: str = "",
        calls: Sequence[Case] = (),
        lines: Mapping[str, str] | None = None,
        figures: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem, self.expected, self.got, self.cause = problem, expected, got, cause
        self.calls, self.lines, self.figures = list(calls), dict(lines or {}), figures


class Undecided(Exception):
    """What a check raises if it cannot judge the case, which then counts as skipped."""


class Report(NamedTuple):
    """What a check may return if its law holds: a text to show, and figures for the JSON."""

    text: str = ""
    figures: Mapping[str, Any] | None = None


Check: TypeAlias = Callable[..., Report | None]
Condition: TypeAlias = Callable[[Case], bool]
FurtherCalls: TypeAlias = Callable[[Case], list[Case]]


@dataclass(frozen=True)
class Law:
    """`check(case, output, *outputs of the calls in also(case))` holds wherever `where(case)`.

    - With `may_refuse`, a convention's input need not be answered, but a wrong answer fails.
    - With `calls_code`, the check is `check(case, run)`, and makes its own calls through a `Run`.
    """

    id: str
    sentence: str
    level: Level
    check: Check
    where: Condition | None = None
    also: FurtherCalls | None = None
    may_refuse: bool = False
    calls_code: bool = False

    @property
    def page(self) -> str:
        """The name of the law's page in specs/formulas/."""
        return self.id.partition(".")[0]

    @property
    def needs_more_calls(self) -> bool:
        return bool(self.also or self.calls_code)

    def applies(self, case: Case) -> bool:
        """A hard case meets only required laws of one call, and an optional one only its level."""
        if case.hard:
            fair = self.level is Level.REQUIRED and not self.needs_more_calls
        elif case.level is Level.REQUIRED:
            fair = self.level is not Level.REFUSAL
        else:
            fair = self.level is case.level
        return fair and (not self.where or self.where(case))

    def calls(self, case: Case) -> list[Case]:
        return [case, *(self.also(case) if self.also else [])]


class Book(list[Law]):
    """A list of laws, in the order in which they are written."""

    def law(
        self,
        id: str,
        level: Level = Level.REQUIRED,
        *,
        where: Condition | None = None,
        also: FurtherCalls | None = None,
        may_refuse: bool = False,
        calls_code: bool = False,
    ) -> Callable[[Check], Check]:
        """Add a check to the list, as a law. Its docstring is the law's sentence."""

        def add(check: Check) -> Check:
            sentence = " ".join((check.__doc__ or "").split())
            self.append(Law(id, sentence, level, check, where, also, may_refuse, calls_code))
            return check

        return add


def agree(got: Any, expected: Any, within: Any) -> bool:
    """Whether all cells are that close. NaN agrees with NaN, and an infinity with itself."""
    return bool(close_cells(got, expected, within).all())


def close_cells(got: Any, expected: Any, within: Any) -> Any:
    """For each cell, whether it is that close. This is `np.isclose` at a fifth of the cost."""
    with np.errstate(invalid="ignore"):
        near = np.abs(np.subtract(got, expected, dtype=float)) <= within
    if near.all():
        return near
    return near | np.equal(got, expected) | (np.isnan(got) & np.isnan(expected))


def require(holds: Any, problem: str, expected: Any = None, got: Any = None) -> None:
    if not holds:
        raise Broken(problem, expected, got)


def require_close(what: str, got: Any, expected: Any, within: Any) -> None:
    """Break the law unless all cells are that close. Of a long array, show only the worst."""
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
