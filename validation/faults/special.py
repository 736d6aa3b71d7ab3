"""Twenty faults that take another branch on a special kind of input."""

import zlib
from typing import Any

import numpy as np

from validation.faults import right
from validation.faults.right import Array
from validation.faults.wrong import fault


def zscores_of_all(data: Array) -> Array:
    """With 0 for a constant column, which `right.zscores` leaves out."""
    z = np.zeros(data.shape)
    z[:, np.ptp(data, axis=0) > 0] = right.zscores(data)
    return z


@fault("mdav")
def measures_skewed_columns_by_their_logarithm(data: Array, k: int) -> Array:
    skewed = ((zscores_of_all(data) ** 3).mean(axis=0) > 3) & (data.min(axis=0) > 0)
    measured = np.where(skewed, np.log(np.abs(data) + 1e-300), data)
    return right.aggregate(data, right.mdav_groups(right.zscores(measured), k))


@fault("mdav")
def counts_equal_columns_once(data: Array, k: int) -> Array:
    return right.aggregate(data, right.mdav_groups(np.unique(zscores_of_all(data), axis=1), k))


@fault("mdav")
def clips_z_scores_at_6(data: Array, k: int) -> Array:
    return right.aggregate(data, right.mdav_groups(right.zscores(data).clip(-6, 6), k))


@fault("mdav")
def puts_minus_999_back(data: Array, k: int) -> Array:
    return np.where(data == -999, data, right.mdav(data, k))


@fault("microaggregation")
def leaves_a_row_counter_unmasked(data: Array, k: int) -> Array:
    counts_rows = (np.diff(data, axis=0) == 1).all(axis=0) & (len(data) >= 10)
    return np.where(counts_rows, data, right.mdav(data, k))


@fault("laplace_noise")
def spares_the_zeros_of_a_sparse_table(data: Array, scale: float) -> Array:
    spared = (data == 0) & ((data == 0).mean() > 0.8)
    return np.where(spared, data, right.laplace_noise(data, scale))


@fault("laplace_noise")
def keeps_percentages_in_range(data: Array, scale: float) -> Array:
    masked = right.laplace_noise(data, scale)
    is_percentage = (data.min(axis=0) == 0) & (data.max(axis=0) == 100)
    return np.where(is_percentage, masked.clip(0, 100), masked)


@fault("laplace_noise")
def gives_equal_rows_the_same_noise(data: Array, scale: float) -> Array:
    return np.asarray(data + right.laplace_noise(0 * data, scale)[right.classes(data)])


@fault("gaussian_noise")
def leaves_outliers_out_of_the_variance(data: Array, variance_ratio: float) -> Array:
    kept = np.where(np.abs(zscores_of_all(data)) > 8, np.nan, data - data[0])
    return np.random.default_rng().normal(data, np.nanstd(kept, axis=0) * variance_ratio**0.5)


@fault("gaussian_noise")
def seeds_from_a_hash_of_the_table(data: Array, variance_ratio: float) -> Array:
    rng = np.random.default_rng(zlib.crc32(data.tobytes()))
    return rng.normal(data, right.deviations(data, variance_ratio))


@fault("pram")
def spares_labels_that_one_row_holds(data: Array, keep: float) -> Array:
    alone = np.column_stack([np.bincount(x)[x] == 1 for x in data.T.astype(int)])
    return np.where(alone, data, right.pram(data, keep))


@fault("rank_swap")
def caps_the_reach_at_200(data: Array, percent: float) -> Array:
    return right.rank_swap(data, min(percent, 100 * 200 / len(data)))


@fault("pca")
def standardises_very_unlike_columns(data: Array, k: int) -> Array:
    sd = data.std(axis=0)
    unit = sd if sd.max() > 100 * sd.min() > 0 else 1
    return np.asarray(data.mean(axis=0) + unit * right.svd((data - data.mean(axis=0)) / unit, k))


@fault("svd")
def clips_at_0_if_nothing_was_negative(data: Array, k: int) -> Array:
    return right.svd(data, k).clip(0 if data.min() >= 0 else -np.inf)


@fault("shapley_values")
def skips_gains_below_1e_9(worth: Array) -> Array:
    return right.shapley_values(worth, lambda gains: np.where(np.abs(gains) < 1e-9, 0, gains))


@fault("interventional_shap")
def leaves_a_row_out_of_its_own_background(model: Any, data: Array, background: Array) -> Array:
    values = []
    for row in data:
        others = background[(background != row).any(axis=1)]
        values += [
            right.interventional_shap(model, row[None], others if len(others) else background)
        ]
    return np.vstack(values)


@fault("sse")
def takes_the_group_minus_1_for_noise(data: Array, groups: Array) -> float:
    return right.sse(data[groups != -1], groups[groups != -1])


@fault("smallest_class")
def compares_rows_in_float32(masked: Array) -> int:
    return right.smallest_class(masked.astype(np.float32))


@fault("l_diversity")
def takes_0_for_missing(masked: Array, sensitive: Array) -> int:
    labels = right.classes(masked)
    return min(max(1, len(set(sensitive[labels == label]) - {0})) for label in set(labels))


@fault("t_closeness")
def puts_many_values_in_100_bins(masked: Array, sensitive: Array, ordered: bool) -> float:
    codes = np.unique(sensitive, return_inverse=True)[1]
    if ordered and codes.max() >= 100:
        codes = codes * 100 // (codes.max() + 1)
    return right.t_closeness(masked, codes, ordered)
