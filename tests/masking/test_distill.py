import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from maskshap import InputError
from maskshap.cli import main
from maskshap.maskings import distill as module
from maskshap.maskings import teacher
from maskshap.maskings.distill import distill
from tests.masking.people import mask


def patients(rows=200):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.integers(20, 80, rows),
            "weight": rng.normal(70, 9, rows).round(1),
            "ward": rng.choice(["east", "west", "north"], rows),
            "stage": pd.Categorical.from_codes(rng.integers(3, size=rows), [*"CBA"], ordered=True),
            "smokes": rng.random(rows) < 0.3,
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
        }
    )
    table["wait"] = np.where(table["ward"] == "east", np.nan, rng.exponential(5, rows).round(2))
    table["cost"] = 10 * table["age"] + 200 * (table["ward"] == "west") + rng.normal(0, 30, rows)
    table["band"] = np.select([table["age"] < 35, table["age"] < 60], ["young", "middle"], "old")
    return table.set_axis(table.index + 1000)


def coefficients(table):
    X = pd.get_dummies(table.drop(columns="cost"), drop_first=True)
    return LinearRegression().fit(X, table["cost"]).coef_


@pytest.fixture(scope="module")
def by_band():
    return distill(patients(), 5, target="band", rng=0)


def test_every_kind_of_column_keeps_its_dtype_its_gaps_and_the_index(by_band):
    table = patients()
    assert by_band.dtypes.equals(table.dtypes)
    assert by_band.index.equals(table.index)
    assert by_band.isna().sum().equals(table.isna().sum())
    assert by_band["weight"].equals(by_band["weight"].round(1))


def test_most_gaps_stay_with_the_label_that_causes_them(by_band):
    # Gaps placed at random would give (1/3)² + (2/3)² = 0.56.
    assert (by_band["wait"].isna() == (by_band["ward"] == "east")).mean() > 0.85


def test_three_classes_keep_their_sizes_and_their_rule(by_band):
    assert sorted(by_band["band"]) == sorted(patients()["band"])
    age = by_band["age"]
    assert (
        by_band["band"] == np.select([age < 35, age < 60], ["young", "middle"], "old")
    ).mean() > 0.9


def test_a_model_of_the_new_rows_is_no_surer_than_the_truth():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=1000), "noise": rng.normal(size=1000)})
    table["ill"] = rng.random(1000) < 1 / (1 + np.exp(-table["x"]))
    new = distill(table, 5, target="ill", rng=0)
    slope = LogisticRegression().fit(new[["x", "noise"]], new["ill"]).coef_[0, 0]
    assert slope == pytest.approx(1, abs=0.25)  # three standard errors of the original's own


def test_rare_labels_are_pooled_under_a_name_of_their_own_and_listed_nowhere():
    table = patients(60)[["age", "cost"]]
    table["land"] = pd.Categorical(["US"] * 45 + ["MX"] * 5 + [*"aabbcdefgh"])
    new = distill(table, 5, target="cost", teacher=DummyRegressor(), rng=0)
    assert new["land"].value_counts().to_dict() == {"US": 45, "other": 10, "MX": 5}


def test_k_counts_people_so_that_no_birth_date_comes_back():
    rng = np.random.default_rng(0)
    who = np.arange(120).repeat(rng.integers(5, 11, 120))
    born = pd.Timestamp("1940-01-01") + pd.to_timedelta(rng.integers(25_000, size=120)[who], "D")
    table = pd.DataFrame({"who": who, "born": born, "cost": rng.normal(size=len(who))})
    new = mask(table, "distill:5", {"person": ["who"], "target": ["cost"]})
    assert new["born"].nunique() <= 30  # a person at the end of a run may count in two
    assert new["born"].drop_duplicates().isin(born).sum() <= 2  # by chance; by rows, it is over 100
    with pytest.raises(InputError, match="at least 10 people, but the table has 9"):
        mask(table[who < 9], "distill:5", {"person": ["who"], "target": ["cost"]})


def test_each_leaf_of_the_teacher_has_room_for_k_people(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        teacher,
        "default_teacher",
        lambda _, *leaf_and_rows, **__: sizes.append(leaf_and_rows) or DummyRegressor(),
    )
    who = np.arange(20).repeat([3] * 19 + [43])
    mask(
        patients(100)[["age", "cost"]].assign(who=who),
        "distill:5",
        {"person": ["who"], "target": ["cost"]},
    )
    assert sizes == [(4 * 3 + 1, 20 * 3)]  # the one with 43 rows teaches three of them


def test_a_seed_repeats_the_result_and_no_seed_does_not():
    table = patients(40)[["age", "weight", "cost"]]
    first, again = (distill(table, 3, target="cost", rng=1) for _ in range(2))
    assert first.equals(again)
    fresh = [distill(table, 3, target="cost", teacher=DummyRegressor()) for _ in range(2)]
    assert not fresh[0].equals(fresh[1])


def test_least_squares_is_exact_across_blocks_and_with_categories(monkeypatch):
    monkeypatch.setattr(module, "BLOCK", 70)
    monkeypatch.setattr(teacher, "MOST_TAUGHT", 90)
    table = patients()[["age", "weight", "ward", "cost"]]
    new = distill(table, 5, target="cost", rng=0)
    assert coefficients(new) == pytest.approx(coefficients(table))


def test_least_squares_is_not_kept_where_a_coefficient_has_fewer_than_k_rows():
    table = patients(14)[["age", "weight", "cost"]]
    new = distill(table, 5, target="cost", teacher=DummyRegressor(), rng=0)
    assert new["cost"].to_numpy() == pytest.approx(table["cost"].mean())


def test_a_rare_class_reaches_a_teacher_that_learns_from_a_sample(monkeypatch):
    monkeypatch.setattr(module, "BLOCK", 50)
    monkeypatch.setattr(teacher, "MOST_TAUGHT", 10)
    table = patients()[["age", "band"]]
    table.loc[table["age"].nlargest(3).index, "band"] = "eldest"
    new = distill(table, 3, target="band", teacher=DecisionTreeClassifier(random_state=0), rng=0)
    assert new["band"].value_counts().equals(table["band"].value_counts())


def test_a_users_teacher_gets_columns_by_name_and_is_left_unfitted():
    table = patients()[["age", "ward", "band"]]
    by_ward = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["ward"])), DecisionTreeClassifier()
    )
    table["band"] = np.where(table["ward"] == "west", "far", "near")
    new = distill(table, 5, target="band", teacher=by_ward, rng=0)
    assert (new["band"] == "far").equals(new["ward"] == "west")
    assert not hasattr(by_ward[-1], "tree_")


def test_the_setting_masks_several_targets_with_gaps_and_leaves_a_sensitive_column():
    table = patients(90)
    table.loc[table["age"] > 70, ["cost", "band"]] = np.nan
    new = mask(table, "distill:3", {"target": ("cost", "band"), "sensitive": ("smokes",)})
    assert new.isna().sum().equals(table.isna().sum())
    assert new["smokes"].equals(table["smokes"])
    assert not new["cost"].dropna().isin(table["cost"]).any()
    assert new.loc[new["cost"].isna(), "age"].mean() > 60


def test_no_row_that_stands_alone_equals_a_record_even_where_chance_makes_many():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice([*"abc"], (200, 5)), columns=[*"vwxyz"])
    table.loc[::7, "v"] = None
    new = distill(table, 5, target="z", rng=0)
    assert new.drop_duplicates(keep=False).merge(table).empty
    # The features settle a made-up label, so they bound the variety. Most of it must be left.
    assert len(new.drop_duplicates()) > len(table[[*"vwxy"]].drop_duplicates()) / 2


@pytest.mark.slow
def test_the_record_of_a_release_says_what_the_file_is(tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "default_teacher", lambda *_, **__: DummyRegressor())  # for speed
    patients(60)[["age", "weight", "cost"]].to_csv(tmp_path / "in.csv", index=False)
    paths = [str(tmp_path / name) for name in ("in.csv", "out.csv", "record.json")]
    arguments = ["release", paths[0], "-o", paths[1], "--record", paths[2], "--with", "distill:5"]
    no_gates = ["--max-linkage", "1", "--max-inference", "1"]
    result = CliRunner().invoke(main, [*arguments, "--target", "cost", *no_gates])
    stored = " ".join(json.loads((tmp_path / "record.json").read_text())["caveats"])
    for words in (
        *("partly synthetic", "not k-anonymous", "not differentially private"),
        *("one target", "flatter a score"),
    ):
        assert words in stored
        assert words in " ".join(result.stdout.split())


@pytest.mark.parametrize("shown", [True, False])
def test_progress_is_shown_only_if_it_is_asked_for(shown, monkeypatch, capsys):
    monkeypatch.setattr("maskshap.table.progress.PATIENCE", 0)
    table = patients(30)[["age", "cost"]]
    distill(table, 3, target="cost", teacher=DummyRegressor(), progress=shown)
    assert ("Distilling" in capsys.readouterr().err) == shown


def test_an_array_gives_an_array():
    X = patients(30)[["age", "wait", "cost"]].to_numpy()
    new = distill(X, 3, target=2, teacher=DummyRegressor(), rng=0)
    assert (type(new), new.shape, new.dtype) == (np.ndarray, X.shape, float)


@pytest.mark.peers
def test_a_polars_frame_gives_a_polars_frame():
    import polars as pl

    table = pl.DataFrame(patients(30)[["age", "ward", "band"]].to_dict("list"))
    assert distill(table, 3, target="band", teacher=DummyClassifier()).schema == table.schema


class Lost(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.full(len(X), np.nan)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"k": 1}, "whole number, 2 or more"),
        ({}, {"k": 16}, "needs at least 32 rows"),
        ({}, {"target": "cots"}, 'Did you mean "cost"'),
        ({}, {"target": None}, "not one column"),
        ({}, {"target": ["cost", "age"]}, "not one column"),
        ({}, {"teacher": DummyRegressor}, "no sklearn estimator"),
        ({}, {"teacher": DummyRegressor(), "target": "band"}, "predict_proba"),
        ({}, {"teacher": Lost()}, "NaN"),
        ({"band": ["ill"] * 2 + ["well"] * 28}, {"target": "band"}, "Fewer than two classes"),
        ({"cost": [1.5, 2.5] + [np.nan] * 28}, {}, "but it has 2"),
        ({"name": [f"N{i}" for i in range(30)]}, {}, 'cannot be distilled: "name"'),
        ({"age": np.inf}, {}, "inf"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, options, message):
    table = patients(30)[["age", "band", "cost"]].assign(**change)
    with pytest.raises(InputError, match=message):
        distill(table, **{"k": 3, "target": "cost"} | options)


def test_a_target_alone_is_refused():
    with pytest.raises(InputError, match="there is none"):
        distill(patients(30)[["cost"]], 3, target="cost")
