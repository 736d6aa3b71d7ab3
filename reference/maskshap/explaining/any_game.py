"""The Shapley values of any game, by Eq. 1."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.formulas import shapley

MOST_PLAYERS = 20  # a million coalitions


@dataclass(frozen=True)
class Contribution:
    """One term of Eq. 1: what a player gains by joining a coalition, and the weight of that."""

    player: int
    coalition: frozenset[int]
    weight: Fraction
    gain: Any

    def __str__(self) -> str:
        members = ", ".join(map(str, sorted(self.coalition)))
        return (
            f"player {self.player} joins {{{members}}}: "
            f"gain {self.gain} × weight {self.weight} = {self.weight * self.gain}"
        )


def shapley_values(
    game: Callable[[frozenset[int]], Any],
    n: int,
    *,
    trace: Callable[[Contribution], object] | None = None,
) -> list[Any]:
    """The Shapley values of players 0 to n − 1. Whole numbers and Fractions stay exact.

    `game` is asked once for the worth of each coalition. `trace` receives each term of Eq. 1:

    >>> shapley_values(lambda S: len(S) ** 2, 2, trace=print)
    player 0 joins {}: gain 1 × weight 1/2 = 1/2
    player 0 joins {1}: gain 3 × weight 1/2 = 3/2
    player 1 joins {}: gain 1 × weight 1/2 = 1/2
    player 1 joins {0}: gain 3 × weight 1/2 = 3/2
    [Fraction(2, 1), Fraction(2, 1)]
    """
    n = checks.whole(n, "n")
    if n > MOST_PLAYERS:
        raise InputError(
            f"n = {n} makes 2^{n} coalitions, too many for Eq. 1. Use at most {MOST_PLAYERS} "
            "players, or write the game as a model and call explain with samples=."
        )
    if not callable(game):
        raise InputError(
            f"game is a {type(game).__name__}. Pass a function from a frozenset to a number."
        )
    if trace is not None and not callable(trace):
        raise InputError(f"trace = {trace!r} cannot be called. Pass a function, such as print.")
    worths = [_worth(game, frozenset(i for i in range(n) if S >> i & 1)) for S in range(2**n)]

    def v(S: frozenset[int]) -> Any:
        return worths[sum(1 << i for i in S)]

    if trace is not None:
        for player in range(n):
            for term in shapley.terms(v, n, player):
                trace(Contribution(player, *term))
    return shapley.shapley_values(v, n)


def _worth(game: Callable[[frozenset[int]], Any], S: frozenset[int]) -> int | Fraction | float:
    worth = game(S)
    if isinstance(worth, numbers.Integral | np.bool_):
        return int(worth)  # numpy's integers wrap around, and its booleans cannot be subtracted
    if isinstance(worth, Fraction) or (isinstance(worth, Decimal) and worth.is_finite()):
        return Fraction(worth)
    if isinstance(worth, numbers.Real) and math.isfinite(worth):
        return float(worth)
    raise InputError(
        f"game returned {worth!r} for the players {sorted(S)}. "
        "Make it return a finite number for every coalition, the empty one too."
    )
