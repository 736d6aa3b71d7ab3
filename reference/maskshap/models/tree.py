"""A decision tree as plain arrays, whichever library made it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats


@dataclass(frozen=True)
class Tree:
    """One entry for each node. Node 0 is the root, and a leaf's `left` is −1.

    A pruned tree may keep nodes that the root no longer leads to. They count for nothing.
    """

    left: NDArray[np.intp]
    right: NDArray[np.intp]
    feature: NDArray[np.intp]
    threshold: NDArray[Any]  # a value up to this goes left
    missing_left: NDArray[Any]  # true, or 1, where NaN goes left
    weight: Floats  # of the training rows that reach the node
    value: Floats  # a number for each node, or a row of outputs; read at leaves only
    # A node named here has no threshold: these codes go left, and all other numbers right.
    categories: Mapping[int, NDArray[np.intp]] = field(default_factory=dict)
    output: int = 0  # of the forest, that the first column of `value` adds to


def without_unreachable_leaves(tree: Tree) -> Tree:
    """The same predictions, from a tree whose every leaf some row can reach.

    Given missing values, scikit-learn 1.6 can make a split that sends every row one way, as by
    repeating one from above. Such a split is replaced by the child that all rows go to.
    """
    names = ("left", "right", "feature", "threshold", "missing_left", "weight", "value")
    arrays = {name: getattr(tree, name).copy() for name in names}
    pruned = replace(tree, **arrays)
    # For each feature, the rows at a node lie above `low` and up to `high`, or may be missing.
    waiting: list[tuple[int, dict[int, tuple[float, float, bool]]]] = [(0, {})]
    while waiting:
        node, allowed = waiting.pop()
        if pruned.left[node] == -1:
            continue
        j, threshold = int(pruned.feature[node]), float(pruned.threshold[node])
        threshold = -np.inf if np.isnan(threshold) else threshold  # no number is at most NaN
        low, high, missing = allowed.get(j, (-np.inf, np.inf, True))
        missing_left = bool(pruned.missing_left[node])
        sides = {
            int(pruned.left[node]): (low, min(high, threshold), missing and missing_left),
            int(pruned.right[node]): (max(low, threshold), high, missing and not missing_left),
        }
        reached = [child for child, (low, high, missing) in sides.items() if low < high or missing]
        if len(reached) == 2:
            waiting += [(child, allowed | {j: sides[child]}) for child in reached]
            continue
        for array in arrays.values():
            array[node] = array[reached[0]]
        waiting.append((node, allowed))
    return pruned
