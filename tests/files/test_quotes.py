"""Quotes that people type."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap import InputError


@given(st.sampled_from("\t,;"), st.integers(0, 2), st.sets(st.integers(0, 7), min_size=1))
def test_ditto_marks_never_swallow_a_row(read, separator, place, dittos):
    rows = [[f"{n}.5", f"{n}"] for n in range(8)]
    towns = ['"' if n in dittos else "Ulm" for n in range(8)]
    lines = [["x", "y"], *rows]
    for line, town in zip(lines, ["town", *towns], strict=True):
        line.insert(place, town)
    text = "".join(separator.join(line) + "\n" for line in lines)
    with pytest.raises(InputError, match=r"lines? \d.*--quote none"):
        read(text)
    assert read(text, quote="none")["town"].tolist() == towns


def test_two_ditto_marks_are_named_by_their_lines_unless_they_are_meant_as_quotes(read):
    text = 'town\tx\nUlm\t1\n"\t2\n"\t3\n'
    with pytest.raises(InputError, match=r"lines 3 to 4 would be one record.*--quote double"):
        read(text)
    assert read(text, quote="double")["x"].tolist() == [1, 3]


def test_any_cell_that_holds_a_rows_worth_of_separators_gets_a_note(read):
    frame = read('x,size,y\n1,"wide,2\n3,tall,4\n5,12",6\n7,low,8\n')
    assert "lines 2 to 4. If quotes" in frame.attrs["notes"][0]


def test_an_address_of_two_lines_needs_no_note(read):
    assert read('x,home,y\n1,"5 High St\nUlm, BW",2\n').attrs["notes"] == []


@pytest.mark.parametrize("cell", ['"Big Al" Smith', '"Ann" '])
def test_a_cell_that_goes_on_after_its_closing_quote_needs_the_flag(read, cell):
    text = f"name,x\n{cell},1\n"
    with pytest.raises(InputError, match=r"line 2 has a quote that does not close.*--quote none"):
        read(text)
    assert read(text, quote="none")["name"].tolist() == [cell.strip()]


def test_a_quote_inside_a_cell_is_a_character(read):
    assert read('name,x\n5" pin,1\n')["name"].tolist() == ['5" pin']
