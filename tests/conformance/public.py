"""The public functions, as implementations of the operations."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor

import maskshap
from tests.conformance.literal import game, rng


def as_forest(model, width):
    """A real sklearn forest with the model's trees, so that `explain` takes its route for trees."""
    forest = RandomForestRegressor(len(model.trees)).fit(np.zeros((1, width)), [0])
    for member, tree in zip(forest.estimators_, model.trees, strict=True):
        kind, shape, state = member.tree_.__reduce__()
        nodes = np.zeros(len(tree.left), state["nodes"].dtype)
        nodes["left_child"], nodes["right_child"] = tree.left, tree.right
        nodes["feature"], nodes["threshold"] = tree.feature, tree.threshold
        nodes["missing_go_to_left"] = tree.missing_left
        nodes["weighted_n_node_samples"], nodes["n_node_samples"] = tree.weight, 1
        values = tree.value.reshape(-1, 1, 1) * len(model.trees)  # a forest takes the mean
        state |= {
            "nodes": nodes,
            "values": values,
            "node_count": len(nodes),
            "max_depth": len(nodes),
        }
        member.tree_ = kind(*shape)  # as pickle does it; a tree that has nodes does not grow
        member.tree_.__setstate__(state)
    return forest


def explained_in(name):
    def explain(model, data, background=None):
        width = max([data.shape[1], *(tree.feature.max() + 1 for tree in model.trees)])
        fitted = model.predict if model.terms else as_forest(model, width)
        return maskshap.explain(fitted, data, game=name, background=background).values

    return explain


def exact_values(worth):
    v, n = game(worth)
    if len(worth) != 2**n:
        raise ValueError("Not a game.")
    return np.array(maskshap.shapley_values(v, n))


def drift(field):
    return lambda original, masked: getattr(maskshap.compare([original], [masked]), field)


# `sse` has no public function, and `microaggregation` stands for the method that is neither.
PUBLIC_FUNCTIONS = {
    "microaggregation": lambda data, k: maskshap.refined_mdav(data, k),
    "mdav": lambda data, k: maskshap.mdav(data, k),
    "mondrian": lambda data, k: maskshap.mondrian(data, k),
    "laplace_noise": lambda data, scale: maskshap.laplace_noise(data, scale=scale, rng=rng()),
    "gaussian_noise": lambda data, variance_ratio: maskshap.gaussian_noise(
        data, variance_ratio=variance_ratio, rng=rng()
    ),
    "svd": lambda data, k: maskshap.svd(data, k),
    "pca": lambda data, k: maskshap.pca(data, k),
    "nmf": lambda data, k: maskshap.nmf(data, k),
    "shapley_values": exact_values,
    "baseline_shap": explained_in("baseline"),
    "interventional_shap": explained_in("interventional"),
    "tree_path_shap": explained_in("tree_path"),
    "distortion_rate": drift("distortion_rate"),
    "irregularity": drift("irregularity"),
    "spearman": lambda a, b: maskshap.compare([a], [b]).mean_spearman,
}
