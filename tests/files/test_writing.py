"""What is written is checked with the `csv` module, openpyxl and pyarrow, not with our reader."""

import csv
import io
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap import InputError, read_table
from maskshap.files import workbook
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.files.write import check_output, reading_of, write_frame

SOURCE = "age;fee;town;seen\r\n30;1,50;Ulm;2024-01-31\r\n41;?;Graz;\r\n52;2,5;;2024-03-01\r\n"
NEW = pd.DataFrame(
    {
        "age": [35.0, np.nan, 35.0],
        "fee": 0,
        "town": pd.Categorical(["Graz", "Graz", None]),
        "seen": pd.to_datetime(["2024-02-15", None, "2024-02-15"]),
        "share": [0.25, 1.0, np.nan],
    },
    index=[7, 8, 9],
)


@pytest.fixture
def write(tmp_path):
    def written(text, suffix, frame=None, reading=None, **options):
        (path := tmp_path / "source.csv").write_bytes(text.encode())
        source, out = load(path, reading or Reading()), tmp_path / f"out{suffix}"
        frame = source.frame if frame is None else frame
        with out.open("wb") as file:
            write_frame(file, source, frame, check_output(out, source, list(frame)), **options)
        return out

    return written


def sheet(path):
    return list(openpyxl.load_workbook(path).active.values)


def test_each_kind_of_column_is_written_in_the_sources_dialect_and_the_given_order(write):
    out = write(SOURCE, ".csv", NEW, untouched=["fee"], order=[2, 0, 1])
    assert out.read_bytes().decode().split("\r\n") == [
        "age;fee;town;seen;share",
        "35;2,5;;2024-02-15;",
        "35;1,50;Graz;2024-02-15;0,25",
        ";?;Graz;;1,0",
        "",
    ]


def test_a_workbook_holds_numbers_dates_and_empty_cells(write):
    day = datetime(2024, 2, 15)
    assert sheet(write(SOURCE, ".xlsx", NEW, untouched=["fee"], order=[1, 0]))[1:] == [
        (None, "?", "Graz", None, 1.0),
        (35, "1,50", "Graz", day, 0.25),
    ]


@pytest.mark.peers
def test_a_parquet_file_holds_types_and_no_trace_of_the_old_order(write):
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(write(SOURCE, ".parquet", NEW, order=[2, 1, 0]))
    assert table.schema.metadata is None
    assert str(table["age"].type) == "int64"
    assert table.to_pylist()[2] == {
        "age": 35,
        "fee": 0,
        "town": "Graz",
        "seen": datetime(2024, 2, 15),
        "share": 0.25,
    }


ODD = ["+4930123456", "1E5", "008.5", "250.00", "5%", "02134", "1234567890123456789", "$3", "1e-3"]
FORMATS = [".csv", ".xlsx", pytest.param(".parquet", marks=pytest.mark.peers)]


@pytest.mark.parametrize("suffix", FORMATS)
@given(odd=st.sampled_from(ODD), data=st.data())
def test_a_kept_cell_is_the_same_cell_in_any_format(write, suffix, odd, data):
    others = ["7%", "0"] if "%" in odd else ["7", "-12", "2.5", "_x0041_", "a\rb"]
    cells = [odd, *data.draw(st.lists(st.sampled_from([odd, *others]), max_size=4))]
    order = data.draw(st.permutations(range(len(cells))))
    text = "n,kept\n" + "".join(f'1.5,"{cell}"\n' for cell in cells)
    out = write(text, suffix, untouched=["kept"], order=order)
    if suffix == ".csv":
        found = [row[1] for row in csv.reader(io.StringIO(out.read_bytes().decode(), newline=""))][
            1:
        ]
    elif suffix == ".xlsx":
        found = [openpyxl.utils.escape.unescape(str(row[1])) for row in sheet(out)[1:]]
    else:
        found = pd.read_parquet(out)["kept"].tolist()
    assert found == [cells[row] for row in order]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_record_of_nothing_but_gaps_is_not_lost(write, suffix):
    frame = pd.DataFrame({"a": [1, np.nan, 3], "b": ["x", None, "y"]})
    assert len(read_table(write("a,b\n1,x\n2,z\n3,y\n", suffix, frame))) == 3


def test_fractions_leave_a_float_its_point(write):
    frame = pd.DataFrame({"a": [1.0], "b": [2]})
    assert write("a,b\n0,0\n", ".csv", frame, fractions=True).read_text() == "a,b\n1.0,2\n"


def test_padded_whole_numbers_stay_padded(write):
    out = write("month,n\n01,1\n12,2\n", ".csv", pd.DataFrame({"month": [7.0, 11.0]}))
    assert out.read_text() == "month\n07\n11\n"


def test_a_file_without_quotes_is_written_without_them(write):
    text, reading = 'a\tb\n1\t"\n2\t"\n', Reading(quote="none")
    out = write(text, ".tsv", reading=reading, untouched=["b"])
    assert out.read_text() == text
    assert load(out, reading_of(load(out, reading).dialect)).frame["b"].tolist() == ['"', '"']


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("a,b,c\n1,x\a,y\a\n", "out.xlsx", 'xlsx cannot hold "b", "c"'),
        ("a,b\n1," + "x" * 32_768, "out.xlsx", "over 32,767 characters"),
        ("a,b\n1,2\n3,4\n5,7\n", "out.xlsx", "cannot hold 3 records, but 2"),
        ("a,b\n1,2\n", "out.ods", r"Cannot write \.ods"),
    ],
    ids=["control characters", "a long cell", "too many rows", "another format"],
)
def test_a_limit_of_the_format_is_met_before_any_work(tmp_path, monkeypatch, text, name, cause):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    (path := tmp_path / "in.csv").write_text(text)
    source = load(path, Reading())
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / name, source, list(source.frame))
