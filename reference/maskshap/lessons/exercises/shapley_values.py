"""The exercises of lesson 1."""

import math
from collections.abc import Callable, Set
from typing import TypeAlias

from numpy.random import Generator

from maskshap.formulas.shapley import shapley_values
from maskshap.lessons.answer import Call, Mistakes, StudentFunction

Game: TypeAlias = Callable[[Set[int]], float]


def gloves(S: Set[int]) -> float:
    return 1 if 2 in S and (0 in S or 1 in S) else 0


def random_game(n: int, rng: Generator) -> Game:
    worths = rng.permutation(3 * 2**n).tolist()  # all different, so that every coalition matters

    def some_game(S: Set[int]) -> float:
        return 1.0 + float(worths[sum(2**player for player in S)])

    return some_game


def gains(game: Game, order: list[int]) -> list[float]:
    before = [set(order[: order.index(player)]) for player in range(len(order))]
    return [game(S | {player}) - game(S) for player, S in enumerate(before)]


def check_gains(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(gloves, [0, 1, 2], gives=[0, 0, 1]), Call(gloves, [2, 0, 1], gives=[1, 0, 0])]
    for n in (1, 4, 5):
        game, order = random_game(n, rng), rng.permutation(n).tolist()
        calls.append(Call(game, order, gives=gains(game, order)))
    mistakes: Mistakes = {
        "A player adds the worth with them, less the worth of those who came before.": (
            lambda game, order: [game({player}) for player in sorted(order)]
        ),
        "Entry i of the list belongs to player i, whenever that player arrives.": (
            lambda game, order: [gains(game, order)[player] for player in order]
        ),
        "The empty coalition may be worth something.": (
            lambda game, order: gains(lambda S: game(S) if S else 0, order)
        ),
    }
    answer.expect(calls, mistakes)


def check_weight(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(0, 3, gives=1 / 3), Call(1, 3, gives=1 / 6)]
    for n in (1, 2, 4, *rng.integers(5, 21, 3).tolist()):  # 20! still fits numpy's whole numbers
        calls += [Call(size, n, gives=1 / (n * math.comb(n - 1, size))) for size in range(n)]
    mistakes: Mistakes = {
        "Coalitions are not equally likely: of three players, one comes first in 2 of 6 orders.": (
            lambda size, n: 1 / 2 ** (n - 1)
        ),
        "Of n players, n - size - 1 come after the newcomer.": (
            lambda size, n: 1 / math.comb(n, size)
        ),
    }
    answer.expect(calls, mistakes)


def check_shapley(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(gloves, 3, gives=[1 / 6, 1 / 6, 2 / 3])]
    for n in (1, 2, 4, 5):
        game = random_game(n, rng)
        calls.append(Call(game, n, gives=shapley_values(game, n)))
    mistakes: Mistakes = {
        "The weights already add up to 1, so there is nothing to divide by.": (
            lambda game, n: [value / n for value in shapley_values(game, n)]
        ),
    }
    answer.expect(calls, mistakes)
