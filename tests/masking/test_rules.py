"""A safe masking keeps the rules of the table. The laws are in tests/laws/subjects/mending.py."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from maskshap.conformance.law import Broken, Case
from maskshap.maskings import rules
from tests.laws.subjects.mending import SECRETS, hospital, mending
from tests.masking.people import GROUPING, classes, coded, mask, people, released

TOWNS = {"1010": "Wien", "1020": "Wien", "8010": "Graz", "3011": "Bern", "3012": "Bern"}
HEIGHTS = {"Wien": 171, "Graz": 353, "Bern": 540}


def residents():
    frame = people()[["age", "bmi", "height", "children"]].reset_index(drop=True)
    frame["zip"] = np.random.default_rng(0).choice(list(TOWNS), len(frame))
    frame["town"] = frame["zip"].map(TOWNS)
    return frame.assign(metres=frame["town"].map(HEIGHTS))


@pytest.mark.parametrize("setting", GROUPING)
def test_the_postcode_settles_the_town_and_its_height(setting):
    masked = released(residents(), setting)
    assert masked["town"].tolist() == masked["zip"].map(TOWNS).tolist()
    assert masked["metres"].tolist() == masked["town"].map(HEIGHTS).tolist()
    assert classes(masked).size().min() >= 4


def test_gaps_neither_hide_the_rule_nor_get_a_value():
    frame = residents().drop(columns="zip")
    frame.loc[::8, "metres"], frame.loc[1::8, "town"] = np.nan, None
    masked = released(frame, "mdav:5")
    pd.testing.assert_frame_equal(masked.isna(), frame.isna())
    assert masked["metres"].dropna().size > masked.dropna()["metres"].size
    assert masked.dropna()["metres"].tolist() == masked.dropna()["town"].map(HEIGHTS).tolist()


def test_two_labels_with_an_exception_make_no_rule():
    frame = residents().drop(columns="zip")
    frame["metres"] += frame.groupby("town").cumcount() * (frame["town"] != "Wien")
    masked = released(frame, "gaussian:1+pram:0.9")
    assert (masked.loc[masked["town"] == "Wien", "metres"] != HEIGHTS["Wien"]).any()


def test_a_value_that_fewer_than_five_people_hold_is_not_given_back():
    who = np.arange(72) // 6
    frame = pd.DataFrame({"flat": pd.Categorical(who), "rent": 500 + 7 * who**2 + who % 2 / 10})
    masked = mask(
        frame.assign(who=who), "mdav:2", {"person": ["who"], "categorical": ["flat"]}, safe=True
    )
    own = masked["flat"].astype(int).map(dict(zip(who, frame["rent"], strict=True)))
    assert (masked["rent"] != own).all()


def test_the_laws_of_mending_fail_without_it():
    frame = hospital(0, visits=True, gaps=False)
    broken = set()
    for setting in ("mdav:3", "gaussian:1+pram:0.6"):
        roles = {"sensitive": SECRETS, "drop": ["who"]}
        masked = mask(frame, setting, roles, plausible=False)
        ngroup = classes(masked, *SECRETS).ngroup()
        bare = SimpleNamespace(original=frame, protected=frame, masked=masked, classes=ngroup)
        case = Case({"setting": setting})
        for law in (law for law in mending.laws if law.applies(case)):
            try:
                law.check(case, bare)
            except Broken:
                broken.add(law.id)
    assert broken == {law.id for law in mending.laws}


def amounts(rows=120):
    return pd.DataFrame(np.random.default_rng(1).integers(0, 300, (rows, 3)), columns=[*"abc"])


@pytest.mark.parametrize("setting", ["mdav:5", "gaussian:2", "pca:2"])
def test_subtotals_differences_and_percentages_are_worked_out_again(setting):
    frame = amounts().eval("gross = a + b").eval("net = gross - c")
    frame["yes"] = frame["a"] * 7 % 101
    masked = released(frame.eval("no = 100 - yes"), setting)
    assert masked.eval("gross == a + b and net == gross - c and yes + no == 100").all()


def test_a_total_of_float32_cents_is_found():
    frame = (amounts().eval("total = a + b") / 100).astype("float32")
    masked = released(frame, "gaussian:1")
    np.testing.assert_allclose(masked["total"], masked["a"] + masked["b"], atol=1e-6)


def test_one_exception_makes_no_total_and_no_order():
    frame = amounts().eval("total = a + b")
    frame.loc[frame["a"].sub(150).abs().idxmin(), "total"] = 100
    masked = released(frame, "gaussian:1")
    assert masked.eval("total != a + b").mean() > 0.9
    assert masked.eval("total < a").any()


def test_capping_keeps_an_order_although_the_latest_stays_have_not_ended():
    start = pd.Series(pd.date_range("2024-01-01", periods=120))
    frame = pd.DataFrame(
        {"in": start, "out": (start + pd.Timedelta(days=1)).where(start.index < 100)}
    )
    masked = released(frame, "gaussian:1")
    assert not (masked["in"] >= masked["out"]).any()


def test_rules_that_pull_against_each_other_are_met_by_the_nearest_possible_row(monkeypatch):
    monkeypatch.setattr(rules, "PASSES", 0)
    table = coded(amounts().eval("total = a + b"))
    rows = np.array([[10, 20, 5, 30], [200, 100, 6, 300], [190, 110, 7, 5], [np.nan, 1, 2, 3]])
    expected = rows.copy()
    expected[2] = [200, 100, 7, 300]
    np.testing.assert_array_equal(rules.TableRules.of(table).mended(rows), expected)


def test_a_few_rows_that_land_on_a_record_are_replaced_but_a_weak_masking_is_not_hidden():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 9, (200, 4)), columns=[*"abcd"])

    def copies(masked):
        return len(masked.drop_duplicates(keep=False).merge(frame.drop_duplicates()))

    assert copies(mask(frame, "gaussian:1")) > 0
    assert copies(released(frame, "gaussian:1")) == 0
    assert copies(released(frame, "gaussian:0.001")) > 150


@pytest.fixture
def adult(data_file):
    names = "age workclass fnlwgt education education_num marital occupation relationship race sex"
    names += " gain loss hours country income"
    return pd.read_csv(
        data_file("adult-train.csv"), names=names.split(), skipinitialspace=True, nrows=4500
    )


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["mdav:5", "distill:5", "gaussian:1+pram:0.7"])
def test_adult_has_no_impossible_row(adult, setting):
    frame = adult.head(1500)
    masked = released(frame, setting, {"target": ["income"]})
    assert masked.query("relationship == 'Husband' and sex == 'Female'").empty
    named = masked[~masked["education"].str.contains("other")]
    years = dict(zip(frame["education"], frame["education_num"].clip(lower=2), strict=True))
    assert named["education_num"].tolist() == named["education"].map(years).tolist()
    assert abs((masked["gain"] == 0).sum() - (frame["gain"] == 0).sum()) <= 9  # the largest class


@pytest.mark.slow
@pytest.mark.peers
def test_distilled_adult_keeps_its_labels_shares_and_its_calibration(adult):
    from lightgbm import LGBMClassifier

    frame, unseen = adult.head(1500), adult.tail(3000)
    new = released(frame, "distill:5", {"target": ["income"]})
    for name in ("marital", "relationship", "sex", "country"):
        before, after = (t[name].value_counts(normalize=True) for t in (frame, new))
        assert (after - before).abs().max() < 0.02
    assert "other" in set(new["country"])

    def loss(train):
        X = pd.get_dummies(train.drop(columns="income"))
        model = LGBMClassifier(verbose=-1, n_jobs=1).fit(X.to_numpy(float), train["income"])
        test = pd.get_dummies(unseen).reindex(columns=X.columns, fill_value=0)
        return log_loss(unseen["income"], model.predict_proba(test.to_numpy(float)))

    assert loss(new) < loss(frame) + 0.04  # each row's likeliest class gave 0.24 more
