"""Small inputs with answers by hand, of the kinds that other libraries have got wrong."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import GammaRegressor, LinearRegression, PoissonRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from maskshap import explain
from maskshap.explaining import GAMES
from maskshap.models import predictor
from maskshap.models.tree import Tree, without_unreachable_leaves
from tests.explaining.oracle import assert_close, by_equation_1, classes, table


def column(*values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize("game", ["tree_path", "interventional"])
def test_a_row_is_rounded_to_float32_before_it_meets_a_threshold(game):
    X = column(0.2, 0.4)
    tree = DecisionTreeRegressor().fit(X, [1000, 1001])
    assert explain(tree, [[0.3]], game=game, background=X).values.tolist() == [[0.5]]


@pytest.mark.parametrize(("y", "phi"), [([0, 0, 4, 0], -1), ([0, 0, 4, 4], 2)])
@pytest.mark.parametrize("game", ["tree_path", "interventional"])
def test_nan_goes_the_way_that_the_tree_learnt(y, phi, game):
    X = column(1, 2, 8, np.nan)
    tree = DecisionTreeRegressor().fit(X, y)
    assert explain(tree, [[np.nan]], game=game, background=X).values.tolist() == [[phi]]


@pytest.mark.parametrize(("game", "base", "phi"), [("tree_path", 3, 1), ("interventional", 2, 2)])
def test_sample_weights_count_in_tree_path_alone(game, base, phi):
    X = column(0, 1)
    tree = DecisionTreeRegressor().fit(X, [0, 4], sample_weight=[1, 3])
    found = explain(tree, [[1]], game=game, background=X)
    assert (found.base_values.tolist(), found.values.tolist()) == ([base], [[phi]])


@pytest.mark.parametrize("game", GAMES)
def test_a_tree_that_never_splits_gives_zeros_and_its_one_value(game):
    X = np.eye(3)
    found = explain(DecisionTreeRegressor().fit(X, [7, 7, 7]), X, game=game, background=X)
    assert not found.values.any()
    assert found.base_values.tolist() == [7, 7, 7]


@pytest.mark.parametrize("game", GAMES)
def test_a_chain_of_depth_70_keeps_efficiency(game):
    X, y = np.eye(71, 70), np.linspace(1, 2, 71) ** 2
    tree = DecisionTreeRegressor(random_state=0).fit(X, y)
    assert tree.get_depth() == 70
    rows = np.vstack([X, np.random.default_rng(0).random((9, 70)) < 0.1])
    found = explain(tree, rows, game=game, background=X)
    assert_close(found.base_values + found.values.sum(axis=1), tree.predict(rows))


def test_a_chain_of_depth_70_shares_an_and_of_all_features_equally():
    X = np.vstack([np.ones(70), 1 - np.eye(70)])
    tree = DecisionTreeRegressor().fit(X, X.all(axis=1) * 70.0)
    assert_close(explain(tree, X[:1], background=np.zeros((1, 70))).values, np.ones((1, 70)))


@pytest.mark.parametrize("game", GAMES)
def test_leaves_near_1e9_keep_their_small_differences(game):
    X, y = table()
    tree = DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, np.round(8 * y))
    tree.tree_.value[:] = np.round(tree.tree_.value * 64) / 64  # so that adding 1e9 is exact
    expected = explain(tree, X, game=game, background=X)
    tree.tree_.value[:] += 1e9
    found = explain(tree, X, game=game, background=X)
    assert_close(found.values, expected.values)
    assert found.base_values == pytest.approx(expected.base_values + 1e9, rel=1e-15)


def test_boosting_with_absolute_error_is_read_from_its_leaves():
    X = column(0, 0, 1, 1, 1)
    model = GradientBoostingRegressor(loss="absolute_error", n_estimators=1, learning_rate=1)
    found = explain(model.fit(X, [0, 0, 10, 10, 10]), [[1]], game="tree_path")
    assert_close([found.base_values[0], found.values[0, 0]], [6, 4])


def test_categorical_splits_are_exact_in_every_game():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=200), rng.integers(4, size=200)])
    model = HistGradientBoostingRegressor(categorical_features=[1], max_iter=3)
    model.fit(X, X[:, 0] + 3 * (X[:, 1] % 2))
    found = explain(model, X[:3], game="interventional", background=X[:9])
    assert_close(found.values, by_equation_1(model.predict, X[:3], X[:9]))
    found = explain(model, X, game="tree_path")
    assert_close(found.base_values[0], model.predict(X).mean())
    assert_close(found.base_values + found.values.sum(axis=1), model.predict(X))


@pytest.mark.parametrize("game", GAMES)
def test_classes_are_the_last_axis_and_their_values_cancel(game):
    X, y = table(columns=5)
    found = explain(DecisionTreeClassifier().fit(X, classes(y, 3)), X[:7], game=game, background=X)
    assert (found.values.shape, found.base_values.shape) == ((7, 5, 3), (7, 3))
    assert found.values.any()
    assert_close(found.values.sum(axis=2), np.zeros((7, 5)))


def test_the_whole_background_is_used():
    found = explain(np.ravel, [[0]], game="interventional", background=column(*range(1, 151)))
    assert (found.base_values.tolist(), found.values.tolist()) == ([75.5], [[-75.5]])


@pytest.mark.parametrize("samples", [None, 20, 500])
def test_no_feature_is_selected_away(samples):
    ones, zeros = np.ones((1, 11)), np.zeros((1, 11))
    found = explain(lambda X: X.sum(axis=1), ones, background=zeros, samples=samples, rng=0)
    assert_close(found.values, ones)


@pytest.mark.parametrize(
    "model", [lambda X: X.sum(axis=1), LinearRegression(fit_intercept=False).fit(np.eye(2), [1, 1])]
)
class TestASumOfTwoFeatures:
    def test_a_close_value_is_still_a_change(self, model):
        assert_close(explain(model, [[1e6 + 5, 1]], background=[[1e6, 0]]).values, [[5, 1]])

    def test_an_integer_background_does_not_truncate_the_row(self, model):
        found = explain(model, [[0.5, 2.25]], game="interventional", background=np.array([[0, 1]]))
        assert_close(found.values, [[0.5, 1.25]])


@pytest.mark.parametrize(
    ("game", "by_root"),
    [
        ("baseline", [[4, 4], [4, 4]]),
        ("interventional", [[2.5, 2.5], [2.5, 2.5]]),
        ("tree_path", [[3.5, 1.5], [1.5, 3.5]]),
    ],
)
def test_the_three_games_differ_on_one_tree(game, by_root):
    X = np.array([[0, 0]] * 3 + [[0, 1], [1, 0]] + [[1, 1]] * 3)
    tree = DecisionTreeRegressor().fit(X, 8 * X.prod(axis=1))
    found = explain(tree, [[1, 1]], game=game, background=X)
    assert_close(found.values[0], by_root[tree.tree_.feature[0]])


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize(
    ("model", "link"),
    [
        (HistGradientBoostingRegressor(loss="poisson", max_iter=3), np.log),
        (HistGradientBoostingRegressor(loss="gamma", max_iter=3), np.log),
        (HistGradientBoostingRegressor(max_iter=3), np.array),
        (GradientBoostingRegressor(n_estimators=3, random_state=0), np.array),
        (PoissonRegressor(), np.log),
        (GammaRegressor(), np.log),
    ],
)
def test_a_regressors_raw_scores_are_those_before_its_link(model, link):
    X, y = table()
    model = clone(model).fit(X, np.exp(y / 4))
    found = explain(model, X[:3], game="interventional", background=X[3:9], raw=True)
    assert_close(found.values, by_equation_1(lambda Z: link(model.predict(Z)), X[:3], X[3:9]))


def test_poisson_boosting_has_a_tree_path_on_the_log_scale():
    X = column(0, 1).repeat(20, axis=0)
    model = HistGradientBoostingRegressor(loss="poisson", learning_rate=1, max_iter=9)
    found = explain(model.fit(X, 1 + 3 * X[:, 0]), [[1]], game="tree_path", raw=True)
    assert [found.base_values[0], found.values[0, 0]] == pytest.approx([np.log(2)] * 2, rel=1e-5)


@pytest.mark.peers
@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("gamma", [1e9, 30])
def test_the_nodes_that_xgboost_has_pruned_count_for_nothing(gamma, game):
    import xgboost

    X, y = table()
    options = {"tree_method": "exact", "gamma": gamma, "n_estimators": 9, "n_jobs": 1}
    model = xgboost.XGBRegressor(**options).fit(X, y)
    found = explain(model, X, game=game, background=X, interactions=True)
    assert found.interactions.any() == found.values.any() == (gamma == 30)
    np.testing.assert_allclose(found.base_values + found.values.sum(1), model.predict(X), atol=1e-5)


@pytest.mark.parametrize("kind", [ensemble.RandomForestRegressor, ensemble.ExtraTreesClassifier])
def test_a_forest_is_checked_against_what_its_predict_gives(kind):
    X, y = table()
    X[::7, 0] = np.nan
    model = kind(3, random_state=0).fit(X, classes(y, 3), sample_weight=np.arange(60) + 1)
    assert_close(predictor(model)(X), getattr(model, "predict_proba", model.predict)(X))


def test_a_leaf_that_no_row_can_reach_is_pruned():
    """The second split repeats the first, so no row gets to the value 9."""
    left, right = np.array([1, 2, -1, -1, -1]), np.array([4, 3, -1, -1, -1])
    splits = np.zeros(5, int), np.full(5, 0.5), np.ones(5, bool)
    tree = Tree(left, right, *splits, np.ones(5), np.array([0.0, 0, 1, 9, 2]))
    pruned = without_unreachable_leaves(tree)
    assert (pruned.left[1], pruned.value[1], tree.left[1]) == (-1, 1, 2)
