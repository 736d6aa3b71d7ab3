import sys
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError, read_table
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.files.write import check_output, write_frame
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles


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
        "land": pa.array(["NA", "DE", "DE"]),
        "icd": pa.array(["1.10", "1.1", "7"], pa.string_view()),
        "month": pa.array(pd.array(["2020-01", "2020-02", "2021-12"], "period[M]")),
        "stage": pa.array(pd.Categorical([3, 1, 2], ordered=True)),
    }
    pyarrow.parquet.write_table(pa.table(columns), path := tmp_path / "in.parquet")
    return path


@pytest.mark.peers
def test_each_column_keeps_its_type_and_value(stored):
    frame = read_table(stored)
    assert frame.iloc[0].tolist() == [
        *(10**18 + 1, 30, np.float32(0.1), Decimal("1.50"), "02134", date(1990, 5, 1)),
        *(pd.Timestamp("2024-01-31 09:30", tz="UTC"), "high", True, "NA", "1.10"),
        *(pd.Period("2020-01"), 3),
    ]
    assert frame.isna().sum().tolist() == [1, 1, 0, 1, 1, 1, 2, 0, 1, 0, 0, 0, 0]
    assert (frame["grade"].min(), frame["stage"].dtype.ordered) == ("low", True)
    assert frame.attrs["notes"] == [
        '"land" holds "NA" as text; --missing makes such cells missing.',
        '"icd" is stored as text; --number icd reads it as numbers.',
    ]


@pytest.mark.peers
def test_flags_overrule_a_type(stored):
    frame = read_table(stored, number="icd", text="age", missing=["NA", "20"])
    assert frame["icd"].tolist() == [1.1, 1.1, 7]
    assert frame["age"].dropna().tolist() == ["30", "41"]
    assert (frame["land"].count(), frame["bmi"].count()) == (2, 2)


def written(source, frame, out, **options):
    with out.open("wb") as file:
        write_frame(file, source, frame, check_output(out, source, list(frame)), **options)
    return out


@pytest.mark.peers
@pytest.mark.parametrize("keep", [True, False], ids=["unmasked", "through numbers"])
def test_a_table_comes_back_with_its_types_and_values(stored, tmp_path, keep):
    source, rows = load(stored, Reading()), [2, 0, 1]
    names = [*source.frame.columns] if keep else [*source.frame.columns.drop("id")]
    roles = Roles(keep=tuple(names) * keep, categorical=("land", "icd"))
    frame = CodedTable.of(source.frame[names], roles).take(np.array(rows)).to_frame()
    out = written(source, frame, tmp_path / "out.parquet", unmasked=names * keep, rows=rows)
    expected = source.frame[names].iloc[rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(read_table(out), expected, check_exact=True)


@pytest.mark.peers
def test_typed_cells_are_spelt_exactly_in_text(stored, tmp_path):
    source = load(stored, Reading())
    out = written(source, source.frame, tmp_path / "out.csv", unmasked=source.frame.columns)
    assert out.read_text().splitlines()[1] == (
        "1000000000000000001,30,0.1,1.50,02134,1990-05-01,2024-01-31 09:30:00+00:00,high,TRUE,"
        "NA,1.10,2020-01,3"
    )


@pytest.mark.peers
def test_a_pooled_label_is_nowhere_in_the_file(stored, tmp_path):
    import pyarrow.parquet

    source = load(stored, Reading())
    frame = pd.DataFrame({"grade": pd.Categorical(["high"] * 3, ordered=True)})
    out = written(source, frame, tmp_path / "out.parquet", unmasked=["grade"])
    assert pyarrow.parquet.read_table(out)["grade"].chunk(0).dictionary.to_pylist() == ["high"]


@pytest.mark.peers
def test_a_value_that_its_type_cannot_hold_gets_a_wider_one(stored, tmp_path):
    frame = pd.DataFrame({"age": [300, 1], "bmi": [1 / 3, 2], "fee": [Decimal("1.125"), None]})
    out = written(load(stored, Reading()), frame, tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(read_table(out), frame, check_exact=True)


@pytest.mark.peers
def test_int96_times_are_read_as_written(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet

    times = {"until": datetime(9999, 12, 31), "at": pd.Timestamp("2020-01-01 00:00:00.000000001")}
    table = pa.table({"until": [times["until"]], "at": pa.array([times["at"]], "timestamp[ns]")})
    path = tmp_path / "in.parquet"
    pyarrow.parquet.write_table(table, path, use_deprecated_int96_timestamps=True)
    assert {name: cells[0] for name, cells in read_table(path).items()} == times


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
