"""The fast routes against the literal games and Eq. 1, on models built at random."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap.fast import coalitions, leaf_games, leaves, rbf, trees
from maskshap.fast.products import product_values
from maskshap.formulas.shapley import shapley_values
from maskshap.formulas.tree_path import tree_path_game
from maskshap.models.forms import Forest, Rbf, Tree
from tests.explaining.oracle import assert_close, by_equation_1, tree_path_values

rngs = st.integers(0, 2**32).map(np.random.default_rng)

TINY_BLOCKS = {
    trees: {
        "_HELD_BITS": 300,
        "_HELD_BACKGROUND_ROWS": 2,
        "_SOLVED_CELLS": 11,
        "_LOOKED_UP_CELLS": 13,
        "_SCREENED_CELLS": 29,
    },
    leaves: {"_GROVE_NODES": 16, "_BATCH_LEAVES": 3, "_COMPARED_CELLS": 20},
    leaf_games: {"_PAIRS": 1},
    rbf: {"_FACTORS": 9, "_HELD_BACKGROUND_ROWS": 2},
    coalitions: {"_BATCH_ROWS": 4, "_HELD_WORTHS": 9},
}


def both_ways(work):
    """The answer as it is, and the answer when every loop over blocks takes many turns."""
    yield work()
    patches = [patch.multiple(module, **sizes) for module, sizes in TINY_BLOCKS.items()]
    with patches[0], patches[1], patches[2], patches[3], patches[4]:
        answer = work()
    yield answer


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


# One row is solved directly, and 19 rows go through the tables of patterns.
@given(rngs, st.integers(1, 4), st.sampled_from([1, 5, 19]))
def test_tree_path_equals_the_literal_game(rng, features, rows):
    forest, literal, X = random_forest(rng, features, rows)
    expected, expected_base = tree_path_values(literal, X)
    for values, base in both_ways(lambda: trees.forest_values(forest, X, None)):
        np.testing.assert_allclose(values[..., 1], expected, rtol=0, atol=1e-12)
        assert base[1] == pytest.approx(expected_base + 5)


@given(rngs, st.integers(1, 4), st.sampled_from([1, 5, 19]), st.sampled_from([1, 1, 5]))
def test_a_forest_with_a_background_equals_the_literal_game(rng, features, rows, others):
    forest, literal, X = random_forest(rng, features, rows)
    background, everyone = cells(rng, others, features), frozenset(range(features))

    def f(Z):
        return np.array([5 + sum(tree_path_game(t, z)(everyone) for t in literal) for z in Z])

    expected = by_equation_1(f, X, background)
    for values, base in both_ways(lambda: trees.forest_values(forest, X, background)):
        np.testing.assert_allclose(values[..., 1], expected, rtol=0, atol=1e-12)
        assert base[1] == pytest.approx(f(background).mean())


def test_patterns_of_more_than_8_conditions_give_the_same_values_as_single_rows():
    rng, inner = np.random.default_rng(0), np.arange(21) < 20
    splits = inner & (np.arange(21) % 2 == 0)  # a chain of 10 splits, each on its own feature
    chain = Tree(
        left=np.where(splits, np.arange(21) + 1, -1),
        right=np.where(splits, np.arange(21) + 2, -1),
        feature=np.arange(21) // 2,
        threshold=np.full(21, 0.2),
        missing_left=splits,
        weight=rng.uniform(1, 9, 21),
        value=rng.normal(size=(21, 1)),
    )
    forest, X = Forest([chain], np.zeros(1), np.float64), rng.random((1024, 10))
    for background in (None, X[-1:] / 2, X[-9:]):
        singly = [trees.forest_values(forest, x[None], background)[0][0] for x in X[:20]]
        assert_close(trees.forest_values(forest, X, background)[0][:20], singly)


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
