"""XGBoost, LightGBM and CatBoost, held to their own predictions and their own contributions."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from maskshap import InputError, explain
from maskshap.explaining import GAMES
from maskshap.models import BOOSTERS, exact_predictor, fit, make_model
from tests.explaining.oracle import by_enumeration, classes, people

pytestmark = [
    pytest.mark.peers,
    pytest.mark.filterwarnings(
        "error::UserWarning", "ignore:(?s).*(dart|logitraw)` is.*deprecated"
    ),
]

TARGETS = {
    "number": lambda y: y,
    "positive": lambda y: np.exp(y / 4),
    "numbers": lambda y: np.column_stack([y, y**2]),
    "two": partial(classes, count=2),
    "three": partial(classes, count=3),
}
XGBOOST = [
    ("number", {}),
    ("number", {"base_score": 50, "max_cat_to_onehot": 9}),
    ("number", {"booster": "dart", "rate_drop": 0.5}),
    ("number", {"missing": 0}),
    ("number", {"num_parallel_tree": 2, "subsample": 0.7, "stop": True}),
    ("number", {"objective": "reg:absoluteerror", "grow_policy": "lossguide"}),
    ("number", {"gamma": 1e9}),  # no tree splits
    ("numbers", {}),
    ("positive", {"objective": "count:poisson"}),
    ("positive", {"objective": "reg:tweedie"}),
    ("two", {"base_score": 0.2}),
    ("two", {"objective": "binary:logitraw"}),
    ("three", {"stop": True}),
]
LIGHTGBM = [
    ("number", {}),
    ("number", {"zero_as_missing": True}),
    ("number", {"use_missing": False, "max_cat_to_onehot": 9}),
    ("number", {"boosting_type": "dart", "drop_rate": 0.5, "skip_drop": 0}),
    ("number", {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
    ("number", {"stop": True}),
    ("number", {"min_split_gain": 1e9}),
    ("positive", {"objective": "poisson"}),
    ("positive", {"reg_sqrt": True}),
    ("two", {}),
    ("three", {"stop": True}),
]
CATBOOST = [
    ("number", {"max_ctr_complexity": 1, "one_hot_max_size": 3}),
    ("number", {"nan_mode": "Max", "stop": True}),
    ("three", {"grow_policy": "Lossguide"}),
    ("numbers", {"loss_function": "MultiRMSE"}),
    ("positive", {"loss_function": "Poisson", "learning_rate": 0.1}),
    ("two", {"max_ctr_complexity": 1, "one_hot_max_size": 2}),
    ("three", {}),
]


def xgboost_model(X, y, classify, stop=False, **options):
    """A fitted model, its raw scores, and its contributions as (rows, features + 1[, outputs])."""
    import xgboost

    kind = xgboost.XGBClassifier if classify else xgboost.XGBRegressor
    options = {"max_depth": 4, "enable_categorical": True, "n_jobs": 1} | options
    model = kind(n_estimators=6, early_stopping_rounds=2 if stop else None, **options)
    model.fit(X, y, eval_set=[(X, y[::-1])], verbose=False)  # that set soon gets worse
    rounds = (0, model.best_iteration + 1 if stop else 0)
    assert rounds[1] < model.get_booster().num_boosted_rounds()

    def contributions(Z):
        data = xgboost.DMatrix(Z, enable_categorical=True, missing=model.missing)
        found = model.get_booster().predict(data, pred_contribs=True, iteration_range=rounds)
        return np.moveaxis(found, -1, 1)

    return model, partial(model.predict, output_margin=True), contributions


def lightgbm_model(X, y, classify, stop=False, **options):
    import lightgbm

    kind = lightgbm.LGBMClassifier if classify else lightgbm.LGBMRegressor
    small = {"min_child_samples": 5, "min_data_per_group": 5, "cat_smooth": 1, "num_leaves": 12}
    model = kind(n_estimators=6, verbose=-1, n_jobs=1, **small | options).fit(X, y)
    if stop:
        model.booster_.best_iteration = 2

    def contributions(Z):
        found = model.predict(Z, pred_contrib=True).reshape(len(Z), -1, Z.shape[1] + 1).mT
        return found[..., 0] if found.shape[2] == 1 else found

    return model, partial(model.predict, raw_score=True), contributions


def catboost_model(X, y, classify, stop=False, **options):
    import catboost

    kind = catboost.CatBoostClassifier if classify else catboost.CatBoostRegressor
    categories = [name for name in X if X[name].dtype == "category"]
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    options = {"depth": 4, "one_hot_max_size": 9, "learning_rate": 0.5} | options
    model = kind(iterations=6, cat_features=categories, **quiet | options)
    model.fit(X, y, eval_set=(X, y[::-1]) if stop else None)

    def contributions(Z):
        found = model.get_feature_importance(catboost.Pool(Z, None, categories), "ShapValues")
        return np.moveaxis(found, -1, 1)

    return model, partial(model.predict, prediction_type="RawFormulaVal"), contributions


MAKERS = [xgboost_model, lightgbm_model, catboost_model]
CASES = [
    pytest.param(make, target, options, id=f"{make.__name__}-{target}-{'-'.join(options)}")
    for make, cases in zip(MAKERS, [XGBOOST, LIGHTGBM, CATBOOST], strict=True)
    for target, options in cases
]


def fitted(make, target="number", options=None, seed=0):
    X, y = people(seed=seed)
    options = options or {}
    if "multi_strategy" in options or ("grow_policy" in options and make is catboost_model):
        X = X.assign(plan=X["plan"].cat.codes, region=X["region"].astype(int))
    return X, *make(X, TARGETS[target](y), target in ("two", "three"), **options)


def assert_near(found, expected, make):
    """XGBoost adds its trees up in float32."""
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, atol=2e-5 if make is xgboost_model else 1e-10)


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("make", "target", "options"), CASES)
def test_raw_scores_equal_enumeration_and_the_librarys_contributions(make, target, options, seed):
    X, model, scores, contributions = fitted(make, target, options, seed)
    rows, others, weights = X[:12], X[12:17], [1, 2, 0.5, 3, 1]
    found = explain(
        model, rows, game="interventional", background=others, weights=weights, raw=True
    )
    assert_near(found.values, by_enumeration(scores, rows, others, weights), make)
    found = explain(model, rows, background=X[20:21], raw=True)
    assert_near(found.values, by_enumeration(scores, rows, X[20:21]), make)
    found, theirs = explain(model, X, game="tree_path", raw=True), contributions(X)
    assert_near(found.values, theirs[:, :-1], make)
    assert_near(found.base_values, theirs[:, -1], make)


@pytest.mark.parametrize(("make", "target", "options"), CASES)
def test_the_default_output_is_the_prediction_or_the_probabilities(make, target, options):
    X, model, _, _ = fitted(make, target, options)
    f = getattr(model, "predict_proba", model.predict)
    found = explain(model, X[:3], game="interventional", background=X[3:6])
    assert_near(found.values, by_enumeration(f, X[:3], X[3:6]), make)
    if target.startswith("number"):
        found = explain(model, X, game="tree_path")
        assert_near(found.base_values + found.values.sum(axis=1), f(X), make)
    elif options.get("objective") != "binary:logitraw":
        with pytest.raises(InputError, match="raw=True"):
            explain(model, X, game="tree_path")


@pytest.mark.usefixtures("no_enumeration")
def test_depthwise_trees_add_up_though_catboosts_own_contributions_do_not():
    X, model, scores, _ = fitted(catboost_model, options={"grow_policy": "Depthwise"})
    found = explain(model, X[:9], game="interventional", background=X[9:14])
    assert_near(found.values, by_enumeration(scores, X[:9], X[9:14]), catboost_model)
    found = explain(model, X, game="tree_path")
    assert_near(found.base_values[0], scores(X).mean(), catboost_model)
    assert_near(found.base_values + found.values.sum(axis=1), scores(X), catboost_model)


@pytest.mark.usefixtures("no_enumeration")
def test_a_native_booster_is_explained_as_it_predicts():
    import catboost
    import xgboost

    X, model, _, _ = fitted(xgboost_model, options={"stop": True})
    booster = model.get_booster()  # unlike its wrapper, it predicts with all its rounds
    native = {booster: lambda Z: booster.predict(xgboost.DMatrix(Z, enable_categorical=True))}
    light = fitted(lightgbm_model, options={"stop": True})[1].booster_
    cat = catboost.sum_models([fitted(catboost_model)[1]] * 2)
    cat.set_scale_and_bias(0.5, [3.0])
    for model, f in [*native.items(), (light, light.predict), (cat, cat.predict)]:
        found = explain(model, X[:5], game="interventional", background=X[5:9])
        assert_near(found.values, by_enumeration(f, X[:5], X[5:9]), xgboost_model)
        assert explain(model.predict, X, game="tree_path").feature_names == list(X)


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (xgboost_model, {"multi_strategy": "multi_output_tree"}),
        (lightgbm_model, {"linear_tree": True}),
        (catboost_model, {"one_hot_max_size": 1, "max_ctr_complexity": 2, "model_size_reg": 0}),
    ],
)
def test_what_has_no_fast_route_is_enumerated(make, options):
    X, model, _, _ = fitted(make, "numbers" if make is xgboost_model else "number", options)
    found = explain(model, X[:3], game="interventional", background=X[3:6])
    assert_near(found.values, by_enumeration(model.predict, X[:3], X[3:6]), make)
    with pytest.raises(InputError, match="complexity=1" if make is catboost_model else "tree_path"):
        explain(model, X, game="tree_path")


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("make", MAKERS)
def test_categories_in_another_order_or_another_script_mean_the_same(make):
    X, y = people()
    X["plan"] = X["plan"].cat.rename_categories(["名", "é", "zinc", "b", "ñu", "c"])
    model = make(X, y, False)[0]
    # XGBoost 3.2 garbles labels that are not ASCII, and knows them only in their first order.
    turned = "region" if make is xgboost_model else "plan"
    rows = X[:9].assign(
        **{turned: X[turned].cat.reorder_categories(list(X[turned].cat.categories)[::-1])}
    )
    found = explain(model, rows, game="interventional", background=X[9:14])
    assert_near(
        found.values, by_enumeration(model.predict, rows, X[9:14].astype(rows.dtypes)), make
    )


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("make", [xgboost_model, lightgbm_model])
def test_a_missing_category_goes_the_way_that_the_trees_learnt(make):
    X, y = people()
    X.loc[::4, "plan"] = np.nan
    model = make(X, y + 3 * X["plan"].isna(), False)[0]
    found = explain(model, X[:9], game="interventional", background=X[9:14])
    assert_near(found.values, by_enumeration(model.predict, X[:9], X[9:14]), make)


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("sparse", [0, 1])
def test_a_booster_behind_one_hot_columns_has_the_original_players(make, sparse):
    X, y = people()
    numbers = pd.DataFrame({"a": y})
    core = type(make(numbers, y, False)[0])(**make(numbers, y, False)[0].get_params())
    encoder = (OneHotEncoder(), ["plan", "region"])
    front = make_column_transformer(encoder, remainder="passthrough", sparse_threshold=sparse)
    model = make_pipeline(front, core).fit(X, y)  # XGBoost takes a sparse matrix's 0 for a gap
    found = explain(model, X[:9], game="interventional", background=X[9:14])
    assert_near(found.values, by_enumeration(model.predict, X[:9], X[9:14]), make)


@pytest.mark.parametrize("make", MAKERS)
def test_a_value_on_a_threshold_goes_the_librarys_way(make):
    steps = np.arange(1, 9) / 10
    X = pd.DataFrame({"x": np.repeat(steps, 20)})
    model = make(X, np.repeat(np.arange(8.0) ** 2, 20), False)[0]
    points = np.concatenate([steps, steps + 0.05, (steps[1:] + steps[:-1]) / 2])
    near = points.astype(np.float32)
    rows = [points, np.nextafter(points, 1), near, np.nextafter(near, 1), np.nextafter(near, 0)]
    rows = pd.DataFrame({"x": np.concatenate(rows)})
    found = explain(model, rows, game="tree_path")
    assert_near(found.base_values + found.values[:, 0], model.predict(rows), make)


@pytest.mark.parametrize("make", MAKERS)
def test_columns_in_another_order_are_refused(make):
    X, model, _, _ = fitted(make)
    with pytest.raises(InputError, match='the column "region" where the model was fitted on'):
        explain(model, X.iloc[:, ::-1], game="tree_path")


def test_the_plan_and_night_table_has_its_values_by_hand():
    import lightgbm
    import xgboost

    X = pd.DataFrame({"plan": pd.Categorical([1, 2, 3] * 2), "night shift": [0] * 3 + [1] * 3})
    train, y = pd.concat([X] * 20), np.tile([0, 10, 50, 2, 12, 52], 20)
    light = lightgbm.LGBMRegressor(n_estimators=3, learning_rate=1, min_child_samples=1, verbose=-1)
    boost = xgboost.XGBRegressor(n_estimators=3, learning_rate=1, reg_lambda=0)
    boost.set_params(enable_categorical=True)
    for model in (light.fit(train, y), light.booster_, boost.fit(train, y), boost.get_booster()):
        found = explain(model, X[4:5], game="interventional", background=X)
        np.testing.assert_allclose([*found.values[0], *found.base_values], [-10, 1, 21], atol=1e-4)


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("name", BOOSTERS)
@pytest.mark.parametrize("game", GAMES)
def test_a_named_booster_of_classes_has_exact_scores(name, game):
    X, y = people(rows=90)
    X = X.assign(plan=X["plan"].cat.codes).to_numpy(float)[:, 1:]
    model = make_model(name, classify=True, seed=0, categories=[0, 2])
    model[-1].set_params(n_estimators=5)
    fit(model, X, classes(y, 3), weights=np.arange(90) % 3 + 1)
    found = explain(exact_predictor(model), X, game=game, background=X)
    totals = np.exp(found.base_values + found.values.sum(axis=1))
    probabilities = totals / totals.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(probabilities, model.predict_proba(X), atol=1e-5)


def test_a_librarys_own_table_and_an_empty_booster_are_refused_with_the_cause():
    import xgboost

    X, model, _, _ = fitted(xgboost_model)
    with pytest.raises(InputError, match=r"it is a DMatrix\. Pass a frame"):
        explain(model, xgboost.DMatrix(X, enable_categorical=True), game="tree_path")
    with pytest.raises(InputError, match="could not say what it was fitted on"):
        explain(xgboost.Booster(), X, game="tree_path")
