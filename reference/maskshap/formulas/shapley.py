"""The Shapley value of any game. It knows nothing of models."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations
from math import factorial
from typing import Any, TypeAlias

Coalition: TypeAlias = frozenset[int]
Worth: TypeAlias = Any  # an int, a Fraction or a float
Game: TypeAlias = Callable[[Coalition], Worth]


def terms(v: Game, n: int, i: int) -> Iterator[tuple[Coalition, Fraction, Worth]]:
    """For each coalition S that player i can join: S, its weight, and what i adds to it.

    >>> [(set(S), str(weight), gain) for S, weight, gain in terms(lambda S: len(S) ** 2, 2, 0)]
    [(set(), '1/2', 1), ({1}, '1/2', 3)]
    """
    others = [j for j in range(n) if j != i]
    for size in range(n):
        weight = Fraction(factorial(size) * factorial(n - size - 1), factorial(n))
        for S in map(frozenset, combinations(others, size)):
            yield S, weight, v(S | {i}) - v(S)


def shapley_values(v: Game, n: int) -> list[Worth]:
    """Each player's weighted mean gain to the coalitions of the others.

        φ_i = Σ_{S ⊆ N∖{i}} |S|! (n − |S| − 1)! / n! · [v(S ∪ {i}) − v(S)]     (2024, Eq. 1)

    Players 0 and 1 hold a left glove and player 2 a right one. A pair is worth 1:

    >>> [str(phi) for phi in shapley_values(lambda S: int(2 in S and len(S) > 1), 3)]
    ['1/6', '1/6', '2/3']
    """
    return [sum(weight * gain for _, weight, gain in terms(v, n, i)) for i in range(n)]
