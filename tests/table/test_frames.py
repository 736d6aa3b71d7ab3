"""A frame of polars or Arrow is checked as one of pandas is, and comes back as it was given."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import maskshap
from maskshap import InputError
from maskshap.table import frames

pytestmark = pytest.mark.peers
NUMBERS = {"a": [0, 1, 4, 7], "b": [5.0, 3.0, 4.0, 0.0]}


@pytest.fixture(params=["polars", "arrow"])
def make(request):
    import polars as pl

    if request.param == "polars":
        return pl.DataFrame
    return lambda columns: pl.DataFrame(columns).to_arrow()


@pytest.fixture
def mixed(make):
    import polars as pl

    return make(
        {
            "id": [2**60 + 1, None, 3],
            "small": pl.Series([1, 2, 3], dtype=pl.Int8),
            "x": pl.Series([0.1, None, 2.5], dtype=pl.Float32),
            "yes": [True, None, False],
            "text": ["007", None, "b"],
            "plan": pl.Series(["b", "a", None], dtype=pl.Categorical),
            "size": pl.Series(["S", "L", "S"], dtype=pl.Enum(["S", "M", "L"])),
            "day": [dt.date(2024, 11, 5), None, dt.date(1950, 1, 1)],
            "at": pl.Series([dt.datetime(2024, 7, 1, 12)] * 3).dt.replace_time_zone("Europe/Paris"),
            "pay": [Decimal("1.50"), Decimal("2.25"), None],
        }
    )


def test_a_frame_goes_to_pandas_with_its_values(mixed):
    frame = frames.to_pandas(mixed)
    assert list(frame) == frames.column_names(mixed)
    assert int(frame["id"][0]) == 2**60 + 1
    assert (frame["small"].dtype, frame["x"].dtype) == (np.int8, np.float32)
    assert frame["size"].cat.categories.tolist() == ["S", "M", "L"]
    assert frame["at"][0] == pd.Timestamp("2024-07-01 10:00", tz="UTC")
    assert frame.isna().sum().tolist() == [1, 0, 1, 1, 1, 1, 0, 1, 0, 1]


def test_a_frame_comes_back_with_its_dtypes(mixed):
    back = frames.from_pandas(frames.to_pandas(mixed), like=mixed)
    assert back.schema == mixed.schema
    assert back.equals(mixed)


def test_no_value_is_changed_to_fit_a_dtype(mixed):
    changed = pd.DataFrame({"small": [1.5, 300.0], "size": ["XL", "S"], "new": [1, 2]})
    back = frames.to_pandas(frames.from_pandas(changed, like=mixed))
    assert back.to_dict("list") == changed.to_dict("list")


def test_a_masking_answers_in_the_kind_of_frame_that_it_was_given(make):
    masked = maskshap.mdav(make(NUMBERS), 2)
    assert masked.equals(make({"a": [0.5, 0.5, 5.5, 5.5], "b": [4.0, 4.0, 2.0, 2.0]}))


@pytest.mark.parametrize(
    "measure", [maskshap.disclosure_risk, maskshap.information_loss, maskshap.compare]
)
def test_columns_in_another_order_are_refused(make, measure):
    swapped = make({"b": NUMBERS["b"], "a": NUMBERS["a"]})
    for first in (make(NUMBERS), pd.DataFrame(NUMBERS)):
        with pytest.raises(InputError, match="in the same order"):
            measure(first, swapped)


def test_a_date_is_not_taken_for_a_number(make):
    with pytest.raises(InputError, match=r'has a date, .* column "day"'):
        maskshap.pca(make({"x": [1.0, 2.0], "day": [dt.date(2024, 11, 5)] * 2}), 1)


def test_a_lazy_frame_is_refused_with_its_cure():
    import polars as pl

    for function in (frames.to_pandas, lambda X: maskshap.mdav(X, 2)):
        with pytest.raises(InputError, match=r"X.collect\(\)"):
            function(pl.LazyFrame(NUMBERS))
