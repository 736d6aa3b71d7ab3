"""The fast routes against the literal games and Eq. 1, on models built at random."""

from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap.fast import coalitions, frontier, groves, leaf_games, rbf, sweep, trees, twigs
from maskshap.fast.products import product_values
from maskshap.formulas.shapley import shapley_values
from maskshap.formulas.tree_path import tree_path_game
from maskshap.models.forms import Forest, Rbf, Tree
from tests.explaining.oracle import assert_close, by_equation_1, tree_path_values

rngs = st.integers(0, 2**32).map(np.random.default_rng)

TINY_BLOCKS = {
    trees: {"_HELD_CELLS": 300, "_GROVE_NODES": 16},
    groves: {"_COMPARED_CELLS": 20},
    twigs: {"_BATCH_TWIGS": 2, "_BATCH_LOOK_UPS": 1, "_PATTERN_CELLS": 50, "_LOOKED_UP_CELLS": 13},
    leaf_games: {"_COUNTED_CELLS": 2},
    sweep: {"_CELLS": 50},
    frontier: {"_STEPS": 20},
    rbf: {"_FACTORS": 9, "_HELD_BACKGROUND_ROWS": 2},
    coalitions: {"_BATCH_ROWS": 4, "_HELD_WORTHS": 9},
}


def both_ways(work):
    """The answer as it is, and the answer when every loop over blocks takes many turns."""
    yield work()
    with ExitStack() as stack:
        for module, sizes in TINY_BLOCKS.items():
            stack.enter_context(patch.multiple(module, **sizes))
        answer = work()
    yield answer


def by_every_method(work):
    """Walked, divided, by the tables of single leaves, and by those of twigs."""
    answers = [work()]
    for limit, rows in ((0, 8), (2, 0.01), (18, 8), (18, 0.01)):
        with (
            patch.object(trees, "_most_conditions", return_value=limit),
            patch.object(twigs, "_ROWS_FOR_A_PATTERN", rows),
        ):
            answers += both_ways(work)
    return answers


def random_tree(rng, features):
    """Features repeat along a path, some leaves cannot be reached, and weights span 12 decades."""
    left, right, depths = [-1], [-1], [0]
    for node, depth in enumerate(depths):
        if depth < 5 and rng.random() < 0.7:
            left[node], right[node] = len(left), len(left) + 1
            left += [-1, -1]
            right += [-1, -1]
            depths += [depth + 1] * 2
    size = len(left)
    return Tree(
        left=np.array(left),
        right=np.array(right),
        feature=rng.integers(features, size=size),
        threshold=rng.integers(3, size=size).astype(float),
        missing_left=rng.random(size) < 0.5,
        weight=10 ** rng.uniform(-6, 6, size) if rng.random() < 0.2 else rng.uniform(1, 9, size),
        value=rng.integers(-3, 4, size=(size, 2)).astype(float),
    )


def cells(rng, rows, features):
    """Values on the thresholds, between them, and missing."""
    return rng.choice([0, 0.5, 1, 2, 3, np.nan], size=(rows, features))


def random_forest(rng, features, rows):
    """A forest with two outputs, its second output as literal trees, and rows to explain."""
    members = [random_tree(rng, features) for _ in range(2)]
    literal = [replace(tree, value=tree.value[:, 1]) for tree in members]
    return Forest(members, np.array([0.0, 5.0]), np.float32), literal, cells(rng, rows, features)


@given(rngs, st.integers(1, 4), st.sampled_from([1, 5, 11]))
def test_tree_path_equals_the_literal_game(rng, features, rows):
    forest, literal, X = random_forest(rng, features, rows)
    expected, expected_base = tree_path_values(literal, X)
    for values, base in by_every_method(lambda: trees.path_values(forest, X, np.arange(features))):
        np.testing.assert_allclose(values[..., 1], expected, rtol=0, atol=1e-12)
        assert base[1] == pytest.approx(expected_base + 5)


@given(rngs, st.integers(1, 4), st.sampled_from([1, 5, 11]), st.sampled_from([1, 3]))
def test_a_forest_with_a_background_equals_the_literal_game(rng, features, rows, others):
    forest, literal, X = random_forest(rng, features, rows)
    background, everyone = cells(rng, others, features), frozenset(range(features))
    copies = rng.integers(1, 3, others)

    def f(Z):
        return np.array([5 + sum(tree_path_game(t, z)(everyone) for t in literal) for z in Z])

    expected = by_equation_1(f, X, background.repeat(copies, axis=0))
    inputs = forest, X, background, copies / copies.sum(), np.arange(features)
    for values in by_every_method(lambda: trees.background_values(*inputs)):
        np.testing.assert_allclose(values[..., 1], expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("n", [10, 17, 40, 70])
def test_a_path_of_many_players_shares_its_leaf_equally(n):
    """Only a row of n ones gets to the last leaf, which is worth 1. Each split passes 9 in 10."""
    node = np.arange(2 * n + 1)
    splits = (node < 2 * n) & (node % 2 == 0)
    chain = Tree(
        left=np.where(splits, node + 1, -1),
        right=node + 2,
        feature=node // 2,
        threshold=np.full(len(node), 0.5),
        missing_left=splits,
        weight=np.where(node % 2, 1.0, 9.0),
        value=1.0 * (node == 2 * n)[:, None],
    )
    forest, X, players = Forest([chain], np.zeros(1), np.float64), np.ones((2, n)), np.arange(n)
    X[1, -1] = 0
    for limit in (0, 12):
        with patch.object(trees, "_most_conditions", return_value=limit):
            values, base = trees.path_values(forest, X, players)
            found = trees.background_values(forest, X, 0 * X[:1], np.ones(1), players)
        assert_close(values[0, :, 0], np.full(n, (1 - 0.9**n) / n))
        assert_close([base[0], values[1].sum()], [0.9**n, -(0.9**n)])
        assert_close(found[..., 0], [np.full(n, 1 / n), np.zeros(n)])


def test_a_player_at_whose_splits_both_rows_turn_alike_gets_exactly_0():
    rng = np.random.default_rng(1)
    forest, _, X = random_forest(rng, 4, 9)
    background = cells(rng, 3, 4)
    X[:, 0], background[:, 0] = 0.25, 0.75
    forest = replace(forest, trees=[replace(t, value=t.value / 7) for t in forest.trees])
    inputs = forest, X, background, np.full(3, 1 / 3), np.arange(4)
    for values in by_every_method(lambda: trees.background_values(*inputs)):
        assert values.any()
        assert not values[:, 0].any()


@given(rngs, st.integers(1, 7))
def test_a_product_game_equals_equation_1(rng, n):
    a, b = rng.choice([0, 1e-9, 0.3, 1], n), rng.choice([1e-9, 0.3, 0.9, 1], n)
    expected = shapley_values(lambda S: np.where([j in S for j in range(n)], a, b).prod(), n)
    np.testing.assert_allclose(product_values(np.array([a, b])), expected, rtol=1e-12)


@given(rngs, st.integers(1, 5), st.sampled_from([1e-3, 1, 1e4]), st.sampled_from([0, 1e9]))
def test_an_rbf_model_equals_the_literal_game(rng, features, gamma, offset):
    points = offset + rng.integers(3, size=(14, features)) * 0.75  # many rows and cells repeat
    X, background, centres = np.split(points, [3, 7])
    model = Rbf(centres, rng.normal(size=(7, 2)), gamma)

    def f(Z):
        return np.exp(-gamma * ((Z[:, None] - centres) ** 2).sum(axis=2)) @ model.weights

    expected = by_equation_1(f, X, background)
    for values in both_ways(lambda: rbf.rbf_values(model, X, background)):
        np.testing.assert_allclose(values, expected, rtol=0, atol=1e-13)


@given(rngs, st.integers(1, 5), st.integers(1, 5))
def test_enumeration_equals_the_literal_game(rng, features, others):
    X, background = rng.normal(size=(3, features)), rng.normal(size=(others, features))

    def f(Z):
        return np.column_stack([Z.max(axis=1), np.sin(Z.prod(axis=1))])

    players = np.arange(features)
    for values in both_ways(lambda: coalitions.enumerated_values(f, X, background, players)):
        assert_close(values, by_equation_1(f, X, background))
