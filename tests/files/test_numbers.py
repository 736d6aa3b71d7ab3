"""What a cell means."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap import InputError
from maskshap.table import numerals


def column(*cells, separator=";"):
    return "".join(f'name{separator}"{cell}"\n' for cell in ["x", *cells])


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["-.18", "+2.", "1E-3"], [-0.18, 2, 0.001], ""),
        (["12,5", "-0,25", "1,5e3"], [12.5, -0.25, 1500], "Commas are decimal marks"),
        (["0,125", "1,250"], [0.125, 1.25], "Commas are decimal marks"),
        (["1,234.5", "1,000"], [1234.5, 1000], "Thousands"),
        (["1.234,5", "1.000"], [1234.5, 1000], "Thousands"),
        (["1.234.567", "1.000"], [1234567, 1000], "Thousands"),
        (["1 234,5", "2\u00a0000", "3\u202f000"], [1234.5, 2000, 3000], "Thousands"),
        (["1'234.5", "12,34,567"], [1234.5, 1234567], "Thousands"),
        (["3.10%", "-2 %", "0"], [3.1, -2, 0], "5% is 5"),
        (["$1.5", "-$2", "$-3", "4"], [1.5, -2, -3, 4], "Currency"),
        (["1,5 €", "2 €"], [1.5, 2], "Currency"),
        (["(1.5)", "2"], [-1.5, 2], "negative"),
        (["−1.5", "２３．５"], [-1.5, 23.5], ""),
        (["-999", "0", "9999"], [-999, 0, 9999], ""),
    ],
)
def test_numbers_are_read_as_people_write_them(read, cells, values, note):
    frame = read(column(*cells))
    assert frame["x"].tolist() == values
    assert note in " ".join(frame.attrs["notes"])


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_a_spelt_number_reads_back_exactly_and_in_one_way(value, mark):
    text = numerals.spell(value, mark)
    assert numerals.is_number(text)
    assert not numerals.is_ambiguous(numerals.shape(text))
    assert numerals.convert(text, mark).tolist() == [value]


@pytest.mark.slow
@given(st.from_regex(r"[-+($€]{0,3}[019.,' ]{0,8}[-+eE09]{0,3}[%€) ]{0,2}", fullmatch=True))
def test_all_that_the_grammar_accepts_can_be_converted(cell):
    for mark in numerals.marks_of(numerals.shape(cell)):
        assert not np.isnan(numerals.convert(cell, mark)).any()


@pytest.mark.parametrize(
    "cell",
    ["1_000", "0x1F", "1,23,4", "31.01.2024", "2024-01-31", "10²", "--1", "-$-1", "(1", "1e"],
)
def test_what_only_resembles_a_number_is_none(cell):
    assert not numerals.is_number(cell)


@pytest.mark.parametrize(
    "mark", ["", " ", "?", "NA", "N/A", "n/a", "***", "NaN", "null", ".", "-", "#N/A", "#DIV/0!"]
)
def test_the_usual_marks_are_missing_numbers(read, mark):
    frame = read(column("1.5", mark, "2"))
    np.testing.assert_array_equal(frame["x"], [1.5, np.nan, 2])
    assert "Missing numbers: 1," in frame.attrs["notes"][-1]


def test_a_label_that_resembles_a_missing_mark_stays_a_label(read):
    frame = read(column("None", "mild", "-", "Na", "NA"))
    assert frame["x"].fillna("gap").tolist() == ["None", "mild", "-", "Na", "gap"]


def test_named_missing_marks_are_missing_however_a_number_spells_them(read):
    frame = read(column("1.5", "-999", "-999.0", "refused"), missing=["-999", "refused"])
    np.testing.assert_array_equal(frame["x"], [1.5, np.nan, np.nan, np.nan])


@pytest.mark.parametrize("stray", ["about 3", "<0.5", "inf", "1.2.3", "l2"])
@pytest.mark.parametrize("row", [0, 1, 3])
def test_a_stray_word_among_numbers_makes_them_text_and_is_named(read, stray, row):
    cells = ["1.5", "2.5", "3.5"]
    cells.insert(row, stray)
    frame = read(column(*cells))
    assert frame["x"].tolist() == cells
    assert re.search(
        rf'line {row + 2} has "{stray}" .*--number x.*--text x', frame.attrs["notes"][1]
    )
    assert read(column(*cells), number="X")["x"].dropna().tolist() == [1.5, 2.5, 3.5]
    assert read(column(*cells), text="X")["x"].tolist() == cells


def test_a_column_of_codes_is_text_and_a_note_says_that_some_are_numbers(read):
    frame = read(
        "fare,ticket\n" + "".join(f"{n}.5,{'P' * n * (n % 3 == 1)}{n}\n" for n in range(15))
    )
    assert frame["ticket"].tolist()[:2] == ["0", "P1"]
    assert '"ticket" was read as text, though it holds numbers too' in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("cell", "separator", "point", "comma"),
    [("1.234", ";", 1.234, 1234), ("1,234", ";", 1234, 1.234), ("1,234", "\t", 1234, 1.234)],
)
def test_a_mark_that_nothing_settles_needs_the_flag(read, cell, separator, point, comma):
    text = column(cell, "7", separator=separator)
    with pytest.raises(InputError, match=f'line 2 has "{cell}".*--decimal'):
        read(text)
    assert read(text, decimal=".")["x"].tolist() == [point, 7]
    assert read(text, decimal=",")["x"].tolist() == [comma, 7]


@pytest.mark.parametrize(("other", "value"), [("2,5", 1234), ("2.5", 1.234)])
def test_another_column_settles_the_mark(read, other, value):
    assert read(f"a;b\n1.234;{other}\n")["a"].tolist() == [value]


def test_columns_that_disagree_settle_nothing(read):
    assert read("a\tb\n1.5\t2,5\n").to_numpy().tolist() == [[1.5, 2.5]]
    with pytest.raises(InputError, match="--decimal"):
        read("a\tb\tc\n1.5\t2,5\t1.234\n")


def test_between_commas_the_mark_is_taken_for_a_point_and_a_note_says_so(read):
    frame = read('a,b\n"1,234",1.234\n')
    assert frame.to_numpy().tolist() == [[1234, 1.234]]
    assert "--decimal" in frame.attrs["notes"][-1]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1.5", "2.5", "3,5"], 'line 4 has "3,5".*decimal mark is a point'),
        (["5%", "0.05"], "one unit"),
        (["$5", "€5"], "one unit"),
        (["1.5", "1e999"], "line 3 .*too large"),
    ],
)
def test_a_column_with_no_one_reading_is_refused(read, cells, cause):
    with pytest.raises(InputError, match=cause):
        read(column(*cells))


def test_whole_numbers_are_integers_unless_one_is_missing_or_huge(read):
    frame = read("a,b,c,d\n1.0,1,1,1\n2,2.5,,1e30\n")
    assert [dtype.kind for dtype in frame.dtypes] == ["i", "f", "f", "f"]


@pytest.mark.parametrize("cells", [["12,500", "1,000"], ["12,500", "0,5"], ["1.234,5", "2.000"]])
def test_single_cells_have_the_values_that_their_column_has_in_a_file(read, cells):
    mark = numerals.decimal_mark(cells)
    found = [numerals.value(cell, mark) for cell in cells]
    assert found == read(column(*cells, separator=","))["x"].tolist()
