"""maskshap verify interventional_shap --python with_shap:tree_interventional"""

from unittest import SkipTest

import numpy as np
import shap


def as_ensemble(model):
    """shap's own format for trees, with the types that it uses for sklearn's."""
    if model.terms:
        raise SkipTest("TreeExplainer takes only trees.")
    trees = [
        {
            "children_left": tree.left,
            "children_right": tree.right,
            "children_default": np.where(tree.missing_left, tree.left, tree.right),
            "features": tree.feature,
            "thresholds": tree.threshold,
            "values": tree.value[:, None],
            "node_sample_weight": tree.weight,
        }
        for tree in model.trees
    ]
    return {"trees": trees, "input_dtype": np.float32, "internal_dtype": np.float64}


def whole(background):
    """By default shap keeps 100 rows of a background."""
    return shap.maskers.Independent(background, max_samples=len(background))


def tree_path(model, data):
    return shap.TreeExplainer(as_ensemble(model)).shap_values(data)


def tree_interactions(model, data):
    return shap.TreeExplainer(as_ensemble(model)).shap_interaction_values(data)


def tree_interventional(model, data, background):
    return shap.TreeExplainer(as_ensemble(model), whole(background)).shap_values(data)


def exact(model, data, background):
    return shap.ExactExplainer(model.predict, whole(background))(data, silent=True).values


def kernel(model, data, background):
    """By default shap keeps 10 features of a row, so `l1_reg` is turned off."""
    explainer = shap.KernelExplainer(model.predict, background)
    return explainer.shap_values(data, l1_reg=False, silent=True)


def kernel_defaults(model, data, background):
    return shap.KernelExplainer(model.predict, background).shap_values(data, silent=True)
