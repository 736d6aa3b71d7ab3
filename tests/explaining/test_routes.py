"""Whatever the route, `explain` gives Eq. 1 of the model's own predictions."""

import numpy as np
import pytest
from sklearn import ensemble, linear_model, preprocessing, svm, tree
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from maskshap import InputError, explain
from maskshap.explaining import GAMES
from tests.explaining.oracle import (
    assert_close,
    by_equation_1,
    classes,
    literal_tree,
    table,
    tree_path_values,
)

X, y = table(columns=3)
TARGETS = {
    "number": y,
    "positive": np.exp(y / 3),
    "numbers": np.column_stack([y, 100 * y**2]),
    "two classes": classes(y, 2),
    "three classes": classes(y, 3),
}
FEW = {"n_estimators": 3, "max_depth": 3, "random_state": 0}
FEW_HISTOGRAMS = {"max_iter": 3, "min_samples_leaf": 5}
FOREST = ensemble.RandomForestRegressor(**FEW)
BOOSTED_CLASSIFIER = ensemble.GradientBoostingClassifier(**FEW)
HISTOGRAM_CLASSIFIER = ensemble.HistGradientBoostingClassifier(**FEW_HISTOGRAMS)
SCALERS = [
    preprocessing.StandardScaler(copy=False),
    preprocessing.StandardScaler(with_std=False),
    preprocessing.MinMaxScaler((-1, 3), clip=True),
    preprocessing.MaxAbsScaler(),
    preprocessing.RobustScaler(),
]
CURVED = [preprocessing.PowerTransformer(), preprocessing.QuantileTransformer(n_quantiles=9)]
LINEAR = (
    "ARDRegression BayesianRidge ElasticNet ElasticNetCV HuberRegressor Lars LarsCV Lasso LassoCV "
    "LassoLars LassoLarsCV LassoLarsIC LinearRegression OrthogonalMatchingPursuit "
    "OrthogonalMatchingPursuitCV Ridge RidgeCV SGDRegressor TheilSenRegressor"
)
MULTITASK = "MultiTaskLasso MultiTaskLassoCV MultiTaskElasticNet MultiTaskElasticNetCV Ridge"
SCORING = "LogisticRegression Perceptron RidgeClassifier RidgeClassifierCV SGDClassifier"


class Squared(linear_model.LinearRegression):
    def predict(self, X):
        return super().predict(X) ** 2


def cases(models, targets="number", method="predict"):
    return [
        pytest.param(model, target, method, id=f"{type(model).__name__}-{target}")
        for model in models
        for target in targets.split(", ")
    ]


def linear(names):
    return [getattr(linear_model, name)() for name in names.split()]


def target_scaled(model, scaler):
    return TransformedTargetRegressor(model, transformer=scaler, check_inverse=False)


TREES = [
    *cases(
        [
            tree.DecisionTreeRegressor(),
            tree.ExtraTreeRegressor(),
            FOREST,
            ensemble.ExtraTreesRegressor(**FEW),
            target_scaled(make_pipeline(SCALERS[0], FOREST), SCALERS[2]),
        ],
        "number, numbers",
    ),
    *cases(
        [
            ensemble.GradientBoostingRegressor(**FEW, loss="huber", subsample=0.7),
            ensemble.GradientBoostingRegressor(**FEW, init="zero"),
            ensemble.HistGradientBoostingRegressor(**FEW_HISTOGRAMS),
            ensemble.HistGradientBoostingRegressor(**FEW_HISTOGRAMS, loss="absolute_error"),
            GridSearchCV(FOREST, {"max_depth": [2]}, cv=2),
        ]
    ),
    *cases(
        [
            tree.DecisionTreeClassifier(class_weight={0: 5}),
            tree.ExtraTreeClassifier(),
            ensemble.RandomForestClassifier(**FEW),
            ensemble.ExtraTreesClassifier(**FEW),
        ],
        "three classes",
        "predict_proba",
    ),
    *cases(
        [BOOSTED_CLASSIFIER, HISTOGRAM_CLASSIFIER],
        "two classes, three classes",
        "decision_function",
    ),
]
FAST = [
    *TREES,
    *cases([*linear(LINEAR), linear_model.QuantileRegressor(alpha=0), svm.LinearSVR(C=0.1)]),
    *cases(linear(MULTITASK), "numbers"),
    *cases([*linear(SCORING), svm.LinearSVC()], "two classes, three classes", "decision_function"),
    *cases([svm.SVR(), svm.SVR(gamma="auto"), svm.SVR(kernel="linear"), svm.NuSVR(gamma=3)]),
    *cases([svm.SVR(epsilon=1e6)]),  # it has no support vectors
    *cases([svm.SVC(), svm.NuSVC(kernel="linear")], "two classes", "decision_function"),
    *cases([KernelRidge(), KernelRidge(kernel="rbf")], "number, numbers"),
    *cases([make_pipeline(step, svm.SVR()) for step in SCALERS + CURVED]),
    *cases([make_pipeline(step, linear_model.Ridge()) for step in CURVED]),
    *cases([make_pipeline(make_pipeline(SimpleImputer(), None), "passthrough", svm.SVR())]),
    *cases([target_scaled(KernelRidge(kernel="rbf"), scaler) for scaler in SCALERS], "numbers"),
    *cases([target_scaled(target_scaled(svm.SVR(), SCALERS[2]), SCALERS[4])]),
]
GENERAL = [
    *cases(
        [
            Squared(),
            svm.SVR(kernel="poly"),
            svm.SVR(kernel=lambda A, B: np.tanh(A @ B.T / 9)),
            KernelRidge(kernel="laplacian"),
            KNeighborsRegressor(),
            make_pipeline(PCA(), FOREST),
            make_pipeline(preprocessing.Normalizer(), linear_model.Ridge()),
            target_scaled(FOREST, CURVED[0]),
            ensemble.GradientBoostingRegressor(**FEW, init=tree.DecisionTreeRegressor(max_depth=1)),
        ]
    ),
    *cases(
        [
            linear_model.PoissonRegressor(),
            ensemble.HistGradientBoostingRegressor(**FEW_HISTOGRAMS, loss="poisson"),
            TransformedTargetRegressor(func=np.log, inverse_func=np.exp),
        ],
        "positive",
    ),
    *cases(
        [linear_model.LogisticRegression(), BOOSTED_CLASSIFIER, HISTOGRAM_CLASSIFIER],
        "two classes",
        "predict_proba",
    ),
    *cases([svm.SVC()], "three classes", "decision_function"),
]


def fitted(model, target, method):
    """What a user passes, and the function that it stands for."""
    model = clone(model).fit(X.copy(), TARGETS[target].copy())
    f = getattr(model, method)
    return (f if method == "decision_function" else model), lambda Z: f(Z.copy())


def assert_equation_1(model, f):
    rows, background = 1.5 * X[:2], X[2:5]
    for game, others in (("baseline", [background.mean(axis=0)]), ("interventional", background)):
        found = explain(model, rows, game=game, background=background)
        assert_close(found.values, by_equation_1(f, rows, background, game))
        assert_close(found.base_values, np.stack([f(np.array(others)).mean(axis=0)] * 2))


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize(("model", "target", "method"), FAST)
def test_a_known_model_gets_equation_1_without_enumeration(model, target, method):
    assert_equation_1(*fitted(model, target, method))


@pytest.mark.parametrize(("model", "target", "method"), GENERAL)
def test_a_lookalike_gets_equation_1_on_its_own_scale_and_no_tree_path(model, target, method):
    model, f = fitted(model, target, method)
    assert_equation_1(model, f)
    with pytest.raises(InputError, match=r"interventional.*decision_function"):
        explain(model, X, game="tree_path")


@pytest.mark.parametrize(("model", "target", "method"), TREES)
def test_tree_path_adds_up_to_the_output_of_every_tree_model(model, target, method):
    model, f = fitted(model, target, method)
    found = explain(model, X, game="tree_path")
    assert_close(found.base_values + found.values.sum(axis=1), f(X))


def test_tree_path_of_a_weighted_forest_is_the_literal_game_of_its_trees():
    model = ensemble.RandomForestClassifier(**FEW)
    model.fit(X, classes(y, 3), sample_weight=np.arange(60) % 7)
    found = explain(model, X, game="tree_path")
    trees = [literal_tree(member, 1 / 3, output=1) for member in model.estimators_]
    values, base = tree_path_values(trees, X.astype(np.float32).astype(float))
    assert_close(found.values[..., 1], values)
    assert_close(found.base_values[0, 1], base)


def test_tree_path_of_histogram_boosting_starts_from_the_mean_of_its_training_rows():
    holes = np.where(np.arange(180).reshape(60, 3) % 7 == 0, np.nan, X)
    model = ensemble.HistGradientBoostingRegressor(**FEW_HISTOGRAMS).fit(holes, y)
    found = explain(model, holes, game="tree_path")
    assert_close(found.base_values[0], model.predict(holes).mean())
    assert_close(found.base_values + found.values.sum(axis=1), model.predict(holes))


@pytest.mark.parametrize("core", [svm.SVR(), FOREST, linear_model.Ridge()])
def test_a_fast_route_is_exact_at_100_features(core):
    wide, target = table(columns=100)
    model = target_scaled(make_pipeline(SimpleImputer(), SCALERS[4], core), SCALERS[4])
    model.fit(wide, target)
    # Only three features differ from the background, so Eq. 1 can follow.
    rows = np.tile(wide[0], (2, 1))
    rows[:, :3] = wide[1:3, :3]

    def narrow(Z):
        return model.predict(np.hstack([Z, np.tile(wide[0, 3:], (len(Z), 1))]))

    found = explain(model, np.vstack([rows, wide[3]]), background=wide[:1])
    assert_close(found.values[:2, :3], by_equation_1(narrow, rows[:, :3], wide[:1, :3]))
    assert_close(found.base_values[2] + found.values[2].sum(), model.predict(wide[3:4])[0])


@pytest.mark.parametrize("model", [linear_model.LinearRegression(), KernelRidge(kernel="rbf")])
def test_a_target_given_as_one_column_adds_no_axis(model):
    found = explain(clone(model).fit(X, y[:, None]), X, background=X)
    expected = explain(clone(model).fit(X, y), X, background=X)
    assert_close(found.values, expected.values)
    assert found.base_values == pytest.approx(expected.base_values)


@pytest.mark.usefixtures("no_enumeration")
def test_rounding_noise_around_predictions_of_zero_does_not_cost_the_fast_route():
    model = KernelRidge(kernel="rbf", gamma=1).fit([[0, 0]], [2])
    found = explain(model, [[0, 50]], background=[[1, 60]])
    assert np.abs(found.values).max() < 1e-200


def test_arrays_that_disagree_with_predict_are_not_believed():
    model = clone(FOREST).fit(X, y)
    model.predict = lambda Z: type(model).predict(model, Z) ** 2
    assert_equation_1(model, model.predict)
    with pytest.raises(InputError, match="sum of sklearn trees"):
        explain(model, X, game="tree_path")


@pytest.mark.parametrize(
    ("model", "game"),
    [(FOREST, game) for game in GAMES]
    + [
        (model, game)
        for model in (linear_model.Ridge(), svm.SVR(), svm.SVR(kernel="poly"), Squared())
        for game in ("baseline", "interventional")
    ],
)
def test_a_constant_column_gets_exactly_zero(model, game):
    steady = np.column_stack([X, np.full(60, 0.1)])  # its computed mean is not 0.1
    values = explain(clone(model).fit(steady, y), steady, game=game, background=steady).values
    assert values[:, :3].any()
    assert not values[:, 3].any()
    assert not np.signbit(values[:, 3]).any()


@pytest.mark.parametrize("background_rows", [1, 3, 37])
def test_a_feature_that_a_function_ignores_gets_exactly_zero(background_rows):
    rows, _ = table(rows=41, columns=9)
    weights = np.array([0.3, 0, -1.7, 0.1, 0, 2.3, 0.9, 1.1, 0])
    found = explain(
        lambda Z: np.tanh(Z @ weights / 9),
        rows[38:],
        game="interventional",
        background=rows[:background_rows],
    )
    assert ((found.values == 0) == (weights == 0)).all()


def test_enumeration_asks_for_a_bounded_number_of_rows_at_a_time():
    sizes = []
    rows, _ = table(rows=3, columns=16)
    found = explain(lambda Z: sizes.append(len(Z)) or Z.sum(axis=1), rows[:1], background=rows[1:])
    assert_close(found.values, rows[:1] - rows[1:].mean(axis=0))
    assert max(sizes) == 8192


@pytest.mark.parametrize(("rows", "columns"), [(2, 21), (2, 70), (1000, 12)])
def test_unaffordable_enumeration_is_refused_by_naming_samples(rows, columns):
    wide, _ = table(rows, columns)
    with pytest.raises(InputError, match="samples="):
        explain(lambda Z: Z.max(axis=1), wide, game="interventional", background=wide)


def test_only_the_features_that_differ_count_towards_the_limit():
    found = explain(lambda Z: Z.max(axis=1), 6 * np.eye(70)[:2], background=np.zeros((1, 70)))
    assert found.values.tolist() == (6 * np.eye(70)[:2]).tolist()


def test_a_row_that_equals_the_baseline_gets_zeros():
    found = explain(lambda Z: Z.prod(axis=1), [[2, 3], [4, 3]], background=[[2, 3]])
    assert found.values.tolist() == [[0, 0], [6, 0]]
