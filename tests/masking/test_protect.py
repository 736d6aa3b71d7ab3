"""Rare labels are pooled and extremes are capped, and the output says so."""

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError
from maskshap.maskings.protect import protect
from maskshap.measures.loss import loss_of
from tests.masking.people import coded, released


def protected(column, roles=None, **others):
    found = protect(coded(pd.DataFrame({"x": column, **others}), roles))
    return found.table.to_frame()["x"], [c for c in found.changes if c.column == "x"]


@pytest.mark.parametrize("role", ["categorical", "sensitive", "keep", "target"])
def test_labels_that_four_people_hold_are_pooled_whatever_the_role(role):
    cells = ["flu"] * 5 + ["gout"] * 4 + ["Huntington", "Ann Lee, 0664 123456"]
    x, [change] = protected(cells, {role: ["x"]})
    assert x.tolist() == ["flu"] * 5 + ["other"] * 6
    assert change.for_steward == (
        '"x": 3 labels that fewer than 5 people hold went into "other", which has 6 rows.'
    )


def test_a_small_pool_takes_in_the_next_rarest_label_and_is_named_after_it():
    x, _ = protected(["cook"] * 9 + ["vet"] * 6 + ["Archbishop"])
    assert x.tolist() == ["cook"] * 9 + ["vet or other"] * 7


def test_the_pool_does_not_take_the_name_of_a_label():
    x, _ = protected(["Other"] * 9 + [*"abcde"])
    assert x.value_counts().to_dict() == {"Other": 9, "other (rare)": 5}


def test_a_dtype_lists_no_hidden_label():
    x, _ = protected(pd.Categorical(["cook"] * 9 + [*"abcde"], ["absent", "cook", *"abcde"]))
    assert x.cat.categories.tolist() == ["cook", "other"]


def test_a_rare_step_of_a_scale_takes_the_nearest_common_one():
    sizes = pd.CategoricalDtype(["S", "M", "L", "XL"], ordered=True)
    x, _ = protected(pd.Series(["S"] * 5 + ["L"] * 5 + ["XL"], dtype=sizes))
    assert x.tolist() == ["S"] * 5 + ["L"] * 6
    assert (x.cat.ordered, x.cat.categories.tolist()) == (True, ["S", "L"])
    x, _ = protected([250] * 9 + [333] + [401] * 9 + [820] * 9, {"sensitive": ["x"]})
    assert x.tolist() == [250] * 9 + [401] * 10 + [820] * 9


@pytest.mark.parametrize("cells", [[False] * 20 + [True] * 4, [0] * 20 + [1] * 4])
def test_a_column_that_became_constant_is_named(cells):
    x, [change] = protected(cells)
    assert x.tolist() == cells[:1] * 24
    assert change.became_constant
    assert "constant" in change.for_steward
    assert "constant" in change.for_analyst


def test_the_largest_gain_cannot_be_worked_out_from_the_known_cap():
    gains = [*range(100, 4100, 100), *[99_999] * 4, 2_345_678]
    x, [change] = protected(gains)
    assert x.tolist() == [500] * 5 + gains[5:-1] + [99_999]
    assert "top-coded at 99,999 (1 row, up to 2,345,678)" in change.for_steward
    assert not any(letter.isdigit() for letter in change.for_analyst)


@pytest.mark.parametrize(
    ("setting", "roles"), [("rank-swap:40", {}), ("mdav:5", {"sensitive": ["pay"]})]
)
def test_the_one_huge_salary_is_in_no_file(setting, roles):
    frame = pd.DataFrame({"age": np.arange(400) % 47 + 18, "pay": np.arange(400) * 7 + 30_000})
    frame.loc[0, "pay"] = 1_234_567
    assert released(frame, setting, roles)["pay"].max() == 30_000 + 7 * 396


def test_people_are_counted_and_not_rows():
    who = [0] * 6 + [*range(1, 15)]
    x, _ = protected([90] * 6 + [*range(21, 35)], {"person": ["who"]}, who=who)
    assert x.max() == 31
    x, _ = protected(["spy"] * 6 + ["cook"] * 9 + ["vet"] * 5, {"person": ["who"]}, who=who)
    assert set(x) == {"cook", "vet or other"}


def test_dates_are_capped_and_told_as_dates():
    days = pd.date_range("2024-01-01", periods=20).strftime("%d.%m.%Y").tolist()
    x, [change] = protected(days)
    assert x.tolist() == days[4:5] * 5 + days[5:15] + days[15:16] * 5
    assert "top-coded at 16.01.2024" in change.for_steward


@pytest.mark.parametrize("cells", [[1.5, 2.5, 7.0, 9.0], [*"aabb"]])
def test_a_column_in_which_four_people_have_a_value_is_emptied(cells):
    x, [change] = protected(cells + [None] * 9, {"sensitive": ["x"]}, age=np.arange(13) * 3 + 20)
    assert x.isna().all()
    assert "empty" in change.for_analyst


def test_a_table_without_rare_values_is_not_changed():
    frame = pd.DataFrame({"job": [*"ab"] * 10, "age": [30, 41, 52, 63] * 5})
    found = protect(coded(frame))
    assert found.changes == ()
    pd.testing.assert_frame_equal(found.table.to_frame(), frame)


def test_held_out_rows_get_the_protected_labels_and_keep_their_numbers():
    jobs = ["cook"] * 9 + [*"aabbc"] + ["cook", "c", "new", None]
    table = coded(pd.DataFrame({"job": jobs, "pay": np.arange(18) * 10}))
    rows = protect(table.take(np.arange(14))).relabelled(table.take(np.arange(14, 18))).to_frame()
    assert rows["job"].fillna("gap").tolist() == ["cook", "other", "other", "gap"]
    assert rows["pay"].tolist() == [140, 150, 160, 170]


def test_four_people_are_refused():
    with pytest.raises(InputError, match="4 people, so every value in it is rare"):
        protected([1.5, 2, 3, 4])


def test_a_pooled_label_loses_as_much_as_the_commonest_label_in_its_place():
    table = coded(pd.DataFrame({"job": ["cook"] * 8 + ["vet"] * 5 + [*"abcde"]}))
    assert loss_of(table, protect(table).table) == pytest.approx(100 * 5 / 10)


def test_a_rare_code_among_many_is_not_released_in_a_sensitive_column():
    codes = [*range(100, 900, 20)] * 6
    x, _ = protected([*codes, 333], {"sensitive": ["x"]})
    assert x.tolist() == [*codes, 340]


@pytest.mark.parametrize("ordered", [False, True])
def test_a_label_that_nobody_holds_is_neither_listed_nor_written(ordered):
    jobs = pd.Categorical(["cook", "vet"] * 30, ["Archbishop", "cook", "vet"], ordered=ordered)
    masked = released(pd.DataFrame({"job": jobs}), "pram:0.5")["job"]
    assert masked.cat.categories.tolist() == ["cook", "vet"]
