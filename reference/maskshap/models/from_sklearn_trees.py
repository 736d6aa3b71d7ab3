"""sklearn's tree models as plain arrays."""

from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.models.forms import Extracted, Forest, floats
from maskshap.models.tree import Tree

FORESTS = "RandomForestRegressor RandomForestClassifier ExtraTreesRegressor ExtraTreesClassifier"
BOOSTED_REGRESSORS = "GradientBoostingRegressor HistGradientBoostingRegressor"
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
    if type(model) not in methods:
        return None
    if type(model) is ensemble.HistGradientBoostingRegressor and model.loss not in _IDENTITY_LOSSES:
        return None
    if isinstance(getattr(model, "classes_", None), list):  # a classifier of several targets
        return None
    return methods[type(model)]


def raw_scores(model: Any, rows: Any) -> Any:
    """A boosted regressor's sum of trees. Under a log link, it has no public method for that."""
    predictions = model.predict(rows)
    return np.log(predictions) if model.loss in ("poisson", "gamma") else predictions


def mean_of_trees(forest: Any, rows: Any) -> Any:
    """A forest's output, by its own trees. On few rows, `predict` takes several times as long."""
    X = forest._validate_X_predict(rows)
    total = sum(member.tree_.predict(X) for member in forest.estimators_)
    return np.reshape(total, (X.shape[0], -1)) / len(forest.estimators_)


def read_trees(model: Any) -> Extracted | None:
    """A fitted model's trees. None if it starts from another model, or hides how it splits."""
    if hasattr(model, "_predictors"):
        return _histogram_boosting(model)
    if getattr(model, "is_categorical_", None) is not None:  # from sklearn 1.10 on
        return None
    if hasattr(model, "init_"):
        return Extracted(_boosting(model)) if model.init in (None, "zero") else None
    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    trees = [_tree(t, t.value.reshape(t.node_count, -1) / len(members)) for t in members]
    # sklearn rounds a row to float32, and then compares it with a float64 threshold.
    return Extracted(Forest(trees, np.zeros(trees[0].value.shape[1]), np.float32))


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


def _histogram_boosting(model: Any) -> Extracted:
    trees = [
        _histogram_tree(member, output)
        for stage in model._predictors
        for output, member in enumerate(stage)
    ]
    forest = Forest(trees, model._baseline_prediction.ravel(), np.float64)
    if model.is_categorical_ is None:
        return Extracted(forest)
    # Its own encoder numbers the categories, makes unknown ones NaN, and moves them to the front.
    sources = np.argsort(~model.is_categorical_, kind="stable")
    return Extracted(forest, lambda rows: floats(model._preprocessor.transform(rows)), sources)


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
