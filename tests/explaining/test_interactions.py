"""Interaction values on every route, and `jobs`."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from maskshap import InputError, compare, explain
from maskshap.explaining import GAMES
from maskshap.formulas.tree_path import tree_path_game
from maskshap.models import predictor, unpacking
from tests.explaining import oracle
from tests.explaining.oracle import assert_close, classes, literal_tree, matrix, table

X, y = table()
X[:, 3] = np.arange(60) % 3
TREE = DecisionTreeRegressor(max_depth=5, random_state=0)
BOOSTING = GradientBoostingRegressor(n_estimators=5, random_state=0)
ONE_HOT = make_column_transformer((OneHotEncoder(), [3]), remainder="passthrough")
MODELS = [
    LinearRegression(),
    SVR(),
    SVR(kernel="poly"),
    TREE,
    TransformedTargetRegressor(BOOSTING, transformer=StandardScaler()),
    make_pipeline(ONE_HOT, SVR()),
    make_pipeline(ONE_HOT, TREE),
]


@pytest.mark.parametrize("game", oracle.GAMES)
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_each_route_gives_the_literal_matrix(model, game):
    model, background = clone(model).fit(X, y), X[3:15:3]  # all of one category
    found = explain(model, X[:3], game=game, background=background, interactions=True)
    expected = [matrix(oracle.GAMES[game](model.predict, x, background), 4) for x in X[:3]]
    assert_close(found.interactions, expected)
    assert_close(found.values, explain(model, X[:3], game=game, background=background).values)


def test_tree_path_gives_the_literal_matrix_for_each_class():
    model = RandomForestClassifier(2, random_state=0).fit(X, classes(y, 3))
    found = explain(model, X[:9], game="tree_path", interactions=True).interactions
    assert found.shape == (9, 4, 4, 3)
    trees = [literal_tree(member, 1 / 2, output=2) for member in model.estimators_]
    assert_close(
        found[..., 2], [sum(matrix(tree_path_game(t, x), 4) for t in trees) for x in X[:9]]
    )


@pytest.mark.parametrize("game", GAMES)
def test_stumps_have_no_interactions(game):
    model = clone(BOOSTING).set_params(max_depth=1).fit(X, y)
    found = explain(model, X, game=game, background=X, interactions=True)
    assert np.array_equal(found.interactions, found.values[:, None] * np.eye(4))


@pytest.mark.peers
@pytest.mark.parametrize("count", [0, 3])
def test_they_are_xgboosts_own(count):
    import xgboost

    rows, target = table(600, 7)
    rows[::9, 0] = np.nan
    kind = xgboost.XGBClassifier if count else xgboost.XGBRegressor
    model = kind(n_estimators=5, n_jobs=1).fit(rows, classes(target, count) if count else target)
    own = model.get_booster().predict(xgboost.DMatrix(rows), pred_interactions=True)[..., :-1, :-1]
    found = explain(model, rows, game="tree_path", raw=True, interactions=True).interactions
    np.testing.assert_allclose(found, np.moveaxis(own, 1, -1) if count else own, atol=1e-5)


def test_they_are_none_unless_asked_for():
    assert explain(np.ravel, [[1]], background=[[0]]).interactions is None
    found = explain(np.ravel, [[1]], background=[[0]], interactions=True)
    assert found.interactions.tolist() == [[[1]]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samples": 20}, "samples estimates no interactions"),
        ({"X": np.ones((1, 30)), "background": np.zeros((1, 30))}, "Drop interactions"),
        ({"X": np.ones((9, 6000)), "background": np.zeros((1, 6000))}, "2.6 GB"),
        ({"jobs": 0}, "jobs = 0"),
        ({"jobs": 1.5}, "jobs = 1.5"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    given = {"X": X, "background": X, "interactions": True} | options
    with pytest.raises(InputError, match=message):
        explain(lambda Z: Z.max(axis=1), **given)


@pytest.mark.parametrize("jobs", [3, -1])
@pytest.mark.parametrize("model", [SVR(), SVR(kernel="poly"), TREE, BOOSTING], ids=str)
def test_threads_give_the_same_answer(model, jobs):
    options = {"game": "interventional", "background": X[:5], "interactions": True}
    model = clone(model).fit(X, y)
    found = explain(model, X, jobs=jobs, **options)
    assert_close(found.interactions, explain(model, X, **options).interactions)


def test_threads_draw_the_same_sample():
    rows = np.random.default_rng(0).integers(2, size=(9, 12))
    options = {"background": np.zeros((1, 12)), "samples": 20, "rng": 0}
    one, two = (explain(lambda Z: Z.sum(1) ** 3, rows, jobs=n, **options) for n in (1, 2))
    assert one.standard_errors.any()
    assert_close(two.values, one.values)


def test_a_predictor_reads_its_model_once(monkeypatch):
    f = predictor(clone(TREE).fit(X, y))
    expected = explain(f, X, game="tree_path").values
    monkeypatch.delattr(unpacking, "layers")
    assert_close(explain(f, X, game="tree_path", interactions=True).values, expected)


def explained(f):
    rows = [[1, 1, 1], [2, 1, 3]]
    return explain(f, rows, background=[[0, 0, 0]], interactions=True)


def test_compare_says_which_pairs_are_kept():
    # In the two rows, the pair (0, 1) adds 1 and 2, and the pair (1, 2) adds 2 and 6.
    original = explained(lambda Z: Z[:, 0] * Z[:, 1] + 2 * Z[:, 1] * Z[:, 2])
    pairs = compare(original, explained(lambda Z: Z[:, 0] + Z[:, 1] * Z[:, 2])).by_pair
    assert pairs.features.tolist() == [[1, 2], [0, 1]]
    assert_close([pairs.strength, pairs.masked_strength, pairs.kept], [[4, 1.5], [2, 0], [0.5, 0]])
    assert pairs.agreement == pytest.approx((2 + 18) / np.sqrt(45 * 10))
    assert compare(original, original.values).by_pair is None


def test_rounding_errors_of_an_additive_model_are_no_interactions():
    additive = explained(lambda Z: np.sin(Z + 0.3).sum(axis=1))
    joint = explained(lambda Z: Z.prod(axis=1))
    assert np.triu(additive.interactions, 1).any()
    assert compare(joint, additive).by_pair.agreement == 0
    pairs = compare(additive, joint).by_pair
    assert np.isnan(pairs.agreement)
    assert pairs.features.shape == (0, 2)
