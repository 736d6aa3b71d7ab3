"""A model never gets a code that the data does not hold, wherever its encoder is."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, preprocessing
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from maskshap import explain
from tests.explaining.oracle import assert_close, by_equation_1

pytestmark = pytest.mark.filterwarnings("error")

REGIONS = pd.DataFrame({"region": [1, 1, 2, 3]})
# The commonest region is 1 and the mean 1.75. The commonest age is 20 and the mean 30.
X = pd.DataFrame({"region": [1, 1, 2, 3] * 6, "age": [20, 20, 50] * 8})
y = 30.0 * (X["region"] > 1) + X["age"]
TYPICAL = pd.DataFrame({"region": [1], "age": [30.0]})


def encoded(core, *front, unknown="ignore"):
    encoder = make_pipeline(*front, OneHotEncoder(handle_unknown=unknown))
    return make_pipeline(make_column_transformer((encoder, [0]), remainder="passthrough"), core)


class OwnPipeline(Pipeline):
    pass


def test_a_voting_pipeline_has_the_base_of_the_bare_one():
    model = ensemble.VotingRegressor([("one", encoded(LinearRegression()))])
    found = explain(model.fit(REGIONS, [0, 0, 30, 30]), REGIONS, background=REGIONS)
    assert_close(np.c_[found.base_values, found.values], [[0, 0], [0, 0], [0, 30], [0, 30]])


LINEAR, LOGISTIC = encoded(LinearRegression()), encoded(LogisticRegression())
MODELS = {
    "voting": ensemble.VotingRegressor([("a", LinearRegression()), ("b", LINEAR)]),
    "stacked": ensemble.StackingRegressor([("a", LINEAR)], cv=2),
    "boosted": ensemble.AdaBoostRegressor(LINEAR, n_estimators=2, random_state=0),
    "calibrated": CalibratedClassifierCV(LOGISTIC, cv=2),
    "one against the rest": OneVsRestClassifier(LOGISTIC),
    "with a threshold": FixedThresholdClassifier(LOGISTIC),
    "frozen": FrozenEstimator(clone(LINEAR).fit(X, y)),
    "frozen and calibrated": CalibratedClassifierCV(
        FrozenEstimator(clone(LOGISTIC).fit(X, y > 40))
    ),
    "a subclass": OwnPipeline(LINEAR.steps),
    "a union": make_pipeline(make_union(LINEAR[0]), LinearRegression()),
    "strict": ensemble.VotingRegressor([("a", encoded(LinearRegression(), unknown="error"))]),
    "scaled first": encoded(LinearRegression(), preprocessing.StandardScaler()),
    "spelt first": encoded(LinearRegression(), FunctionTransformer(lambda Z: Z.astype(str))),
    "named first": encoded(
        LinearRegression(), FunctionTransformer(lambda Z: Z.map({1: "n", 2: "e", 3: "s"}.get))
    ),
    "moved first": make_pipeline(
        FunctionTransformer(lambda Z: Z[["age", "region"]].assign(older=Z["age"] + 1)),
        make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough"),
        LinearRegression(),
    ),
    "age in bins": make_pipeline(
        make_column_transformer(
            (preprocessing.Binarizer(threshold=25), ["age"]), remainder="passthrough"
        ),
        OneHotEncoder(),
        LinearRegression(),
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_baseline_has_the_commonest_code_and_the_mean_of_a_quantity(name):
    model = clone(MODELS[name])
    classifies = hasattr(model, "predict_proba")
    model.fit(X, y > 40 if classifies else y)
    expected = (model.predict_proba if classifies else model.predict)(TYPICAL)
    assert_close(explain(model, X[:1], background=X).base_values, expected)


def test_bagging_is_followed_through_its_choice_of_columns():
    model = ensemble.BaggingRegressor(LINEAR, 1, bootstrap=False, random_state=0)
    model.fit(X.to_numpy(), y)
    model.estimators_features_ = [np.array([1, 0])]
    model.estimators_ = [clone(LINEAR).fit(X.to_numpy(), y)]
    swapped = X.to_numpy()[:, ::-1]
    assert_close(explain(model, swapped[:1], background=swapped).base_values, [30])


def test_naive_bayes_on_categories_gets_the_commonest_of_each():
    model = CategoricalNB().fit(X, y > 40)
    assert_close(explain(model, X[:1], background=X).base_values, model.predict_proba(X[:1]))


def test_an_encoder_hidden_behind_a_strict_one_is_found():
    first = make_column_transformer(
        (OneHotEncoder(sparse_output=False), [0]), remainder="passthrough"
    )
    second = make_column_transformer((OneHotEncoder(), [3]), remainder="passthrough")
    model = make_pipeline(first, second, LinearRegression()).fit(X, y)
    assert_close(explain(model, X[:1], background=X).base_values, [20])


def test_labels_reach_the_model_exactly_as_typed():
    frame = pd.DataFrame(
        {
            "id": pd.Series(["flu", "Flu", " flu", None], dtype=object),
            "zip": ["007", "7", "7.0", "2020-01-01"],
        }
    )
    seen = set()

    def f(Z):
        seen.update(map(repr, Z.to_numpy().ravel()))
        return np.zeros(len(Z))

    explain(f, frame, game="interventional", background=frame)
    assert seen == set(map(repr, frame.to_numpy().ravel()))


@pytest.mark.peers
@pytest.mark.parametrize("game", ["baseline", "interventional", "tree_path"])
@pytest.mark.parametrize("kind", [int, object, list])
def test_catboost_takes_the_codes_of_an_array(kind, game):
    import catboost

    rows = X.to_numpy(object if kind is list else kind)
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    model = catboost.CatBoostRegressor(4, cat_features=[0], one_hot_max_size=3, **quiet).fit(
        rows, y
    )

    def f(Z):
        return model.predict([[int(region), age] for region, age in Z])

    given = rows.tolist() if kind is list else rows
    found = explain(model, given[:4], game=game, background=given)
    if game == "tree_path":
        pool = catboost.Pool(rows[:4], cat_features=[0])
        expected = model.get_feature_importance(pool, "ShapValues")[:, :-1]
    else:
        others = TYPICAL if game == "baseline" else X
        expected = by_equation_1(f, X.to_numpy(float)[:4], others.to_numpy(float))
    assert_close(found.values, expected)


@pytest.mark.peers
def test_catboost_inside_another_model_takes_the_codes_of_an_array():
    import catboost

    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    core = catboost.CatBoostRegressor(4, cat_features=[0], **quiet)
    model = make_pipeline(FunctionTransformer(), core).fit(X.to_numpy(), y)
    found = explain(model, X.to_numpy()[:4], background=X.to_numpy())
    assert_close(found.base_values[:1], core.predict([[1, 30.0]]))
