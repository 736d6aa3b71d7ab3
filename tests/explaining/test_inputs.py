"""DataFrames, missing cells, and what `explain` refuses."""

import subprocess
import sys
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from maskshap import InputError, explain
from tests.explaining.oracle import assert_close, by_equation_1, classes, table

pytestmark = pytest.mark.filterwarnings("error")

X, y = table(columns=3)
FRAME = pd.DataFrame(X, columns=["age", "pay", "debt"])
HOLES = np.where(np.arange(180).reshape(60, 3) % 7 == 0, np.nan, X)
LINEAR = LinearRegression().fit(FRAME, y)


@pytest.mark.parametrize(
    "model",
    [
        SVR(),
        SVR(kernel="poly"),
        make_pipeline(SimpleImputer(), StandardScaler(), SVR()).set_output(transform="pandas"),
        make_pipeline("passthrough", SVR()),
        make_pipeline(make_column_transformer((StandardScaler(), ["pay", "age"])), SVR()),
    ],
)
def test_a_model_fitted_on_a_frame_takes_frames_and_arrays_without_a_warning(model):
    model.fit(FRAME, y)

    def f(Z):
        return model.predict(pd.DataFrame(Z, columns=FRAME.columns))

    expected = by_equation_1(f, X[:2], X, "baseline")
    for passed, rows in ((model, FRAME), (model, X), (model.predict, X)):
        found = explain(passed, rows[:2], background=rows)
        assert_close(found.values, expected)
        assert found.feature_names == ["age", "pay", "debt"]


def test_a_model_fitted_on_an_array_takes_a_frame_without_a_warning():
    model = SVR().fit(X, y)
    assert explain(model, FRAME, background=FRAME).feature_names == ["age", "pay", "debt"]
    assert explain(model, X, background=X).feature_names == ["x0", "x1", "x2"]


def test_any_object_with_predict_is_a_model():
    model = SimpleNamespace(predict=lambda Z: 2 * Z[:, 0])
    assert explain(model, [[3, 5]], background=[[1, 1]]).values.tolist() == [[4, 0]]


def test_inputs_are_neither_changed_nor_kept():
    def scribble(Z):
        Z *= 2
        return Z.sum(axis=1)

    rows, background = X[:2].copy(), X[2:4].copy()
    found = explain(scribble, rows, game="interventional", background=background)
    assert_close(found.values, 2 * (X[:2] - X[2:4].mean(axis=0)))
    assert np.array_equal(np.vstack([rows, background]), X[:4])
    assert np.array_equal(found.data, rows)
    assert not np.shares_memory(found.data, rows)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(),
        make_pipeline(SimpleImputer(strategy="median"), SVR()),
        make_pipeline(SimpleImputer(add_indicator=True), LinearRegression()),
    ],
)
def test_nan_is_a_value_to_a_model_that_takes_it_but_no_part_of_a_mean(model):
    f = model.fit(HOLES, y).predict
    found = explain(model, HOLES[:3], game="interventional", background=HOLES[:9])
    assert_close(found.values, by_equation_1(f, HOLES[:3], HOLES[:9]))
    means = np.nanmean(HOLES, axis=0, keepdims=True)
    found = explain(model, HOLES[:3], background=HOLES)
    assert_close(found.values, by_equation_1(f, HOLES[:3], means))


def test_the_baseline_of_a_column_without_a_known_cell_is_nan():
    found = explain(lambda Z: np.isnan(Z).sum(axis=1), [[1, 1]], background=[[np.nan, 0]])
    assert found.values.tolist() == [[-1, 0]]


def test_an_imputer_that_drops_an_empty_column_does_not_shift_the_others():
    gappy = np.column_stack([np.full(60, np.nan), X])
    with warnings.catch_warnings(action="ignore"):  # the imputer warns at each call
        model = make_pipeline(SimpleImputer(), LinearRegression()).fit(gappy, X @ [1, 2, 3])
        found = explain(model, [[9, 1, 1, 1]], background=[[0, 0, 0, 0]])
    assert_close(found.values, [[0, 1, 2, 3]])


REFUSALS = {
    "X has NaN in row 0, column 0": {"X": HOLES},
    "background has NaN in row 0": {"background": HOLES},
    "X has NaN": {"model": lambda Z: Z.sum(axis=1), "X": HOLES},
    "X has infinity": {"X": X + np.inf},
    "reshape": {"X": X[0]},
    "X has 2 columns, but the model was fitted on 3": {"X": X[:, :2]},
    "X has 3 columns, but background has 2": {"model": np.ravel, "background": X[:, :2]},
    'X has the column "debt" where the model was fitted on "age"': {"X": FRAME.iloc[:, ::-1]},
    'background has the column "debt"': {"background": FRAME.iloc[:, ::-1]},
    "needs background": {"background": None},
    'Did you mean "tree_path"': {"game": "treepath"},
    "SVR is not fitted": {"model": SVR()},
    "LogisticRegression is not fitted": {"model": LogisticRegression().predict_proba},
    "Pipeline is not fitted": {"model": make_pipeline(StandardScaler(), SVR())},
    "the class SVR": {"model": SVR},
    "a str, which cannot predict": {"model": "forest"},
    "model.decision_function": {"model": SVC().fit(X, classes(y, 2))},
    "several targets": {"model": DecisionTreeClassifier().fit(X, X > 1)},
    "other than real numbers": {"model": lambda Z: ["yes"] * len(Z)},
    r"returned shape \(\)": {"model": np.sum},
    "returned inf for the row": {"model": lambda Z: np.where(Z[:, 0] > 1, np.inf, 0)},
    "float32": {"model": DecisionTreeRegressor().fit(X, y), "X": X * 1e40},
}


@pytest.mark.parametrize("message", REFUSALS)
def test_bad_input_is_refused_with_its_cause(message):
    with pytest.raises(InputError, match=message):
        explain(**{"model": LINEAR, "X": X, "background": X} | REFUSALS[message])


def test_explaining_a_function_loads_neither_sklearn_nor_pandas():
    code = (
        "import sys, maskshap; maskshap.explain(lambda X: X[:, 0], [[1]], background=[[0]]); "
        "print({'sklearn', 'pandas', 'shap'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
