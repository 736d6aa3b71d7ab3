"""A logical explanation of a decision tree: features whose values alone force its prediction."""

from maskshap.formulas.arrays import Vector
from maskshap.formulas.shapley import Coalition
from maskshap.formulas.tree_path import TreeArrays, child


def possible_predictions(tree: TreeArrays, x: Vector, S: Coalition, node: int = 0) -> set[float]:
    """What the tree can predict for rows that agree with x on S. Some row must reach each leaf."""
    if tree.left[node] == -1:
        return {float(tree.value[node])}
    is_known = tree.feature[node] in S
    children = [child(tree, node, x)] if is_known else [tree.left[node], tree.right[node]]
    return set().union(*(possible_predictions(tree, x, S, below) for below in children))


def sufficient_reason(tree: TreeArrays, x: Vector) -> Coalition:
    """Start from all features, and drop each in turn if the rest still force the prediction.

        S is sufficient  ⇔  f(z) = f(x) for every z with z_S = x_S

    The tree for "x₀ and x₁" needs both features to say yes, and one of them to say no:

    >>> class Both:
    ...     left, right, feature = [1, -1, 3, -1, -1], [2, -1, 4, -1, -1], [0, 0, 1, 0, 0]
    ...     threshold, missing_left, value = [0.5] * 5, [0] * 5, [0, 0, 0, 0, 1]
    >>> [sorted(sufficient_reason(Both(), x)) for x in ([1, 1], [1, 0], [0, 0])]
    [[0, 1], [1], [1]]
    """
    S = frozenset(range(len(x)))
    for j in range(len(x)):
        if len(possible_predictions(tree, x, S - {j})) == 1:
            S -= {j}
    return S
