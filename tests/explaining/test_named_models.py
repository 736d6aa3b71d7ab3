import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeRegressor

from maskshap import InputError, explain, read_table
from maskshap.models import MODELS, exact_predictor, fit, make_model, named
from tests.explaining.oracle import assert_close, classes, table


@pytest.mark.parametrize("name", MODELS)
def test_a_regressor_learns_in_any_units(name):
    X, y = table(rows=400)
    X, y = X * [1e-3, 1, 1e4, 1e8], 1e6 * (y + 3 * X[:, 2]) + 1e9
    model = make_model(name, classify=False, seed=0).fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.8


@pytest.mark.parametrize("name", MODELS)
def test_a_regressor_learns_raw_tarragona(name, data_file):
    cells = read_table(data_file("tarragona.csv")).to_numpy(float)
    train, test = cells[::2], cells[1::2]
    model = make_model(name, classify=False, seed=0).fit(train[:, :-1], train[:, -1])
    # A constant scores 0 at best, and a model that diverged far less.
    assert model.score(test[:, :-1], test[:, -1]) > 0.2


@pytest.mark.parametrize("name", MODELS)
def test_a_regressor_is_explained_at_a_width_beyond_enumeration(name):
    X, y = table(rows=30, columns=25)
    model = make_model(name, classify=False, seed=0).fit(X, y)
    found = explain(model, X, background=X)
    assert_close(found.base_values + found.values.sum(axis=1), model.predict(X))


@pytest.mark.parametrize("name", MODELS)
def test_a_classifier_learns_iris_and_is_explained_in_probabilities(name):
    X, y = load_iris(return_X_y=True)
    model = make_model(name, classify=True, seed=0).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.85
    found = explain(model, X[::50], background=X)
    assert_close(found.base_values + found.values.sum(axis=1), model.predict_proba(X[::50]))


@pytest.mark.parametrize("name", ["sgd", "forest"])
def test_the_seed_decides_a_random_model(name):
    X, y = table(rows=200)
    a, b, c = (make_model(name, classify=False, seed=s).fit(X, y).predict(X) for s in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)


@pytest.mark.parametrize(
    ("classify", "names"), [(False, ["tree", "forest", "boosting"]), (True, ["tree", "forest"])]
)
def test_only_the_sums_of_trees_play_tree_path(classify, names):
    X, y = load_iris(return_X_y=True)
    for name in MODELS:
        model = make_model(name, classify=classify, seed=0).fit(X, y)
        if name in names:
            assert explain(model, X[:1], game="tree_path").values.any()
        else:
            with pytest.raises(InputError, match="sum of sklearn trees"):
                explain(model, X[:1], game="tree_path")


def test_a_misspelt_model_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "forest"'):
        make_model("forrest", classify=False, seed=0)


@pytest.mark.parametrize("name", ["tree", "forest", "boosting"])
@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e40, 0), (1, 1e12)])
def test_trees_split_a_column_in_any_unit(name, unit, origin):
    X, _ = table(rows=150)
    X[:, 0] = X[:, 0] * unit + origin
    model = make_model(name, classify=False, seed=0).fit(X[:100], X[:100, 0])
    assert model.score(X[100:], X[100:, 0]) > 0.9
    found = explain(model, X[:5], game="tree_path")
    assert (found.base_values + found.values.sum(axis=1)) == pytest.approx(X[:5, 0], rel=0.1, abs=0)


def test_trees_get_ordinary_columns_as_they_are():
    X, y = table()
    model = make_model("tree", classify=False, seed=0).fit(X, y)
    plain = DecisionTreeRegressor(max_depth=6, random_state=0).fit(X, y)
    assert np.array_equal(model.predict(1.1 * X), plain.predict(1.1 * X))


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("name", MODELS)
def test_a_regressor_learns_categories_and_takes_unseen_ones(name):
    X, _ = table(rows=300, columns=3)
    X[:, 1] = np.arange(300) % 5
    y = 9 * (X[:, 1] % 2) + X[:, 0]
    model = fit(make_model(name, classify=False, seed=0, categories=[1]), X, y, np.ones(300))
    assert model.score(X, y) > 0.9
    found = explain(model, [[1, 77, 1]], background=X)
    assert_close(found.base_values + found.values.sum(axis=1), model.predict([[1, 77, 1]]))


def test_thousands_of_labels_make_no_dense_table():
    X = np.column_stack([np.arange(3000.0), np.ones(3000)])
    assert (
        make_model("linear", classify=True, seed=0, categories=[0])[0].fit_transform(X).nnz == 3000
    )


@pytest.mark.parametrize("name", ["linear", "tree"])
def test_weights_reach_the_last_step(name):
    model = fit(make_model(name, classify=False, seed=0), [[0], [0]], [0, 4], weights=[1, 3])
    assert model.predict([[0]]) == pytest.approx([3])


@pytest.mark.parametrize("name", MODELS)
def test_scores_are_explained_where_only_they_have_a_fast_route(name):
    X, y = table(rows=60)
    model = make_model(name, classify=True, seed=0).fit(X, classes(y, 2))
    output = exact_predictor(model)
    assert output.is_raw == (name in ("linear", "sgd", "boosting"))
    if output.is_raw:
        found = explain(output, X, background=X)
        assert_close(found.base_values + found.values.sum(axis=1), model.decision_function(X))


def test_a_booster_that_is_not_installed_is_named(monkeypatch):
    monkeypatch.setattr(named, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install lightgbm"):
        make_model("lightgbm", classify=False, seed=0)
