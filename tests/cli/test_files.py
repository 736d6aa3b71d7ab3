"""Files as people save them, through the commands."""

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cli.steward import refusal, run, save

few = settings(max_examples=8)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_beside_ages(name, cells):
    save(f"{name},age\n" + "".join(f"{cell},{30 + 7 * row}\n" for row, cell in enumerate(cells)))


@pytest.mark.parametrize(("word", "row"), [("16a", 1), ("<5", 3)])
def test_a_stray_word_stops_only_a_command_that_has_its_column_as_target(word, row):
    save_beside_ages("seed", [word if n == row else n for n in range(4)])
    result = run("mask in.csv --with mdav:2 -o out.csv --force")
    assert result.exit_code == 0
    assert f'line {row + 2} has "{word}"' in result.stderr
    for command in ("study in.csv", "release in.csv --with mdav:2 -o x.csv", "audit in.csv in.csv"):
        assert "--number seed" in refusal(run(f"{command} --target seed"))


@few
@given(st.integers(2**60, 2**63))
def test_long_ids_that_stay_in_a_masked_file_fail_its_audit(first):
    first -= first % 1024  # as floats, the next hundred would all be this one
    save_beside_ages("ref", range(first, first + 10))
    save("ref,age\n" + "".join(f"{first + row},61.5\n" for row in range(10)), "out.csv")
    result = run("audit in.csv out.csv --k 5")
    assert (result.exit_code, "the smallest class is 1" in result.stdout) == (1, True)


@few
@given(st.sampled_from(["+49301234{}", "{}E5", "00{}.5", "25{}.00", "{}%"]))
def test_kept_cells_reach_a_workbook_as_they_were(spelling):
    cells = [spelling.format(digit) for digit in range(1, 5)]
    save_beside_ages("kept", cells)
    run("mask in.csv --with mdav:2 --keep kept -o out.xlsx --force")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["A"][1:]] == cells


@pytest.mark.parametrize("command", ["mask --keep note", "release --sensitive note"])
def test_a_limit_of_xlsx_is_met_before_the_masking_is(command):
    save_beside_ages("note", ["ring\a", "ring\a", "b", "b"])
    too_few_rows = "--with mdav:99"
    assert "xlsx cannot hold" in refusal(run(f"{command} in.csv {too_few_rows} -o out.xlsx"))
