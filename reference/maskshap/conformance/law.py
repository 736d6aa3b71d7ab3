"""A law is data: an id, a sentence, a level, and a check of inputs against outputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np


class Level(StrEnum):
    REQUIRED = "required"  # the mathematics
    CONVENTION = "convention"  # our choice where the papers are silent
    REFUSAL = "refusal"  # bad input is refused


@dataclass(frozen=True, eq=False)
class Case:
    """The inputs of one call, which also read as attributes: `case.data`, `case.k`.

    Only a stored vector has the last four fields.
    """

    inputs: Mapping[str, Any]
    id: str = ""
    level: Level = Level.REQUIRED
    expected: Any = None
    tolerance: Any = 0.0
    traps: tuple[str, ...] = ()  # the mistakes that its flags name

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["inputs"][name]
        except KeyError:
            raise AttributeError(name) from None

    def but(self, **changes: Any) -> "Case":
        """The same call with some inputs changed. A stored answer does not carry over."""
        return Case({**self.inputs, **changes}, self.id, self.level)


class Broken(AssertionError):
    """What a check raises."""

    def __init__(
        self, problem: str, expected: Any = None, got: Any = None, cause: str = ""
    ) -> None:
        super().__init__(problem)
        self.problem, self.expected, self.got, self.cause = problem, expected, got, cause


Check: TypeAlias = Callable[..., None]
Condition: TypeAlias = Callable[[Case], bool]
Relatives: TypeAlias = Callable[[Case], list[Case]]


@dataclass(frozen=True)
class Law:
    """`check(case, output, *outputs of the cases in also(case))` holds wherever `where(case)`."""

    id: str
    sentence: str
    level: Level
    check: Check
    where: Condition | None = None
    also: Relatives | None = None

    @property
    def page(self) -> str:
        """The name of the law's page in specs/."""
        return self.id.partition(".")[0]

    def applies(self, case: Case) -> bool:
        """Bad input is for refusal laws alone, and an optional case is not for required laws."""
        ordinary = case.level is Level.REQUIRED and self.level is not Level.REFUSAL
        return (ordinary or case.level is self.level) and (not self.where or self.where(case))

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
    ) -> Callable[[Check], Check]:
        """Enter a check in the book. Its docstring is the law's sentence."""

        def enter(check: Check) -> Check:
            sentence = " ".join((check.__doc__ or "").split())
            self.append(Law(id, sentence, level, check, where, also))
            return check

        return enter


# Six digits of the spread let an iterative solver pass, and no wrong formula.
ACCURACY = 1e-6
# R writes 15 digits, and sums lose a few more bits.
ROUNDING = 1e-13


def tolerance(values: Any, axis: int | None = None) -> Any:
    """How far an answer in the units of these values may be off. An offset buys only rounding.

    >>> print(f"{tolerance([0, 10]):.0e} {tolerance([1e9, 1e9 + 10]):.0e}")
    1e-05 1e-04
    """
    return ACCURACY * np.ptp(values, axis=axis) + ROUNDING * np.abs(values).max(axis=axis)


def agree(got: Any, expected: Any, within: Any) -> bool:
    """Whether all cells are that close. NaN agrees with NaN, and an infinity with itself."""
    return bool(np.isclose(got, expected, rtol=0, atol=within, equal_nan=True).all())


def require(holds: Any, problem: str, expected: Any = None, got: Any = None) -> None:
    if not holds:
        raise Broken(problem, expected, got)


def require_close(what: str, got: Any, expected: Any, within: Any) -> None:
    if not agree(got, expected, within):
        with np.errstate(invalid="ignore"):
            off = np.max(np.abs(np.subtract(got, expected, dtype=float)))
        raise Broken(f"{what} is off by {off:.3g}.", expected, got)
