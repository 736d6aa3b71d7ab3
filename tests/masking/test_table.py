"""Masking a whole frame: roles, kinds, values that make sense, and gaps."""

import numpy as np
import pandas as pd
import pytest

import maskshap
from maskshap import InputError
from tests.masking.people import GROUPING, PAIRS, classes, mask, people


@pytest.mark.parametrize("setting", GROUPING + PAIRS)
def test_every_column_is_masked_and_keeps_its_type_range_and_decimals(setting):
    frame = people()
    masked = mask(frame, setting)
    assert masked.index.equals(frame.index)
    assert masked.dtypes.equals(frame.dtypes)
    assert (masked != frame).any().all()
    for table in (frame, masked):
        table["seen"] = pd.to_datetime(table["seen"], format="%d.%m.%Y")
    for name in ("age", "children", "bmi", "height", "born", "seen"):
        assert masked[name].between(frame[name].min(), frame[name].max()).all(), name
    assert masked["born"].equals(masked["born"].dt.normalize())
    assert all(len(str(value).partition(".")[2]) == 1 for value in masked["bmi"])
    assert all(len(str(value).partition(".")[2]) <= 2 for value in masked["height"].to_numpy())
    assert set(masked["town"]) <= set(frame["town"])
    assert classes(masked).size().min() >= (4 if setting in GROUPING else 1)
    pd.testing.assert_frame_equal(mask(people(), setting).iloc[:, :-1], masked.iloc[:, :-1])


def test_roles_say_what_is_masked_untouched_and_left_out():
    frame = people().assign(name=[f"P {n}" for n in range(80)], who=np.arange(80) // 2)
    roles = {"target": ["bmi"], "sensitive": ["town"], "keep": ["age"], "drop": ["born"]}
    masked = mask(frame, "mdav:3", roles | {"person": ["who"]})
    assert list(masked) == ["age", "children", "bmi", "height", "town", "grade", "smokes", "seen"]
    pd.testing.assert_frame_equal(masked[["age", "town"]], frame[["age", "town"]])
    assert classes(masked, "age", "town").size().min() >= 3


@pytest.mark.parametrize(
    ("setting", "function"),
    [
        ("mdav:3", lambda X: maskshap.mdav(X, 3)),
        ("mondrian:3", lambda X: maskshap.mondrian(X, 3)),
        ("restored-mdav:3", lambda X: maskshap.restore_covariance(maskshap.mdav(X, 3), X)),
        ("gaussian:1", lambda X: maskshap.gaussian_noise(X, variance_ratio=1, rng=0)),
        ("pca:1", lambda X: maskshap.pca(X, 1)),
    ],
)
def test_the_exact_masking_is_the_function_bit_for_bit(setting, function):
    frame = people()[["age", "bmi"]].assign(wait=[3.5, 1, 2, 6] * 20)
    masked = mask(frame, setting, plausible=False)
    pd.testing.assert_frame_equal(masked, function(frame), check_exact=True)


@pytest.mark.parametrize(
    ("setting", "roles", "code", "words"),
    [
        (
            "laplace:2",
            {},
            "cannot-take",
            r'category: "town", "grade". Use the pair laplace:2\+pram',
        ),
        ("rank-swap:9", {}, "cannot-take", r'category: "town". Use the pair rank-swap:9\+pram'),
        ("pram:0.9", {}, "cannot-take", r'"age", .* Use the pair gaussian:0.5\+pram:0.9'),
        ("mdav:3", {"target": ["name"]}, "free-text", '"name"'),
        ("distill:3", {}, "needs-target", "Name a target"),
        ("mdav:3", {"keep": list(people())}, "nothing-to-mask", "Keep or drop fewer"),
        ("mdav:81", {}, "bad-input", "at least 81 rows"),
    ],
)
def test_what_cannot_be_masked_is_refused_with_its_cure(setting, roles, code, words):
    with pytest.raises(InputError, match=words) as refusal:
        mask(people().assign(name=[f"P {n}" for n in range(80)]), setting, roles)
    assert refusal.value.code == code


def test_noise_piles_nothing_on_an_extreme():
    pay = np.random.default_rng(1).uniform(10, 20, 2000)
    masked = mask(pd.DataFrame({"pay": pay}), "gaussian:1")["pay"]
    assert pay.min() < masked.min() < masked.max() < pay.max()
    assert masked.is_unique


def test_noise_piles_no_whole_numbers_on_an_extreme_that_a_few_share():
    frame = pd.DataFrame({"age": np.arange(4000) % 80 + 2})
    counts = mask(frame, "gaussian:1")["age"].value_counts()
    assert max(counts[2], counts[81]) < 75  # each age has 50 rows, and clipping would give 450


def test_a_value_past_the_range_is_mirrored_at_its_end():
    frame = pd.DataFrame({"pay": np.random.default_rng(1).uniform(10, 20, 500)})
    bare, sensible = (mask(frame, "gaussian:0.3", plausible=p)["pay"] for p in (False, True))
    low, high = frame["pay"].agg(["min", "max"])
    expected = bare.mask(bare > high, 2 * high - bare).mask(bare < low, 2 * low - bare)
    assert (bare != expected).sum() > 20
    np.testing.assert_allclose(sensible, expected)


def test_the_zeros_go_to_the_rows_that_noise_left_lowest():
    frame = pd.DataFrame({"gain": np.where(np.arange(1000) % 10, 0, np.arange(1000.0))})
    bare, sensible = (mask(frame, "gaussian:1", plausible=p)["gain"] for p in (False, True))
    assert (sensible == 0).equals(bare.rank() <= 901)


@pytest.mark.parametrize("setting", ["mdav:4", "gaussian:1"])
def test_a_column_keeps_its_steps(setting):
    n = np.random.default_rng(2).integers(1, 10, (5, 60))
    monday = pd.Timestamp("2024-01-01")
    frame = pd.DataFrame(
        {
            "stars": n[0] / 2,
            "pay": n[1] * 1000,
            "answer": np.where(n[2] > 4, 1, 9),
            "week": monday + pd.to_timedelta(n[3] * 7, unit="D"),
            "slot": monday + pd.to_timedelta(n[4] * 15, unit="min"),
        }
    )
    masked = mask(frame, setting)
    assert (masked != frame).any(axis=None)
    assert masked.isin(frame.to_dict("list")).all(axis=None)  # every step in range occurs


def test_one_large_value_is_no_step_to_round_to():
    frame = pd.DataFrame({"gain": [0] * 29 + [60_000]})
    assert set(mask(frame, "mdav:2")["gain"]) == {0, 30_000}


def with_gaps(share):
    frame = people().astype({"age": "UInt8", "children": float, "smokes": "boolean"})
    return frame.mask(np.random.default_rng(3).random(frame.shape) < share)


@pytest.mark.parametrize("setting", GROUPING)
def test_gaps_that_k_rows_share_stay_exactly_and_split_no_class(setting):
    frame = people().assign(wait=[np.nan, np.nan, 3, 8, 20] * 16)
    frame.iloc[::7, frame.columns.get_loc("town")] = None
    masked = mask(frame, setting)
    pd.testing.assert_frame_equal(masked.isna(), frame.isna())
    assert classes(masked).size().min() >= 4


@pytest.mark.parametrize("setting", GROUPING[:3])
@pytest.mark.parametrize("share", [0.002, 0.1])
def test_scattered_missing_values_single_nobody_out(setting, share):
    frame = with_gaps(share)
    masked = mask(frame, setting)
    assert masked.dtypes.equals(frame.dtypes)
    assert frame.isna().any(axis=None)
    assert classes(masked).size().min() >= 4
    in_class = frame.notna().groupby(classes(masked).ngroup().to_numpy())
    enough = (in_class.transform("sum") >= 4) & (in_class.transform("mean") > 0.5)
    pd.testing.assert_frame_equal(masked.notna(), enough)


def test_a_few_missing_values_do_not_empty_large_groups():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 10))).mask(rng.random((300, 10)) < 0.05)
    assert mask(frame, "mdav:20").isna().mean(axis=None) <= frame.isna().mean(axis=None)


def test_a_group_takes_the_centre_of_its_known_values_if_five_people_have_one():
    frame = pd.DataFrame({"age": [30, 32] * 3, "wait": [1, 2, 3, 4, 10, np.nan]})
    frame["town"] = [*"abbac", None]
    frame["pay"] = [10, 20, 30, 45, np.nan, np.nan]
    row = mask(frame, "mdav:6", {"categorical": ["town"]}).iloc[5]
    assert (row["wait"], row["town"], np.isnan(row["pay"])) == (4, "a", True)


@pytest.mark.parametrize("setting", PAIRS)
def test_other_maskings_leave_every_gap_where_it_is(setting):
    frame = with_gaps(0.2)
    pd.testing.assert_frame_equal(mask(frame, setting).isna(), frame.isna())


def test_a_group_takes_the_mean_of_values_that_people_have():
    frame = pd.DataFrame({"age": [20, 22, 24, 26], "wait": [10, np.nan, 30, np.nan]})
    expected = pd.DataFrame({"age": [22, 24, 22, 24], "wait": [20, np.nan, 20, np.nan]})
    pd.testing.assert_frame_equal(mask(frame, "mdav:2"), expected)


@pytest.mark.parametrize("setting", ["gaussian:0.01", "laplace:0.01"])
def test_gaps_do_not_weaken_the_noise(setting):
    wait = pd.Series(np.random.default_rng(1).normal(size=20_000)).where(np.arange(20_000) < 2000)
    noise = mask(wait.to_frame("wait"), setting)["wait"] - wait
    assert noise.var() / wait.var() == pytest.approx(0.01, rel=0.2)  # four standard errors


@pytest.mark.parametrize("setting", ["mdav:4", "laplace-scale:9+pram:0.5"])
def test_constant_and_empty_columns_come_back_as_they_are(setting):
    frame = people().assign(year=2024, land="AT", nothing=np.nan)
    fixed = ["year", "land", "nothing"]
    pd.testing.assert_frame_equal(mask(frame, setting)[fixed], frame[fixed])


def test_a_gap_in_a_constant_column_singles_nobody_out():
    masked = mask(people().assign(year=[np.nan] + [2024.0] * 79), "mdav:4")
    assert classes(masked).size().min() >= 4


@pytest.mark.parametrize("setting", ["mdav:4", "restored-mdav:4"])
def test_blocks_keep_k_with_categories_too(setting):
    masked = mask(people(), setting, block_size=16)
    assert 4 <= classes(masked).size().min() <= classes(masked).size().max() < 8
    assert not masked.equals(mask(people(), setting))
