"""Every lesson runs, as the student gets it and as it is solved."""

import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner

from maskshap.cli import main
from maskshap.lessons.checking import mark
from maskshap.lessons.exercises import EXERCISES
from maskshap.lessons.grading import grade
from maskshap.lessons.notebooks import lessons

LESSONS = lessons()
GUIDES = Path(__file__).parents[2] / "specs" / "guides"
each_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=list(LESSONS))

# What a lesson's text says of its own results, in the lesson's own names.
FACTS = {
    "01": ["abs(shares[0] - 0.4) < 1e-9"],
    "02": [
        "np.allclose([g.values[0] for g in games.values()], [[20, 10], [11, 8], [13, 6]])",
        "np.corrcoef(X['bmi'], explanation.values[:, 2])[0, 1] > 0.5",
        "np.corrcoef(X['hdl'], explanation.values[:, 6])[0, 1] < -0.5",
    ],
    "03": ["((mdav(np.array(ages), 2) - ages) ** 2).sum() == 70"],
    "04": ["round(odds(30, 30, 50, 10), 1) == 7.4", "((low <= X) & (X <= high)).all(axis=None)"],
    "05": ["linkage(X.to_numpy(), pca(X.to_numpy(), 2)) == 1", "max(risk) <= 0.5"],
    "06": [
        "np.isclose(agreement(original.values, others[5].values), results[5][-1])",
        "np.mean(results['shuffled']) < 0.2 < np.mean(results['bootstrap']) < 0.9",
    ],
    "07": ["bands[0].mean() < bands[-1].mean()", "0.5 < found.mean() < assessment.linkage"],
    "08": [
        "assessment.diversity == diversity(*given) == 1",
        "np.isclose(assessment.closeness, closeness(*given))",
        "(ill == 1).any() and advantage(inside, outside) < 0.3",
    ],
    "09": ["np.allclose(real, claimed, rtol=0.5) and real[-1] < real[0] / 2"],
    "10": [
        "choose(settings, 0.2, floors['shuffled']) == study.advice.setting == 'mdav:10'",
        "refused.table is None and result.assessment.diversity == 2",
        "copies(true_rows.to_numpy(), released.to_numpy()) == 0",
    ],
}


def write(*words):
    return CliRunner().invoke(main, ["lessons", *map(str, words)])


def code_of(notebook):
    return [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]


@each_lesson
def test_a_lesson_has_aims_pictures_three_exercises_and_questions(lesson):
    for part in ("\n## Aims\n", "\n## Questions\n"):
        assert part in lesson.text
    for picture in ("waterfall", "plot_beeswarm"):
        assert re.search(rf"(^|\(|: ){picture}[(,]", lesson.text, re.MULTILINE)
    count = len(lesson.exercises)
    assert count >= 3
    assert re.findall(r"^### Exercise (\d)", lesson.text, re.MULTILINE) == list("12345"[:count])
    assert re.findall(r"```python (.*)", lesson.text) == ["starter", "solution"] * count


def test_the_guides_list_every_lesson_and_exercise():
    student, teacher = ((GUIDES / f"{who}.md").read_text("utf-8") for who in ("student", "teacher"))
    for name, lesson in LESSONS.items():
        assert f"| `{name}` |" in student
        assert re.search(rf"`{name}` .* `{'`, `'.join(lesson.exercises)}` \|", teacher)


def test_the_students_guide_shows_the_first_exercise_with_its_real_output(capsys):
    guide, names = (GUIDES / "student.md").read_text("utf-8"), {}
    game, starter, solution = re.findall(r"```python\n(.*?)\n```", guide, re.DOTALL)
    first = LESSONS["01-shapley-values"]
    assert starter in code_of(first.notebook())
    assert solution in code_of(first.notebook(solved=True))
    for cell in (game, starter, solution):
        exec(cell, names)
    assert capsys.readouterr().out == "".join(re.findall(r"```text\n(.*?)```", guide, re.DOTALL))


def test_each_check_belongs_to_one_lesson():
    asked = [name for lesson in LESSONS.values() for name in lesson.exercises]
    assert sorted(asked) == sorted(EXERCISES)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@each_lesson
def test_a_lesson_runs_unsolved_passes_once_solved_and_shows_what_its_text_says(
    lesson, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}

    def verdicts(cells):
        for cell in cells:
            exec(cell, names)
        return re.findall(r"^(PASSED|NOT YET):", capsys.readouterr().out, re.MULTILINE)

    assert verdicts(code_of(lesson.notebook())) == ["NOT YET"] * len(lesson.exercises)
    assert len(plt.get_fignums()) >= 2
    # The other cells would only do again what they have just done.
    own_work = re.compile(rf"(?<![\w.])({'|'.join(lesson.exercises)})\(")
    solved = filter(own_work.search, code_of(lesson.notebook(solved=True)))
    assert verdicts(solved) == ["PASSED"] * len(lesson.exercises)
    plt.close("all")
    for fact in FACTS[lesson.name[:2]]:
        assert eval(fact, names), fact


@pytest.mark.peers
@pytest.mark.slow
def test_a_written_solution_runs_in_jupyter_and_gets_full_marks(tmp_path):
    write(tmp_path, "--solutions")
    result = grade(tmp_path / "solutions" / "01-shapley-values.ipynb", timeout=600, seed=1)
    assert result.notes == ()
    assert [each.passed for _, each in result.marks] == [True] * 3


def cases_of(name, function, seed):
    cases = []  # they stay alive, so that no two games share an address
    mark(name, lambda *given: cases.append(given) or function(*given), seed)
    return cases


@pytest.mark.slow
@each_lesson
def test_the_teachers_seed_has_new_cases_that_pass_a_solution_and_fail_a_starter(lesson):
    starters, solutions = code_of(lesson.notebook()), code_of(lesson.notebook(solved=True))
    names = {}
    exec(solutions[0], names)  # the imports
    pairs = [(one, other) for one, other in zip(starters, solutions, strict=True) if one != other]
    for name, (starter, solution) in zip(lesson.exercises, pairs, strict=True):
        for source, right in ((starter, False), (solution, True)):
            exec(source.removesuffix(f"check({name})"), names)
            assert mark(name, names[name], seed=1).passed == right
        own, teachers = (cases_of(name, names[name], seed) for seed in (0, 1))
        assert set(map(repr, teachers)) - set(map(repr, own)), name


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


def test_without_jupyter_the_course_is_written_and_grading_names_the_cure(tmp_path, monkeypatch):
    for name in ("jupyterlab", "nbclient", "nbformat"):
        monkeypatch.setitem(sys.modules, name, None)
    written = write(tmp_path)
    assert len(list(tmp_path.iterdir())) == len(LESSONS)
    graded = CliRunner().invoke(main, ["grade", str(tmp_path), "-o", str(tmp_path / "grades.csv")])
    assert (written.exit_code, graded.exit_code) == (0, 2)
    assert all('pip install ".[lessons]"' in result.stderr for result in (written, graded))
