"""Vectors for the operations that give one number."""

import numpy as np

from tests.conformance.sources.vector import column, refusal, vector

UNEQUAL = refusal("other-lengths", "Three features against two.", original=[3, 2, 1], masked=[2, 1])

VECTORS = {
    "sse": [
        vector("pair-and-one", "0 and 2 are each 1 from their centroid.", "", 2,
               data=column(0, 2, 7), groups=[0, 0, 1]),
        vector("two-columns", "Each row is 5 from the centroid.", "", 50,
               data=[[0, 0], [6, 8]], groups=[0, 0]),
        vector("whole-numbers", "The centroid is 1/2.", "truncation", 0.5,
               data=column(0, 1), groups=[0, 0]),
        vector("gaps-in-labels", "Labels only name the groups.", "labels", 10,
               data=column(0, 10, 2, 14), groups=[7, 3, 7, 3]),
        vector("offset", "The first vector, plus 1e9.", "offset", 2,
               data=column(0, 2, 7) + 1e9, groups=[0, 0, 1]),
        refusal("other-lengths", "Three rows and two labels.", data=column(0, 2, 7), groups=[0, 1]),
    ],
    "comparisons": [
        vector("opposite-moves", "Two rows move by 5, in opposite ways. One loses its order.",
               "constant-vector", [0, 5, 1, 1],
               original=[[1, 2], [1, 2]], masked=[[4, 6], [-2, -2]]),
        vector("one-row", "A move of (0, 3, −4), and ρ = 1 − 6·2/24.", "", [5, 5, 0.5, 0.5],
               original=[[0, 1, 6]], masked=[[0, 4, 2]]),
        vector("signs", "The values keep their sizes, and lose their order.", "", [6, 6, -1, -1],
               original=[[-2, 1, 2]], masked=[[2, -1, -2]]),
        refusal("other-shapes", "Two rows against one.",
                original=[[1, 2], [3, 4]], masked=[[1, 2]]),
    ],
    "distortion_rate": [
        vector("one-swap", "Two of four features trade places.", "", 0.5,
               original=[9, 7, 5, 3], masked=[9, 7, 5, 6]),
        vector("reversed", "The middle one of five stays.", "", 0.8,
               original=[5, 4, 3, 2, 1], masked=[1, 2, 3, 4, 5]),
        vector("to-the-top", "The last becomes the first, and so all move.", "", 1,
               original=[4, 3, 2, 1], masked=[4, 3, 2, 9]),
        vector("rescaled", "Other sizes in the same order.", "", 0,
               original=[1, 3, 2], masked=[10, 90, 11]),
        vector("ties", "Tied features have no order of their own.", "ties",
               original=[0, 0, 1], masked=[2, 1, 3]),
        UNEQUAL,
    ],
    "irregularity": [
        vector("identical", "Three ratios of 1.", "", 3, original=[3, 2, 1], masked=[3, 2, 1]),
        vector("swap", "1 + 4/1 + 1/2.", "", 5.5, original=[4, 1], masked=[1, 2]),
        vector("halved", "0 + 2 + 2.", "", 4, original=[6, 2], masked=[3, 1]),
        vector("ties", "Tied features have no order of their own.", "ties",
               original=[1, 1, 2], masked=[2, 1, 4]),
        vector("zero-over-zero", "Our reading counts 0/0 as 1.", "zero-importance", 2,
               level="convention", original=[3, 0], masked=[3, 0]),
        vector("over-zero", "Our reading counts 1/0 as infinity.", "zero-importance", np.inf,
               level="convention", original=[3, 1], masked=[3, 0]),
        UNEQUAL,
    ],
    "spearman": [
        vector("one-swap", "1 - 6·2/24.", "", 0.5, a=[1, 2, 3], b=[10, 30, 20]),
        vector("curved", "A rising curve keeps the order.", "", 1,
               a=[1, 2, 3, 4], b=[1, 8, 27, 64]),
        vector("unsorted", "1 - 6·16/60.", "order-not-places", -0.6,
               a=[2, 3, 1, 4], b=[4, 1, 3, 2.5]),
        vector("ties", "Ranks 1.5, 1.5, 3 against 1, 2.5, 2.5.", "ties", 0.5,
               a=[1, 1, 2], b=[1, 2, 2]),
        vector("constant", "A constant vector has no order.", "constant-vector", np.nan,
               a=[0.1, 0.1, 0.1], b=[1, 2, 3]),
        vector("second-constant", "Nor has the second.", "constant-vector", np.nan,
               a=[1, 2, 3], b=[0, 0, 0]),
        refusal("other-lengths", "Three values against two.", a=[1, 2, 3], b=[1, 2]),
    ],
}  # fmt: skip
