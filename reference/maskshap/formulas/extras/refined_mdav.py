"""Refining a microaggregation by swapping and moving rows. Not from the papers.

Z holds z-scores. Row x lies in group A, with centroid a and |A| rows. Its neighbour y lies in B.
"""

from collections.abc import Iterator

import numpy as np

from maskshap.formulas.arrays import Groups, Rows, Table, Vector

NEIGHBOURS = 64
# (share of the rows, sweeps, first leeway). A few groups often hold most of the SSE, so after one
# round on all rows the costliest eighth gets twelve more tries, and then all rows settle.
ROUNDS = [(1, 20, 1.0), *((1 / 8, 8, leeway) for leeway in np.linspace(1, 0.5, 12)), (1, 0, 0.0)]


def nearest_rows(Z: Table, m: int) -> Rows:
    """For each row, the m nearest, its own copy included. Ties go to the lower row number.

    >>> nearest_rows(np.array([[0.0], [1.0], [3.0]]), 2).tolist()
    [[0, 1], [1, 0], [2, 1]]
    """
    return np.array([np.argsort(((Z - x) ** 2).sum(axis=1), stable=True)[:m] for x in Z])


def swap_cost(x: Vector, y: Table, a: Vector, b: Table, size_A: int, size_B: Rows) -> Vector:
    """ΔSSE = 2 (y − x)·(b − a) − ‖y − x‖² (1/|A| + 1/|B|)

    From {0, 4} and {2, 6} to {0, 2} and {4, 6}, SSE falls from 16 to 4:

    >>> float(swap_cost(*np.array([[4.0], [2.0], [2.0], [4.0]]), 2, 2))
    -12.0
    """
    step = y - x
    return np.asarray(2 * np.vecdot(step, b - a) - squared(step) * (1 / size_A + 1 / size_B))


def move_cost(x: Vector, a: Vector, b: Table, size_A: int, size_B: Rows) -> Vector:
    """ΔSSE = |B| / (|B| + 1) · ‖x − b‖² − |A| / (|A| − 1) · ‖x − a‖²

    From {0, 4} and {6} to {0} and {4, 6}, SSE falls from 8 to 2:

    >>> float(move_cost(*np.array([[4.0], [2.0], [6.0]]), 2, 1))
    -6.0
    """
    joining, leaving = size_B / (size_B + 1), size_A / (size_A - 1)
    return np.asarray(joining * squared(x - b) - leaving * squared(x - a))


def squared(differences: Table) -> Vector:
    return np.asarray(np.vecdot(differences, differences))


def describe(Z: Table, groups: Groups) -> tuple[Rows, Table, Vector]:
    """Each group's size, centroid and SSE."""
    size = np.bincount(groups)
    centroid = np.column_stack([np.bincount(groups, column) / size for column in Z.T])
    return size, centroid, np.asarray(np.bincount(groups, squared(Z - centroid[groups])), float)


def sweep(Z: Table, groups: Groups, k: int, near: Rows, rows: Rows, leeway: float) -> Groups:
    """Each row in turn finds its cheapest swap with a neighbour, or move to a neighbour's group.

    It is made if it costs less than `leeway` times the SSE per row of the group that it began in.
    """
    size, centroid, sse = describe(Z, groups)
    groups, limit = groups.copy(), leeway * (sse / size)[groups]
    for i in rows:
        x, A = Z[i], groups[i]
        others = near[i][groups[near[i]] != A]
        if not others.size:
            continue
        Bs = groups[others]
        a, b = centroid[A], centroid.take(Bs, axis=0)
        costs = swap_cost(x, Z.take(others, axis=0), a, b, size[A], size[Bs])
        if size[A] > k:
            moves = move_cost(x, a, b, size[A], size[Bs])
            costs = np.append(costs, np.where(size[Bs] < 2 * k - 1, moves, np.inf))
        cheapest = costs.argmin()
        if costs[cheapest] < limit[i]:
            j = others[cheapest % len(others)]
            B = groups[i] = groups[j]
            if cheapest < len(others):
                groups[j] = A
                centroid[A] += (Z[j] - x) / size[A]
                centroid[B] += (x - Z[j]) / size[B]
            else:
                size[A], size[B] = size[A] - 1, size[B] + 1
                centroid[A] += (centroid[A] - x) / size[A]
                centroid[B] += (x - centroid[B]) / size[B]
    return groups


def refinements(Z: Table, groups: Groups, k: int, near: Rows) -> Iterator[Groups]:
    """The best groups so far, as the search goes on. Sizes stay from k to 2k − 1.

    A round starts from the best groups. Its leeway falls to 0, which lets them climb out of a
    poor local minimum (threshold accepting), and it then sweeps for as long as SSE falls.

    >>> Z = np.array([[0.0], [2.0], [4.0], [6.0]])
    >>> *_, last = refinements(Z, np.array([0, 1, 0, 1]), 2, nearest_rows(Z, 4))
    >>> bool(last[0] == last[1] != last[2] == last[3])
    True
    """

    def sse(groups: Groups) -> float:
        return float(describe(Z, groups)[2].sum())

    best = groups
    for share, sweeps, first in ROUNDS:
        size, _, errors = describe(Z, best)
        rows = np.argsort(-(errors / size)[best], stable=True)[: round(share * len(Z))]
        groups = best
        for leeway in np.linspace(first, 0, sweeps, endpoint=False):
            groups = sweep(Z, groups, k, near, rows, leeway)
            yield best
        while sse(swept := sweep(Z, groups, k, near, rows, 0)) < sse(groups):
            groups = swept
        yield (best := min(best, groups, key=sse))
