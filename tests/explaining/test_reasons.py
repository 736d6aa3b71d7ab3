"""`sufficient_reason` on pipelines and deep trees. Its laws are in laws/subjects/reasons.py."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from maskshap import InputError, sufficient_reason


def test_a_one_hot_column_is_one_feature():
    calls = pd.DataFrame({"plan": ["free", "plus", "pro"] * 2, "night": [0, 0, 0, 1, 1, 1]})
    encoder = make_column_transformer((OneHotEncoder(), ["plan"]), remainder="passthrough")
    # Only "plus" has a surcharge at night.
    model = make_pipeline(encoder, DecisionTreeRegressor()).fit(calls, [0, 10, 50, 0, 12, 50])
    assert sufficient_reason(model, calls[:3]).tolist() == [[1, 0], [1, 1], [1, 0]]


def test_an_and_of_70_features_needs_all_to_hold_and_one_to_fail():
    X = np.vstack([np.ones(70), 1 - np.eye(70)])
    assert np.array_equal(
        sufficient_reason(DecisionTreeClassifier().fit(X, X.all(axis=1)), X),
        np.vstack([np.ones(70), np.eye(70)]),
    )


def test_a_tree_of_several_targets_must_force_them_all():
    X = np.array([[0, 0, 7], [0, 1, 7], [1, 0, 7], [1, 1, 7]])
    assert sufficient_reason(DecisionTreeRegressor().fit(X, X), X).tolist() == [[1, 1, 0]] * 4


@pytest.mark.parametrize(
    "model",
    [LinearRegression(), RandomForestClassifier(2), make_pipeline(PCA(), DecisionTreeRegressor())],
)
def test_any_other_model_is_refused(model):
    with pytest.raises(InputError, match="needs one sklearn decision tree"):
        sufficient_reason(model.fit(np.eye(2), [0, 1]), np.eye(2))
