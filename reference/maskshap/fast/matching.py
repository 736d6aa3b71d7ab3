"""Which released row goes with which record: the nearest, or the best one-to-one match."""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.fast.slices import slices

PAIRS = 2**20  # distances in one product, which then fits the processor's cache
CANDIDATES = 12  # rows that a record may be matched to, when not all may


def nearest(points: Floats, queries: Floats) -> tuple[Indices, Floats]:
    """For each query, a nearest point and the squared distance to it."""
    centre = points.mean(axis=0)  # the product loses digits far from the origin
    centred = points - centre
    columns = np.vstack([-2 * centred.T, (centred**2).sum(axis=1)])
    probes = np.column_stack([queries - centre, np.ones(len(queries))])
    found = np.empty(len(queries), np.intp)
    for chunk in slices(len(queries), max(PAIRS // len(points), 16)):
        found[chunk] = (probes[chunk] @ columns).argmin(axis=1)
    return found, ((points[found] - queries) ** 2).sum(axis=1)


def assignment(A: Floats, B: Floats) -> Indices:
    """The row of B for each row of A, used once each, with the least sum of squared distances."""
    from scipy.spatial.distance import cdist

    return cheapest(cdist(_unit_spread(A), _unit_spread(B), "sqeuclidean"))


def cheapest(costs: Floats) -> Indices:
    """A column of its own for each row, with the least sum of costs. It overwrites the costs."""
    from scipy.optimize import linear_sum_assignment

    costs -= costs.min(axis=0)  # the same matches are best, and are found sooner
    return np.asarray(linear_sum_assignment(costs)[1])


def sparse_assignment(A: Floats, B: Floats) -> Indices:
    """The same among each row's nearest few. A row of A that is left without a match gets −1."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching
    from sklearn.neighbors import NearestNeighbors

    A, B = _unit_spread(A), _unit_spread(B)
    n, few = len(A), min(CANDIDATES, len(A))
    search = NearestNeighbors(n_neighbors=few, algorithm="brute")
    distances, near = search.fit(B).kneighbors(A)
    costs = distances**2
    # Each row gets a column of its own, which stands for no match and is dearer than the rest.
    costs = np.column_stack([costs, 2 * costs[:, -1]])
    near = np.column_stack([near, n + np.arange(n)])
    # scipy's solver can cycle on fractions, and takes a cost of 0 for no edge.
    typical = np.median(costs[:, -2]) or 1.0
    steps = 1 + np.round(1000 * np.minimum(costs / typical, 1000))
    starts = np.arange(n + 1) * (few + 1)
    graph = csr_matrix((steps.ravel(), near.ravel(), starts), shape=(n, 2 * n))
    matched = min_weight_full_bipartite_matching(graph)[1]
    return np.where(matched < n, matched, -1)


def _unit_spread(points: Floats) -> Floats:
    """Moving or stretching a whole table changes no best assignment, but can hide it.

    Where noise has widened one table, its central rows are the nearest to all of the other.
    """
    centred = points - points.mean(axis=0)
    return np.asarray(centred / (np.linalg.norm(centred) or 1.0))
