"""sklearn's tree models as plain arrays."""

from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Forest, Tree

_IDENTITY_LOSSES = ("squared_error", "absolute_error", "quantile")


def sum_of_trees_method(model: Any) -> str | None:
    """The method that adds up this model's trees, if it has one."""
    from sklearn import ensemble, tree

    methods = {
        tree.DecisionTreeRegressor: "predict",
        tree.ExtraTreeRegressor: "predict",
        ensemble.RandomForestRegressor: "predict",
        ensemble.ExtraTreesRegressor: "predict",
        ensemble.GradientBoostingRegressor: "predict",
        ensemble.HistGradientBoostingRegressor: "predict",
        tree.DecisionTreeClassifier: "predict_proba",
        tree.ExtraTreeClassifier: "predict_proba",
        ensemble.RandomForestClassifier: "predict_proba",
        ensemble.ExtraTreesClassifier: "predict_proba",
        ensemble.GradientBoostingClassifier: "decision_function",
        ensemble.HistGradientBoostingClassifier: "decision_function",
    }
    if type(model) not in methods or getattr(model, "init", None) not in (None, "zero"):
        return None
    if type(model) is ensemble.HistGradientBoostingRegressor and model.loss not in _IDENTITY_LOSSES:
        return None
    if getattr(model, "is_categorical_", None) is not None:
        return None
    return methods[type(model)]


def read_forest(model: Any) -> Forest:
    """The trees of a fitted model that has a `sum_of_trees_method`."""
    if hasattr(model, "_predictors"):
        return _histogram_boosting(model)
    if hasattr(model, "init_"):
        return _boosting(model)
    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    trees = [_tree(t, t.value.reshape(t.node_count, -1) / len(members)) for t in members]
    # sklearn rounds a row to float32, and then compares it with a float64 threshold.
    return Forest(trees, np.zeros(trees[0].value.shape[1]), np.float32)


def _boosting(model: Any) -> Forest:
    offset = model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0]
    outputs = np.eye(len(offset)) * model.learning_rate  # each tree adds to one class's score
    trees = [
        _tree(member.tree_, member.tree_.value[:, 0] * output)
        for stage in model.estimators_
        for member, output in zip(stage, outputs, strict=True)
    ]
    return Forest(trees, offset, np.float32)


def _tree(tree: Any, value: Floats) -> Tree:
    return Tree(
        left=tree.children_left,
        right=tree.children_right,
        feature=tree.feature,
        threshold=tree.threshold,
        missing_left=tree.missing_go_to_left.astype(bool),
        weight=tree.weighted_n_node_samples,
        value=value,
    )


def _histogram_boosting(model: Any) -> Forest:
    offset = model._baseline_prediction.ravel()
    trees = [
        _histogram_tree(member.nodes, output)
        for stage in model._predictors
        for member, output in zip(stage, np.eye(len(offset)), strict=True)
    ]
    return Forest(trees, offset, np.float64)


def _histogram_tree(nodes: Any, output: Floats) -> Tree:
    return Tree(
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp)),
        right=nodes["right"].astype(np.intp),
        feature=nodes["feature_idx"].astype(np.intp),
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"].astype(bool),
        weight=nodes["count"].astype(np.float64),  # these trees keep no sample weights
        value=np.outer(nodes["value"], output),
    )
