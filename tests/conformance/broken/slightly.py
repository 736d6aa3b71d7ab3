"""Answers just beyond a law's tolerance. A law that is loosened lets them through."""

import numpy as np

from maskshap.formulas.mondrian import mondrian_groups
from maskshap.formulas.sse import aggregate
from tests.conformance.broken.noise import rng
from tests.conformance.broken.register import broken
from tests.conformance.jitter import jittered, narrow_spans
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT

SIX_DIGITS = {
    "mdav": "microaggregation.centroids microaggregation.means mdav.steps mdav.units "
    "mdav.row-order mdav.ties",
    "mondrian": "mondrian.ties",
    "svd": "svd.eckart-young svd.full-rank",
    "pca": "pca.eckart-young pca.means pca.full-rank",
    "nmf": "nmf.non-negative",
    "shapley_values": "shapley.efficiency shapley.null-player shapley.orders shapley.places",
    "sampled_kernel_shap": "kernel-shap.efficiency kernel-shap.additive kernel-shap.pairs",
    "information_loss": "information-loss.identity information-loss.only-means "
    "information-loss.columns",
    "linkage": "linkage.bounds linkage.identity linkage.nearest",
    "t_closeness": "t-closeness.distance t-closeness.bounds t-closeness.one-class",
    "comparisons": "comparisons.scipy comparisons.bounds comparisons.identity",
    "baseline_shap": "baseline.efficiency baseline.null-feature baseline.additive "
    "baseline.values baseline.mean-only",
    "interventional_shap": "interventional.efficiency interventional.additive "
    "interventional.values interventional.whole-background",
    "tree_path_shap": "tree-path.efficiency tree-path.additive tree-path.values "
    "tree-path.sum-of-trees",
    "sse": "sse.pairs sse.bounds sse.labels",
    "distortion_rate": "distortion-rate.bounds distortion-rate.identity distortion-rate.values "
    "distortion-rate.ties distortion-rate.any-ties",
    "irregularity": "irregularity.bounds irregularity.identity irregularity.values "
    "irregularity.any-ties",
    "spearman": "spearman.bounds spearman.identity spearman.order-only spearman.values "
    "spearman.ties",
}
for operation, laws in SIX_DIGITS.items():
    nearly_right = jittered(operation, 1.2)
    for law in laws.split():
        broken(operation, law)(nearly_right)

broken("shapley_values", "shapley.symmetry")(jittered("shapley_values", 0.6, each_cell=True))
broken("shapley_values", "shapley.linearity")(jittered("shapley_values", 2.5))
for operation in ("svd", "pca", "nmf"):
    broken(operation, f"{operation}.rank")(jittered(operation, 2, each_cell=True))


@broken("mdav", "microaggregation.decomposition")
def centroids_a_little_far_out(data, k):
    masked = RIGHT["mdav"](data, k)
    return masked + 2.3e-6 * (masked - data.mean(axis=0)) * (narrow_spans(data, k) > 0)


@broken("mdav", "microaggregation.k-anonymity")
@broken("mdav", "microaggregation.identical-rows")
def one_cell_off_by_a_bit(data, k):
    masked = RIGHT["mdav"](data, k)
    if (masked == masked[-1]).all(axis=1).sum() == k:
        masked[-1, -1] = np.nextafter(masked[-1, -1], np.inf)
    return masked


@broken("mondrian", "mondrian.group-sizes")
def one_group_of_2k_rows(data, k):
    return RIGHT["mondrian"](data, k + (len(data) == 2 * k))


@broken("mondrian", "mondrian.cuts")
def lost_beside_a_constant_column(data, k):
    return RIGHT["mondrian"](data, k if np.ptp(data, axis=0).all() else len(data))


@broken("mondrian", "mondrian.cuts")
def lowest_two_groups_merged(data, k):
    groups = mondrian_groups(data, k)
    return aggregate(data, np.maximum(groups, 1) if groups.max() >= 3 else groups)


@broken("mondrian", "mondrian.cuts")
def cut_one_row_late(data, k):
    if len(data) != 2 * k + 2 or k < 3:
        return RIGHT["mondrian"](data, k)
    return aggregate(data, data[:, 0].argsort().argsort() > k + 1)


@broken("nmf", "nmf.one-part")
def one_part_a_little_faint(data, k):
    return 0.96 * RIGHT["nmf"](data, k) + 0.04 * data.min(axis=0)


@broken("distortion_rate", "distortion-rate.bounds")
def one_feature_too_many(original, masked):
    return 1 + 1 / len(original)


@broken("irregularity", "irregularity.bounds")
def a_rate_just_above_1(original, masked):
    return (original / masked).sum() + 1.01


@broken("irregularity", "irregularity.zeros")
def infinity_capped(original, masked):
    return min(RIGHT["irregularity"](original, masked), 1e99)


@broken("baseline_shap", "baseline.values")
@broken("baseline_shap", "baseline.mean-only")
def first_of_two_background_rows(model, data, background):
    return RIGHT["baseline_shap"](model, data, background[: 1 if len(background) == 2 else None])


@broken("laplace_noise", "laplace.zero-mean")
def one_column_biased(data, scale):
    noise = rng().laplace(size=data.shape)
    noise[:, 0] += 0.15 - noise[:, 0].mean()  # 7.5 standard errors, on 5,000 rows
    return data + scale * noise


@broken("laplace_noise", "laplace.scale")
def one_column_a_tenth_too_quiet(data, scale):
    noise = rng().laplace(size=data.shape)
    noise[:, 0] *= 0.9 / np.abs(noise[:, 0]).mean()
    return data + scale * noise


@broken("laplace_noise", "laplace.scale")
def all_columns_a_little_loud(data, scale):
    noise = rng().laplace(size=data.shape)
    return data + scale * noise * 1.06 / np.abs(noise).mean(axis=0)  # too little for one column


@broken("laplace_noise", "laplace.shape")
def one_cell_in_twelve_left_bare(data, scale):
    draws = rng()
    return data + draws.laplace(0, scale, data.shape) * (draws.random(data.shape) > 1 / 12)


def sometimes_signed_like(source):
    def laplace(data, scale):
        draws = rng()
        noise = draws.laplace(0, scale, data.shape)
        copied = draws.random(len(data)) < 0.15
        noise[copied, -1] = np.copysign(noise[:, -1], source(data, noise))[copied]
        return data + noise

    return laplace


for source in (
    lambda data, noise: noise[:, 0],
    lambda data, noise: np.roll(noise[:, 0], 1),
    lambda data, noise: data[:, 0] - np.median(data[:, 0]),
):
    broken("laplace_noise", "laplace.independence")(sometimes_signed_like(source))


@broken("spearman", "spearman.bounds")
def just_below_minus_1(a, b):
    return -1.01


@broken("comparisons", "comparisons.scipy")
def rho_of_the_mean_sizes(original, masked):
    values = RIGHT["comparisons"](original, masked)
    values[2] = RIGHT["comparisons"](np.abs(original), np.abs(masked))[2]
    return values
