"""Right implementations, from the pages alone. A fault is one of these with one step replaced."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def zscores(data: Array) -> Array:
    varies = np.ptp(data, axis=0) > 0
    centred = data[:, varies] - data[:, varies].mean(axis=0)
    return np.asarray(centred / centred.std(axis=0))


def squared_distances(rows: Array, point: Array) -> Array:
    return np.asarray(((rows - point) ** 2).sum(axis=1))


def centroid(rows: Array) -> Array:
    return np.asarray(rows.mean(axis=0))


def mdav_groups(
    z: Array,
    k: int,
    distances: Callable[[Array, Array], Array] = squared_distances,
    centre: Callable[[Array], Array] = centroid,
) -> Array:
    groups = np.full(len(z), -1)

    def group_the_farthest_from(point: Array) -> Array:
        left = np.flatnonzero(groups < 0)
        seed = z[left[np.argmax(distances(z[left], point))]]
        nearest = np.argsort(distances(z[left], seed), kind="stable")[:k]
        groups[left[nearest]] = groups.max() + 1
        return np.asarray(seed)

    while np.sum(groups < 0) >= 3 * k:
        group_the_farthest_from(group_the_farthest_from(centre(z[groups < 0])))
    if np.sum(groups < 0) >= 2 * k:
        group_the_farthest_from(centre(z[groups < 0]))
    groups[groups < 0] = groups.max() + 1
    return groups


def aggregate(data: Array, groups: Array) -> Array:
    masked = np.empty_like(data)
    for group in np.unique(groups):
        masked[groups == group] = data[groups == group].mean(axis=0)
    return masked


def mdav(data: Array, k: int) -> Array:
    return aggregate(data, mdav_groups(zscores(data), k))


microaggregation = mdav


def halves(values: Array) -> tuple[Array, Array]:
    order = np.argsort(values, kind="stable")
    return order[: len(order) // 2], order[len(order) // 2 :]


def mondrian(
    data: Array,
    k: int,
    cut: Callable[[Array], tuple[Array, Array]] = halves,
    deepest: float = math.inf,
) -> Array:
    whole = np.ptp(data, axis=0)
    whole[whole == 0] = 1
    masked = np.empty_like(data)
    parts = [(np.arange(len(data)), 0)]
    while parts:
        rows, depth = parts.pop()
        widest = np.argmax(np.ptp(data[rows], axis=0) / whole)
        low, high = cut(data[rows, widest])
        if min(len(low), len(high)) < k or depth >= deepest:
            masked[rows] = data[rows].mean(axis=0)
        else:
            parts += [(np.sort(rows[low]), depth + 1), (np.sort(rows[high]), depth + 1)]
    return masked


def laplace_noise(data: Array, scale: float) -> Array:
    return data + np.random.default_rng().laplace(0, scale, data.shape)


def deviations(data: Array, variance_ratio: float) -> Array:
    return np.asarray(np.sqrt(variance_ratio * (data - data[0]).var(axis=0)))


def gaussian_noise(data: Array, variance_ratio: float) -> Array:
    draws = np.random.default_rng().normal(size=data.shape)
    return np.asarray(data + draws * deviations(data, variance_ratio))


def pram(data: Array, keep: float) -> Array:
    rng, m = np.random.default_rng(), data.max(axis=0).astype(int) + 1
    other = (data + rng.integers(1, np.maximum(m, 2), data.shape)) % m
    return np.where(rng.random(data.shape) < np.maximum(keep, 1 / m), data, other)


def rank_swap(data: Array, percent: float) -> Array:
    rng, masked, n = np.random.default_rng(), data.copy(), len(data)
    reach = max(1, int(n * percent / 100 + 1e-9)) if percent else 0
    for x, new in zip(data.T, masked.T, strict=True):
        order, free = np.lexsort((rng.random(n), x)), np.ones(n, bool)
        for i in range(n):
            if free[i] and (options := i + 1 + np.flatnonzero(free[i + 1 : i + 1 + reach])).size:
                j = options[rng.integers(options.size)]
                new[order[i]], new[order[j]], free[j] = x[order[j]], x[order[i]], False
    return masked


def svd(data: Array, k: int) -> Array:
    U, s, Vt = np.linalg.svd(data, full_matrices=False)
    return np.asarray(U[:, :k] * s[:k] @ Vt[:k])


def pca(data: Array, k: int) -> Array:
    return centroid(data) + svd(data - centroid(data), k)


def factorise(V: Array, k: int) -> Array:
    U, s, Vt = np.linalg.svd(V, full_matrices=False)
    W, H = np.abs(U[:, :k] * s[:k]), np.abs(Vt[:k])
    for _ in range(200):
        for A, B, target in ((W, H.T, V), (H.T, W, V.T)):
            gram, pull = B.T @ B, target @ B
            for j in np.flatnonzero(np.diag(gram)):
                A[:, j] = np.maximum(0, A[:, j] + (pull[:, j] - A @ gram[:, j]) / gram[j, j])
    return np.asarray(W @ H)


def nmf(data: Array, k: int) -> Array:
    low, span = data.min(axis=0), np.ptp(data, axis=0)
    return np.asarray(low + span * factorise((data - low) / np.where(span > 0, span, 1), k))


def coalitions(n: int) -> Array:
    """Row S says which players are in coalition S."""
    return np.asarray((np.arange(2**n)[:, None] >> np.arange(n)) & 1 == 1)


def shapley_values(worth: Array, tidy: Callable[[Array], Array] = np.asarray) -> Array:
    """Eq. 1, along the first axis."""
    n = len(worth).bit_length() - 1
    inside = coalitions(n)
    weight = np.array([1 / (n * math.comb(n - 1, size)) for size in range(n)])
    values = []
    for i in range(n):
        S = np.flatnonzero(~inside[:, i])
        values.append(weight[inside[S].sum(axis=1)] @ tidy(worth[S + 2**i] - worth[S]))
    return np.array(values)


def interventional_shap(model: Any, data: Array, background: Array) -> Array:
    inside = coalitions(data.shape[1])
    values = []
    for row in data:
        hybrids = np.where(inside[:, None], row, background).reshape(-1, len(row))
        worth = np.reshape(model.predict(hybrids), (len(inside), -1)).mean(axis=1)
        values.append(shapley_values(worth))
    return np.array(values)


def baseline_shap(model: Any, data: Array, background: Array) -> Array:
    return interventional_shap(model, data, background.mean(axis=0, keepdims=True))


def tree_path_shap(
    model: Any,
    data: Array,
    weigh: Callable[[float], float] = float,
    deepest: float = math.inf,
) -> Array:
    inside = coalitions(data.shape[1])

    def expected(tree: Any, node: int, depth: int) -> Array:
        """The worth of every coalition, for every row."""
        left, right, feature = tree.left[node], tree.right[node], tree.feature[node]
        if left < 0:
            return np.full((len(inside), len(data)), tree.value[node])
        low, high = expected(tree, left, depth + 1), expected(tree, right, depth + 1)
        a, b = weigh(tree.weight[left]), weigh(tree.weight[right])
        x = data[:, feature]
        goes_left = np.where(np.isnan(x), tree.missing_left[node], x <= tree.threshold[node])
        known = inside[:, [feature]] & (depth < deepest)
        return np.where(known, np.where(goes_left, low, high), (a * low + b * high) / (a + b))

    return shapley_values(np.sum([expected(tree, 0, 0) for tree in model.trees], axis=0)).T


def sse(data: Array, groups: Array) -> float:
    return float(((data - aggregate(data, groups)) ** 2).sum())


def classes(masked: Array) -> Array:
    return np.unique(masked + 0.0, axis=0, return_inverse=True)[1].ravel()


def smallest_class(masked: Array) -> int:
    return int(np.bincount(classes(masked)).min())


def l_diversity(masked: Array, sensitive: Array) -> int:
    labels = classes(masked)
    return min(len(set(sensitive[labels == label])) for label in set(labels))


def t_closeness(masked: Array, sensitive: Array, ordered: bool) -> float:
    labels, codes = classes(masked), np.unique(sensitive, return_inverse=True)[1]
    counts = np.zeros((labels.max() + 1, codes.max() + 1))
    np.add.at(counts, (labels, codes), 1)
    gaps = counts / counts.sum(axis=1, keepdims=True) - counts.sum(axis=0) / len(codes)
    if ordered:
        return float(np.abs(gaps.cumsum(axis=1)).sum(axis=1).max() / max(codes.max(), 1))
    return float(np.abs(gaps).sum(axis=1).max() / 2)


def ranks(values: Array) -> Array:
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1) / 2


def spearman(a: Array, b: Array) -> float:
    r, s = ranks(a) - ranks(a).mean(), ranks(b) - ranks(b).mean()
    return float(r @ s / math.sqrt((r @ r) * (s @ s))) if r.any() and s.any() else math.nan


def distortion_rate(original: Array, masked: Array) -> float:
    before, after = np.argsort(-original, kind="stable"), np.argsort(-masked, kind="stable")
    return float(np.mean(before != after))


def irregularity(original: Array, masked: Array) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(original == masked, 1, original / masked)
    return distortion_rate(original, masked) + float(ratios.sum())
