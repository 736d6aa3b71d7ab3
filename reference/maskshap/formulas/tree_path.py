"""TreeSHAP's game, which needs no background: the tree remembers its training rows."""

from typing import Protocol

import numpy as np

from maskshap.formulas.arrays import Rows, Vector
from maskshap.formulas.shapley import Coalition, Game


class TreeArrays(Protocol):
    """Any object with these arrays, which have an entry for each node. Node 0 is the root."""

    left: Rows  # −1 at a leaf
    right: Rows
    feature: Rows
    threshold: Vector
    missing_left: Rows  # 1 where NaN goes left
    weight: Vector  # of the training rows that reach the node
    value: Vector  # read at leaves only


def child(tree: TreeArrays, node: int, x: Vector) -> int:
    """The child of a split that the row x goes to."""
    cell = x[tree.feature[node]]
    goes_left = tree.missing_left[node] if np.isnan(cell) else cell <= tree.threshold[node]
    return int(tree.left[node] if goes_left else tree.right[node])


def tree_path_game(tree: TreeArrays, x: Vector) -> Game:
    """Follow x at a split on a known feature. At any other, take both branches by weight.

        v(S) = E[f(x) | x_S]     (2024, section 2.1.1)

    A stump whose leaves 0 and 4 were trained with weights 1 and 3:

    >>> class Stump:
    ...     left, right, feature, threshold = [1, -1, -1], [2, -1, -1], [0] * 3, [0.5] * 3
    ...     missing_left, weight, value = [0] * 3, [4, 1, 3], [0, 0, 4]
    >>> v = tree_path_game(Stump(), np.array([1.0]))
    >>> v(frozenset()), v(frozenset({0}))
    (3.0, 4.0)
    """

    def expected(node: int, S: Coalition) -> float:
        left, right, j = tree.left[node], tree.right[node], tree.feature[node]
        if left == -1:
            return float(tree.value[node])
        if j in S:
            return expected(child(tree, node, x), S)
        w_left, w_right = tree.weight[left], tree.weight[right]
        both = w_left * expected(left, S) + w_right * expected(right, S)
        return float(both / (w_left + w_right))

    return lambda S: expected(0, S)
