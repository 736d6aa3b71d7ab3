"""Digits that are no amounts, and columns with no one reading."""

import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap import InputError
from maskshap.files.options import Reading
from maskshap.files.read import load
from maskshap.report.text import printable


def column(cells):
    return "n,x\n" + "".join(f'1.5,"{cell}"\n' for cell in cells)


@given(st.integers(4, 12), st.lists(st.integers(0, 10**12), max_size=5), st.integers(0, 999))
def test_codes_keep_their_zeros_unless_they_are_named_as_numbers(read, width, others, small):
    numbers = [small, *(n % 10**width for n in others)]
    cells = [str(n).zfill(width) for n in numbers]
    frame = read(column(cells))
    assert frame["x"].tolist() == cells
    assert "--number x" in frame.attrs["notes"][0]
    assert read(column(cells), number="x")["x"].tolist() == numbers


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["007.5", "012.0"], [7.5, 12]),
        (["0007", "12.5"], [7, 12.5]),
        (["0012", "-0003"], [12, -3]),
        (["01", "12"], [1, 12]),
        (["007", "120"], [7, 120]),
        (["0", "10000"], [0, 10000]),
    ],
)
def test_padded_measurements_stay_numbers(read, cells, values):
    assert read(column(cells))["x"].tolist() == values


@given(st.integers(2**53, 10**25), st.sampled_from(["{}", "-{}", "{:,}", "{}.0"]), st.booleans())
def test_long_whole_numbers_are_never_merged(read, first, spelling, gap):
    cells = [spelling.format(first + n) for n in range(100)]
    assert read(column([*cells, "NA"] if gap else cells))["x"].nunique() == 100


def test_large_round_amounts_stay_numbers(read):
    assert read(column([19588400000000000, 10**25]))["x"].tolist() == [1.95884e16, 1e25]


def test_a_stray_word_does_not_stop_the_file_but_a_target_is_refused_for_it(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("seed,age,pay\n1,30,100\n2,40,200\n16a,50,300\n4,60,450\n")
    table = load(path, Reading())
    assert table.frame["seed"].tolist() == ["1", "2", "16a", "4"]
    table.refuse_strays(["age", "pay"])
    with pytest.raises(InputError, match=r'line 4 has "16a".*--number seed.*--text seed'):
        table.refuse_strays(["seed"])
    load(path, Reading(text=("seed",))).refuse_strays(["seed"])


FAULTS = [("5%", "0.05"), ("$5", "€5"), ("1.5", "1e999"), ("1.5", "2,5"), ("1,234", "7")]


@given(st.lists(st.sampled_from(FAULTS), min_size=2, max_size=12))
def test_one_refusal_names_every_column_at_fault_and_its_flags_work(read, faults):
    names = [f"it's {n}" for n in range(len(faults))]
    rows = [[*names, "a", "b"], *zip(*faults, ("1.5", "2.5"), ("1,5", "2,5"), strict=True)]
    text = "".join(";".join(row) + "\n" for row in rows)
    with pytest.raises(InputError) as refusal:
        read(text)
    said = str(refusal.value)
    suggested = re.search(r"read text with (.*?')\.", said)
    as_text = shlex.split(suggested[1])[1::2] if suggested else []
    assert all(name in as_text or f'"{name}"' in said for name in names)
    if "--decimal ." in said:
        as_text.append("b")  # a file with both marks can be told only one
    assert len(read(text, text=as_text, decimal="." if "--decimal ." in said else None)) == 2


@given(
    st.text("aÉ名😀 '$-\u3000\u200c\xad", min_size=1), st.sampled_from(["utf-8", "cp1252", "ascii"])
)
def test_a_suggested_flag_works_as_any_terminal_prints_it(read, name, encoding):
    text = f"n,x{name}\n1.5,1\n2.5,2\n3.5,16a\n"
    printed = printable(read(text).attrs["notes"][0]).encode(encoding, "backslashreplace")
    [typed] = shlex.split(re.search("--number (.*) to read", printed.decode(encoding))[1])
    for spelling in (typed, f"x{name}"):
        assert read(text, number=spelling).iloc[:2, 1].tolist() == [1, 2]
