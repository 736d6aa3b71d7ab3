"""Frames of any dtype, and pipelines that encode them. The players are the user's columns."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, preprocessing
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from maskshap import InputError, explain
from maskshap.explaining import GAMES, by_form, predictions_needed
from maskshap.models import from_sklearn
from maskshap.table import progress
from tests.explaining.oracle import assert_close, by_enumeration, classes, people

pytestmark = pytest.mark.filterwarnings("error")

PAIRS = pd.DataFrame({"plan": [1, 2, 3] * 2, "night": [0] * 3 + [1] * 3})
PRICES = PAIRS["plan"].map({1: 0, 2: 10, 3: 50}) + 2 * PAIRS["night"]
X, y = people()
TEXT = X.assign(plan=X["plan"].astype(str))
LABELS, NUMBERS = ["plan", "region"], ["net pay", "age"]
FOREST = ensemble.RandomForestRegressor(3, max_depth=5, random_state=0)


def one_hot(core, columns=("plan",)):
    encoder = (OneHotEncoder(handle_unknown="ignore"), list(columns))
    return make_pipeline(make_column_transformer(encoder, remainder="passthrough"), core)


def as_text():
    spelt = FunctionTransformer(lambda frame: frame.astype(str))
    encoder = OneHotEncoder(handle_unknown="ignore")
    # Not a tree, whose random choice among tied splits can send an unknown label to the right leaf.
    return make_pipeline(spelt, encoder, linear_model.LinearRegression()).fit(PAIRS, PRICES)


@pytest.mark.parametrize("dtype", [int, "Int64", "category", str, "string", object])
@pytest.mark.parametrize("core", [DecisionTreeRegressor(), linear_model.LinearRegression()])
def test_a_one_hot_column_is_one_player(dtype, core):
    frame = PAIRS.astype({"plan": dtype})
    model = one_hot(clone(core)).fit(frame, PRICES)
    found = explain(model, frame[4:5], game="interventional", background=frame)
    assert_close([*found.values[0], *found.base_values], [-10, 1, 21])
    # Plan 1 is the commonest, and "plan 1.6" is none.
    found = explain(model, frame[:1], background=frame.iloc[[0, 0, 0, 1, 2]])
    assert found.values.tolist() == [[0, 0]]


def test_whole_numbers_stay_whole_for_a_model_that_spells_them():
    found = explain(as_text(), PAIRS[4:5], game="interventional", background=PAIRS)
    assert_close(found.values, [[-10, 1]])


@pytest.mark.parametrize("samples", [None, 20])
def test_values_that_miss_the_users_own_prediction_are_refused(samples):
    def hidden(Z, model=as_text()):  # noqa: B008
        return model.predict(Z)

    with pytest.raises(InputError, match=r"predicts (12\.0|11\.9)\d* for row 0 .* dtype category"):
        explain(hidden, PAIRS[4:5], background=PAIRS[:5], samples=samples)  # 2 becomes 2.0
    with pytest.raises(InputError, match="its own row alone"):
        explain(lambda Z: Z["plan"] / Z["plan"].sum(), PAIRS, background=PAIRS, samples=samples)


def test_a_function_gets_the_dtypes_that_it_was_given_and_a_typical_row():
    frame = pd.DataFrame(
        {
            "count": [1, 2, 2, 2],
            "small": np.float32([0.5, 1, 1, 1.5]),
            "yes": [False, True, True, True],
            "plan": pd.Categorical([9, 1, 1, None], categories=[9, 5, 1], ordered=True),
            "text": ["z", "b", "a", None],
            "day": pd.to_datetime(["2020-01-01", "2021-01-01", "2021-01-01", None], utc=True),
        }
    )
    seen = []

    def f(Z):
        seen.append(Z)
        return np.zeros(len(Z))

    explain(f, frame, game="interventional", background=frame)
    assert all(Z.dtypes.equals(frame.dtypes) for Z in seen)
    explain(f, frame[:1], background=frame)
    assert seen[-1].dtypes.equals(frame.astype({"count": float}).dtypes)
    assert seen[-1].iloc[0].tolist() == [1.75, 1, True, 1, "a", frame["day"][1]]


def test_a_function_of_an_array_still_takes_a_frame_of_numbers():
    found = explain(lambda Z: Z[:, 0] * Z[:, 1] ** -1, PAIRS[4:5], background=PAIRS[3:4])
    assert found.values.tolist() == [[1, 0]]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.usefixtures("no_enumeration")
def test_float32_rows_are_scaled_in_float32(game):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(600, 3)).round(1).astype(np.float32), columns=[*"abc"])
    rows["d"] = rng.integers(9, size=600, dtype=np.int8)
    model = make_pipeline(StandardScaler(), DecisionTreeRegressor(random_state=0))
    model.fit(rows[:200], rng.normal(size=200))
    found = explain(model, rows, game=game, background=rows[:9])
    assert_close(found.base_values + found.values.sum(axis=1), model.predict(rows))


def filled(*steps):
    return make_pipeline(SimpleImputer(), *steps)


FRONTS = [
    make_column_transformer((OneHotEncoder(), LABELS), (filled(StandardScaler()), NUMBERS)),
    make_column_transformer(
        (OneHotEncoder(drop="first", max_categories=4), [3, 1]),
        remainder=SimpleImputer(add_indicator=True),
        sparse_threshold=1,
    ),
    make_column_transformer(
        (preprocessing.OrdinalEncoder(), [False, True, False, True]),
        (FunctionTransformer(np.log), ["age"]),
        (make_union(SimpleImputer(), MissingIndicator()), slice(0, 1)),
        ("passthrough", []),
    ),
    make_column_transformer(
        (CountVectorizer(analyzer="char"), "plan"),
        (preprocessing.TargetEncoder(), ["region"]),
        (filled(preprocessing.SplineTransformer()), NUMBERS),
    ),
    ColumnTransformer(
        [
            ("hot", OneHotEncoder(sparse_output=False), LABELS),
            (
                "bins",
                preprocessing.KBinsDiscretizer(3, encode="onehot-dense", strategy="uniform"),
                [2],
            ),
        ],
        transformer_weights={"hot": 3},
    ).set_output(transform="pandas"),
    make_pipeline(
        make_column_transformer((OneHotEncoder(), slice("plan", "region"))),
        SelectKBest(f_regression, k=7),
    ),
]


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("core", [FOREST, linear_model.Ridge(), SVR()], ids=type)
@pytest.mark.parametrize("front", FRONTS)
def test_a_pipeline_that_treats_each_column_alone_keeps_its_fast_route(front, core, monkeypatch):
    model, weights = make_pipeline(clone(front), clone(core)).fit(TEXT, y), [3, 1, 0, 2, 1]
    expected = by_enumeration(model.predict, TEXT[:6], TEXT[6:11], weights)
    for cells in (10**6, 70):  # in one slice, and in several
        monkeypatch.setattr(by_form, "_HELD_FEATURES", cells)
        found = explain(
            model, TEXT[:6], game="interventional", background=TEXT[6:11], weights=weights
        )
        assert_close(found.values, expected)


def test_a_step_that_mixes_columns_is_enumerated():
    front = make_column_transformer((OneHotEncoder(), LABELS), (filled(PCA()), NUMBERS))
    model = make_pipeline(front, clone(FOREST)).fit(TEXT, y)
    found = explain(model, TEXT[:3], game="interventional", background=TEXT[3:6])
    assert_close(found.values, by_enumeration(model.predict, TEXT[:3], TEXT[3:6]))


def test_tree_path_knows_all_one_hot_features_of_a_column_or_none():
    # The tree asks "plan 3?", then "night?". Worths: 10, with plan 30, with night 20, both 60.
    model = one_hot(DecisionTreeRegressor()).fit(PAIRS, 60 * (PAIRS["plan"] == 3) * PAIRS["night"])
    assert_close(explain(model, PAIRS[5:], game="tree_path").values, [[30, 20]])
    # Here a path meets two features of plan. All pairs are trained on, so the two games agree.
    model.fit(PAIRS, PRICES * (1 + PAIRS["night"]))
    found = explain(model, PAIRS, game="tree_path")
    assert_close(found.values, by_enumeration(model.predict, PAIRS, PAIRS))


@pytest.mark.usefixtures("no_enumeration")
@pytest.mark.parametrize("count", [2, 3])
def test_histogram_boosting_with_categories_has_a_fast_route(count):
    model = ensemble.HistGradientBoostingClassifier(max_iter=4, min_samples_leaf=5)
    model.fit(X[X["plan"] != "tin"], classes(y, count)[X["plan"] != "tin"])
    rows = X[:20].assign(plan=X["plan"].where(X.index % 5 > 0))  # with gaps, and a new label
    found = explain(model, rows, game="interventional", background=X[20:25], raw=True)
    assert_close(found.values, by_enumeration(model.decision_function, rows, X[20:25]))


def test_an_array_that_holds_text_is_explained_and_shown_as_it_is():
    rows = PAIRS.astype({"plan": str}).to_numpy(object)
    model = one_hot(DecisionTreeRegressor(), [0]).fit(rows, PRICES)
    found = explain(model, [["2", 1]], game="interventional", background=rows)
    assert_close(found.values, [[-10, 1]])
    assert found.data.tolist() == [["2", 1]]


@pytest.mark.peers
@pytest.mark.parametrize("kind", ["polars", "arrow"])
def test_other_frames_reach_the_model_as_they_are_and_have_their_order_checked(kind):
    import polars as pl

    def made(frame):
        table = pl.from_pandas(frame)
        return table if kind == "polars" else table.to_arrow()

    frame = X.assign(region=X["region"].astype(int), text=TEXT["plan"])

    def dtypes(Z):
        return Z.dtypes if kind == "polars" else Z.schema.types

    def price(Z):
        return Z["net pay"].fillna(9) * (Z["plan"] == "a") + Z["age"] * (Z["text"] < "c")

    def f(Z):
        assert dtypes(Z) == dtypes(made(frame))
        return price(Z.to_pandas())

    found = explain(f, made(frame[:9]), game="interventional", background=made(frame[9:14]))
    assert_close(found.values, by_enumeration(price, frame[:9], frame[9:14]))
    assert found.feature_names == list(frame)
    model = linear_model.LinearRegression().fit(PAIRS, PRICES)
    assert_close(explain(model, made(PAIRS[4:5]), background=PAIRS).values, [[0, 1]])
    with pytest.raises(InputError, match='"night" where the model was fitted on "plan"'):
        explain(model, made(PAIRS[["night", "plan"]]), background=PAIRS)


def test_a_librarys_error_is_wrapped_with_its_cause():
    model = make_pipeline(OneHotEncoder(), DecisionTreeRegressor()).fit(PAIRS, PRICES)
    with pytest.raises(InputError, match=r"ValueError: Found unknown categories.*fitted on"):
        explain(model, PAIRS, background=PAIRS + 7)


def test_a_column_of_text_against_one_of_numbers_is_refused():
    with pytest.raises(InputError, match='"plan" holds numbers in X, but not in background'):
        explain(as_text(), PAIRS, background=PAIRS.astype({"plan": str}))


@pytest.mark.parametrize("samples", [None, 20])
def test_weights_count_as_copies_of_the_backgrounds_rows(samples):
    def f(Z):
        return Z[:, 0] * Z[:, 1]

    options = {"background": [[0, 0], [4, 4]], "weights": [3, 1], "samples": samples}
    found = explain(f, [[2, 2]], game="interventional", **options)
    assert (found.base_values.tolist(), found.values.tolist()) == ([4], [[0, 0]])
    found = explain(f, [[2, 2]], **options)
    assert (found.base_values.tolist(), found.values.tolist()) == ([1], [[1.5, 1.5]])


def test_weights_decide_the_commonest_label():
    model = one_hot(DecisionTreeRegressor()).fit(PAIRS, PRICES)
    found = explain(model, PAIRS[:1], background=PAIRS.iloc[[0, 0, 2]], weights=[1, 1, 3])
    assert found.values.tolist() == [[-50, 0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 2]}, "one number for each row"),
        ({"weights": [0] * 6}, "at least one above 0"),
        ({"weights": [-1] + [1] * 5}, "0 or more"),
        ({"weights": [np.nan] * 6}, "weights has NaN"),
        ({"weights": [10**400] * 6}, "too large"),
        ({"weights": PRICES[::-1]}, "another order"),
        ({"weights": PRICES, "game": "tree_path"}, "no use"),
        ({"raw": True}, "no raw scores"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        explain(DecisionTreeRegressor().fit(PAIRS, PRICES), PAIRS, background=PAIRS, **options)


def test_the_predictions_needed_are_those_that_enumeration_makes():
    options = {"game": "interventional", "background": PAIRS}
    assert predictions_needed(as_text(), PAIRS[:3], **options) == 3 * 2**2 * 6
    assert predictions_needed(one_hot(SVR()).fit(PAIRS, PRICES), PAIRS, **options) == 0


@pytest.mark.parametrize("core", [FOREST, SVR(), SVR(kernel="poly")])
def test_progress_is_shown_on_request_alone(core, capsys, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    model = clone(core).fit(PAIRS, PRICES)
    explain(model, PAIRS, background=PAIRS)
    assert capsys.readouterr() == ("", "")
    explain(model, PAIRS, background=PAIRS, progress=True)
    assert "100%" in capsys.readouterr().err


def test_a_model_that_cannot_be_read_is_enumerated_with_a_warning(monkeypatch):
    monkeypatch.setattr(from_sklearn, "read_trees", lambda model: {}["a field that has moved"])
    model = one_hot(DecisionTreeRegressor()).fit(PAIRS, PRICES)
    with pytest.warns(UserWarning, match="no fast route.*a field that has moved"):
        found = explain(model, PAIRS[4:5], game="interventional", background=PAIRS)
    assert_close(found.values, [[-10, 1]])


@pytest.mark.parametrize("kind", [pd.DataFrame, np.array])
def test_whole_numbers_that_a_float_would_round_keep_every_digit(kind):
    rows, others = kind([[2**60, 5]]), kind([[2**60 + 1, 5]])
    found = explain(
        lambda Z: np.asarray(Z)[:, 0] % 2, rows, game="interventional", background=others
    )
    assert (found.base_values.tolist(), found.values.tolist()) == ([1], [[-1, 0]])
