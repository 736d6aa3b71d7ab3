"""How a vector is written down, and the mistakes that its flags name."""

import random

import numpy as np

HAND, PUBLISHED, EXACT = "hand", "published", "exact arithmetic"

FLAGS = {
    "remainder": "The rows left over join the wrong group, or form a group of fewer than k.",
    "constant-column": "A constant column is divided by its deviation, which is 0 or nearly 0.",
    "offset": "Digits cancel far from 0. Subtract before you square or sum.",
    "sentinel": "The ordinary number -999 is taken for a missing value.",
    "truncation": "Fractions are cut off where the input holds whole numbers.",
    "identical-rows": "Identical rows stop a split, or one of them is picked twice.",
    "units": "Columns in large units outweigh the others.",
    "negative": "Negative values reach the factorisation. Scale each column to [0, 1] first.",
    "zero-row": "A row of zeros leads to a division by zero.",
    "rank-deficient": "A singular value of 0 leads to a division by zero.",
    "centring": "The table is centred where it should not be, or the reverse.",
    "scale-as-deviation": "The scale is used as a standard deviation.",
    "empty-coalition": "The worth of the empty coalition is taken to be 0.",
    "weights": "Coalitions have the wrong weights.",
    "whole-pair": "A pair's effect is not split between its two cells.",
    "many-players": "The time grows with n!, or factorials overflow.",
    "other-game": "These are the values of another game.",
    "float32-threshold": "A threshold is rounded to float32, so a row takes the wrong branch.",
    "on-threshold": "A row that equals a threshold goes right. It must go left.",
    "missing-direction": "NaN ignores the node's `missing_left`.",
    "counts-for-weights": "Branches are weighed by something other than `weight`.",
    "no-split": "A tree with a single node is not handled.",
    "deep-path": "Precision is lost along a long path, or a repeated feature counts twice.",
    "float32-leaves": "Leaf values are rounded to float32.",
    "inner-values": "An inner node's `value` is used. Only the leaves' values count.",
    "cut-background": "Only a part of the background is used.",
    "feature-selection": "Small values are set to 0 by feature selection.",
    "close-values": "A value that is close to the background's is taken as unchanged.",
    "labels": "Group labels are taken to run from 0 with no gaps.",
    "order-not-places": "The sorted indices are used as if they were the ranks.",
    "ties": "Ties are broken in another way.",
    "zero-importance": "An importance of 0 is not handled.",
    "constant-vector": "A constant vector gets a correlation. It has none.",
    "labels-as-numbers": "Labels that have no order are subtracted or averaged.",
    "own-label": "A cell that must change can draw its own label again.",
    "one-attacker": "Distances are taken only in the table's units, or only in z-scores.",
    "whole-rows": "Columns are counted one by one, and not as whole rows.",
    "values-for-ranks": "Ordered values are compared by their difference, not by their ranks.",
    "too-few-rows": "Fewer than k rows are released.",
    "fractional-k": "A k that is no whole number is truncated.",
    "unchecked": "Input that has no answer is not checked.",
}


def vector(name, comment, flags="", expected=None, origin=HAND, level="required", **inputs):
    """`expected` may be a function of the inputs. With none, it is judged by laws alone."""
    return {
        "name": name,
        "comment": comment,
        "level": level,
        "flags": flags.split(),
        "origin": "laws" if expected is None else origin,
        "tolerance": inputs.pop("tolerance", None),
        "inputs": inputs,
        "expected": expected,
    }


def refusal(name, comment, flags="unchecked", **inputs):
    return vector(name, comment, flags, level="refusal", **inputs)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def scattered(seed, rows, columns, digits=2):
    """Cells from 0 to 100. Python, unlike numpy, promises the same draws for ever."""
    draw = random.Random(seed).random
    return np.array([[round(100 * draw(), digits) for _ in range(columns)] for _ in range(rows)])
