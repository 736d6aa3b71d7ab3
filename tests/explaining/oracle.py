"""Shapley values by the literal formulas, and small tables to try them on."""

from functools import cache

import numpy as np

from maskshap.formulas.games import baseline_game, interventional_game
from maskshap.formulas.interactions import interaction_values
from maskshap.formulas.shapley import shapley_values
from maskshap.formulas.tree_path import tree_path_game
from maskshap.models.tree import Tree

GAMES = {"baseline": baseline_game, "interventional": interventional_game}


def by_equation_1(f, X, background, game="interventional"):
    """(rows, features), or (rows, features, outputs) if f gives a row of outputs."""
    shape = np.shape(f(background))
    if len(shape) == 2:
        each = [lambda Z, k=k: f(Z)[:, k] for k in range(shape[1])]
        return np.stack([by_equation_1(g, X, background, game) for g in each], axis=2)
    return np.array([solved(GAMES[game](f, x, background), len(x)) for x in X])


def solved(v, n):
    return shapley_values(cache(v), n)


def matrix(v, n):
    return np.array(interaction_values(cache(v), n), float)


def tree_path_values(trees, X):
    """The values and the base of a sum of literal trees."""
    values = [[solved(tree_path_game(tree, x), len(x)) for x in X] for tree in trees]
    return np.sum(values, axis=0), sum(tree_path_game(tree, X[0])(frozenset()) for tree in trees)


def literal_tree(member, scale=1, output=0):
    t = member.tree_
    value = t.value.reshape(t.node_count, -1)[:, output] * scale
    splits = t.children_left, t.children_right, t.feature, t.threshold, t.missing_go_to_left
    return Tree(*splits, t.weighted_n_node_samples, value)


def assert_close(found, expected):
    """Within 1e-9 of the spread, and of 1 where the expected values are all alike."""
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * (np.ptp(expected) or 1))


def table(rows=60, columns=4, seed=0):
    """Features in unlike units, and a target with an interaction."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(rows, columns))
    y = Z @ rng.normal(size=columns) + Z[:, 0] * Z[:, 1] + 0.1 * rng.normal(size=rows)
    return Z * np.linspace(0.5, 2, columns) + 1, y


def classes(y, count):
    return np.argsort(np.argsort(y)) * count // len(y)


def by_enumeration(f, X, background, weights=None):
    """The interventional values of pandas frames, which pandas itself mixes. f is called once."""
    import pandas as pd

    n, both = X.shape[1], pd.concat([X, background], ignore_index=True)
    row, S, other = np.indices((len(X), 2**n, len(background))).reshape(3, -1)
    mixed = {
        name: both[name].take(np.where(S >> j & 1, row, len(X) + other)).reset_index(drop=True)
        for j, name in enumerate(X.columns)
    }
    outputs = np.asarray(f(pd.DataFrame(mixed)), float)
    outputs = outputs.reshape(len(X), 2**n, len(background), *outputs.shape[1:])
    worths = np.average(outputs, axis=2, weights=weights)
    flat = worths.reshape(len(X), 2**n, -1).transpose(0, 2, 1).reshape(-1, 2**n)
    values = [shapley_values(lambda S, v=v: v[sum(1 << j for j in S)], n) for v in flat]
    return np.reshape(values, (len(X), -1, n)).mT.reshape(len(X), n, *worths.shape[2:])


def people(rows=200, seed=0):
    """A frame of categories and numbers, with gaps and zeros, and a target that all four move."""
    import pandas as pd

    rng = np.random.default_rng(seed)
    plan, region = rng.integers(6, size=rows), rng.integers(3, size=rows)
    pay, age = rng.normal(size=rows).round(1) * (rng.random(rows) < 0.8), rng.integers(20, 30, rows)
    y = rng.normal(size=6)[plan] * (1 + region) + pay * (plan % 2) + (age > 24) + (pay == 0)
    X = pd.DataFrame(
        {
            "net pay": np.where(rng.random(rows) < 0.15, np.nan, pay),
            "plan": pd.Categorical.from_codes(plan, ["gold", "a", "zinc", "b", "tin", "c"]),
            "age": age,
            "region": pd.Categorical.from_codes(region, [30, 7, 12]),
        }
    )
    return X, y + 2 * X["net pay"].isna().to_numpy()
