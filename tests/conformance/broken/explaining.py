from dataclasses import replace
from math import comb

import numpy as np

from maskshap.conformance.model import CaseModel
from tests.conformance.broken.register import broken, learnt_by_heart
from tests.conformance.literal import LITERAL_FORMULAS as RIGHT


def weighted_gains(worth, weight):
    n = len(worth).bit_length() - 1
    coalitions = [[S for S in range(2**n) if not S >> i & 1] for i in range(n)]
    return np.array(
        [
            sum(weight(n, S.bit_count()) * (worth[S | 1 << i] - worth[S]) for S in coalitions[i])
            for i in range(n)
        ]
    )


def shapley(worth):
    return weighted_gains(worth, lambda n, size: 1 / (n * comb(n - 1, size)))


@broken("shapley_values", "shapley.efficiency", "Banzhaf values. A")
def banzhaf_weights(worth):
    return weighted_gains(worth, lambda n, size: 2.0 ** (1 - n))


@broken("shapley_values", "shapley.linearity", "rescaled")
def rescaled_to_fake_efficiency(worth):
    phi = banzhaf_weights(worth)
    return phi * (worth[-1] - worth[0]) / (phi.sum() or 1)


@broken("shapley_values", "shapley.null-player")
def shortfall_shared_evenly(worth):
    phi = banzhaf_weights(worth)
    return phi + (worth[-1] - worth[0] - phi.sum()) / len(phi)


@broken("shapley_values", "shapley.symmetry")
def one_order_only(worth):
    return np.diff(worth[2 ** np.arange(len(worth).bit_length()) - 1])


@broken("shapley_values", "shapley.orders", "reverse order")
@broken("shapley_values", "shapley.places", "reverse order")
def highest_bit_first(worth):
    return shapley(worth)[::-1]


@broken("shapley_values", "shapley.vectors", "empty coalition")
def empty_coalition_taken_as_zero(worth):
    return shapley(np.r_[0, worth[1:]])


@broken("shapley_values", "shapley.many-players")
def gives_up_on_many_players(worth):
    return shapley(worth) if len(worth) < 2**12 else np.zeros(15)


@broken("baseline_shap", "baseline.mean-only", "These are interventional values")
@broken("baseline_shap", "baseline.values", "These are interventional values")
def interventional_for_baseline(model, data, background):
    return RIGHT["interventional_shap"](model, data, background)


@broken("baseline_shap", "baseline.efficiency")
def zeros_for_missing(model, data, background):
    return RIGHT["baseline_shap"](model, data, 0 * background)


@broken("baseline_shap", "baseline.additive")
def median_for_missing(model, data, background):
    return RIGHT["baseline_shap"](model, data, np.median(background, axis=0, keepdims=True))


@broken("baseline_shap", "baseline.answers")
def axes_swapped(model, data, background):
    return RIGHT["baseline_shap"](model, data, background).T


@broken("interventional_shap", "interventional.values", "These are baseline values")
def baseline_for_interventional(model, data, background):
    return RIGHT["baseline_shap"](model, data, background)


@broken("interventional_shap", "interventional.whole-background", "first 100 rows")
def background_cut_to_100(model, data, background):
    return RIGHT["interventional_shap"](model, data, background[:100])


@broken("interventional_shap", "interventional.additive")
def ten_features_kept(model, data, background):
    phi = RIGHT["interventional_shap"](model, data, background)
    phi[:, :10] += phi[:, 10:].sum(axis=1, keepdims=True) / 10
    phi[:, 10:] = 0
    return phi


@broken("interventional_shap", "interventional.efficiency", "close to the background")
def close_values_unchanged(model, data, background):
    close = np.isclose(data[:, None], background).all(axis=1)
    return RIGHT["interventional_shap"](model, np.where(close, background[0], data), background)


@broken("interventional_shap", "interventional.null-feature")
def shared_evenly(model, data, background):
    gain = model.predict(data) - model.predict(background).mean()
    return np.ones(data.shape) * gain[:, None] / data.shape[1]


def tree_path_with(change):
    def explain(model, data):
        trees = tuple(replace(tree, **change(tree)) for tree in model.trees)
        return RIGHT["tree_path_shap"](CaseModel(trees=trees), data)

    return explain


@broken("tree_path_shap", "tree-path.vectors", "threshold is rounded")
def float32_thresholds(model, data):
    return tree_path_with(lambda t: {"threshold": np.float64(np.float32(t.threshold))})(model, data)


@broken("tree_path_shap", "tree-path.vectors", "Leaf values")
def float32_leaves(model, data):
    return tree_path_with(lambda t: {"value": np.float32(t.value)})(model, data)


@broken("tree_path_shap", "tree-path.additive", "missing_left")
def missing_goes_right(model, data):
    return tree_path_with(lambda t: {"missing_left": 0 * t.missing_left})(model, data)


@broken("tree_path_shap", "tree-path.efficiency", "count alike")
def branches_count_alike(model, data):
    return tree_path_with(lambda t: {"weight": 1 + 0 * t.weight})(model, data)


@broken("tree_path_shap", "tree-path.vectors", "equals a threshold")
def strictly_less(model, data):
    return tree_path_with(lambda t: {"threshold": np.nextafter(t.threshold, -np.inf)})(model, data)


@broken("tree_path_shap", "tree-path.sum-of-trees")
def trees_averaged(model, data):
    return RIGHT["tree_path_shap"](model, data) / len(model.trees)


@broken("tree_path_shap", "tree-path.values")
def one_path_attribution(model, data):
    phi = np.zeros(data.shape)
    for tree in model.trees:
        for row, x in enumerate(data):
            node = 0
            while tree.left[node] != -1:
                j = tree.feature[node]
                child = (tree.left if x[j] <= tree.threshold[node] else tree.right)[node]
                phi[row, j] += tree.value[child] - tree.value[node]
                node = child
    return phi


broken("tree_path_shap", "tree-path.values")(learnt_by_heart("tree_path_shap"))


@broken("shapley_values", "shapley.many-players")
def factorials_in_32_bits(worth):
    factorial = np.cumprod([1, *range(1, 20)], dtype=np.int32).astype(float)
    return weighted_gains(worth, lambda n, s: factorial[s] * factorial[n - s - 1] / factorial[n])


@broken("tree_path_shap", "tree-path.answers")
def adapter_drops_the_last_tree(model, data):
    converted = CaseModel(trees=model.trees[:-1] or model.trees)
    values = RIGHT["tree_path_shap"](converted, data)
    return {"values": values, "predictions": converted.predict(data)}
