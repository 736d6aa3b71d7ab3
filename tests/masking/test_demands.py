"""Groups are merged until they hold k people, and are l-diverse and t-close."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import wasserstein_distance

import maskshap
from maskshap import InputError
from maskshap.lessons import clinic
from maskshap.maskings import merging
from tests.masking.people import GROUPING, classes, mask, people, released

SENSITIVE = {"sensitive": ["illness", "pay"]}


def patients():
    """The secrets go with age, so that similar rows tend to share them."""
    frame = people()[["age", "bmi", "town"]].reset_index(drop=True)
    return frame.assign(illness=np.where(frame["age"] > 60, "gout", "none"), pay=frame["age"] // 9)


@pytest.mark.parametrize("setting", GROUPING)
def test_every_class_has_l_values_of_each_secret(setting):
    def fewest(**demands):
        masked = mask(patients(), setting, SENSITIVE, **demands)
        return classes(masked, "illness", "pay").nunique().min(axis=None)

    assert (fewest(), fewest(l=2)) == (1, 2)


@pytest.mark.parametrize("setting", GROUPING[:2])
@pytest.mark.parametrize("t", [0.3, 0.15, 0])
def test_every_class_is_within_t_of_the_table(setting, t):
    masked = mask(patients(), setting, SENSITIVE, t=t)
    place = masked["pay"].rank(method="dense") / (masked["pay"].nunique() - 1)
    ill = masked["illness"] == "gout"
    groups = classes(masked, "illness", "pay").groups.values()
    for rows in groups:
        assert abs(ill[rows].mean() - ill.mean()) <= t
        assert wasserstein_distance(place[rows], place) <= t
    assert len(groups) >= {0.3: 6, 0.15: 3, 0: 1}[t]  # it does not just merge them all


@pytest.mark.parametrize("setting", GROUPING[:2])
def test_demands_are_met_when_only_some_groups_are_in_view(setting, monkeypatch):
    monkeypatch.setattr(merging, "IN_VIEW", 4)
    masked = mask(patients(), setting, SENSITIVE, l=2)
    assert classes(masked, "illness", "pay").nunique().min(axis=None) == 2
    assert classes(masked, "illness", "pay").ngroups > 1


def test_a_gap_is_no_second_value():
    frame = pd.DataFrame({"age": [20, 22, 40, 42, 80, 82], "ill": ["a", None, *"abab"]})
    masked = mask(frame, "mdav:2", {"sensitive": ["ill"]}, l=2)
    assert masked["age"].tolist() == [31, 31, 31, 31, 81, 81]


def test_groups_that_meet_the_demands_are_left_alone():
    frame = patients().assign(who=[f"p{n}" for n in range(80)])
    demanding = mask(frame, "mdav:4", SENSITIVE | {"person": ["who"]}, l=1, t=1)
    pd.testing.assert_frame_equal(demanding, mask(patients(), "mdav:4", SENSITIVE))


@pytest.mark.parametrize("setting", ["mdav:5", "mondrian:5", "restored-mdav:5"])
def test_k_counts_people_who_each_have_similar_visits(setting):
    rng, who = np.random.default_rng(0), np.arange(750) // 5
    visits = pd.DataFrame(rng.normal(size=(150, 3))[who] + 0.05 * rng.normal(size=(750, 3)))

    def fewest(masked):
        return classes(masked.assign(who=who), "who")["who"].nunique().min()

    masked = mask(visits.assign(who=who), setting, {"person": ["who"]})
    assert (fewest(mask(visits, setting)), fewest(masked)) == (1, 5)
    # Five people are 25 rows, and merging should cost little more than groups of that size do.
    most = 1.5 * maskshap.information_loss(visits, mask(visits, setting.replace("5", "25")))
    assert maskshap.information_loss(visits, masked) < most


def test_rows_that_name_nobody_count_as_one_person():
    frame = pd.DataFrame({"age": [20, 22, 40, 42, 80, 82], "who": [None, None, *"abcd"]})
    masked = mask(frame, "mdav:2", {"person": ["who"]})
    assert masked["age"].tolist() == [31, 31, 31, 31, 81, 81]


@pytest.mark.parametrize(
    ("roles", "demands", "words"),
    [
        (SENSITIVE, {"l": 3}, 'at least 3 different values of "illness", but the table has 2'),
        ({"person": ["town"]}, {}, "k = 4 needs at least 4 people, but the table has 3"),
    ],
)
def test_a_demand_that_the_whole_table_fails_is_refused(roles, demands, words):
    with pytest.raises(InputError, match=words) as refusal:
        mask(patients(), "mdav:4", roles, **demands)
    assert refusal.value.code == "unreachable"


def fewest_illnesses(masked):
    return classes(masked, "illness", "pay")["illness"].nunique().min()


@pytest.mark.parametrize("setting", GROUPING)
def test_a_release_has_diverse_classes_unless_l_is_1(setting):
    roles = {"sensitive": ["illness"], "keep": ["pay"]}
    assert fewest_illnesses(released(patients(), setting, roles)) == 2
    assert fewest_illnesses(released(patients(), setting, roles, l=1)) == 1


@pytest.mark.parametrize("setting", GROUPING[:3])
def test_a_class_may_hold_only_what_nine_in_ten_have(setting):
    frame = patients().assign(illness=np.where(patients()["age"].rank() > 73, "gout", "none"))
    masked = released(frame, setting, {"sensitive": ["illness"], "keep": ["pay"]})
    held = set(classes(masked, "illness", "pay")["illness"].agg(frozenset))
    assert held == {frozenset(["none"]), frozenset(["none", "gout"])}


def test_a_group_takes_a_farther_row_in_place_of_a_near_one():
    frame = pd.DataFrame({"age": [20, 22, 26, 30, 34, 36], "ill": [*"aabaab"]})
    masked = mask(frame, "mdav:2", {"sensitive": ["ill"]}, safe=True)
    # 20 takes 26 and not 22, and 36 takes 34. That leaves 22 and 30, who join the nearer pair.
    assert masked["age"].tolist() == [24, 24, 24, 24, 35, 35]


@pytest.mark.parametrize("setting", GROUPING[:3])
def test_forming_diverse_groups_loses_less_than_merging_afterwards(setting):
    frame, roles = clinic(200).drop(columns="name"), {"sensitive": ["heart_disease"]}
    formed, merged = mask(frame, setting, roles, safe=True), mask(frame, setting, roles, l=2)
    assert maskshap.information_loss(frame, formed) < maskshap.information_loss(frame, merged)


@pytest.mark.parametrize("setting", ["mdav:2", "mondrian:2", "refined-mdav:2"])
def test_many_secrets_and_many_equal_rows_still_give_diverse_classes(setting):
    rng = np.random.default_rng(0)
    secrets = pd.DataFrame(rng.random((90, 4)) < 0.25, columns=[*"abcd"])
    frame = secrets.assign(age=rng.choice([30, 50, 70], 90), bmi=rng.choice([20, 30], 90))
    masked = mask(frame, setting, {"sensitive": [*"abcd"]}, safe=True)
    assert classes(masked, *"abcd").nunique().min(axis=None) == 2


@pytest.mark.parametrize("setting", GROUPING[:3])
def test_a_secret_that_says_yes_or_nothing_is_not_given_away(setting):
    frame = patients()[["age", "bmi"]].assign(hiv=np.where(patients()["age"] > 55, "yes", None))
    masked = released(frame, setting, {"sensitive": ["hiv"]})
    assert (classes(masked, "hiv")["hiv"].count() < classes(masked, "hiv").size()).all()
