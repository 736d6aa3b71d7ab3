"""Vectors for games and for models."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from maskshap.conformance.model import CaseModel, Monomial, leaf, split
from tests.conformance.sources import exact
from tests.conformance.sources.vector import EXACT, PUBLISHED, column, refusal, vector


def worths(v, holdings):
    """The worth of every coalition, as a function of its players' holdings."""
    n = len(holdings)
    return [v([holdings[i] for i in range(n) if S >> i & 1]) for S in range(2**n)]


def largest(costs):
    return worths(lambda S: max(S, default=0), costs)


def vote(quota, weights):
    return worths(lambda S: int(sum(S) >= quota), weights)


GAMES = [
    vector("one-player", "A lone player gets all.", "", [5], worth=[0, 5]),
    vector("empty-coalition", "Gains count, not worths.", "empty-coalition",
           [2, 4], worth=[10, 11, 13, 16]),
    vector("gloves", "Two left gloves and one right one.", "weights", [1 / 6, 1 / 6, 2 / 3],
           PUBLISHED, worth=worths(lambda S: int(len(set(S)) == 2), "LLR")),
    vector("airport", "A runway costs what its largest plane needs.", "weights", [2, 3, 4, 9],
           PUBLISHED, worth=largest([8, 11, 13, 18])),
    vector("taxi", "Three fares along one road.", "weights", [2, 5, 35],
           PUBLISHED, worth=largest([6, 12, 42])),
    vector("eec-1958", "Luxembourg's vote never counts.", "weights",
           [7 / 30] * 3 + [3 / 20] * 2 + [0], PUBLISHED, worth=vote(12, [4, 4, 4, 2, 2, 1])),
    vector("bankruptcy", "An estate of 200 against claims of 100, 200 and 300.", "weights",
           [100 / 3, 250 / 3, 250 / 3],
           PUBLISHED, worth=worths(lambda S: max(0, 200 - (600 - sum(S))), [100, 200, 300])),
    vector("security-council", "Five vetoes among fifteen votes.", "many-players",
           [421 / 2145] * 5 + [4 / 2145] * 10,
           PUBLISHED, "convention", worth=vote(39, [7] * 5 + [1] * 10)),
    vector("offset", "Small gains on a worth of 1e9.", "offset empty-coalition",
           [2, 5, 35], worth=np.add(largest([6, 12, 42]), 1e9)),
    refusal("three-worths", "No number of players has 3 coalitions.", worth=[0, 1, 2]),
    refusal("missing-worth", "One worth is NaN.", worth=[0, 1, np.nan, 3]),
]  # fmt: skip


def forest(*trees):
    return CaseModel(trees=trees)


def linear(*weights):
    return CaseModel(terms=tuple(Monomial(float(w), np.array([j])) for j, w in enumerate(weights)))


def stump(threshold, values, weights=(1, 1), missing_left=0):
    return split(0, threshold, *map(leaf, values, weights), missing_left)


def single(value):
    """The value as sklearn sees it. Such a row means the same with or without the cast."""
    return float(np.float32(value))


# y = 8·x0·x1, fitted to these rows, with x0 at the root.
SQUARE = [[0, 0]] * 3 + [[0, 1], [1, 0]] + [[1, 1]] * 3
PRODUCT = split(0, 0.5, leaf(0, 4), split(1, 0.5, leaf(0, 1), leaf(8, 3)))
# sklearn's threshold between 0.2 and 0.4. Rounded to float32 it equals 0.3, which lies above it.
NARROW = stump(single(0.2) / 2 + single(0.4) / 2, (1000, 1001))

DEPTH, WIDTH = 70, 7


def chain(level=0):
    """Each level sends one light leaf off to the left."""
    if level == DEPTH:
        return leaf(9, 1)
    off = leaf(level * 37 % 19 - 9, 1)
    return split(level % WIDTH, level // WIDTH + 0.5, off, chain(level + 1))


CHAIN, CHAIN_ROWS = chain(), [[10] * WIDTH, [10, 9, 10, 3, 10, 10, 7]]


def chain_values(x, others, solve=exact.shapley_values):
    """In Fractions, from the chance that a row gets past each level."""

    def worth(S, other):
        total, reach = Fraction(0), Fraction(1)
        for level in range(DEPTH):
            j = level % WIDTH
            row = x if j in S else other
            leaves = Fraction(row[j] <= level // WIDTH) if row else Fraction(1, DEPTH + 1 - level)
            total, reach = total + reach * leaves * (level * 37 % 19 - 9), reach * (1 - leaves)
        return total + reach * 9

    mean_worths = worths(lambda S: sum(worth(S, b) for b in others) / len(others), range(WIDTH))
    return solve(mean_worths)


def trees_for(game):
    """Hard cases for trees. `game` picks from (baseline, interventional, tree_path)."""

    def case(name, comment, flags, expected, model, data, background, **more):
        inputs = {"model": model, "data": data} | ({"background": background} if game < 2 else {})
        return vector(name, comment, flags, expected[game], **more, **inputs)

    far = [[9] * WIDTH]
    chains = [[chain_values(x, others) for x in CHAIN_ROWS] for others in (far, far, [None])]
    stale = replace(PRODUCT, value=np.where(PRODUCT.left == -1, PRODUCT.value, 50.0))
    three = [[[4, 4]], [[2.5, 2.5]], [[3.5, 1.5]]]
    return [
        case("three-games", "One tree and one row, on which the games all differ.", "other-game",
             three, forest(PRODUCT), [[1, 1]], SQUARE),
        case("float32-threshold", "The row is 0.3 as a float32, just above the threshold.",
             "float32-threshold", [[[1]], [[0.5]], [[0.5]]], forest(NARROW), [[single(0.3)]],
             column(single(0.2), single(0.4)) if game else [[single(0.2)]]),
        case("on-threshold", "The row equals the threshold.", "on-threshold",
             [[[-4]], [[-4]], [[-2]]], forest(stump(1, (0, 4))), [[1]], [[2]]),
        case("missing-goes-left", "NaN joins the three rows with y = 0.", "missing-direction",
             [[[-4]], [[-4]], [[-1]]], forest(stump(5, (0, 4), (3, 1), 1)), [[np.nan]], [[8]]),
        case("missing-goes-right", "NaN joins the two rows with y = 4.", "missing-direction",
             [[[4]], [[4]], [[2]]], forest(stump(5, (0, 4), (2, 2))), [[np.nan]], [[1]]),
        case("weights", "Two training rows, of weights 1 and 3.", "counts-for-weights",
             [[[4]], [[2]], [[1]]], forest(stump(0.625, (0, 4), (1, 3))), [[1]], [[0], [1]]),
        case("two-trees", "A model is the sum of its trees, not their mean.", "",
             np.multiply(three, 2), forest(PRODUCT, PRODUCT), [[1, 1]], SQUARE),
        case("no-split", "A tree that is one leaf.", "no-split",
             [[[0, 0]]] * 3, forest(leaf(7, 5)), [[1, 2]], [[0, 0]]),
        case("deep-chain", "Depth 70, on seven features.", "deep-path",
             chains, forest(CHAIN), CHAIN_ROWS, far,
             origin=EXACT, tolerance=1e-9 if game == 2 else None),
        case("large-leaves", "Leaves of 1e9 and 1e9 + 1.", "float32-leaves",
             [[[1]], [[1]], [[0.5]]], forest(stump(0.5, (1e9, 1e9 + 1))), [[1]], [[0]]),
        case("stale-inner-values", "Boosting with absolute error rewrites the leaves alone.",
             "inner-values", three, forest(stale), [[1, 1]], SQUARE),
    ]  # fmt: skip


LINEAR = [
    vector("long-background", "The mean of 1 to 150 is 75.5.", "cut-background", [[124.5]],
           model=linear(1), data=[[200]], background=column(*range(1, 151))),
    vector("eleven-features", "Each of eleven features adds 1.", "feature-selection", [[1] * 11],
           model=linear(*[1] * 11), data=[[1] * 11], background=[[0] * 11]),
    vector("close-values", "1e6 + 5 is not 1e6.", "close-values", [[5, 1]],
           model=linear(1, 1), data=[[1e6 + 5, 1]], background=[[1e6, 0]]),
    vector("whole-background", "Whole numbers behind a fractional row.", "truncation",
           [[-0.5, 2.25]], model=linear(2, 3), data=[[0.25, 2.75]], background=[[0, 1], [1, 3]]),
    refusal("other-columns", "The background has a column too many.",
            model=linear(1, 1), data=[[1, 2]], background=[[0, 0, 0]]),
]  # fmt: skip

SAMPLE = {"samples": 100, "seed": 0}
SAMPLED_GAMES = [
    vector("sum", "Each of eight players adds its own number.", "empty-coalition", range(8),
           worth=worths(lambda S: 5 + sum(S), range(8)), **SAMPLE),
    vector("square", "Players interact in pairs.", worth=worths(lambda S: sum(S) ** 2, range(8)),
           **SAMPLE),
    vector("vote", "Sets of any size interact.", "weights", worth=vote(20, range(1, 10)), **SAMPLE),
    refusal("three-worths", "No number of players has 3 coalitions.", worth=[0, 1, 2], **SAMPLE),
]  # fmt: skip


def all_of(features, j=0):
    """2ⁿ if all n features are 1, fitted to each row of 0s and 1s once. So v(S) = 2^|S| there."""
    if j == features:
        return leaf(2**features, 1)
    return split(j, 0.5, leaf(0, 2 ** (features - j - 1)), all_of(features, j + 1))


def matrix(size, diagonal, pairs):
    return np.where(np.eye(size), diagonal, pairs)


INTERACTIONS = [
    vector("pair", "The worths are 3, 6, 4 and 8, so the pair adds 8 − 6 − 4 + 3 = 1.",
           "whole-pair", [[[3, 0.5], [0.5, 1]]], model=forest(PRODUCT), data=[[1, 1]]),
    vector("two-trees", "A model is the sum of its trees, not their mean.", "",
           [[[6, 1], [1, 2]]], model=forest(PRODUCT, PRODUCT), data=[[1, 1]]),
    vector("all-of-three", "v(S) = 2^|S|. A pair adds 1 or 2, and φ is 7/3.", "whole-pair",
           [matrix(3, 5 / 6, 3 / 4)], model=forest(all_of(3)), data=[[1, 1, 1]]),
    vector("all-of-four", "A pair adds 1, 2 or 4 as others join, and each size counts alike.",
           "weights", [matrix(4, 1 / 4, 7 / 6)], model=forest(all_of(4)), data=[[1, 1, 1, 1]]),
    vector("one-split", "Weights 1 and 3 give a base of 3. No tree reads the second feature.",
           "counts-for-weights", [[[1, 0], [0, 0]]],
           model=forest(stump(0.625, (0, 4), (1, 3))), data=[[1, 5]]),
    vector("on-threshold", "The row equals the threshold.", "on-threshold",
           [[[-2]]], model=forest(stump(1, (0, 4))), data=[[1]]),
    vector("float32-threshold", "The row is 0.3 as a float32, just above the threshold.",
           "float32-threshold", [[[0.5]]], model=forest(NARROW), data=[[single(0.3)]]),
    vector("missing-goes-left", "NaN joins the three rows with y = 0.", "missing-direction",
           [[[-1]]], model=forest(stump(5, (0, 4), (3, 1), 1)), data=[[np.nan]]),
    vector("no-split", "A tree that is one leaf.", "no-split",
           np.zeros((1, 2, 2)), model=forest(leaf(7, 5)), data=[[1, 2]]),
    vector("deep-chain", "Depth 70, on seven features.", "deep-path",
           [chain_values(x, [None], exact.interaction_values) for x in CHAIN_ROWS], EXACT,
           model=forest(CHAIN), data=CHAIN_ROWS),
    refusal("too-few-columns", "The tree reads a second column.",
            model=forest(PRODUCT), data=[[1]]),
]  # fmt: skip

VECTORS = {
    "shap_interactions": INTERACTIONS,
    "shapley_values": GAMES,
    "sampled_kernel_shap": SAMPLED_GAMES,
    "baseline_shap": [*trees_for(0), *LINEAR],
    "interventional_shap": [*trees_for(1), *LINEAR],
    "tree_path_shap": [
        *trees_for(2),
        refusal(
            "too-few-columns", "The tree reads a second column.", model=forest(PRODUCT), data=[[1]]
        ),
    ],
}
