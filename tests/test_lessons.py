"""Each exercise, graded by the very command that its lesson shows."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

LESSONS = Path(__file__).parent.parent / "specs" / "lessons"
each_lesson = pytest.mark.parametrize("number", range(1, 7))


def text_of(number):
    [page] = LESSONS.glob(f"{number}-*.md")
    return page.read_text(encoding="utf-8")


def grade(number, folder):
    command = re.search(r"^maskshap verify .*$", text_of(number), re.MULTILINE)[0]
    words = [sys.executable, "-B", "-m", *command.split()]
    return subprocess.run(words, cwd=LESSONS / folder, capture_output=True)


@each_lesson
def test_the_starter_on_the_page_fails(number):
    starter = (LESSONS / "starters" / f"lesson{number}.py").read_text(encoding="utf-8")
    assert f"```py\n{starter}```" in text_of(number)
    assert grade(number, "starters").returncode == 1


@each_lesson
def test_the_solution_passes(number):
    graded = grade(number, "solutions")
    assert graded.returncode == 0, graded.stdout.decode()
