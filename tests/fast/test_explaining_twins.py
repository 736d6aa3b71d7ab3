"""The fast routes against the literal games and Eq. 1, on models built at random."""

from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap.fast import by_leaf, by_walk, coalitions, leaf_games, nodes, rbf, trees
from maskshap.fast.products import product_values
from maskshap.fast.slices import Computation
from maskshap.fast.terms import Terms
from maskshap.formulas.games import interventional_game
from maskshap.formulas.shapley import shapley_values
from maskshap.formulas.tree_path import tree_path_game
from maskshap.models.forms import Forest, Rbf
from maskshap.models.tree import Tree
from tests.explaining.oracle import assert_close, matrix

rngs = st.integers(0, 2**32).map(np.random.default_rng)

TINY_BLOCKS = {
    trees: {"_HELD_CELLS": 300, "_MOST_NODES": 16, "_MOST_SWEPT": 0},
    nodes: {"_COMPARED_CELLS": 20},
    by_leaf: {"_SOLVED_CELLS": 13, "_TABLE_CELLS": 2000, "_LOOKED_UP_ROWS": 3},
    leaf_games: {"_COUNTED_CELLS": 2},
    by_walk: {"_STEPS": 20},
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


def by_every_method(work, walks=True):
    """Swept, solved for each row, by tables of leaves and of subtrees, walked, and divided."""
    ways = [(18, 99), (18, 2), (18, 0.01)] + [(0, 16), (2, 0.01)] * walks
    for limit, rows in ways:
        with (
            patch.object(trees, "_most_conditions", return_value=limit),
            patch.object(trees, "_MOST_SWEPT", rows),
            patch.multiple(by_leaf, _ROWS_FOR_A_PATTERN=rows, _FEWEST_ROWS=0),
        ):
            yield from list(both_ways(work))


def forest_values(forest, X, *background, pairs=False):
    terms = Terms(X.shape[1], pairs)
    return trees.forest_values(
        forest, np.arange(terms.n), terms, X, *background, work=Computation()
    )


def assert_terms(found, matrices, atol):
    """The values, and any pairs, of (rows, terms) are those of the literal matrices."""
    n = matrices.shape[1]
    np.testing.assert_allclose(found[:, :n], matrices.sum(axis=2), rtol=0, atol=atol)
    if found.shape[1] > n:
        np.testing.assert_allclose(Terms(n, True).matrices(found), matrices, rtol=0, atol=atol)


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


@given(rngs, st.integers(1, 4), st.sampled_from([1, 5, 11]), st.booleans())
def test_tree_path_equals_the_literal_game(rng, features, rows, pairs):
    forest, literal, X = random_forest(rng, features, rows)
    expected = np.array([sum(matrix(tree_path_game(t, x), features) for t in literal) for x in X])
    mean = 5 + sum(tree_path_game(tree, X[0])(frozenset()) for tree in literal)
    for values, base in by_every_method(lambda: forest_values(forest, X, pairs=pairs), False):
        assert_terms(values[..., 1], expected, 1e-12)
        assert base[1] == pytest.approx(mean)


@given(rngs, st.integers(1, 4), st.sampled_from([1, 5, 11]), st.sampled_from([1, 3]), st.booleans())
def test_a_forest_with_a_background_equals_the_literal_game(rng, features, rows, others, pairs):
    forest, literal, X = random_forest(rng, features, rows)
    background, everyone = cells(rng, others, features), frozenset(range(features))
    copies = rng.integers(1, 3, others)

    def f(Z):
        return np.array([5 + sum(tree_path_game(t, z)(everyone) for t in literal) for z in Z])

    games = [interventional_game(f, x, background.repeat(copies, axis=0)) for x in X]
    expected = np.array([matrix(v, features) for v in games])
    inputs = forest, X, background, copies / copies.sum()
    for values, _ in by_every_method(lambda: forest_values(*inputs, pairs=pairs)):
        assert_terms(values[..., 1], expected, 1e-12)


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
    forest, X = Forest([chain], np.zeros(1), np.float64), np.ones((9, n))
    X[1:, -1] = 0
    for rows, limit in ((2, 0), (9, 12)):
        with patch.object(trees, "_most_conditions", return_value=limit):
            values, base = forest_values(forest, X[:rows], pairs=rows > n / 5)
            found, _ = forest_values(forest, X[:rows], 0 * X[:1], np.ones(1), pairs=True)
        assert_close(values[0, :n, 0], np.full(n, (1 - 0.9**n) / n))
        assert_close([base[0], values[1, :n].sum()], [0.9**n, -(0.9**n)])
        assert_close(found[:2, :n, 0], [np.full(n, 1 / n), np.zeros(n)])
        assert_close(found[0, n:, 0], np.full(n * (n - 1) // 2, 1 / (2 * (n - 1))))


def test_a_player_at_whose_splits_both_rows_turn_alike_gets_exactly_0():
    rng = np.random.default_rng(1)
    forest, _, X = random_forest(rng, 4, 9)
    background = cells(rng, 3, 4)
    X[:, 0], background[:, 0] = 0.25, 0.75
    forest = replace(forest, trees=[replace(t, value=t.value / 7) for t in forest.trees])
    inputs, (i, j) = (forest, X, background, np.full(3, 1 / 3)), Terms(4, True).members
    for values, _ in by_every_method(lambda: forest_values(*inputs, pairs=True)):
        assert values.any()
        assert not values[:, (i == 0) | (j == 0)].any()


@given(rngs, st.integers(1, 6))
def test_a_product_game_equals_the_literal_game(rng, n):
    a, b = rng.choice([0, 1e-9, 0.3, 1], n), rng.choice([1e-9, 0.3, 0.9, 1], n)
    Phi = matrix(lambda S: np.where([j in S for j in range(n)], a, b).prod(), n)
    found, (i, j) = product_values(np.array([a, b]), pairs=True), Terms(n, True).members
    np.testing.assert_allclose(found[n:], Phi[i, j][n:], rtol=1e-12, atol=1e-16)
    expected = shapley_values(lambda S: np.where([j in S for j in range(n)], a, b).prod(), n)
    np.testing.assert_allclose(found[:n], expected, rtol=1e-12)


def literal_matrices(f, X, background):
    """(rows, features, features, outputs), for two outputs."""
    outputs = [lambda Z, k=k: f(Z)[:, k] for k in range(2)]
    found = [[matrix(interventional_game(g, x, background), len(x)) for x in X] for g in outputs]
    return np.stack(found, axis=-1)


@given(rngs, st.integers(1, 5), st.sampled_from([1e-3, 1, 1e4]), st.sampled_from([0, 1e9]))
def test_an_rbf_model_equals_the_literal_game(rng, features, gamma, offset):
    points = offset + rng.integers(3, size=(14, features)) * 0.75  # many rows and cells repeat
    X, background, centres = np.split(points, [3, 7])
    model = Rbf(centres, rng.normal(size=(7, 2)), gamma)

    def f(Z):
        return np.exp(-gamma * ((Z[:, None] - centres) ** 2).sum(axis=2)) @ model.weights

    expected = literal_matrices(f, X, background)
    inputs = model, np.arange(features), Terms(features, True), X, background, np.full(4, 1 / 4)
    for values in both_ways(lambda: rbf.rbf_values(*inputs, work=Computation())):
        assert_terms(values, expected, 1e-13)


@given(rngs, st.integers(1, 5), st.integers(1, 5))
def test_enumeration_equals_the_literal_game(rng, features, others):
    X, background = rng.normal(size=(3, features)), rng.normal(size=(others, features))

    def f(Z):
        return np.column_stack([Z.max(axis=1), np.sin(Z.prod(axis=1))])

    expected, inputs = literal_matrices(f, X, background), (f, X, background, np.arange(features))
    for values in both_ways(lambda: coalitions.enumerated_values(*inputs, pairs=True)):
        assert_terms(values, expected, 1e-12)
