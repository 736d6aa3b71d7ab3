"""Dates in every form: found, counted in days since 1970, and written back in the same form."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from maskshap.table import dates
from maskshap.table.coding import decode, encode
from maskshap.table.describe import describe

DIGITS = [20191230, 20191231, 20200101, 20200102, 20200103]
BERLIN = ZoneInfo("Europe/Berlin")


def column_of(cells, name="x"):
    return describe(pd.DataFrame({name: cells}))[0]


def objects(*texts):
    return pd.Series([datetime.fromisoformat(text) for text in texts], dtype=object)


def mean_of(cells, name="x"):
    frame = pd.DataFrame({name: cells})
    columns = describe(frame)
    return decode(np.nanmean(encode(frame, columns), axis=0)[None], columns)[name][0]


@pytest.mark.parametrize(
    ("cells", "mean"),
    [
        (DIGITS, 20200101),
        ([*DIGITS, np.nan], 20200101.0),
        (pd.array([*DIGITS, None]), 20200101),
        ([*map(str, DIGITS)], "20200101"),
        ([20191231230000, 20200101000000, 20200101040000], 20200101010000),
        ([*range(201907, 201913), *range(202001, 202008)], 202001),
        (pd.array(["2019-12", "2020-02"], "period[M]"), pd.Period("2020-01")),
        (pd.array(["2020-01", "2020-03"], "period[M]"), pd.Period("2020-02")),
        (["2024-01-30", "2024-01-31 12:00:00"], "2024-01-30 18:00:00"),
        (["30.01.2024", "31.01.2024 12:00"], "30.01.2024 18:00"),
        (["01/30/2024 11:00 AM", "1/30/2024 3:00 PM"], "01/30/2024 01:00 PM"),
        (["2024-01-30T10:00:00.250Z", "2024-01-30T12:00:00Z"], "2024-01-30T11:00:00.000Z"),
        (["2024-01-30 10:00:00 UTC", "2024-01-30 12:00:00 UTC"], "2024-01-30 11:00:00 UTC"),
        (["2024-01-30 10:00:00-05", "2024-01-30 12:00:00-05"], "2024-01-30 11:00:00-05"),
        (["2024-01-30T10:00+0530", "2024-01-30T12:00+0530"], "2024-01-30T11:00+0530"),
        (["3 May 2024", "5 May 2024"], "04 May 2024"),
        ([date(1, 1, 1), date(1, 1, 3)], date(1, 1, 2)),
        ([date(9999, 12, 29), date(9999, 12, 31)], date(9999, 12, 30)),
    ],
)
def test_a_mean_of_dates_is_a_date_in_the_same_form(cells, mean):
    assert column_of(cells).kind == "date"
    assert mean_of(cells) == mean


CLOCK_CHANGE = [
    "2021-10-31 01:30:00+02:00",
    "2021-10-31 02:30:00+02:00",
    "2021-10-31 02:30:00+01:00",
]


def test_times_with_two_offsets_keep_their_distances_and_take_the_commoner_offset():
    assert mean_of(CLOCK_CHANGE) == "2021-10-31 02:30:00+02:00"
    assert str(mean_of(objects(*CLOCK_CHANGE))) == "2021-10-31 02:30:00+02:00"


@pytest.mark.parametrize("dtype", [object, None])
def test_times_of_a_named_zone_keep_its_winter_and_summer(dtype):
    cells = pd.Series([datetime(2021, month, 1, tzinfo=BERLIN) for month in (1, 7)], dtype=dtype)
    column = column_of(cells)
    found = dates.cells_of(dates.days(cells, column), column)
    assert [*map(str, found)] == ["2021-01-01 00:00:00+01:00", "2021-07-01 00:00:00+02:00"]


@pytest.mark.parametrize(
    "cells",
    [
        [20191230, 20191231],  # too few to be sure
        [20191230, 20196553, 20200145, 20204410],
        [201901, 201902, 201903, 201904],
        [20191230.5, 20191231.5, 20200101.5],
        ["2024-01-30", "soon"],
    ],
)
def test_what_only_resembles_dates_is_none(cells):
    assert column_of(cells).kind != "date"


def test_a_name_settles_a_few_digits():
    assert mean_of([20191231, 20200102], "VisitDate") == 20200101
    assert mean_of([201912, 202002], "month") == 202001


def test_digits_with_one_impossible_date_are_not_averaged_in_silence():
    column = column_of([*DIGITS, 20200230])
    assert (column.role, "20200230 is none" in column.doubt) == ("identifier", True)


@pytest.mark.parametrize(
    "cells",
    [
        ["02/01/1970", "*"],
        ["1970-01-02", None],
        ["2 Jan 1970", "later"],
        ["1970-01-02T01:00:00+01:00", ""],
        [19700102, np.nan],
        [date(1970, 1, 2), None],
        pd.to_datetime(["1970-01-02", None]),
    ],
)
def test_another_table_may_spell_the_column_in_any_way(cells):
    day_first = column_of(["13/01/1970", "14/01/1970"])
    np.testing.assert_array_equal(dates.days(pd.Series(cells), day_first), [1, np.nan])


def test_the_public_form_owes_nothing_to_the_records():
    forms = [
        dates.cells_of(np.array([1.0]), dates.in_public_form(column_of(cells)))[0]
        for cells in (CLOCK_CHANGE, ["13/01/1970"], ["2024-01-30"])
    ]
    assert forms == ["1970-01-02"] * 3
