"""Vectors for the maskings."""

import numpy as np

from maskshap.conformance.shared.chance import LONG
from tests.conformance.sources import exact
from tests.conformance.sources.vector import EXACT, column, refusal, scattered, vector

TABLE = scattered(1, 14, 3)
TENTHS = np.full((14, 1), 0.1)
HOLE = [[1, 2], [3, np.nan], [5, 6], [7, 9]]


def groupings(solve):
    """Tables without ties. MDAV has only one answer for each."""
    return [
        vector("ordinary", "14 rows in groups of 3.", "", solve, EXACT, data=TABLE, k=3),
        vector("constant-column", "The computed deviation of 0.1s is 1e-17.", "constant-column",
               solve, EXACT, data=np.hstack([TENTHS, TABLE]), k=3),
        vector("zero-column", "A column of zeros.", "constant-column",
               solve, EXACT, data=np.hstack([TABLE, 0 * TENTHS]), k=2),
        vector("offset", "A tenth of the ordinary table, plus 1e9.", "offset",
               solve, EXACT, data=TABLE / 10 + 1e9, k=3),
        vector("one-column", "Groups form from both ends.", "remainder",
               solve, EXACT, data=TABLE[:, :1], k=3),
        vector("units", "Columns a million times apart.", "units",
               solve, EXACT, data=(TABLE * [1e-3, 1, 1e3]).round(5), k=3),
    ]  # fmt: skip


def columns(known):
    """One column, so that the groups can be seen by eye."""
    return [
        vector("five-rows", "Groups of 3 and 2, and none of 1.", "remainder",
               column(1, 1, 1, 8.5, 8.5) if known else None, data=column(0, 1, 2, 8, 9), k=2),
        vector("remainder", "The fourth row stays with its neighbours.", "remainder",
               column(1.5, 1.5, 1.5, 1.5, 101, 101, 101) if known else None,
               data=column(0, 1, 2, 3, 100, 101, 102), k=3),
    ]  # fmt: skip


def pairs(known):
    """Two clear pairs, which MDAV and Mondrian both find."""
    return [
        vector("minus-999", "-999 is an ordinary number.", "sentinel",
               [[-995, 1], [3, 9], [-995, 1], [3, 9]] if known else None,
               data=[[-999, 0], [1, 8], [-991, 2], [5, 10]], k=2),
        vector("whole-numbers", "Whole numbers have fractional means.", "truncation",
               column(0.5, 0.5, 11.5, 11.5) if known else None, data=column(0, 1, 10, 13), k=2),
    ]  # fmt: skip


ANY_METHOD = [
    vector("one-group", "With fewer than 2k rows, all become the mean.", "remainder",
           [[3, 20]] * 3, data=[[1, 10], [2, 40], [6, 10]], k=2),
    vector("all-identical", "Nothing tells the rows apart.", "identical-rows constant-column",
           [[2, 7]] * 9, data=[[2, 7]] * 9, k=2),
    vector("many-identical", "Two rows, each many times, and one other.", "identical-rows",
           data=[[0, 0]] * 9 + [[5, 1]] * 7 + [[1, 4]], k=3),
    vector("grid", "Every distance is tied with another.", "ties",
           data=[[i, j] for i in range(4) for j in range(4)], k=3),
    vector("tied-neighbours", "Only one of the 5s can join the 0.", "ties",
           data=column(0, 5, 5, 9), k=2),
    refusal("too-few-rows", "k = 3 needs three rows.", "too-few-rows", data=column(1, 2), k=3),
    refusal("fractional-k", "k = 2.5.", "fractional-k", data=TABLE, k=2.5),
    refusal("boolean-k", "k = true.", "fractional-k", data=TABLE, k=True),
    refusal("missing-cell", "NaN has no distance.", data=HOLE, k=2),
]  # fmt: skip

# A constant column, and two whose spreads differ.
LONG_TABLE = np.hstack([np.full((LONG, 1), 0.1), scattered(2, LONG, 2, digits=0) * [1, 100]])


def noises(strength, flag):
    def given(value, data):
        return {"data": data, strength: value}

    return [
        vector("long", "Long enough for the statistical laws.", flag,
               **given(3.0, LONG_TABLE)),
        vector("constant-column", "The computed deviation of 0.1s is 1e-17.", "constant-column",
               **given(0.5, np.hstack([TENTHS, TABLE]))),
        vector("no-noise", "A strength of 0.", level="convention", **given(0.0, TABLE)),
        refusal("negative", "A negative strength.", **given(-1.0, TABLE)),
        refusal("missing-cell", "NaN would stay visible.", **given(1.0, HOLE)),
    ]  # fmt: skip


def low_ranks(solve):
    return [
        vector("ordinary", "Two components of three.", "", solve, EXACT, data=TABLE, k=2),
        vector("negative", "Values on both sides of 0.", "negative",
               solve, EXACT, data=(TABLE - 60).round(2), k=2),
        vector("constant-column", "A column of 0.1s.", "constant-column",
               solve, EXACT, data=np.hstack([TENTHS, TABLE]), k=2),
        vector("zero-row", "A row of zeros.", "zero-row",
               solve, EXACT, data=np.vstack([TABLE, [0, 0, 0]]), k=2),
        vector("narrow-units", "Columns a thousand times apart.", "",
               solve, EXACT, data=(TABLE * [0.01, 1, 10]).round(4), k=2),
        vector("full-rank", "Three components of three.", "", solve, EXACT, data=TABLE, k=3),
        vector("wide", "More columns than rows.", "", solve, EXACT, data=TABLE[:5].T, k=1),
        vector("repeated-column", "The rank is below the number of columns.", "rank-deficient",
               solve, EXACT, data=TABLE[:, [0, 1, 0]], k=2),
        refusal("too-many-components", "k = 4 needs four columns.", data=TABLE, k=4),
        refusal("fractional-k", "k = 1.5.", "fractional-k", data=TABLE, k=1.5),
        refusal("missing-cell", "NaN has no components.", data=HOLE, k=1),
    ]  # fmt: skip


CROSS = np.array([[0, 5], [8, 5], [4, 4], [4, 6]])
FLAT_CROSS = np.array([[0, 5], [8, 5], [4, 5], [4, 5]])

LABELLED = np.hstack(
    [TABLE[:, :1], np.c_[[2, 0, 1, 1, 3, 1, 0, 1, 2, 1, 3, 1, 1, 0]], TABLE[:, 1:2] // 25]
)
MIXED = [
    vector("commonest", "The mean, the commonest label and the median label.", "labels-as-numbers",
           [[3, 5, 1]] * 3, data=[[1, 0, 0], [2, 5, 1], [6, 5, 8]], scales=[0, 2, 1], k=2),
    vector("lower-median", "Of two middle labels, the lower.", "", column(1, 1, 1, 1),
           data=column(9, 0, 3, 1), scales=[1], k=3),
    vector("far-codes", "Two labels differ by 1, whatever their codes.", "labels-as-numbers",
           [[0.5, 0], [0.5, 0], [2.5, 9], [2.5, 9]],
           data=[[0, 0], [1, 0], [2, 9], [3, 9]], scales=[0, 2], k=2),
    vector("numbers-alone", "With no labels it is MDAV.", "", exact.mdav(TABLE, 3), EXACT,
           data=TABLE, scales=[0, 0, 0], k=3),
    vector("ordinary", "A number, a label and a grade.", "ties",
           data=LABELLED, scales=[0, 2, 1], k=3),
    refusal("too-few-rows", "k = 3 needs three rows.", "too-few-rows",
            data=column(1, 2), scales=[2], k=3),
]  # fmt: skip

LABELS = scattered(3, 1000, 2) // [51, 26]
PRAM = [
    vector("keep-all", "With keep = 1, nothing changes.", "", LABELS[:12],
           data=LABELS[:12], keep=1.0),
    vector("one-label", "A label with no other stays.", "constant-column", column(0, 0, 0),
           data=column(0, 0, 0), keep=0.5),
    vector("long", "Long enough for the statistical laws.", "own-label", data=LABELS, keep=0.6),
    vector("below-chance", "Our reading counts 0.1 as 1/m.", level="convention",
           data=LABELS, keep=0.1),
    refusal("above-1", "A chance of 1.5.", data=LABELS[:12], keep=1.5),
]  # fmt: skip

RANK_SWAP = [
    vector("neighbours", "With a reach of one rank, neighbours change places.", "",
           column(40, 20, 30, 10), data=column(30, 10, 40, 20), percent=25),
    vector("no-reach", "With 0%, nothing moves.", "", TABLE, data=TABLE, percent=0),
    vector("ties", "Equal values may be ranked in any order.", "ties",
           data=TABLE // 30, percent=20),
    vector("many-columns", "Enough draws to see whether they are even.",
           data=np.tile(column(3, 1, 4, 0, 2), 300), percent=60),
    vector("long-columns", "Enough swaps to see how far they go, and that the columns differ.",
           data=np.arange(200)[:, None] * [1, 7] % 200, percent=10),
    vector("two-values", "A column of 0s and 1s is swapped like any other.", "ties",
           data=np.arange(120)[:, None] % 2, percent=50),
    refusal("negative", "A negative reach.", data=TABLE, percent=-5),
]  # fmt: skip

VECTORS = {
    "mixed_mdav": MIXED,
    "pram": PRAM,
    "rank_swap": RANK_SWAP,
    "microaggregation": [*columns(False), *pairs(False), *groupings(None), *ANY_METHOD],
    "mdav": [*columns(True), *pairs(True), *groupings(exact.mdav), *ANY_METHOD],
    "mondrian": [
        vector("halved-twice", "Eight rows make four pairs, whatever the gaps.", "",
               column(0.5, 0.5, 11, 11, 21.5, 21.5, 35, 35),
               data=column(0, 1, 2, 20, 21, 22, 30, 40), k=2),
        *columns(False), *pairs(True), *groupings(None), *ANY_METHOD,
    ],
    "laplace_noise": noises("scale", "scale-as-deviation"),
    "gaussian_noise": noises("variance_ratio", "constant-column"),
    "svd": [
        vector("diagonal", "The smaller singular value is dropped.", "centring",
               [[3, 0], [0, 0]], data=[[3, 0], [0, 1]], k=1),
        vector("rank-one", "Rank 1 as it is, and so unchanged.", "rank-deficient",
               [[1, 2], [2, 4], [3, 6]], data=[[1, 2], [2, 4], [3, 6]], k=1),
        *low_ranks(exact.svd),
    ],
    "pca": [
        vector("cross", "The narrower column falls to its mean.", "centring",
               FLAT_CROSS, data=CROSS, k=1),
        vector("offset", "The cross, plus 1e9.", "offset", FLAT_CROSS + 1e9, data=CROSS + 1e9, k=1),
        *low_ranks(exact.pca),
    ],
    "nmf": [
        vector("one-part", "Both columns scale to 0, 1/2, 1.", "negative",
               data=[[-1, 10], [0, 20], [1, 30]], k=1),
        *low_ranks(None),
    ],
}  # fmt: skip
