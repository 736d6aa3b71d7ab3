import numpy as np
import pytest
from sklearn.datasets import load_iris

from maskshap import InputError, explain, read_table
from maskshap.models import MODELS, make_model
from tests.explaining.oracle import assert_close, table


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
