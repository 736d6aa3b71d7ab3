"""sklearn's tree models as plain arrays."""

from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Forest, Reading, floats
from maskshap.models.tree import Tree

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
    if isinstance(getattr(model, "classes_", None), list):  # a classifier of several targets
        return None
    return methods[type(model)]


def read_trees(model: Any) -> Reading:
    """The trees of a fitted model that has a `sum_of_trees_method`."""
    if hasattr(model, "_predictors"):
        return _histogram_boosting(model)
    if hasattr(model, "init_"):
        return Reading(_boosting(model))
    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    trees = [_tree(t, t.value.reshape(t.node_count, -1) / len(members)) for t in members]
    # sklearn rounds a row to float32, and then compares it with a float64 threshold.
    return Reading(Forest(trees, np.zeros(trees[0].value.shape[1]), np.float32))


def _boosting(model: Any) -> Forest:
    offset = model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0]
    trees = [
        _tree(member.tree_, member.tree_.value[:, 0] * model.learning_rate, output)
        for stage in model.estimators_
        for output, member in enumerate(stage)
    ]
    return Forest(trees, offset, np.float32)


def _tree(tree: Any, value: Floats, output: int = 0) -> Tree:
    return Tree(
        left=tree.children_left,
        right=tree.children_right,
        feature=tree.feature,
        threshold=tree.threshold,
        missing_left=tree.missing_go_to_left.astype(bool),
        weight=tree.weighted_n_node_samples,
        value=value,
        output=output,
    )


def _histogram_boosting(model: Any) -> Reading:
    trees = [
        _histogram_tree(member, output)
        for stage in model._predictors
        for output, member in enumerate(stage)
    ]
    forest = Forest(trees, model._baseline_prediction.ravel(), np.float64)
    if model.is_categorical_ is None:
        return Reading(forest)
    # Its own encoder numbers the categories, makes unknown ones NaN, and moves them to the front.
    sources = np.argsort(~model.is_categorical_, kind="stable")
    return Reading(forest, lambda rows: floats(model._preprocessor.transform(rows)), sources)


def _histogram_tree(member: Any, output: int) -> Tree:
    nodes = member.nodes
    words = member.raw_left_cat_bitsets.astype("<u4").view(np.uint8)
    goes_left = np.unpackbits(words, axis=1, bitorder="little")
    by_category = np.flatnonzero((nodes["is_categorical"] == 1) & (nodes["is_leaf"] == 0))
    return Tree(
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp)),
        right=nodes["right"].astype(np.intp),
        feature=nodes["feature_idx"].astype(np.intp),
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"].astype(bool),
        weight=nodes["count"].astype(np.float64),  # these trees keep no sample weights
        value=nodes["value"][:, None],
        categories={
            int(node): np.flatnonzero(goes_left[nodes["bitset_idx"][node]]) for node in by_category
        },
        output=output,
    )
