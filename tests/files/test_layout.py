"""Where the table lies in a file, and how its cells are cut."""

import pytest

from maskshap import InputError

HEADER, ROWS = "town,age,bmi\n", "Ulm,48,23.5\nGraz,83,20.25\nBern,82,21\n"
CLEAN = HEADER + ROWS
TABLE = {"town": ["Ulm", "Graz", "Bern"], "age": [48, 83, 82], "bmi": [23.5, 20.25, 21]}
R_ROWS = '"1","Ulm",48,23.5\n"2","Graz",83,20.25\n"3","Bern",82,21\n'

SAVED = {
    "semicolons": (CLEAN.replace(",", ";"), "semicolon"),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), "decimal marks"),
    "tabs": (CLEAN.replace(",", "\t"), "tab"),
    "bars": (CLEAN.replace(",", " | "), "bar"),
    "aligned with spaces": (
        "  town  age bmi \n Ulm   48  23.5\nGraz 83 20.25  \nBern 82 21",
        "space",
    ),
    "Excel's sep line": ("sep=;\n" + CLEAN.replace(",", ";"), "Line 1 was left out"),
    "a title": ("Clinic visits\n" + CLEAN, "Line 1 was left out as a title"),
    "a padded title": ("Clinic visits,,\n,,\n" + CLEAN, "Line 1 was left out as a title"),
    "a title with a comma": ("Visits, 2024\n" + CLEAN, "Line 1 was left out as a title"),
    "a title as wide as the table": ("Visits, by town, final\n\n" + CLEAN, "as a title"),
    "more details than records": ("# a: b\n" * 9 + CLEAN, "Lines 1 to 9 were left out"),
    "padded details": ("Source:,clinic,\nYear:,2024,\n" + CLEAN, "Lines 1 to 2 were left out"),
    "group names": ("Place,Body,\n" + CLEAN, "Line 1 was left out"),
    "units": (HEADER + ",(years),[kg/m2]\n" + ROWS, "Line 2 was left out as units"),
    "bare units": (HEADER + ",years,kg/m2\n" + ROWS, "Line 2 was left out as units"),
    "a footer after a gap": (CLEAN + "\nThe clinic, April\n", "Line 6 was left out as a footer"),
    "a source line": (CLEAN + "Source: the clinic,,\n", "Line 5 was left out as a footer"),
    "a row count": (CLEAN + "(3 rows)\n", "Line 5 was left out as a footer"),
    "a total": (CLEAN + "Total,213,64.75\n", "Line 5 was left out as a footer"),
    "empty rows": (CLEAN.replace("Graz", "\n , ,\nGraz"), "Empty rows were skipped"),
    "doubled line ends": (CLEAN.replace("\n", "\r\r\n"), "Empty rows were skipped"),
    "R's write.csv": ('"","town","age","bmi"\n' + R_ROWS, "row names"),
    "R's write.table": (('"town","age","bmi"\n' + R_ROWS).replace(",", " "), "row names"),
}
QUIET = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "blank rows below": CLEAN + ",,\n\n",
    "many blank lines above": "\n" * 100_000 + CLEAN,
    "spaces around cells": CLEAN.replace(",", " , "),
    "a separator after each line": CLEAN.replace("\n", ",\n"),
    "a separator after each record": HEADER + ROWS.replace("\n", ",\n"),
    "a separator after the header": HEADER.replace("\n", ",\n") + ROWS,
    "an empty first column": "".join(f",{line}\n" for line in CLEAN.split()),
}


@pytest.mark.parametrize("way", SAVED)
def test_an_awkward_file_gives_the_clean_table_and_a_note(read, way):
    text, note = SAVED[way]
    frame = read(text)
    assert frame.to_dict("list") == TABLE
    assert frame.index.tolist() == [0, 1, 2]
    assert note in " ".join(frame.attrs["notes"])


@pytest.mark.parametrize("way", QUIET)
def test_a_harmless_habit_needs_no_note(read, way):
    frame = read(QUIET[way])
    assert frame.to_dict("list") == TABLE
    assert frame.attrs == {"notes": [], "source": "table.csv"}


def test_quotes_protect_separators_line_ends_and_quotes(read):
    frame = read('a,b\n"x, y\nz ""q""",1\n"3;4\t5",2\n')
    assert frame.to_dict("list") == {"a": ['x, y\nz "q"', "3;4\t5"], "b": [1, 2]}


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("x\n1.5\n2\n", {"x": [1.5, 2]}),
        ('x\n"1,5"\n"2,5"\n', {"x": [1.5, 2.5]}),
        ("x,y\n1,5\n2,5\n", {"x": [1, 2], "y": [5, 5]}),
        ("x,y\n1,a;2;b\n3,c;4;d\n", {"x": [1, 3], "y": ["a;2;b", "c;4;d"]}),
        ("x, m;y, m\n1,5;2,5\n", {"x, m": [1.5], "y, m": [2.5]}),
        ("x y\n1,5 2,5\n3,5 4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("full name\nAda King\nBo\n", {"full name": ["Ada King", "Bo"]}),
        ("a,b\nx,y\n", {"a": ["x"], "b": ["y"]}),
        ("town,2015,2016\nUlm,1,2\n", {"town": ["Ulm"], "2015": [1], "2016": [2]}),
        ("0,1,2\n5,6,7\n", {"0": [5], "1": [6], "2": [7]}),
        ("#,a,b\n7,1,2\n", {"#": [7], "a": [1], "b": [2]}),
        ("1.5,2\n3,4\n", {"V1": [1.5, 3], "V2": [2, 4]}),
        ("a,,a\n1,2,3\n", {"a": [1], "V2": [2], "a_3": [3]}),
        (",a\n1.5,2\n2.5,3\n", {"V1": [1.5, 2.5], "a": [2, 3]}),
        ('" a ","b\nc",e\u0301\n1,2,3\n', {"a": [1], "b c": [2], "é": [3]}),
    ],
)
def test_each_column_gets_its_name(read, text, table):
    assert read(text).to_dict("list") == table


def test_row_names_that_are_words_become_the_index(read):
    frame = read('"","mpg"\n"Fiat 128",32.4\n"Valiant",18.1\n')
    assert frame.to_dict() == {"mpg": {"Fiat 128": 32.4, "Valiant": 18.1}}


@pytest.mark.parametrize("record", ["Linz,,", "Linz,?,?", "?,?,?", ",5,"])
def test_a_record_with_gaps_is_a_record_at_either_end(read, record):
    assert len(read(f"{HEADER}{record}\n{ROWS}{record}\n")) == 5


def test_a_total_is_a_record_if_others_share_its_name_or_the_flag_says_so(read):
    assert len(read("firm,x\nTotal,1\nShell,2\nTotal,3\n")) == 3
    assert len(read("firm,x\nShell,2\nTotal,3\n", footer=0)) == 2


def test_a_first_line_of_whole_numbers_needs_the_flag(read):
    text = "400,410\n7,8\n"
    with pytest.raises(InputError, match=r"line 1, .*could be the header or a record.*--header"):
        read(text)
    assert read(text, header=1).to_dict("list") == {"400": [7], "410": [8]}
    assert read(text, header=0).to_dict("list") == {"V1": [400, 7], "V2": [410, 8]}


@pytest.mark.parametrize("text", ["1.5,oops\n2.5,3\n", "Visits\n1.5,2\n2.5,3\n"])
def test_a_record_is_not_taken_for_the_header(read, text):
    with pytest.raises(InputError, match="could be the header or a record"):
        read(text)


def test_one_column_of_decimal_commas_needs_the_flag(read):
    with pytest.raises(InputError, match="--separator"):
        read("x\n1,5\n2,5\n")
    assert read("x\n1,5\n2,5\n", separator=";").to_dict("list") == {"x": [1.5, 2.5]}


def test_two_full_lines_of_words_need_the_flag(read):
    text = "age,bmi\nyears,kg\n48,23.5\n83,20\n"
    with pytest.raises(InputError, match="--header 1 if they are units, --header 2 if"):
        read(text)
    assert read(text, header=1).to_dict("list") == {"age": [48, 83], "bmi": [23.5, 20]}
    assert read(text, header=2).to_dict("list") == {"years": [48, 83], "kg": [23.5, 20]}


def test_a_footer_that_holds_numbers_needs_the_flag(read):
    text = CLEAN + "Exported,2024\n"
    with pytest.raises(InputError, match="--footer 1"):
        read(text)
    assert read(text, footer=1).to_dict("list") == TABLE


@pytest.mark.parametrize("separator", [":", "tab", r"\t"])
def test_a_named_separator_is_used(read, separator):
    text = CLEAN.replace(",", ":" if separator == ":" else "\t")
    assert read(text, separator=separator).to_dict("list") == TABLE
