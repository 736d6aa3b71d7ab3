"""The literal formulas, as implementations of the operations."""

from functools import cache

import numpy as np

from maskshap.formulas import gaussian, laplace
from maskshap.formulas.distortion import distortion_rate
from maskshap.formulas.games import baseline_game, interventional_game
from maskshap.formulas.irregularity import irregularity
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


def rng():
    return np.random.default_rng(2022)


def game(worth):
    """A table of worths as a function of a coalition, and its number of players."""
    return (lambda S: worth[sum(1 << i for i in S)]), len(worth).bit_length() - 1


def mdav(data, k):
    return aggregate(data, mdav_groups(data, k, z_units(data)))


def mondrian(data, k):
    return aggregate(data, mondrian_groups(data, k))


def explained_by(make_game, solve=shapley_values):
    def explain(model, data, background):
        games = (cache(make_game(model.predict, x, background)) for x in data)
        return np.array([solve(v, data.shape[1]) for v in games])

    return explain


def tree_path(model, data):
    values = [
        [shapley_values(cache(tree_path_game(t, x)), len(x)) for x in data] for t in model.trees
    ]
    return np.sum(values, axis=0)


LITERAL_FORMULAS = {
    "microaggregation": mdav,
    "mdav": mdav,
    "mondrian": mondrian,
    "laplace_noise": lambda data, scale: laplace.laplace_noise(data, scale, rng()),
    "gaussian_noise": lambda data, variance_ratio: gaussian.gaussian_noise(
        data, variance_ratio, rng()
    ),
    "svd": lambda data, k: svd(data, k),
    "pca": lambda data, k: pca(data, k),
    "nmf": lambda data, k: nmf(data, k),
    "shapley_values": lambda worth: np.array(shapley_values(*game(worth))),
    "baseline_shap": explained_by(baseline_game),
    "interventional_shap": explained_by(interventional_game),
    "tree_path_shap": tree_path,
    "sse": lambda data, groups: sse(data, groups),
    "distortion_rate": distortion_rate,
    "irregularity": irregularity,
    "spearman": spearman,
}
