"""The exercises of lesson 9."""

from collections.abc import Set
from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.formulas.kernel_shap import kernel_weight
from maskshap.formulas.shapley import shapley_values
from maskshap.lessons.answer import Answer
from maskshap.lessons.exercises.shapley_values import Game, gloves, random_game

VIEW = {
    "feature": 1,
    "threshold": 0.5,
    "rows": 5,
    "left": {"value": 10, "rows": 2},
    "right": {"value": 30, "rows": 3},
}
RENT = {"feature": 0, "threshold": 0.5, "rows": 10, "left": {"value": 0, "rows": 5}, "right": VIEW}


def check_kernel_weight(answer: Answer, rng: Generator) -> None:
    answer.expect(1, 4, gives=1 / 4, hint="math.comb(n, size) counts the coalitions of a size.")
    answer.expect(2, 4, gives=1 / 8)
    for n in rng.integers(2, 40, 3).tolist():
        for size in range(1, n):
            answer.expect(size, n, gives=kernel_weight(n, size))


def check_kernel_shap(answer: Answer, rng: Generator) -> None:
    hint = "Least squares squares each row's error, so multiply the row by the root of its weight."
    answer.expect(gloves, 3, gives=[1 / 6, 1 / 6, 2 / 3], hint=hint)
    for n in (2, 4, 5):  # the weights first matter with four players
        game = random_game(n, rng)
        answer.expect(game, n, gives=shapley_values(game, n), hint=hint)


def random_tree(depth: int, rng: Generator) -> dict[str, Any]:
    if depth == 0:
        return {"value": int(rng.integers(100)), "rows": int(rng.integers(1, 20))}
    left, right = random_tree(depth - 1, rng), random_tree(int(rng.integers(depth)), rng)
    split = {"feature": int(rng.integers(3)), "threshold": float(rng.integers(3))}
    return split | {"rows": left["rows"] + right["rows"], "left": left, "right": right}


def tree_worth(node: dict[str, Any], x: Any, known: set[int]) -> float:
    if "value" in node:
        return float(node["value"])
    if node["feature"] in known:
        side = "left" if x[node["feature"]] <= node["threshold"] else "right"
        return tree_worth(node[side], x, known)
    children = node["left"], node["right"]
    worths = [tree_worth(child, x, known) for child in children]
    return float(np.average(worths, weights=[child["rows"] for child in children]))


def check_tree_worth(answer: Answer, rng: Generator) -> None:
    hint = "At an unknown feature, each branch counts by its share of the node's rows."
    for known, worth in (({0}, 22), ({1}, 15), (set[int](), 11), ({0, 1}, 30)):
        answer.expect(RENT, [1, 1], known, gives=worth, hint=hint)
    for size in (0, 1, 1, 2, 2, 3):
        tree, x = random_tree(4, rng), rng.integers(4, size=3).tolist()
        known = set(rng.permutation(3)[:size].tolist())
        answer.expect(tree, x, known, gives=tree_worth(tree, x, known))


def check_leaf_shapley(answer: Answer, rng: Generator) -> None:
    # Knowing nothing, the balcony, the view and both is worth 9, 18, 15 and 30.
    hint = "Feature j's bracket is share[j] + follows[j] * t."
    answer.expect(30, [0.5, 0.6], [1, 1], gives=[12, 9], hint=hint)
    for n in (1, 3, 5, 5):
        share, follows = rng.uniform(0.1, 0.9, n), rng.permutation(np.arange(n) > 0).astype(int)
        wanted = shapley_values(leaf_game(7, share, follows), n)
        answer.expect(7, share.tolist(), follows.tolist(), gives=wanted, hint=hint)


def leaf_game(value: float, share: Any, follows: Any) -> Game:
    def worth(S: Set[int]) -> float:
        return value * float(np.prod([follows[j] if j in S else s for j, s in enumerate(share)]))

    return worth
