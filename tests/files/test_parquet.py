import sys
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest

from maskshap import InputError, read_table
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.files.write import check_output, write_frame


@pytest.fixture
def stored(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet

    grades = pa.DictionaryArray.from_arrays([1, 0, 1], ["low", "high"], ordered=True)
    columns = {
        "id": pa.array([10**18 + 1, 10**18 + 2, None]),
        "age": pa.array([30, 41, None], pa.int8()),
        "bmi": pa.array([0.1, 1.234, 20], pa.float32()),
        "fee": pa.array([Decimal("1.50"), Decimal("2.25"), None]),
        "zip": pa.array(["02134", "10115", None]).dictionary_encode(),
        "born": pa.array([date(1990, 5, 1), None, date(2001, 1, 2)]),
        "seen": pa.array([datetime(2024, 1, 31, 9, 30), None, None], pa.timestamp("ms", "UTC")),
        "grade": grades,
        "ill": pa.array([True, False, None]),
    }
    pyarrow.parquet.write_table(pa.table(columns), path := tmp_path / "in.parquet")
    return path


@pytest.mark.peers
def test_each_type_has_the_reading_that_its_text_would_have(stored):
    frame = read_table(stored)
    assert frame.iloc[0].tolist() == [
        *("1000000000000000001", 30, 0.1, 1.5, "02134", "1990-05-01"),
        *(pd.Timestamp("2024-01-31 09:30", tz="UTC"), "high", "TRUE"),
    ]
    assert frame["bmi"].tolist() == [0.1, 1.234, 20]
    assert frame.isna().sum().tolist() == [1, 1, 0, 1, 1, 1, 2, 0, 1]
    assert frame["grade"].min() == "low"


@pytest.mark.peers
def test_untouched_columns_are_the_same_and_others_keep_their_types(stored, tmp_path):
    import pyarrow.parquet

    source, out = load(stored, Reading()), tmp_path / "out.parquet"
    new = source.frame.assign(age=[35.0, 35.0, None], born="1995-03-02")
    with out.open("wb") as file:
        untouched = new.columns.drop(["age", "born", "ill"])
        write_frame(
            file, source, new, check_output(out, source, []), untouched=untouched, order=[1, 0]
        )
    old, found = map(pyarrow.parquet.read_table, (stored, out))
    changed = {"age": 35, "born": date(1995, 3, 2)}
    assert found.to_pylist() == [row | changed for row in old.take([1, 0]).to_pylist()]
    assert found["age"].type == old["age"].type


@pytest.mark.peers
@pytest.mark.parametrize(
    ("values", "types"),
    [
        ([0.1, 7.25, None], ["float", "decimal128(3, 2)"]),
        ([1, 7, 2], ["float", "decimal128(3, 2)"]),
        ([1 / 3, 7.25, None], ["double", "double"]),
    ],
)
def test_new_numbers_keep_a_narrow_type_if_it_holds_every_digit(stored, tmp_path, values, types):
    import pyarrow.parquet

    source, out = load(stored, Reading()), tmp_path / "out.parquet"
    new = pd.DataFrame({"bmi": values, "fee": values})
    with out.open("wb") as file:
        write_frame(file, source, new, check_output(out, source, []))
    assert list(map(str, pyarrow.parquet.read_schema(out).types)) == types
    pd.testing.assert_frame_equal(read_table(out), new)


@pytest.mark.peers
def test_an_index_gives_row_names_and_metadata_counts_as_unread(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2]}, index=["Ann", "Bo"])
    frame.attrs["raw"] = [1, 2]
    frame.to_parquet(path := tmp_path / "in.parquet")
    table = load(path, Reading())
    assert table.frame.to_dict() == {"x": {"Ann": 1.5, "Bo": 2}}
    assert table.unread == ['the metadata "PANDAS_ATTRS"']


@pytest.mark.peers
def test_a_cut_file_is_refused(stored, read):
    with pytest.raises(InputError, match="cut short or damaged"):
        read(stored.read_bytes()[:-20])


def test_without_pyarrow_the_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"\.\[parquet\]"):
        read(b"PAR1\x15\x04")
