"""Categories, dates, weights and frames in a study."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from maskshap import release
from maskshap.explaining import predictions_needed
from maskshap.study import learning
from tests.study.tables import linear_table, mixed_table, row, study

GERMAN = (
    "checking duration history purpose amount savings employment rate status_sex debtors "
    "residence property age plans housing credits job dependents phone foreign risk"
)


@pytest.fixture
def explained(monkeypatch):
    """Each explanation that a study makes, and how many predictions it asked for."""
    calls, explain = [], learning.explain

    def recording(model, X, *, rng=None, interactions=False, **options):
        if interactions:
            return explain(model, X, interactions=True, **options)
        calls.append((explain(model, X, **options), predictions_needed(model, X, **options)))
        return calls[-1][0]

    monkeypatch.setattr(learning, "explain", recording)
    return calls


def test_a_category_is_one_player_whose_baseline_is_its_commonest_label(explained):
    table = mixed_table()
    table.loc[:59, "y"] -= 30 * (table["plan"] == "mid")
    table.loc[:59, "plan"] = "top"
    result = study(table)
    assert result.data["features"] == ["x", "plan", "joined"]
    assert row(result, "none")["score"] > 0.99  # out of reach if "mid" were a number
    of_plan = explained[0][0].values[:, 1]
    assert set(of_plan.round()) == {0, 30}
    assert (of_plan == 0).mean() > 0.5
    assert "nearly tied" not in " ".join(result.notes)


def test_a_baseline_that_may_flip_gets_a_note():
    assert 'The commonest label of "plan" is nearly tied' in study(mixed_table()).notes[-1]


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({"model": Ridge()}, 1),
        ({"mask": np.round}, 1),
        ({"mask": ["gaussian:1", "laplace:1"]}, 1),
        ({"categories": False}, 1),
        ({"mask": "gaussian:1", "categories": True}, 3),
        ({"mask": "gaussian:1+pram:0.5"}, 3),
        ({"mask": np.round, "categories": True}, 3),
    ],
)
def test_what_was_made_for_numbers_gets_numbers_unless_categories_are_asked_for(options, features):
    result = study(mixed_table(), **options)
    assert len(result.data["features"]) == features
    assert result.settings["unstudied"] == ["plan", "joined"][: 3 - features]
    assert not result.problems


@pytest.mark.slow
def test_a_column_transformer_can_select_by_name():
    front = make_column_transformer((OneHotEncoder(), ["plan"]), ("passthrough", ["x"]))
    mine = study(mixed_table(), drop="joined", model=make_pipeline(front, LinearRegression()))
    ours = study(mixed_table(), drop="joined")
    measures = ["score", "mean_distance"]
    assert np.allclose(mine.results[measures], ours.results[measures])


def test_an_estimator_gets_frames_on_request(spy):
    study(model=spy, frames=True)
    assert {tuple(X.columns) for X, _ in spy.fits} == {tuple("abcd")}


def test_rows_without_weight_count_neither_in_the_fit_nor_in_the_score():
    table = linear_table(120).assign(w=np.tile([0.0, 2.5], 60))
    table.loc[table["w"] == 0, "y"] *= -1
    weighted = study(table, weight="w")
    assert weighted.data["features"] == list("abcd")
    assert row(weighted, "none")["score"] > 0.99
    assert row(study(table, drop="w"), "none")["score"] < 0.2


def test_a_model_is_fitted_on_the_very_table_that_release_writes(spy):
    table = linear_table().assign(a=lambda t: (3 * t["a"]).round().astype(int)).round({"b": 1})
    ends = table.quantile([0.2, 0.8], interpolation="nearest")
    table = table.clip(ends.iloc[0], ends.iloc[1], axis=1)  # so no sample has a value to top-code
    study(table, mask="mdav:5", model=spy, max_linkage=0)
    train, masked = (np.column_stack(fit) for fit in (spy.fits[0], spy.fits[-1]))
    roles = {"target": "y", "sensitive": "y", "max_inference": 1}
    written = release(pd.DataFrame(train, columns=table.columns), "mdav:5", **roles, rng=0).table
    assert sorted(written.to_numpy().tolist()) == sorted(masked.tolist())


def test_the_drift_includes_what_top_coding_does_to_a_feature(spy):
    table = linear_table()
    table.loc[:3, "a"] = [500, 600, 700, 800]
    study(table, model=spy, mask="rank-swap:10")
    assert spy.fits[0][0].max() >= 500
    assert spy.fits[-1][0].max() < 5


def test_a_tree_learns_from_a_column_in_tiny_units():
    table = linear_table(200)[["a", "b"]].assign(y=lambda t: t["a"], a=lambda t: t["a"] * 1e-9)
    assert row(study(table, model="tree"), "none")["score"] > 0.95


@pytest.mark.parametrize(
    "model",
    [
        "linear",
        pytest.param("boosting", marks=pytest.mark.slow),
        pytest.param("xgboost", marks=pytest.mark.peers),
        pytest.param("lightgbm", marks=pytest.mark.peers),
    ],
)
def test_classes_have_a_fast_exact_route_through_their_scores(model, explained):
    table = mixed_table().assign(y=lambda t: np.where(t["y"] > 20, "yes", "no"))
    result = study(table, model=model)
    assert [predictions for _, predictions in explained] == [0] * 5
    assert row(result, "none")["auc"] > 0.95
    assert f'Explained the raw scores (log-odds) of "{model}"' in " ".join(result.notes)


@pytest.mark.parametrize("model", ["tree", pytest.param("lightgbm", marks=pytest.mark.peers)])
def test_a_masking_that_leaves_one_class_gives_a_model_that_knows_nothing(model):
    table = linear_table().assign(y=lambda t: np.where(t["y"].rank() > 50, "rare", "usual"))
    blind = row(study(table, model=model, mask="mdav:42", mask_target=True), "mdav")
    assert (blind["auc"], blind["score"], blind["constant_rows"]) == (0.5, 15 / 18, 18)


@pytest.mark.peers
@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_every_kind_of_frame_gives_the_same_study(library):
    import polars as pl

    frame = pl.from_pandas(mixed_table())
    theirs = study(frame if library == "polars" else frame.to_arrow())
    pd.testing.assert_frame_equal(theirs.results, study(mixed_table()).results)


def test_a_long_table_is_studied_on_a_stated_sample(spy):
    result = study(linear_table(1000), rows=100, model=spy)
    assert len(spy.fits[0][0]) == 70
    assert (result.data["rows"], result.data["all_rows"]) == (100, 1000)
    assert "a random sample of 100 of the 1,000 rows" in result.notes[-1]


@pytest.mark.slow
def test_all_of_german_credit_is_studied(data_file):
    table = pd.read_csv(data_file("german.csv"), names=GERMAN.split())
    result = study(table, target="risk")
    assert len(result.data["features"]) == 20
    assert row(result, "none")["auc"] > 0.72  # its 7 columns of numbers give about 0.62
