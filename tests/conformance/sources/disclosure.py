"""Vectors for information loss and the measures of disclosure."""

import numpy as np

from tests.conformance.sources.vector import column, refusal, vector

FOUR, PAIRS = column(0, 2, 4, 6), column(1, 1, 5, 5)
UNEQUAL = refusal("other-lengths", "Four rows against three.", data=FOUR, masked=PAIRS[:3])
# The first two rows are alike, and so are the last four.
CLASSES = [[0, 1], [0, 1], [1, 1], [1, 1], [1, 1], [1, 1]]

VECTORS = {
    "information_loss": [
        vector("pairs", "SSE = 4 and SST = 20.", "", 20, data=FOUR, masked=PAIRS),
        vector("two-units", "One column loses 20, and one in larger units 0.", "units", 10,
               data=np.hstack([FOUR, 100 * FOUR]), masked=np.hstack([PAIRS, 100 * FOUR])),
        vector("constant-column", "A constant column is left out.", "constant-column", 20,
               data=np.hstack([FOUR, 0 * FOUR + 0.1]), masked=np.hstack([PAIRS, 0 * FOUR + 0.1])),
        vector("offset", "The pairs, plus 1e9.", "offset", 20, data=FOUR + 1e9, masked=PAIRS + 1e9),
        UNEQUAL,
    ],
    "linkage": [
        vector("pairs", "Each record finds its own pair.", "ties", 0.5, data=FOUR, masked=PAIRS),
        vector("one-swap", "Two of four rows trade places.", "", 0.5,
               data=FOUR, masked=column(2, 0, 4, 6)),
        vector("z-scores-win", "In the table's units, the noisy second column decides.",
               "one-attacker", 1, data=[[0, 0], [1, 100]], masked=[[0, 60], [1, 40]]),
        vector("units-win", "In z-scores, the noisy first column decides.",
               "one-attacker", 1, data=[[0, 0], [1, 100]], masked=[[2, 0], [-1, 100]]),
        UNEQUAL,
    ],
    "smallest_class": [
        vector("two-and-four", "The rarer row occurs twice.", "", 2, masked=CLASSES),
        vector("crossed", "Each value occurs twice, and each row once.", "whole-rows", 1,
               masked=[[0, 0], [0, 1], [1, 0], [1, 1]]),
        vector("signed-zero", "−0 is 0.", "", 2, masked=column(0.0, -0.0)),
        refusal("infinite-cell", "Infinity is no value.", masked=column(1, np.inf)),
    ],
    "l_diversity": [
        vector("one-diagnosis", "The larger class has one value.", "", 1,
               masked=CLASSES, sensitive=[1, 2, 3, 3, 3, 3]),
        vector("two-and-three", "The classes have two values and three.", "", 2,
               masked=CLASSES, sensitive=[1, 2, 1, 1, 2, 3]),
        vector("crossed", "Each column alone would give 2.", "whole-rows", 1,
               masked=[[0, 0], [0, 1], [1, 0], [1, 1]], sensitive=[1, 2, 2, 1]),
        refusal("other-lengths", "Six rows and two values.", masked=CLASSES, sensitive=[1, 2]),
    ],
    "t_closeness": [
        vector("labels", "The first class has shares (1, 0) and the table (1/2, 1/2).", "", 0.5,
               masked=CLASSES, sensitive=[1, 1, 1, 2, 2, 2], ordered=False),
        vector("ordered", "Shares (1, 0, 0) against thirds: (2/3 + 1/3) / 2.", "values-for-ranks",
               0.5, masked=CLASSES, sensitive=[1, 1, 2, 2, 90, 90], ordered=True),
        vector("unordered", "The same values as labels: 1 − 1/3.", "labels-as-numbers", 2 / 3,
               masked=CLASSES, sensitive=[1, 1, 2, 2, 90, 90], ordered=False),
        vector("one-value", "With one value, every class mirrors the table.", "constant-vector", 0,
               masked=CLASSES, sensitive=[4] * 6, ordered=True),
        refusal("other-lengths", "Six rows and two values.",
                masked=CLASSES, sensitive=[1, 2], ordered=False),
    ],
}  # fmt: skip
