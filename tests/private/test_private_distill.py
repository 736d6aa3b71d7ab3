"""What a user gets from `private_distill`: plausible columns, the target's story, clear errors."""

import numpy as np
import pandas as pd
import pytest

import maskshap
from maskshap import InputError
from maskshap.maskings.private.noise import SeededNoise
from maskshap.maskings.private.release import synthesise
from maskshap.maskings.private_distill import private_input, release_privately
from tests.private.twin import made_up

N = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="module")
def clinic():
    rng = np.random.default_rng(0)
    sex = rng.choice(["F", "M"], N)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 80, N),
            "sex": sex,
            "pregnant": (sex == "F") & (rng.random(N) < 0.4),
            "cost": np.where(rng.random(N) < 0.8, 0, rng.lognormal(7, 0.7, N).round(2)),
            "icd": rng.choice([250, 401, 428, 486, 820], N),
            "seen": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(365, size=N), "D"),
            "weight": np.where(rng.random(N) < 0.2, np.nan, rng.normal(75, 10, N).round(1)),
        }
    )


@pytest.fixture(scope="module")
def new(clinic):
    return made_up(clinic)


def test_it_has_the_same_columns_and_about_as_many_rows(clinic, new):
    assert list(new) == list(clinic)
    assert abs(len(new) - N) < 100


def test_numbers_keep_their_decimals_and_roughly_their_range(new):
    assert new["age"].dtype == np.int64
    assert new["age"].between(16, 90).all()
    assert new["weight"].dropna().equals(new["weight"].dropna().round(1))
    assert new["weight"].dropna().ne(new["weight"].dropna().round()).mean() > 0.8
    assert new["weight"].mean() == pytest.approx(75, abs=1)
    assert new["weight"].std() == pytest.approx(10, abs=1.5)


def test_a_column_that_is_mostly_zero_keeps_its_zeros_and_its_tail(new):
    assert new["cost"].eq(0).mean() == pytest.approx(0.8, abs=0.04)
    assert new["cost"][new["cost"] > 0].median() == pytest.approx(np.exp(7), rel=0.25)


def test_a_whole_number_with_few_values_takes_only_those(new):
    assert {*new["icd"]} == {250, 401, 428, 486, 820}


def test_dates_stay_whole_days_of_about_their_year(new):
    assert new["seen"].between("2020-12-01", "2022-02-01").all()
    assert new["seen"].dt.normalize().equals(new["seen"])


def test_missing_values_appear_where_they_were_and_nowhere_else(new):
    shares = new.isna().mean()
    assert shares["weight"] == pytest.approx(0.2, abs=0.04)
    assert not shares.drop("weight").any()


def test_a_combination_that_never_occurs_is_not_made_up(new):
    assert new["pregnant"].mean() == pytest.approx(0.2, abs=0.04)
    assert not (new["pregnant"] & new["sex"].eq("M")).any()


@pytest.mark.parametrize(("centre", "spread"), [(0, 1), (-5e6, 1e5), (3e-9, 1e-9), (1e9, 1e4)])
def test_numbers_of_any_size_are_found(rng, centre, spread):
    x = made_up(pd.DataFrame({"x": rng.normal(centre, spread, N)}))["x"]
    assert x.mean() == pytest.approx(centre, abs=0.1 * spread)
    assert x.std() == pytest.approx(spread, rel=0.1)


def test_a_numeric_target_keeps_its_slopes(rng):
    frame = pd.DataFrame(rng.normal(size=(N, 3)), columns=[*"abc"])
    frame["y"] = 3 * frame["a"] - frame["b"] + rng.normal(size=N)
    new = made_up(frame, target="y")
    slopes = np.linalg.lstsq(new[[*"abc"]].assign(one=1), new["y"])[0]
    assert slopes == pytest.approx([3, -1, 0, 0], abs=0.25)


def test_columns_that_repeat_each_other_do_not_derail_the_teacher(rng):
    x = rng.normal(size=N)
    frame = pd.DataFrame({name: x + rng.normal(0, 0.1, N) for name in "abcdef"})
    new = made_up(frame.assign(y=x + rng.normal(0, 0.3, N)), epsilon=1, target="y")
    assert new["y"].corr(new[[*"abcdef"]].mean(axis=1)) > 0.85


def test_an_interaction_with_no_main_effect_is_kept(rng):
    frame = pd.DataFrame(rng.choice(["no", "yes"], (N, 3)), columns=[*"abc"])
    new = made_up(frame.assign(y=frame["a"] == frame["b"]), target="y")
    assert (new["y"] == (new["a"] == new["b"])).mean() > 0.95


@pytest.mark.parametrize("classes", [3, 20])
def test_a_target_may_have_any_number_of_classes(rng, classes):
    x = rng.random(N)
    frame = pd.DataFrame({"x": x, "y": [f"c{int(each * classes):02}" for each in x]})
    new = made_up(frame, target="y")
    assert new["y"].nunique() == classes
    assert new["y"].str[1:].astype(int).corr(new["x"]) > 0.9


def test_a_target_keeps_its_missing_values(rng):
    x = rng.normal(size=N)
    new = made_up(pd.DataFrame({"x": x, "y": np.where(np.arange(N) % 4, x, np.nan)}), target="y")
    assert new["y"].isna().mean() == pytest.approx(0.25, abs=0.04)
    assert new["y"].corr(new["x"]) > 0.9


def test_rare_labels_are_pooled_and_never_shown():
    jobs = ["clerk"] * 2000 + ["nurse"] * 1500 + [f"job {i // 5}" for i in range(500)]
    shares = made_up(pd.DataFrame({"job": jobs}))["job"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx(
        {"clerk": 0.5, "nurse": 0.375, "other": 0.125}, abs=0.02
    )


def test_the_notes_say_what_the_noise_hid():
    rare = ["no"] * (N - 1) + ["yes"]
    frame = pd.DataFrame({"ill": rare, "town": [f"t{i % 999}" for i in range(N)], "x": np.nan})
    rng = np.random.default_rng(0)
    notes = synthesise(private_input(frame), SeededNoise(rng), rng, epsilon=1, delta=1e-6).notes
    assert notes == (
        'Only one value showed through the noise, so every row has it, in "ill", "town".',
        'Labels too rare to show through the noise are pooled as "other" in "town".',
        'No value showed through the noise, so all are missing, in "x".',
    )


def test_identifiers_and_the_person_are_left_out(rng):
    frame = pd.DataFrame({"patient_id": np.arange(N) // 4 * 7, "x": rng.normal(size=N)})
    release = release_privately(private_input(frame), epsilon=4)
    assert release.table.names == ["x"]
    assert (release.guarantee.unit, release.guarantee.cap) == ("person", 4)
    assert len(release.table) == pytest.approx(N, rel=0.1)


def test_a_sensitive_column_is_made_up_with_the_rest(rng):
    frame = pd.DataFrame({"x": rng.normal(size=N), "pay": rng.normal(size=N)})
    assert not made_up(frame, sensitive="pay")["pay"].isin(frame["pay"]).any()


def test_keeping_a_column_is_refused(clinic):
    with pytest.raises(InputError, match='cannot keep "age"'):
        made_up(clinic, keep="age")


@pytest.mark.parametrize("rows", [1, 7, 60_000])
def test_it_makes_as_many_rows_as_are_asked_for(clinic, rows):
    assert len(made_up(clinic[["age", "sex"]], rows=rows, target="sex")) == rows


@pytest.mark.parametrize("rows", [1, 2, 30, 300])
@pytest.mark.parametrize("target", ["age", "sex"])
def test_no_table_is_too_small_to_get_an_answer(clinic, rows, target):
    for seed, epsilon in enumerate([0.01, 1, 30]):
        new = made_up(clinic[:rows], epsilon=epsilon, seed=seed, target=target, rows=5)
        assert new.shape == (5, 7)


def test_a_small_table_is_refused_on_request_by_its_noisy_count(clinic):
    with pytest.raises(InputError, match=r"noisy count.*study") as refusal:
        release_privately(private_input(clinic[:100]), epsilon=1, refuse_small=True)
    assert refusal.value.code == "too-small-for-privacy"


@pytest.mark.parametrize("rows", [0, 1, 500])
def test_an_array_gives_an_array_within_its_bounds(rng, rows):
    domain = {0: (0, 1), 1: (0, 1)}
    new = maskshap.private_distill(rng.random((rows, 2)) * 2, epsilon=2, domain=domain, rows=50)
    assert new.shape == (50, 2)
    assert not ((new < 0) | (new > 1)).any()


def test_two_releases_differ_and_no_seed_is_taken(clinic):
    first, second = (maskshap.private_distill(clinic[["age"]], epsilon=1, rows=50) for _ in "ab")
    assert not first.equals(second)
    with pytest.raises(TypeError):
        maskshap.private_distill(clinic, epsilon=1, rng=0)


@pytest.mark.peers
def test_a_polars_frame_gives_one_whose_dtype_lists_no_rare_label():
    import polars as pl

    jobs = pl.Series(["clerk"] * 2000 + ["archbishop"], dtype=pl.Enum(["archbishop", "clerk"]))
    new = maskshap.private_distill(pl.DataFrame({"job": jobs}), epsilon=1)
    assert isinstance(new, pl.DataFrame)
    assert "archbishop" not in repr(new.schema)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"epsilon": 0}, "epsilon = 0"),
        ({"epsilon": np.inf}, "epsilon = inf"),
        ({"epsilon": 1e4}, "0.01 to 1000"),
        ({"epsilon": 1, "delta": 0}, "delta = 0"),
        ({"epsilon": 1, "delta": 0.5}, "1e-10 to 0.01"),
        ({"epsilon": 1, "rows": 0}, "rows = 0"),
        ({"epsilon": 1, "rows": 10**12}, "too large"),
        ({"epsilon": 1, "target": "agee"}, 'Did you mean "age"'),
    ],
)
def test_a_bad_argument_is_named(clinic, options, words):
    with pytest.raises(InputError, match=words):
        maskshap.private_distill(clinic[["age"]], **options)
