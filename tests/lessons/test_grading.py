"""A folder of submissions, as students really hand them in."""

import csv
import json
import threading

import pytest
from click.testing import CliRunner

from maskshap.cli import grade as grade_command
from maskshap.cli import main
from maskshap.lessons import grading
from maskshap.lessons.checking import Mark

pytestmark = pytest.mark.peers

SCALES = "def scales(low, high, epsilon):\n    return (high - low) * len(low) / epsilon"
ODDS = "import math\ndef odds(x, a, c, b):\n    return math.exp((abs(x - c) - abs(x - a)) / b)"
COPIED = """
import maskshap
def laplace_noise(table, b, rng):
    return maskshap.laplace_noise(table, scale=b, rng=0)
"""
NEVER_ENDS = """
import time
while True:
    try:
        print("again", time.sleep(0.01))
    except BaseException:
        pass
"""


def hand_in(path, *cells, stamp=(("lesson", "04-noise"),)):
    import nbformat
    from nbformat.v4 import new_code_cell, new_notebook

    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"maskshap": dict(stamp), "kernelspec": {"name": "mine", "display_name": "Mine"}}
    nbformat.write(new_notebook(cells=list(map(new_code_cell, cells)), metadata=metadata), path)


def run(folder, *options):
    return CliRunner().invoke(main, ["grade", str(folder), *map(str, options)])


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
def test_a_hang_or_crash_costs_only_its_own_cell(tmp_path):
    folder, out = tmp_path / "class", tmp_path / "grades.csv"
    crashes = "import os\ndef odds(*given):\n    os._exit(0)"
    hand_in(folder / "a.ipynb", NEVER_ENDS, crashes, "exit()", "input()", SCALES)
    hand_in(folder / "Zoë" / "c.ipynb", COPIED, "%time open('left', 'w')", ODDS, SCALES, "def (")
    before = sorted(folder.rglob("*"))

    result = run(folder, "-o", out, "--timeout", 10, "--jobs", 2)

    assert result.exit_code == 0
    assert result.stdout == f"Graded 2 of 2 notebooks into {out}.\n"
    assert sorted(folder.rglob("*")) == before
    rows = rows_of(out)
    columns = ("score", "out_of", "exercise_1", "exercise_2", "exercise_3", "exercise_4")
    assert {file: [row[column] for column in columns] for file, row in rows.items()} == {
        "a.ipynb": ["1", "3", "0", "0", "1", ""],
        "Zoë/c.ipynb": ["2", "3", "0", "1", "1", ""],
    }
    assert rows["a.ipynb"]["notes"].startswith("Code cell 1 ran for over 10 s, and was left out.")
    assert "odds crashed Python, and was left out." in rows["a.ipynb"]["notes"]
    assert "Code cell 5 raised SyntaxError." in rows["Zoë/c.ipynb"]["notes"]
    assert "laplace_noise: It calls maskshap." in rows["Zoë/c.ipynb"]["notes"]


def test_what_cannot_be_graded_gets_a_row_with_no_score_and_the_reason(tmp_path):
    hand_in(tmp_path / "unknown.ipynb", stamp=())
    hand_in(tmp_path / "later.ipynb", stamp={"format_version": 2})
    hand_in(tmp_path / ".ipynb_checkpoints" / "backup.ipynb")
    (tmp_path / "=cut.ipynb").write_text('{"cells": [')
    (tmp_path / "list.ipynb").write_text(json.dumps([1]))
    (tmp_path / "work.zip").write_bytes(b"PK")

    result = run(tmp_path, "-o", tmp_path / "grades.csv")

    assert "work.zip is not a notebook" in result.stderr
    rows = rows_of(tmp_path / "grades.csv")
    assert {row["score"] for row in rows.values()} == {""}
    assert sorted(rows) == ["'=cut.ipynb", "later.ipynb", "list.ipynb", "unknown.ipynb"]
    assert "cannot be read as a notebook" in rows["'=cut.ipynb"]["notes"]
    assert "Another version" in rows["later.ipynb"]["notes"]
    assert "Put the lesson's name into the file's" in rows["unknown.ipynb"]["notes"]


def test_grading_gives_up_on_a_notebook_whose_cells_keep_stopping(tmp_path, monkeypatch):
    def stops(setup, sources, timeout):
        raise grading.Stopped(0, "crashed Python")

    monkeypatch.setattr(grading, "run_cells", stops)
    hand_in(tmp_path / "ann-03-mdav.ipynb", *["pass"] * 50, stamp=())
    result = grading.grade(tmp_path / "ann-03-mdav.ipynb", timeout=1, seed=1)
    assert (result.lesson, result.marks) == ("03-mdav", ())
    assert result.notes[0] == "Not graded: too many cells did not end."


def test_an_interrupted_run_keeps_its_finished_grades_and_waits_for_no_other(tmp_path, monkeypatch):
    threads = []

    def passes(file, **options):
        threads.append(threading.current_thread())
        return grading.Grade(file, "04-noise", (("odds", Mark(True)),))

    def ctrl_c(grade):
        raise KeyboardInterrupt

    monkeypatch.setattr(grade_command, "grade", passes)
    monkeypatch.setattr(grade_command, "summary", ctrl_c)
    for name in "ab":
        hand_in(tmp_path / f"{name}.ipynb")
    assert run(tmp_path, "-o", tmp_path / "grades.csv").exit_code == 130
    assert threads[0].daemon  # Python waits for any other kind before it ends
    rows = rows_of(tmp_path / "grades.csv")
    assert rows["a.ipynb"]["score"] == "1"
    assert rows["b.ipynb"]["notes"] == "Not graded: interrupted."


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("old.csv", "replace it with --force"),
        ("grades.xlsx", "ends in .csv"),
        ("nowhere/grades.csv", "Name another folder"),
        ("grades.csv", "There is no notebook"),
    ],
)
def test_a_run_that_would_be_wasted_is_refused_at_once(tmp_path, out, message):
    (tmp_path / "old.csv").write_text("last year")
    result = run(tmp_path, "-o", tmp_path / out)
    assert result.exit_code == 2
    assert message in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["last year"]
