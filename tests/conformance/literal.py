"""The literal formulas, as implementations of the operations."""

from functools import cache

import numpy as np

from maskshap.conformance.operations import all_operations
from maskshap.conformance.operations.comparisons import FOUR
from maskshap.formulas import comparisons, gaussian, laplace
from maskshap.formulas.anonymity import smallest_class
from maskshap.formulas.distortion import distortion_rate
from maskshap.formulas.extras import mixed
from maskshap.formulas.extras.diversity import closeness, diversity
from maskshap.formulas.extras.mixed_mdav import mixed_mdav_steps
from maskshap.formulas.extras.pram import pram
from maskshap.formulas.extras.rank_swap import partners
from maskshap.formulas.games import baseline_game, interventional_game
from maskshap.formulas.information_loss import information_loss
from maskshap.formulas.interactions import interaction_values
from maskshap.formulas.irregularity import irregularity
from maskshap.formulas.kernel_shap import sampled_kernel_shap
from maskshap.formulas.linkage import linkage
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.mondrian import mondrian_groups
from maskshap.formulas.nmf import nmf
from maskshap.formulas.pca import pca
from maskshap.formulas.shapley import shapley_values
from maskshap.formulas.spearman import spearman
from maskshap.formulas.sse import aggregate, sse
from maskshap.formulas.svd import svd
from maskshap.formulas.tree_path import tree_path_game
from maskshap.formulas.zscores import z_units

# A test of privacy has no cases and no right answer. tests/privacy/ tries those two.
OPERATIONS = {name: op for name, op in all_operations().items() if op.page != "privacy"}
DRAWS = np.random.default_rng(2022)  # one stream for all calls, so that each gets new noise


def game(worth):
    """A table of worths as a function of a coalition, and its number of players."""
    return (lambda S: worth[sum(1 << i for i in S)]), len(worth).bit_length() - 1


def mdav(data, k):
    return aggregate(data, mdav_groups(data, k, z_units(data)))


def mondrian(data, k):
    return aggregate(data, mondrian_groups(data, k))


def mixed_mdav(data, scales, k):
    groups = np.empty(len(data), int)
    for number, rows in enumerate(mixed_mdav_steps(data, k, scales, mixed.units(data, scales))):
        groups[rows] = number
    return mixed.aggregate(data, groups, scales)


def each_column_by_pram(data, keep, rng=DRAWS):
    return np.column_stack([pram(x, int(x.max()) + 1, keep, rng) for x in data.T])


def rank_swap(data, percent, rng=DRAWS):
    return np.column_stack([x[partners(x, percent, rng)] for x in data.T])


def sampled(worth, samples, seed):
    return sampled_kernel_shap(*game(worth), samples, np.random.default_rng(seed))


def class_of(masked):
    return np.unique(masked, axis=0, return_inverse=True)[1].ravel()


def explained_by(make_game, solve=shapley_values):
    def explain(model, data, background):
        games = (cache(make_game(model.predict, x, background)) for x in data)
        return np.array([solve(v, data.shape[1]) for v in games])

    return explain


def tree_path(model, data, solve=shapley_values):
    values = [[solve(cache(tree_path_game(t, x)), len(x)) for x in data] for t in model.trees]
    return np.sum(values, axis=0, dtype=float)


LITERAL_FORMULAS = {
    "microaggregation": mdav,
    "mdav": mdav,
    "mondrian": mondrian,
    "mixed_mdav": mixed_mdav,
    "laplace_noise": lambda data, scale: laplace.laplace_noise(data, scale, DRAWS),
    "gaussian_noise": lambda data, variance_ratio: gaussian.gaussian_noise(
        data, variance_ratio, DRAWS
    ),
    "pram": each_column_by_pram,
    "rank_swap": rank_swap,
    "svd": lambda data, k: svd(data, k),
    "pca": lambda data, k: pca(data, k),
    "nmf": lambda data, k: nmf(data, k),
    "shapley_values": lambda worth: np.array(shapley_values(*game(worth))),
    "sampled_kernel_shap": lambda worth, samples, seed: sampled(worth, samples, seed)[0],
    "baseline_shap": explained_by(baseline_game),
    "interventional_shap": explained_by(interventional_game),
    "tree_path_shap": tree_path,
    "shap_interactions": lambda model, data: tree_path(model, data, interaction_values),
    "sse": lambda data, groups: sse(data, groups),
    "information_loss": lambda data, masked: information_loss(data, masked),
    "linkage": lambda data, masked: linkage(data, masked),
    "smallest_class": smallest_class,
    "l_diversity": lambda masked, sensitive: diversity(class_of(masked), sensitive),
    "t_closeness": lambda masked, sensitive, ordered: closeness(
        class_of(masked), sensitive, ordered=ordered
    ),
    "comparisons": lambda original, masked: np.array(
        [getattr(comparisons, name)(original, masked) for name in FOUR]
    ),
    "distortion_rate": distortion_rate,
    "irregularity": irregularity,
    "spearman": spearman,
}
