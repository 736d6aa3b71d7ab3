import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError
from maskshap.table.coding import decode, encode
from maskshap.table.column import Roles
from maskshap.table.describe import decisions, describe, holds_classes

DISTINCT = [31, 7, 58, 12, 90, 44, 3, 76, 25, 69]
PEOPLE = [f"{first} {last}" for first in ("Ann", "Bo", "Cy", "Di") for last in "ABCDEFGHIJ"]


def column(name, values, **roles):
    return describe(pd.DataFrame({name: values}), Roles(**roles))[0]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("income", DISTINCT, "whole number"),
        ("year", range(1980, 2020), "whole number"),
        ("dose", [1, 2, 3, 4], "whole number"),
        ("lipid", DISTINCT, "whole number"),
        ("Number of rooms", DISTINCT, "whole number"),
        ("body mass index", DISTINCT, "whole number"),
        ("index", [0.5, 1.5, 2.25], "number"),
        ("has_id", [0, 1, 1], "whole number"),
        ("price", [Decimal("1.5"), Decimal(2), None], "number"),
        ("count", pd.Series([1, 5, None], dtype=object), "whole number"),
        ("stars", [1e22, 3e22, 7e23], "whole number"),
        ("x", [np.nan, np.nan], "number"),
        (3, [True, False], "category"),
        ("colour", ["red", "red", "blue", "green"], "category"),
        ("town", [*"abcabc"], "category"),
        ("town", ["New York", "San José"] * 3, "category"),
        ("phone", ["yes", "no"] * 3, "category"),
        ("grade", pd.Categorical([1, 2, 3]), "category"),
        ("zip", ["02134", "01002", "00501"], "category"),
        ("icd_code", [250.1, 333.4, 401.9], "category"),
        ("PostCode", [2134, 1002, 501], "category"),
        ("visit", ["05112024", "06112024"] * 2, "category"),
        ("day", pd.to_datetime(["2024-01-01", "2024-01-02"]), "date"),
        ("day", [datetime.date(2024, 1, 1), None], "date"),
        ("day", ["2024-01-01", "2024-02-29", None], "date"),
        ("day", ["05/11/2024", "25/12/2024"], "date"),
    ],
)
def test_a_column_that_is_masked_has_the_kind_that_its_name_and_values_show(name, values, kind):
    assert (column(name, values).kind, column(name, values).role) == (kind, "quasi-identifier")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", range(1, 11)),
        ("x", range(10)),
        ("ID", DISTINCT),
        ("patient_id", [7, 7, 3, 3, 9]),
        ("PassengerId", DISTINCT),
        ("Record No.", DISTINCT),
        ("Unnamed: 0", DISTINCT),
        ("uuid", [*"abc"]),
        ("x", [10**18 + n for n in range(5)]),
        ("town", [*"abc"]),
        ("Surname", ["Lee", "Kim", "Ray"] * 5),
        ("who", [f"{name}ee" for name in PEOPLE] * 5),
        ("contact", ["a@example.org", "b@example.org", "c@example.org"] * 5),
        ("remark", ["a long story " * 9, "another story " * 9, "a third one " * 9] * 5),
        ("day", ["2024-02-30", "2024-01-01", "2024-01-02"]),
    ],
)
def test_ids_names_and_free_text_are_identifiers_unless_named_categorical(name, values):
    assert column(name, values).role == "identifier"
    overruled = column(name, values, categorical=(name,))
    assert (overruled.kind, overruled.role) == ("category", "quasi-identifier")


def test_dates_that_read_two_ways_are_not_guessed():
    day = column("day", ["05/11/2024", "06/11/2024"] * 3)
    assert day.role == "identifier"
    assert "day first or month first" in decisions([day])[0]


@pytest.mark.parametrize(
    ("values", "classes"),
    [([0, 1] * 5, True), ([0, 1, 2] * 3, False), ([0.5, 1] * 9, False), (["a", "b"], True)],
)
def test_few_whole_numbers_and_any_labels_are_classes(values, classes):
    assert holds_classes(column("y", values), len(values)) == classes


def test_a_target_that_is_also_sensitive_is_released_as_it_is():
    assert column("y", [1, 2], target=("Y",), sensitive=("y",)).role == "sensitive"


@pytest.mark.parametrize("role", ["target", "keep", "sensitive", "categorical"])
def test_a_column_cannot_be_both_used_and_dropped(role):
    with pytest.raises(InputError, match=r'"y" is both .* and dropped'):
        column("y", [1, 2], drop=("y",), **{role: ("y",)})


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (pd.Series([3, 1], dtype="int8"), [3, 1]),
        (pd.Series([3, None], dtype="Int64"), [3, np.nan]),
        (pd.Series([0.5, None], dtype="float32"), [0.5, np.nan]),
        (pd.Series([0, 0, 7], dtype="Sparse[int]"), [0, 0, 7]),
        (pd.Series([True, False]), [1, 0]),
        (pd.Series([True, None, False], dtype="boolean"), [1, np.nan, 0]),
        (pd.Series(["m", np.nan, "f", "f"]), [1, np.nan, 0, 0]),
        (pd.Series(pd.Categorical(["lo", "hi"], ["lo", "mid", "hi"], ordered=True)), [0, 2]),
        (pd.Series(["31.12.1969", "02.01.1970", np.nan]), [-1, 1, np.nan]),
        (pd.Series([datetime.date(1970, 1, 5)]), [4]),
        (pd.Series([datetime.datetime(1970, 1, 5)], dtype=object), [4]),
        (pd.Series(pd.to_datetime(["1970-01-02 12:00", None])), [1.5, np.nan]),
        (pd.Series(pd.to_datetime(["1970-01-02 06:00"]).tz_localize("Etc/GMT-1")), [1.25]),
    ],
)
def test_a_column_comes_back_from_its_numbers_as_it_was(cells, numbers):
    frame = cells.to_frame("x")
    columns = describe(frame)
    X = encode(frame, columns)
    np.testing.assert_array_equal(X[:, 0], numbers)
    pd.testing.assert_frame_equal(decode(X, columns), frame)


@pytest.mark.parametrize(
    "cells",
    [
        [Decimal("2.50"), None, Decimal("0.75")],
        [Decimal(40), Decimal(10**15)],
        [46, None, 3],
        [datetime.date(2024, 2, 29)],
    ],
)
def test_python_objects_come_back_in_their_own_type(cells):
    frame = pd.DataFrame({"x": pd.Series(cells, dtype=object)})
    columns = describe(frame)
    assert repr(decode(encode(frame, columns), columns)["x"].tolist()) == repr(cells)


@pytest.mark.peers
def test_arrow_decimals_are_numbers_and_keep_their_dtype_if_it_holds_the_result():
    import pyarrow as pa

    dtype = pd.ArrowDtype(pa.decimal128(5, 2))
    frame = pd.DataFrame({"x": pd.Series([Decimal("2.50"), None, Decimal("7")], dtype=dtype)})
    columns = describe(frame)
    np.testing.assert_array_equal(encode(frame, columns)[:, 0], [2.5, np.nan, 7])
    pd.testing.assert_frame_equal(decode(encode(frame, columns), columns), frame)
    assert decode(np.array([[0.125]]), columns)["x"].tolist() == [Decimal("0.125")]


def test_durations_are_left_out_with_their_cure():
    waits = column("wait", pd.to_timedelta(DISTINCT, unit="min"))
    assert waits.role == "identifier"
    assert decisions([waits]) == ['"wait" holds durations. Give them as numbers, such as minutes.']


def test_integers_become_floats_rather_than_lose_a_fraction_or_wrap_around():
    columns = describe(pd.DataFrame({"x": pd.Series([1, 5], dtype="uint8")}))
    for value in (0.5, -1, 300):
        assert decode(np.array([[value]], float), columns)["x"].tolist() == [value]


def test_labels_that_a_column_does_not_list_stay_apart():
    columns = describe(pd.DataFrame({"x": [*"abab"]}))
    assert encode(pd.DataFrame({"x": [*"zbyz"]}), columns).ravel().tolist() == [2, 1, 3, 2]
