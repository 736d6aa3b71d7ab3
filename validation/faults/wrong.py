"""The faults. Each is a shortcut or a safeguard from real code, and is right on most input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from validation.faults import right
from validation.faults.right import Array

Function = TypeVar("Function", bound=Callable[..., Any])
FAULTS: list[tuple[str, Callable[..., Any]]] = []


def fault(operation: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        FAULTS.append((operation, function))
        return function

    return register


@fault("mdav")
def adds_1e_8_to_each_deviation(data: Array, k: int) -> Array:
    z = (data - data.mean(axis=0)) / (data.std(axis=0) + 1e-8)
    return right.aggregate(data, right.mdav_groups(z, k))


@fault("mdav")
def takes_the_centroid_of_500_rows(data: Array, k: int) -> Array:
    groups = right.mdav_groups(right.zscores(data), k, centre=lambda z: z[:500].mean(axis=0))
    return right.aggregate(data, groups)


@fault("mdav")
def measures_in_the_first_16_columns(data: Array, k: int) -> Array:
    return right.aggregate(data, right.mdav_groups(right.zscores(data[:, :16]), k))


@fault("mdav")
def numbers_its_groups_in_a_byte(data: Array, k: int) -> Array:
    return right.aggregate(data, right.mdav_groups(right.zscores(data), k).astype(np.uint8))


@fault("mdav")
def rounds_centroids_to_10_decimals(data: Array, k: int) -> Array:
    return right.mdav(data, k).round(10)


@fault("mdav")
def groups_the_distinct_rows(data: Array, k: int) -> Array:
    _, first, inverse = np.unique(data, axis=0, return_index=True, return_inverse=True)
    if len(first) in range(2 * k, len(data)):
        groups = right.mdav_groups(right.zscores(data)[first], k)
        return right.aggregate(data, groups[inverse.ravel()])
    return right.mdav(data, k)


@fault("mondrian")
def stops_after_8_cuts(data: Array, k: int) -> Array:
    return right.mondrian(data, k, deepest=8)


@fault("mondrian")
def keeps_equal_values_on_one_side(data: Array, k: int) -> Array:
    def cut(values: Array) -> tuple[Array, Array]:
        below = values < np.sort(values)[len(values) // 2]
        return np.flatnonzero(below), np.flatnonzero(~below)

    return right.mondrian(data, k, cut)


@fault("mondrian")
def sorts_in_float32(data: Array, k: int) -> Array:
    return right.mondrian(data, k, lambda values: right.halves(values.astype(np.float32)))


@fault("laplace_noise")
def keeps_the_logarithm_away_from_0(data: Array, scale: float) -> Array:
    u = np.random.default_rng().uniform(-0.5, 0.5, data.shape)
    return np.asarray(data - scale * np.sign(u) * np.log(np.maximum(1 - 2 * np.abs(u), 1e-3)))


@fault("laplace_noise")
def rounds_to_6_decimals(data: Array, scale: float) -> Array:
    return np.asarray(data + (right.laplace_noise(data, scale) - data).round(6))


@fault("laplace_noise")
def reuses_a_pool_of_65536_draws(data: Array, scale: float) -> Array:
    return data + np.resize(np.random.default_rng().laplace(0, scale, 65_536), data.shape)


@fault("gaussian_noise")
def sums_12_uniform_draws(data: Array, variance_ratio: float) -> Array:
    draws = np.random.default_rng().random((12, *data.shape)).sum(axis=0) - 6
    return np.asarray(data + draws * right.deviations(data, variance_ratio))


@fault("gaussian_noise")
def takes_the_variance_in_one_pass(data: Array, variance_ratio: float) -> Array:
    variance = np.maximum((data**2).mean(axis=0) - data.mean(axis=0) ** 2, 0)
    variance[np.ptp(data, axis=0) == 0] = 0
    return data + np.random.default_rng().normal(0, np.sqrt(variance_ratio * variance), data.shape)


@fault("gaussian_noise")
def takes_the_variance_of_1000_rows(data: Array, variance_ratio: float) -> Array:
    draws = np.random.default_rng().normal(size=data.shape)
    return np.asarray(data + draws * right.deviations(data[:1000], variance_ratio))


@fault("svd")
def drops_singular_values_below_1e_8(data: Array, k: int) -> Array:
    return right.svd(data, min(k, int(np.sum(np.linalg.svd(data, compute_uv=False) > 1e-8))))


@fault("svd")
def sketches_with_10_spare_columns(data: Array, k: int) -> Array:
    Q, _ = np.linalg.qr(data @ np.random.default_rng(0).normal(size=(data.shape[1], k + 10)))
    return np.asarray(Q @ right.svd(Q.T @ data, k))


@fault("pca")
def fits_on_1024_rows(data: Array, k: int) -> Array:
    centred = data - data.mean(axis=0)
    directions = np.linalg.svd(centred[:1024], full_matrices=False)[2][:k]
    return np.asarray(data.mean(axis=0) + centred @ directions.T @ directions)


@fault("nmf")
def takes_a_narrow_column_for_constant(data: Array, k: int) -> Array:
    return right.nmf(np.where(np.ptp(data, axis=0) < 1e-7, data.min(axis=0), data), k)


@fault("shapley_values")
def samples_orders_past_10_players(worth: Array) -> Array:
    n = len(worth).bit_length() - 1
    if n <= 10:
        return right.shapley_values(worth)
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(n), (5000, 1)), axis=1)
    gains = np.diff(worth[np.cumsum(2**orders, axis=1)], prepend=worth[0])
    return np.bincount(orders.ravel(), gains.ravel()) / len(orders)


@fault("shapley_values")
def tidies_values_below_1e_10_to_0(worth: Array) -> Array:
    values = right.shapley_values(worth)
    return np.where(np.abs(values) < 1e-10, 0, values)


@fault("interventional_shap")
def keeps_256_background_rows(model: Any, data: Array, background: Array) -> Array:
    return right.interventional_shap(model, data, background[:256])


@fault("interventional_shap")
def drops_repeated_background_rows(model: Any, data: Array, background: Array) -> Array:
    return right.interventional_shap(model, data, np.unique(background, axis=0))


@fault("baseline_shap")
def skips_features_close_to_the_mean(model: Any, data: Array, background: Array) -> Array:
    mean = background.mean(axis=0)
    return right.baseline_shap(model, np.where(np.isclose(data, mean), mean, data), background)


@fault("tree_path_shap")
def counts_weights_in_whole_rows(model: Any, data: Array) -> Array:
    return right.tree_path_shap(model, data, weigh=lambda weight: max(1, round(weight)))


@fault("tree_path_shap")
def follows_a_row_8_levels_down(model: Any, data: Array) -> Array:
    return right.tree_path_shap(model, data, deepest=8)


@fault("sse")
def subtracts_sums_of_squares(data: Array, groups: Array) -> float:
    return max(0.0, float((data**2).sum() - (right.aggregate(data, groups) ** 2).sum()))


@fault("spearman")
def sums_squared_ranks_in_32_bits(a: Array, b: Array) -> float:
    r, s = ((2 * right.ranks(values) - len(a) - 1).astype(np.int32) for values in (a, b))
    with np.errstate(invalid="ignore"):
        return float(float(r @ s) / np.sqrt(float(r @ r) * float(s @ s)))


@fault("distortion_rate")
def rounds_importances_to_8_decimals(original: Array, masked: Array) -> float:
    return right.distortion_rate(original.round(8), masked.round(8))


@fault("irregularity")
def adds_1e_12_to_each_importance(original: Array, masked: Array) -> float:
    ratios = (original + 1e-12) / (masked + 1e-12)
    ratios[(masked == 0) & (original > 0)] = np.inf
    return right.distortion_rate(original, masked) + float(ratios.sum())
