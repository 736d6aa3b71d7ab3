"""The exercises of lesson 9."""

from collections.abc import Set
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.formulas.kernel_shap import kernel_weight
from maskshap.formulas.shapley import shapley_values
from maskshap.lessons.answer import Call, Mistakes, StudentFunction
from maskshap.lessons.exercises.shapley_values import Game, gloves, random_game

VIEW = {
    "feature": 1,
    "threshold": 0.5,
    "rows": 5,
    "left": {"value": 10, "rows": 2},
    "right": {"value": 30, "rows": 3},
}
RENT = {"feature": 0, "threshold": 0.5, "rows": 10, "left": {"value": 0, "rows": 5}, "right": VIEW}


def check_kernel_weight(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(1, 4, gives=1 / 4), Call(2, 4, gives=1 / 8)]
    for n in (2, 5, *rng.integers(6, 21, 3).tolist()):
        calls += [Call(size, n, gives=kernel_weight(n, size)) for size in range(1, n)]
    mistakes: Mistakes = {
        "That is the weight of all coalitions of this size together. There are comb(n, size).": (
            lambda size, n: (n - 1) / (size * (n - size))
        ),
    }
    answer.expect(calls, mistakes)


def fitted(game: Game, n: int, power: float) -> Any:
    """The exercise's fit, with each equation multiplied by this power of its weight."""
    rows = np.array(list(product((0, 1), repeat=n))[1:])
    sides = np.array([game(set(np.flatnonzero(row).tolist())) - game(set()) for row in rows])
    weights = np.array([kernel_weight(n, size) if size < n else 1e10 for size in rows.sum(axis=1)])
    return np.linalg.lstsq(rows * weights[:, None] ** power, sides * weights**power)[0]


def check_kernel_shap(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(gloves, 3, gives=[1 / 6, 1 / 6, 2 / 3])]
    for n in (2, 4, 5):  # the weights first matter with four players
        game = random_game(n, rng)
        calls.append(Call(game, n, gives=shapley_values(game, n)))
    mistakes: Mistakes = {
        "All equations count alike in your fit.": partial(fitted, power=0),
        "Least squares squares each error, so multiply an equation by the root of its weight.": (
            partial(fitted, power=1)
        ),
    }
    # A huge weight only stands in for an exact equation, and costs some ways of solving digits.
    answer.expect(calls, mistakes, tolerance=1e-4)


def random_tree(depth: int, rng: Generator) -> dict[str, Any]:
    if depth == 0:
        return {"value": int(rng.integers(-50, 50)), "rows": int(rng.integers(1, 20))}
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


def check_tree_worth(answer: StudentFunction, rng: Generator) -> None:
    worths = (({0}, 22), ({1}, 15), (set[int](), 11), ({0, 1}, 30))
    calls = [Call(RENT, [1, 1], known, gives=worth) for known, worth in worths]
    calls.append(Call(RENT, [1, 0.5], {0, 1}, gives=10))  # just at the threshold
    falls = VIEW | {"left": {"value": -20, "rows": 2}, "right": {"value": -5, "rows": 3}}
    calls += [Call(falls, [1, 1], {1}, gives=-5), Call(falls, [1, 1], set(), gives=-11)]
    for size in (0, 1, 1, 2, 2, 3):
        tree, x = random_tree(4, rng), rng.integers(4, size=3).tolist()
        known = set(rng.permutation(3)[:size].tolist())
        calls.append(Call(tree, x, known, gives=tree_worth(tree, x, known)))
    mistakes: Mistakes = {
        "At an unknown feature, each branch counts by its share of the node's rows.": (
            lambda tree, x, known: tree_worth(with_equal_branches(tree), x, known)
        ),
        "A row whose feature equals the threshold goes left.": (
            lambda tree, x, known: tree_worth(tree, np.add(x, 1e-9), known)
        ),
    }
    answer.expect(calls, mistakes)


def with_equal_branches(node: dict[str, Any]) -> dict[str, Any]:
    below = {side: with_equal_branches(node[side]) for side in ("left", "right") if side in node}
    return node | below | {"rows": 1}


def check_leaf_shapley(answer: StudentFunction, rng: Generator) -> None:
    # Knowing nothing, the balcony, the view and both is worth 9, 18, 15 and 30.
    calls = [Call(30, [0.5, 0.6], [1, 1], gives=[12, 9])]
    for n in (1, 3, 5, 5):
        share, follows = rng.uniform(0.1, 0.9, n), rng.permutation(np.arange(n) > 0).astype(int)
        wanted = shapley_values(leaf_game(7, share, follows), n)
        calls.append(Call(7, share.tolist(), follows.tolist(), gives=wanted))
    mistakes: Mistakes = {
        "The other features play no part yet. Feature j's bracket is share[j] + follows[j] * t.": (
            lambda value, share, follows: value * np.subtract(follows, share)
        ),
    }
    answer.expect(calls, mistakes)


def leaf_game(value: float, share: Any, follows: Any) -> Game:
    def worth(S: Set[int]) -> float:
        return value * float(np.prod([follows[j] if j in S else s for j, s in enumerate(share)]))

    return worth
