"""The public functions, as implementations of the operations."""

import numpy as np
import pandas as pd

import maskshap
from maskshap.conformance.operations.comparisons import FOUR
from tests.conformance.literal import DRAWS, game
from tests.laws.mixed_tables import through_frames


def explained_in(name):
    def explain(model, data, background=None):
        # With a real sklearn forest, `explain` takes its route for trees.
        fitted = model.predict if model.terms else model.to_sklearn(data.shape[1])
        return maskshap.explain(fitted, data, game=name, background=background).values

    return explain


def interactions(model, data):
    forest = model.to_sklearn(data.shape[1])
    return maskshap.explain(forest, data, game="tree_path", interactions=True).interactions


def exact_values(worth):
    v, n = game(worth)
    if len(worth) != 2**n:
        raise ValueError("Not a game.")
    return np.array(maskshap.shapley_values(v, n))


def sampled(worth, samples, seed):
    """The game, as a model that is explained at a row of ones against a row of zeros."""
    bits = 2 ** np.arange(game(worth)[1])
    if len(worth) != 2 ** len(bits):
        raise ValueError("Not a game.")
    one, zero = np.ones((1, len(bits))), np.zeros((1, len(bits)))
    result = maskshap.explain(
        lambda X: worth[(X @ bits).astype(int)], one, background=zero, samples=samples, rng=seed
    )
    return result.values[0], result.standard_errors[0]


def assessed(masked, sensitive, ordered=False):
    frame = pd.DataFrame(masked).add_prefix("x")
    frame["secret"] = sensitive if ordered else sensitive.astype(str)
    return maskshap.assess(frame, frame, sensitive="secret", paired=True, quick=True)


def four_comparisons(original, masked):
    compared = maskshap.compare(original, masked)
    return np.array([getattr(compared, name) for name in FOUR])


def drift(field):
    return lambda original, masked: getattr(maskshap.compare([original], [masked]), field)


# `sse` has no public function, and `microaggregation` stands for the method that is neither.
PUBLIC_FUNCTIONS = {
    "microaggregation": lambda data, k: maskshap.refined_mdav(data, k),
    "mdav": lambda data, k: maskshap.mdav(data, k),
    "mondrian": lambda data, k: maskshap.mondrian(data, k),
    "mixed_mdav": through_frames(maskshap.mdav),
    "laplace_noise": lambda data, scale: maskshap.laplace_noise(data, scale=scale, rng=DRAWS),
    "gaussian_noise": lambda data, variance_ratio: maskshap.gaussian_noise(
        data, variance_ratio=variance_ratio, rng=DRAWS
    ),
    "pram": lambda data, keep: maskshap.pram(data, keep=keep, rng=DRAWS),
    "rank_swap": lambda data, percent: maskshap.rank_swap(data, percent, rng=DRAWS),
    "svd": lambda data, k: maskshap.svd(data, k),
    "pca": lambda data, k: maskshap.pca(data, k),
    "nmf": lambda data, k: maskshap.nmf(data, k),
    "shapley_values": exact_values,
    "sampled_kernel_shap": lambda worth, samples, seed: sampled(worth, samples, seed)[0],
    "baseline_shap": explained_in("baseline"),
    "interventional_shap": explained_in("interventional"),
    "tree_path_shap": explained_in("tree_path"),
    "shap_interactions": interactions,
    "information_loss": lambda data, masked: maskshap.information_loss(data, masked),
    "linkage": lambda data, masked: maskshap.disclosure_risk(data, masked).linkage,
    "smallest_class": lambda masked: maskshap.disclosure_risk(masked, masked).smallest_class,
    "l_diversity": lambda masked, sensitive: assessed(masked, sensitive).diversity,
    "t_closeness": lambda masked, sensitive, ordered: (
        assessed(masked, sensitive, ordered).closeness
    ),
    "comparisons": four_comparisons,
    "distortion_rate": drift("distortion_rate"),
    "irregularity": drift("irregularity"),
    "spearman": lambda a, b: maskshap.compare([a], [b]).mean_spearman,
}
