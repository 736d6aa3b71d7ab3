"""The exercises of lesson 1."""

import math
from collections.abc import Callable, Set
from typing import TypeAlias

from numpy.random import Generator

from maskshap.formulas.shapley import shapley_values
from maskshap.lessons.answer import Answer

Game: TypeAlias = Callable[[Set[int]], float]


def gloves(S: Set[int]) -> float:
    return 1 if 2 in S and (0 in S or 1 in S) else 0


def random_game(n: int, rng: Generator) -> Game:
    worths = rng.integers(0, 20, 2**n).tolist()

    def some_game(S: Set[int]) -> float:
        return float(worths[sum(2**player for player in S)])

    return some_game


def check_gains(answer: Answer, rng: Generator) -> None:
    hint = "A player adds the worth with them, less the worth of those who came before."
    answer.expect(gloves, [0, 1, 2], gives=[0, 0, 1], hint=hint)
    hint = "Entry i of the list belongs to player i, whenever that player arrives."
    answer.expect(gloves, [2, 0, 1], gives=[1, 0, 0], hint=hint)
    for n in (1, 4, 5):
        game, order = random_game(n, rng), rng.permutation(n).tolist()
        before = [set(order[: order.index(player)]) for player in range(n)]
        gains = [game(S | {player}) - game(S) for player, S in enumerate(before)]
        answer.expect(game, order, gives=gains, hint="The empty coalition may be worth something.")


def check_weight(answer: Answer, rng: Generator) -> None:
    answer.expect(0, 3, gives=1 / 3, hint="A player comes first in 2 of the 6 orders.")
    answer.expect(1, 3, gives=1 / 6, hint="Of n players, n - size - 1 come after the newcomer.")
    for n in (1, *rng.integers(4, 40, 3).tolist()):
        for size in range(n):
            answer.expect(size, n, gives=1 / (n * math.comb(n - 1, size)))


def check_shapley(answer: Answer, rng: Generator) -> None:
    hint = "Multiply each gain by its weight. The weights already add up to 1."
    answer.expect(gloves, 3, gives=[1 / 6, 1 / 6, 2 / 3], hint=hint)
    for n in (1, 2, 4, 5):
        game = random_game(n, rng)
        answer.expect(game, n, gives=shapley_values(game, n))
