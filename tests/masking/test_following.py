"""A column that a category settles agrees with the released label, and gives nobody away."""

import numpy as np
import pandas as pd
import pytest

from tests.masking.people import GROUPING, classes, mask, people, released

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
