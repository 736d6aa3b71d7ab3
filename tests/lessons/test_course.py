"""Every lesson runs, as the student gets it and as it is solved."""

import re
import sys

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner

from maskshap.cli import main
from maskshap.lessons.checking import mark
from maskshap.lessons.exercises import EXERCISES
from maskshap.lessons.grading import grade
from maskshap.lessons.notebooks import lessons

LESSONS = lessons()
each_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=list(LESSONS))


def write(*words):
    return CliRunner().invoke(main, ["lessons", *map(str, words)])


def code_of(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


@each_lesson
def test_a_lesson_has_aims_pictures_three_exercises_and_questions(lesson):
    for part in ("\n## Aims\n", "\n## Questions\n"):
        assert part in lesson.text
    for picture in ("waterfall", "plot_beeswarm"):
        assert re.search(rf"(^|\(|: ){picture}[(,]", lesson.text, re.MULTILINE)
    count = len(lesson.exercises)
    assert count >= 3
    assert re.findall(r"^### Exercise (\d)", lesson.text, re.MULTILINE) == list("12345"[:count])
    assert re.findall(r'tags=\["(\w+)"\]', lesson.text) == ["starter", "solution"] * count


def test_each_check_belongs_to_one_lesson():
    asked = [name for lesson in LESSONS.values() for name in lesson.exercises]
    assert sorted(asked) == sorted(EXERCISES)


@pytest.mark.peers
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize(("solved", "verdict"), [(False, "NOT YET"), (True, "PASSED")])
@each_lesson
def test_a_lesson_runs_to_its_end_and_passes_only_if_solved(
    lesson, solved, verdict, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    names, figures = {"__name__": "__main__"}, 0
    for cell in code_of(lesson.notebook(solved=solved)):
        exec(cell, names)
        figures += len(plt.get_fignums())
        plt.close("all")
    verdicts = re.findall(r"^(PASSED|NOT YET):", capsys.readouterr().out, re.MULTILINE)
    assert verdicts == [verdict] * len(lesson.exercises)
    assert figures >= 2


@pytest.mark.peers
@pytest.mark.slow
def test_a_written_solution_runs_in_jupyter_and_gets_full_marks(tmp_path):
    write(tmp_path, "--solutions")
    result = grade(tmp_path / "solutions" / "02-three-games.ipynb", timeout=600, seed=1)
    assert result.notes == ()
    assert [each.passed for _, each in result.marks] == [True] * 3


@pytest.mark.peers
@pytest.mark.slow
@each_lesson
def test_with_the_teachers_seed_a_solution_passes_and_a_starter_among_solutions_fails(lesson):
    starters, solutions = code_of(lesson.notebook()), code_of(lesson.notebook(solved=True))
    names = {}
    exec(solutions[0], names)  # the imports
    pairs = [(one, other) for one, other in zip(starters, solutions, strict=True) if one != other]
    for name, (starter, solution) in zip(lesson.exercises, pairs, strict=True):
        for source, right in ((starter, False), (solution, True)):
            exec(source.removesuffix(f"check({name})"), names)
            assert mark(name, names[name], seed=1).passed == right


@pytest.mark.peers
def test_the_course_is_valid_notebooks_with_no_solution(tmp_path):
    import nbformat

    result = write(tmp_path / "new" / "course")
    assert result.stdout.startswith(f"Wrote {len(LESSONS)} lessons to ")
    files = sorted((tmp_path / "new" / "course").iterdir())
    assert [file.name for file in files] == [f"{name}.ipynb" for name in LESSONS]
    for file in files:
        notebook = nbformat.read(file, as_version=4)
        nbformat.validate(notebook)
        exercises = [cell for cell in code_of(notebook) if "\ncheck(" in cell]
        assert len(exercises) == len(LESSONS[file.stem].exercises)
        assert all("TODO" in cell for cell in exercises)


@pytest.mark.peers
def test_solutions_come_on_request_and_no_work_is_overwritten(tmp_path):
    mine = tmp_path / "03-mdav.ipynb"
    mine.write_text("my work")
    result = write(tmp_path, "--solutions")
    assert result.exit_code == 0
    assert f"Wrote {len(LESSONS) - 1} of {len(LESSONS)} lessons" in result.stdout
    assert mine.read_text() == "my work"
    solved = [file.read_bytes() for file in (tmp_path / "solutions").iterdir()]
    assert len(solved) == len(LESSONS)
    assert not any(b"# TODO" in notebook for notebook in solved)


def test_without_the_extra_the_cure_is_named_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jupytext", None)
    result = write(tmp_path / "course")
    assert result.exit_code == 2
    assert 'pip install ".[lessons]"' in result.stderr
    assert not (tmp_path / "course").exists()
