"""What is written is checked with the `csv` module, openpyxl and pyarrow, not with our reader."""

import csv
import io
from datetime import datetime, time
from functools import partial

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
from maskshap.files.write import check_output, public_part, write_frame

SOURCE = "age;fee;town;seen\r\n30;1,50;Ulm;2024-01-31\r\n41;?;Graz;\r\n52;2,5;;2024-03-01\r\n"
NEW = pd.DataFrame(
    {
        "age": [35.0, np.nan, 35.0],
        "fee": [1.5, np.nan, 2.5],
        "town": pd.Categorical(["Graz", "Graz", None]),
        "seen": pd.to_datetime(["2024-02-15", None, "2024-02-15"]),
        "share": [0.25, 1.0, np.nan],
    },
    index=[7, 8, 9],
)


@pytest.fixture
def write(tmp_path):
    def written(text, suffix, frame=None, reading=None, rows=None, private=False, **options):
        (path := tmp_path / "source.csv").write_bytes(
            text.encode() if isinstance(text, str) else text
        )
        source, out = load(path, reading or Reading()), tmp_path / f"out{suffix}"
        frame = source.frame if frame is None else frame
        frame = frame if rows is None else frame.iloc[rows]
        source = public_part(source) if private else source
        with out.open("wb") as file:
            dialect = check_output(out, source, list(frame))
            write_frame(file, source, frame, dialect, rows=rows, **options)
        return out

    return written


def sheet(path):
    return list(openpyxl.load_workbook(path).active.values)


def test_each_kind_of_column_is_written_in_the_sources_dialect_and_the_given_order(write):
    out = write(SOURCE, ".csv", NEW, unmasked=["fee"], rows=[2, 0, 1])
    assert out.read_bytes().decode().split("\r\n") == [
        "age;fee;town;seen;share",
        "35;2,5;;2024-02-15;",
        "35;1,50;Graz;2024-02-15;0,25",
        ";?;Graz;;1,0",
        "",
    ]


def test_a_workbook_holds_numbers_dates_and_empty_cells(write):
    day = datetime(2024, 2, 15)
    assert sheet(write(SOURCE, ".xlsx", NEW, unmasked=["fee"], rows=[1, 0]))[1:] == [
        (None, "?", "Graz", None, 1.0),
        (35, "1,50", "Graz", day, 0.25),
    ]


@pytest.mark.peers
def test_a_parquet_file_holds_types_and_no_trace_of_the_old_order(write):
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(write(SOURCE, ".parquet", NEW, rows=[2, 1, 0]))
    assert table.schema.metadata is None
    assert str(table["age"].type) == "int64"
    assert table.to_pylist()[2] == {
        "age": 35,
        "fee": 1.5,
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
    out = write(text, suffix, unmasked=["kept"], rows=order)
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


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_changed_cell_of_an_unmasked_column_never_comes_from_its_own_row(write, suffix):
    text = "pay,ill\n250.00,flu\n9999.99,Huntington\n7.50,flu \n250.00,flu\n8.25,Flu\n"
    frame = pd.DataFrame({"pay": [250, 250, 7.5, 250, 9], "ill": ["flu", "other", *["flu"] * 3]})
    out = write(text, suffix, frame, unmasked=["pay", "ill"], rows=[1, 2, 4])
    readers = {".csv": pd.read_csv, ".xlsx": partial(pd.read_excel, engine="openpyxl")}
    found = readers[suffix](out, dtype=object) if suffix in readers else pd.read_parquet(out)
    assert found.to_numpy().tolist() == [["250.00", "other"], ["7.50", "flu"], ["9", "flu"]]


def test_a_word_that_the_number_flag_made_missing_is_not_released(write):
    text, reading = "a,b\n1,5\n2,ring Ann\n3,?\n", Reading(number=("b",))
    assert write(text, ".csv", reading=reading, unmasked=["b"]).read_text() == "a,b\n1,5\n2,\n3,?\n"


def test_cells_that_would_look_alike_as_numbers_stay_text(write):
    cells = ["410.10", "410.1", "+0.50", "2E4"]
    out = write("icd,n\n" + "".join(f"{c},1\n" for c in cells), ".xlsx", unmasked=["icd", "n"])
    assert sheet(out)[1:] == [(cell, 1) for cell in cells]


def test_an_unmasked_cell_goes_from_workbook_to_workbook_with_its_type_and_format(write):
    cells = [
        *[(text, "@") for text in ("410.10", "410.1", "NA", "2024-01-31", "a_x000D_b", "#N/A")],
        *[(410.5, "0.00"), (2134, "00000"), (0.05, "0%"), (True, "General")],
        *[(datetime(2024, 2, 1), "dd.mm.yyyy"), (time(9, 30), "h:mm")],
    ]
    book = openpyxl.Workbook()
    book.active.append([None, "kept", "n"])
    for row, (value, number_format) in enumerate(cells, 2):
        book.active.append([None, value, 1])
        book.active.cell(row, 2).number_format = number_format
    book.save(packed := io.BytesIO())
    rows = list(reversed(range(len(cells))))
    out = write(packed.getvalue(), ".xlsx", unmasked=["kept"], rows=rows)
    found = openpyxl.load_workbook(out).active["A"][1:]
    assert [(cell.value, cell.number_format) for cell in found] == cells[::-1]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_private_file_is_the_same_whatever_the_records_were(write, suffix):
    frame = pd.DataFrame({"month": [7, 1, 3], "share": [0.5, 1, 2], "town": "Ulm"})
    texts = ["month\tshare\ttown\n1\t2.5\tUlm\n", "month\tshare\ttown\n01\t2,5%\tZürich\n"]
    found = []
    for text in texts:
        out = write(text.encode("cp1252"), suffix, frame.assign(town="Köln"), private=True)
        found.append(sheet(out) if suffix == ".xlsx" else out.read_bytes())
    assert found[0] == found[1]


def test_padded_whole_numbers_stay_padded(write):
    out = write("month,n\n01,1\n12,2\n", ".csv", pd.DataFrame({"month": [7.0, 11.0]}))
    assert out.read_text() == "month\n07\n11\n"


def test_a_file_without_quotes_is_written_without_them(write):
    text, reading = 'a\tb\n1\t"\n2\t"\n', Reading(quote="none")
    out = write(text, ".tsv", reading=reading, unmasked=["b"])
    assert out.read_text() == text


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
