"""PRAM, rank swapping and sampled KernelSHAP."""

import numpy as np

from tests.conformance.broken.explaining import banzhaf_weights, shapley
from tests.conformance.broken.noise import rng
from tests.conformance.broken.register import broken
from tests.conformance.literal import DRAWS, each_column_by_pram, rank_swap
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT


def pram_where(stays, data):
    m = data.max(axis=0).astype(int) + 1
    steps = np.random.default_rng(1).integers(1, np.maximum(m, 2), data.shape)
    return np.where(stays, data, (data + steps) % m)


@broken("pram", "pram.labels")
def one_label_too_many(data, keep):
    return np.where(rng().random(data.shape) < keep, data, data + 1)


@broken("pram", "pram.transitions")
def may_draw_its_own_label(data, keep):
    draws, m = rng(), data.max(axis=0) + 1
    return np.where(draws.random(data.shape) < keep, data, draws.integers(0, m, data.shape))


@broken("pram", "pram.transitions")
def always_the_next_label(data, keep):
    return np.where(rng().random(data.shape) < keep, data, (data + 1) % (data.max(axis=0) + 1))


@broken("pram", "pram.independence")
def one_coin_for_a_row(data, keep):
    return pram_where(rng().random((len(data), 1)) < keep, data)


def coins_repeated_after(lag):
    def pram(data, keep):
        rows = np.arange(len(data))
        return pram_where(rng().random(data.shape)[rows - rows // lag % 2 * lag] < keep, data)

    return pram


for lag in (1, 16, 1000):
    broken("pram", "pram.independence")(coins_repeated_after(lag))


def pram_with(stay_draws, label_draws, data, keep, by_step=False):
    m = data.max(axis=0) + 1
    pick = np.floor(label_draws * (m - 1))
    new = (data + 1 + pick) % m if by_step else pick + (pick >= data)
    return np.where(stay_draws < np.maximum(keep, 1 / m), data, new)


@broken("pram", "pram.independence")
def columns_share_the_draw_of_the_label(data, keep):
    return pram_with(DRAWS.random(data.shape), DRAWS.random((len(data), 1)), data, keep)


@broken("pram", "pram.independence")
def columns_share_the_draw_of_the_step(data, keep):
    return pram_with(DRAWS.random(data.shape), DRAWS.random((len(data), 1)), data, keep, True)


@broken("pram", "pram.across-calls")
def the_same_cells_stay_in_each_call(data, keep):
    return pram_with(rng().random(data.shape), DRAWS.random(data.shape), data, keep)


@broken("pram", "pram.floor")
def keep_taken_at_its_word(data, keep):
    return pram_where(rng().random(data.shape) < keep, data)


@broken("pram", "pram.fresh", "fixed seed")
def pram_seeded_inside(data, keep):
    return each_column_by_pram(data, keep, rng())


@broken("rank_swap", "rank-swap.values")
def ranks_released(data, percent):
    return rank_swap(data, percent, rng()).argsort(axis=0).argsort(axis=0)


@broken("rank_swap", "rank-swap.reach")
def one_rank_too_far(data, percent):
    return rank_swap(data, percent and percent + 100 / len(data), rng())


@broken("rank_swap", "rank-swap.reach")
def swaps_at_0_percent(data, percent):
    return rank_swap(data, percent or 1e-9, rng())


@broken("rank_swap", "rank-swap.pairs")
def swapped_twice(data, percent):
    draws = rng()
    return rank_swap(rank_swap(data, percent / 2, draws), percent / 2, draws)


@broken("rank_swap", "rank-swap.few-stay", "as it went in")
def nothing_swapped(data, percent):
    return data


@broken("rank_swap", "rank-swap.few-stay")
def reach_rounded_down_to_0(data, percent):
    return rank_swap(data, percent, rng()) if len(data) * percent >= 100 else data


@broken("rank_swap", "rank-swap.ties", "as it went in")
def columns_of_0_and_1_left_alone(data, percent):
    return np.where(np.isin(data, [0, 1]).all(axis=0), data, rank_swap(data, percent, rng()))


@broken("rank_swap", "rank-swap.whole-reach")
def half_the_reach_on_each_side(data, percent):
    return rank_swap(data, percent / 2, rng())


@broken("rank_swap", "rank-swap.independence")
@broken("rank_swap", "rank-swap.even")
def one_draw_for_all_columns(data, percent):
    return np.hstack([rank_swap(column[:, None], percent, rng()) for column in data.T])


@broken("rank_swap", "rank-swap.fresh", "fixed seed")
def swaps_seeded_inside(data, percent):
    return rank_swap(data, percent, rng())


def by_random_orders(worth, count, seed):
    n = len(worth).bit_length() - 1
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(n), (count, 1)), axis=1)
    gains = np.diff(worth[np.cumsum(2**orders, axis=1)], prepend=worth[0])
    return np.bincount(orders.ravel(), gains.ravel()) / count


@broken("sampled_kernel_shap", "kernel-shap.efficiency")
@broken("sampled_kernel_shap", "kernel-shap.additive")
def empty_worth_shared_out(worth, samples, seed):
    return RIGHT["sampled_kernel_shap"](np.r_[0, worth[1:]], samples, seed)


@broken("sampled_kernel_shap", "kernel-shap.centred")
def coalitions_drawn_evenly(worth, samples, seed):
    banzhaf = banzhaf_weights(worth)
    centre = banzhaf + (worth[-1] - worth[0] - banzhaf.sum()) / len(banzhaf)
    return centre + RIGHT["sampled_kernel_shap"](worth, samples, seed) - shapley(worth)


@broken("sampled_kernel_shap", "kernel-shap.spread")
def one_order_whatever_the_samples(worth, samples, seed):
    return by_random_orders(worth, 1, seed)


@broken("sampled_kernel_shap", "kernel-shap.pairs")
def unpaired(worth, samples, seed):
    return by_random_orders(worth, samples, seed)


@broken("sampled_kernel_shap", "kernel-shap.seed")
def seed_ignored(worth, samples, seed):
    return by_random_orders(worth, samples, None)
