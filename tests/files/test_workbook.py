import io
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from maskshap import InputError
from maskshap.files import limits

DATA = [["a", "b"], [1.234, 2], [3.125, 4]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def edited(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy:
        for name, part in parts.items():
            copy.writestr(name, part.replace(old, new))
    return packed.getvalue()


def test_the_first_sheet_with_a_table_is_read_and_the_others_are_named(read):
    frame = read(workbook(Notes=[["Read me"]], Blank=[], Data=DATA, More=[["c", "d"], [5, 6]]))
    assert frame.to_dict("list") == {"a": [1.234, 3.125], "b": [2, 4]}
    assert frame.attrs["notes"] == [
        'The sheet "Data" was read; --sheet picks from "Notes", "More".'
    ]


def test_a_sheet_is_named_in_any_case_and_a_typo_gets_a_suggestion(read):
    data = workbook(Data=DATA, More=[["c"], [5]])
    assert read(data, sheet="MORE").to_dict("list") == {"c": [5]}
    with pytest.raises(InputError, match='Did you mean "More"'):
        read(data, sheet="mroe")


def test_a_table_is_found_below_a_title_and_beside_an_empty_column(read):
    rows = [[], ["Visits"], [], *([None, *row] for row in DATA), [], [None, "From the clinic"]]
    assert read(workbook(Data=rows)).to_dict("list") == {"a": [1.234, 3.125], "b": [2, 4]}


def test_each_type_of_cell_has_a_reading(read):
    rows = [
        ["n", "typed", 2015, "day", "yes"],
        [1e-20, "1.5", "#DIV/0!", datetime(2024, 1, 31), True],
        [1e20, "2", 7, datetime(2024, 1, 31, 9, 30)],
    ]
    frame = read(workbook(Data=rows))
    np.testing.assert_array_equal(
        frame[["n", "typed", "2015"]], [[1e-20, 1.5, np.nan], [1e20, 2, 7]]
    )
    assert frame["day"].tolist() == ["2024-01-31", "2024-01-31 09:30:00"]
    assert frame["yes"].fillna("gap").tolist() == ["TRUE", "gap"]


def test_a_stored_number_is_never_taken_for_thousands(read):
    data = workbook(Data=[["a", "b"], [1.234, "2,5"]])
    assert read(data).to_numpy().tolist() == [[1.234, 2.5]]
    assert read(data, decimal=",").to_numpy().tolist() == [[1.234, 2.5]]


def test_a_sheet_that_understates_its_size_loses_no_row(read):
    assert len(read(edited(workbook(Data=DATA), b'ref="A1:B3"', b'ref="A1:B2"'))) == 2


def test_a_cut_or_damaged_workbook_is_refused(read):
    data = workbook(Data=DATA)
    for broken in (data[: len(data) // 2], edited(data, b"</sheetData>", b"<")):
        with pytest.raises(InputError, match="not a whole xlsx workbook"):
            read(broken)


def test_a_workbook_is_refused_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    data = edited(workbook(Data=DATA), b"</sheetData>", b" " * 100_000 + b"</sheetData>")
    assert len(data) < 10_000
    with pytest.raises(InputError, match="more than 100,000 bytes when unpacked"):
        read(data)


def stored_result(data, result):
    return edited(data, b"<v />", b"<v>%b</v>" % result)


SUMS = [["a", "b"], [1.5, "=A2*2"], [2.5, "=A3*2"], [3.5, 0]]


@pytest.mark.parametrize("stored", [b"", b"0"])
def test_formulas_that_were_never_calculated_are_missing_and_noted(read, stored):
    frame = read(stored_result(workbook(Data=SUMS), stored))
    np.testing.assert_array_equal(frame["b"], [np.nan, np.nan, 0])
    assert "never calculated are missing: 2 cells, from row 2" in frame.attrs["notes"][0]


def test_a_calculated_formula_gives_its_result_even_if_that_is_zero(read):
    assert read(stored_result(workbook(Data=SUMS), b"3"))["b"].tolist() == [3, 3, 0]
    saved = edited(stored_result(workbook(Data=SUMS), b"0"), b'fullCalcOnLoad="1"', b"")
    assert read(saved)["b"].tolist() == [0, 0, 0]


def test_escapes_are_decoded(read):
    frame = read(workbook(Data=[["blood_x000D_\npressure", "b"], [1, "x_x0020_y_x0000_"]]))
    assert frame.to_dict("list") == {"blood pressure": [1], "b": ["x y_x0000_"]}


@pytest.mark.parametrize(
    ("number_format", "number", "read_as"),
    [
        ("00000", 2134, "02134"),
        ("00000;@", 2134, "02134"),
        ("00000-0000", 21340001, "02134-0001"),
        (r"00000\-0000", 21340001, "02134-0001"),
        ('00000"-"0000', 21340001, "02134-0001"),
        (r"[<=99999]00000;00000\-0000", 2134, "02134"),
        (r"[<=99999]00000;00000\-0000", 21340001, "02134-0001"),
        (r"000\-00\-0000", 12345678, "012-34-5678"),
        ('"D-"00000', 1067, "01067"),
        ("[$-409]00000_)", 2134, "02134"),
        ("0.00", 2134, 2134),
        ("#,##0.00", 2134, 2134),
        ("00000", -2134, -2134),
    ],
)
def test_a_format_of_zeros_gives_a_code_its_zeros(read, number_format, number, read_as):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=[["zip", "n"], [number, 1]])))
    book.active["A2"].number_format = number_format
    book.save(packed := io.BytesIO())
    assert read(packed.getvalue())["zip"].tolist() == [read_as]
