"""`sufficient_reason`: the features that force a decision tree's prediction."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import InputError
from maskshap.explaining.by_form import features_of
from maskshap.explaining.problem import pose
from maskshap.fast.reasons import sufficient_reasons
from maskshap.models.calling import predictor
from maskshap.models.forms import Forest
from maskshap.models.tree import without_unreachable_leaves


def sufficient_reason(model: Any, X: Any) -> NDArray[np.bool_]:
    """For each row, some features whose values alone force the prediction, with none to spare.

    `model` is a fitted sklearn decision tree, alone or in a pipeline. A classifier's prediction is
    its class. The result is (rows, features), and True where the feature is in the reason. A row
    may have several reasons: this is the one that is left when features are dropped in their order.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> both = DecisionTreeClassifier().fit(X, ["no", "no", "no", "yes"])
    >>> sufficient_reason(both, X).tolist()
    [[False, True], [True, False], [False, True], [True, True]]
    """
    problem = pose(predictor(model), X, "tree_path", None, None)
    width = problem.X.shape[1]
    found = problem.f.unpacked(width)
    if not (found and isinstance(found.form, Forest) and hasattr(found.layers.core, "tree_")):
        raise InputError(
            "sufficient_reason needs one sklearn decision tree, with each split on one column, "
            f"and {problem.f.name} is not that.",
            "Pass a DecisionTreeClassifier or DecisionTreeRegressor, or call explain.",
            code="needs-a-tree",
        )
    (tree,) = map(without_unreachable_leaves, found.form.trees)
    is_classifier = problem.f.method == "predict_proba"
    predicted = tree.value.argmax(axis=1) if is_classifier else tree.value
    numbered = np.unique(predicted, axis=0, return_inverse=True)[1].ravel()
    forest = replace(found.form, trees=[replace(tree, value=numbered.astype(float))])
    reasons = np.empty(problem.X.shape, bool)
    for rows, features in features_of(problem, found, problem.X):
        reasons[rows] = sufficient_reasons(forest, found.players, features, width)
    return reasons
