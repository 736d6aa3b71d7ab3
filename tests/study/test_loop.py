import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from maskshap import InputError
from maskshap.formulas.extras.gaps import filled
from maskshap.maskings.registry import MASKINGS
from maskshap.models import MODELS, calling
from maskshap.study.results import overview_of
from tests.study.tables import linear_table, mixed_table, row, study

CONTROLS = ["none", "reseed", "bootstrap", "shuffled"]
WIDE = np.random.default_rng(0).integers(2, size=(60, 30))


def test_results_have_a_row_for_each_setting_model_and_repeat():
    results = study(mask=["mdav:3,5", "gaussian:0.5"], model=["linear", "tree"], repeats=2).results
    assert ",".join(results.columns) == (
        "masking,parameter,model,repeat,distance_of_means,spearman_of_means,mean_distance,"
        "mean_spearman,distortion_rate,irregularity,irregularity_bounded,importance_spearman,"
        "top_overlap,score,information_loss,linkage,smallest_class,"
        "auc,auc_error,top_spearman,constant_rows,explained,target_masked,outlier_linkage,copies,"
        "expected_copies,diversity,closeness,inference,target_inference,membership,"
        "log_loss,revealed,outliers,outlier_inference,outlier_membership"
    )
    assert list(results["masking"][::4]) == [*CONTROLS, "mdav", "mdav", "gaussian"]
    assert list(results["parameter"][16::4]) == [3, 5, 0.5]
    assert list(results["model"][:4]) == ["linear", "linear", "tree", "tree"]
    assert list(results["repeat"]) == [0, 1] * 14


def test_a_row_equals_the_loop_done_by_hand(spy):
    got = row(study(model=spy, mask=np.round), "round")
    (X, y), (masked, same_y) = spy.fits[0], spy.fits[-1]
    table = linear_table().to_numpy(copy=True)
    table[:, -1] = table[:, -1].clip(*np.sort(table[:, -1])[[4, -5]])  # top- and bottom-coded
    test = table[~np.isin(table[:, 0], X[:, 0])]
    assert (len(X), len(test)) == (42, 18)
    assert np.array_equal(masked, X.round())
    assert np.array_equal(same_y, y)

    before, after = LinearRegression().fit(X, y), LinearRegression().fit(masked, y)
    A = before.coef_ * (test[:, :-1] - X.mean(axis=0))
    B = after.coef_ * (test[:, :-1] - masked.mean(axis=0))  # its own training rows
    rho = [stats.spearmanr(a, b).statistic for a, b in zip(A, B, strict=True)]
    assert got["mean_distance"] == pytest.approx(np.linalg.norm(A - B, axis=1).mean())
    assert got["mean_spearman"] == pytest.approx(np.mean(rho))
    assert got["score"] == pytest.approx(after.score(test[:, :-1], test[:, -1]))
    assert got["information_loss"] == pytest.approx(100 * (((X - masked) / X.std(0)) ** 2).mean())


def test_the_controls_change_what_their_names_say(spy):
    study(model=spy)
    (X, y), reseed, (drawn, drawn_y), (same_X, shuffled) = spy.fits[:4]
    assert np.array_equal(reseed[0], X)
    assert np.array_equal(same_X, X)
    assert sorted(shuffled) == sorted(y) != list(y) != list(shuffled)
    pairs = set(zip(drawn[:, 0], drawn_y, strict=True))
    assert pairs < set(zip(X[:, 0], y, strict=True))
    assert len(drawn) == len(X)


def test_another_seed_moves_a_forest_but_not_least_squares():
    results = study(model=["linear", "forest"]).results.set_index(["masking", "model"])
    distance = results["mean_distance"]
    assert distance["none", "forest"] == distance["reseed", "linear"] == 0
    assert distance["reseed", "forest"] > 0


def test_missing_cells_get_the_mean_of_the_training_rows_alone(spy):
    table = linear_table()
    table.loc[::4, "a"] = np.nan
    result = study(table, model=spy)
    X, _ = spy.fits[0]
    train = table.set_index("b").loc[X[:, 1], "a"]
    assert X[train.isna(), 0] == pytest.approx(train.mean())
    assert np.isclose(spy.asked[0][:, 0], train.mean()).sum() == 15 - train.isna().sum()
    assert 'Filled 15 missing cells with the mean of the training rows, in "a".' in result.notes


def test_the_target_is_masked_only_on_request(spy):
    study(model=spy, mask_target=True)
    assert np.unique(spy.fits[-1][1], return_counts=True)[1].min() >= 3


@pytest.mark.slow
def test_a_setting_gives_the_same_results_whatever_else_is_run():
    alone = study(mask="laplace:1", model="forest", seed=3)
    among = study(mask=["gaussian:1", "laplace:1"], model="forest", seed=3)
    other = study(mask="laplace:1", model="forest", seed=4)
    assert row(alone, "laplace").equals(row(among, "laplace"))
    assert row(alone, "laplace")["linkage"] != row(other, "laplace")["linkage"]


@pytest.mark.slow
def test_the_default_study_has_every_masking_and_none_that_masks_nothing():
    result = study(linear_table(400), mask=None, max_inference=1)  # enough for a private table
    for_categories_alone = {"pram", "pram-epsilon"}
    assert set(result.results["masking"]) == {*MASKINGS, *CONTROLS} - for_categories_alone
    masks_target = result.results.query("target_masked")
    assert set(masks_target["masking"]) == {"distill", "private-distill"}
    assert "pca:2" in result.settings["mask"]
    assert "pca:4" not in result.settings["mask"]


@pytest.mark.parametrize("table", ["diabetes", "iris"])
@pytest.mark.parametrize("model", MODELS)
def test_each_named_model_learns_the_bundled_tables(table, model):
    result = study(table, target=None, model=model)
    assert row(result, "none")["score"] > row(result, "shuffled")["score"] + 0.1
    assert row(result, "mdav")["smallest_class"] == 3


def test_a_failing_setting_does_not_lose_the_others():
    def broken(X):
        raise ZeroDivisionError("oops")

    def shorter(X):
        return X[1:]

    result = study(mask=["svd:9", broken, shorter, "mdav:3"], repeats=2)
    assert list(result.results["masking"].unique()) == [*CONTROLS, "mdav"]
    assert "Skipped broken: ZeroDivisionError: oops" in result.notes
    assert any(note.startswith("Skipped svd:9: k = 9 needs") for note in result.notes)
    assert any(note.startswith("Skipped shorter: the training table") for note in result.notes)


def test_a_failing_model_does_not_lose_the_others():
    result = study(model=["linear", "tree"], game="tree_path")
    assert set(result.results["model"]) == {"tree"}
    assert any(note.startswith("Skipped linear") for note in result.notes)


def test_a_warning_becomes_one_note():
    slow = LogisticRegression(max_iter=1)
    notes = [note for note in study("iris", target=None, model=slow).notes if "converge" in note]
    assert len(notes) == 1
    assert notes[0].startswith("LogisticRegression warned under none")


def test_a_masking_function_can_take_the_generator_and_cannot_harm_the_table():
    def noisy(X, rng):
        X += rng.normal(size=X.shape)
        return X

    first, second = (row(study(mask={"mine": noisy}), "mine") for _ in range(2))
    assert first.equals(second)
    assert first["information_loss"] > 10


def test_constant_explanations_are_counted_and_not_averaged_in():
    result = study(mask="mdav:42")
    assert np.isnan(row(result, "mdav")["mean_spearman"])
    assert any("up to 18 test rows had the same Shapley value" in note for note in result.notes)


def test_columns_that_are_no_features_are_named():
    table = linear_table().assign(patient_id=np.arange(60) * 7, town=[*"xxxy"] * 15, one=1.5)
    table["remark"] = [f"seen on day {day}" for day in range(60)]
    table.loc[:2, "y"] = np.nan
    result = study(table, drop="B")
    assert result.data["features"] == ["a", "c", "d", "town"]
    assert result.notes == [
        "Left out 3 of 60 rows, whose target is missing.",
        'Left out as identifier: "patient_id".',
        'Left out as text: "remark".',
        'Left out as constant: "one".',
        'Taken as categories: "town".',
        'As a release does, the study top- and bottom-codes the extremes of "a", "c", "d", "y".',
    ]


def test_few_whole_numbers_are_classes_unless_the_task_or_the_model_says_otherwise():
    table = linear_table().assign(y=lambda t: 1 + (t["y"] > 0))
    assert study(table).settings["task"] == "classification"
    assert study(table, task="regression").settings["task"] == "regression"
    assert study(table, model=Ridge()).settings["task"] == "regression"


def test_a_class_that_masking_loses_has_values_of_zero():
    table = linear_table().assign(y=lambda t: np.where(t["y"] > 0, "high", "low"))
    table.loc[0, "y"] = "rare"
    result = study(table, model="tree", mask="mdav:10", mask_target=True, max_linkage=0)
    assert list(result.results["masking"]) == [*CONTROLS, "mdav"]


def test_several_targets_count_alike_whatever_their_units():
    table = linear_table().assign(z=lambda t: t["d"] + t["c"] ** 2)
    plain = row(study(table, target=["y", "z"], l=1), "mdav")
    scaled = row(study(table.assign(z=table["z"] * 1e6), target=["y", "z"], l=1), "mdav")
    apart = [row(study(table, target=t, drop=d, l=1), "mdav")["score"] for t, d in ("yz", "zy")]
    assert scaled["irregularity_bounded"] == pytest.approx(plain["irregularity_bounded"])
    assert plain["score"] == pytest.approx(np.mean(apart))


def test_an_array_names_its_columns_by_number():
    assert study(linear_table().to_numpy(), target=4).data["features"] == ["0", "1", "2", "3"]


def test_sampling_is_exact_for_an_additive_model(spy):
    exact, sampled = (row(study(model=spy, samples=n), "mdav") for n in (None, 64))
    assert sampled["mean_distance"] == pytest.approx(exact["mean_distance"])


def test_a_long_table_says_how_many_rows_were_explained():
    assert "Explained 1,000 random test rows" in study(linear_table(3400)).notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, "Name it with --target"),
        ({"target": "yy"}, 'No column "yy". Did you mean "y"'),
        ({"drop": "y"}, "both a target and dropped"),
        ({"drop": list("abcd")}, "No column is left"),
        ({"mask": "mdva:3"}, 'Did you mean "mdav"'),
        ({"mask": "mdav:2.5"}, "Use a whole number"),
        ({"mask": "mdav:x"}, "Write it like mdav:"),
        ({"mask": "gaussian:-1"}, "0 or more"),
        ({"mask": {"round:0": np.round}}, "holds a colon"),
        ({"mask": "svd", "drop": list("bcd")}, "Every default setting"),
        ({"mask": 5}, "is no masking"),
        ({"mask": {"none": np.round}}, 'The name "none" is taken'),
        ({"model": "forrest"}, 'Did you mean "forest"'),
        ({"model": Ridge}, "is no estimator"),
        ({"model": [Ridge(), Ridge(2)]}, 'The name "Ridge" is taken'),
        ({"model": LogisticRegression(), "task": "regression"}, "not made for regression"),
        ({"task": "classification"}, "60 labels in 60 rows"),
        ({"game": "tree_path"}, "The unmasked linear failed.* another --game"),
        ({"table": WIDE, "target": 0, "model": "svr"}, "or --samples 2000"),
        ({"game": "kernel"}, "No game"),
        ({"repeats": 0}, "repeats = 0"),
        ({"seed": -1}, "seed = -1"),
        ({"jobs": 0}, "jobs = 0"),
        ({"max_linkage": 20}, "Use a share from 0 to 1"),
        ({"repeats": 100_000_000}, "repeats = 100"),
        ({"repeats": 10**400}, "repeats = "),
        ({"max_linkage": 10**400}, "max_linkage"),
        ({"rows": 5}, "rows = 5"),
        ({"resume": True}, "Name it with --out"),
        ({"l": 2, "mask_target": True}, "Name one with --sensitive"),
        ({"sensitive": "y", "mask_target": True}, "Choose one"),
        ({"sensitive": "y", "mask": "distill:5"}, "distill:5 masks the target"),
        ({"keep": "y", "mask_target": True}, "Choose one"),
        ({"keep": "a", "mask": "private-distill:1"}, "cannot follow --keep"),
        ({"k": 5, "mask": "private-distill:1"}, "cannot follow --k 5"),
        ({"table": linear_table().assign(y=[1] * 3 + [0] * 57)}, "once those that fewer than five"),
        ({"weight": "y"}, "has another role"),
        ({"weight": "a"}, "Use weights of 0 or more"),
        ({"table": linear_table(9)}, "at least 10 rows"),
        ({"table": linear_table().assign(y=1)}, "one value only"),
        ({"table": linear_table().assign(y=["u", "v"] * 30), "task": "regression"}, "holds labels"),
        ({"table": pd.concat([linear_table()] * 2, axis=1)}, 'Two columns are named "a"'),
    ],
)
def test_bad_options_are_refused_with_a_way_out(options, message):
    with pytest.raises(InputError, match=message):
        study(**options)


@pytest.mark.slow
def test_a_default_setting_that_can_no_longer_be_advised_gets_no_more_repeats():
    options = {"mask": None, "repeats": 2, "k": 5, "max_inference": 1}
    usual, thorough = study(**options), study(all_repeats=True, **options)
    repeats = overview_of(usual)["repeats"]
    assert (repeats["svd:2"], repeats["mdav:20"], repeats["bootstrap"]) == (1, 1, 2)
    assert repeats[usual.advice.setting] == 2
    assert set(overview_of(thorough)["repeats"]) == {2}
    assert str(usual.advice) == str(thorough.advice)
    assert len(usual.results.merge(thorough.results)) == len(usual.results)
    assert "private-distill:4" not in repeats  # which cannot promise classes of five


def test_one_extreme_target_is_named_and_top_coded_and_the_study_advises():
    table = linear_table(400).assign(y=lambda t: (50_000 + 2000 * t["y"]).round())
    table.loc[7, "y"] = 1_234_567
    result = study(table, mask="mdav:10", repeats=2, max_inference=1)
    assert result.results.query("masking == 'none'")["score"].min() > 0.8
    assert result.advice.setting == "mdav:10"
    fifth = table["y"].nlargest(5).min()
    assert f"top-coded at {fifth:,.0f} (4 rows, up to 1,234,567)" in str(result.advice)
    assert not study().data["extremes"]


def test_log_loss_is_that_of_the_models_probabilities_on_the_test_rows():
    table = linear_table().assign(y=["no", "no", "yes"] * 20)
    unmasked = row(study(table, model=DummyClassifier()), "none")  # it says 2/3 and 1/3
    assert unmasked["log_loss"] == pytest.approx(-2 / 3 * np.log(2 / 3) - 1 / 3 * np.log(1 / 3))


def test_a_private_setting_trains_on_made_up_rows_and_gets_no_dry_run():
    table = mixed_table(2000).drop(columns="joined")
    result = study(table, mask="private-distill:4")
    private = row(result, "private-distill")
    assert private["score"] > 0.8
    assert (private["linkage"], private["target_masked"]) == (0, True)
    assert np.isnan(private["information_loss"])
    assert (result.advice.setting, result.data["dry_runs"]) == ("private-distill:4", [])


def test_a_masking_that_breaks_an_interaction_loses_that_pair_and_a_mild_one_keeps_it():
    table = linear_table(400).assign(
        y=lambda t: 1.0 * (t["a"] > 0.5) * (t["b"] > 0.5) + t["c"] / 99
    )

    def without_b(X):
        return X * [1, 0, 1, 1]

    masks = {"mild": lambda X: X.round(2), "without b": without_b}
    mild, broken, *_ = study(table, mask=masks, model=["linear", "tree"], repeats=2).pairs
    assert (mild.setting, mild.model, mild.first, mild.second) == ("mild", "tree", "a", "b")
    assert (broken.setting, broken.first, broken.second) == ("without b", "a", "b")
    assert (mild.lost, broken.lost, broken.kept) == (False, True, 0)
    assert mild.kept > 0.5 < mild.bootstrap == broken.bootstrap


def test_each_model_is_fitted_and_unpacked_once_for_a_trial(monkeypatch):
    unpacked, real = [], calling.unpack
    monkeypatch.setattr(calling, "unpack", lambda *given: unpacked.append(given[0]) or real(*given))
    study("iris", target=None, model="tree")
    assert len(unpacked) == len(set(map(id, unpacked))) == 5


def test_filling_never_makes_a_constant_column_vary():
    column = np.array([[0.1], [0.1], [0.1], [np.nan]])
    assert filled(column, like=column).tolist() == [[0.1]] * 4
