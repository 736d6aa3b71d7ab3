"""Every lesson runs, as the student gets it and as it is solved."""

import json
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

# What a lesson's text and questions say of its results, in the lesson's own names.
FACTS = {
    "01": [
        "np.isclose(shares[0], 1) and np.isclose(sum(shares), 27) and fare({0, 4}) == 27",
        "np.allclose(bills.values.sum(axis=1), 3 + evenings.max(axis=1))",
        "{sum(gains(gloves, order)) for order in permutations(range(3))} == {1}",
    ],
    "02": [
        "np.allclose([g.values[0] for g in games.values()], [[20, 10], [11, 8], [13, 6]])",
        "np.corrcoef(X['bmi'], explanation.values[:, 2])[0, 1] > 0.5",
        "np.corrcoef(X['hdl'], explanation.values[:, 6])[0, 1] < -0.5",
    ],
    "03": [
        "((mdav(np.array(ages), 2) - ages) ** 2).sum() == 70",
        "0 < maskshap.compare(before, after).distortion_rate < 1",
    ],
    "04": [
        "np.allclose(odds(np.arange(-100, 31), 30, 50, 10), 7.4, atol=0.05)",
        "(np.diff(odds(np.arange(50, 29, -1), 30, 50, 10)) > 0).all()",
        "((low <= X) & (X <= high)).all(axis=None)",
        "maskshap.compare(explanations['original'], explanations['ε = 1']).mean_spearman < 0.2",
    ],
    "05": [
        "linkage(X.to_numpy(), pca(X.to_numpy(), 2)) == 1 and max(risk) <= 0.5",
        "maskshap.information_loss(X, maskshap.pca(X, 1)) > 50",
        "maskshap.disclosure_risk(X, maskshap.pca(X, 1)).linkage == 1",
        "maskshap.compare(before, after).mean_spearman < 0.5",
    ],
    "06": [
        "np.isclose(agreement(original.values, others[5].values), results[5][-1])",
        "np.mean(results['shuffled']) < 0.2 < np.mean(results['bootstrap']) < 0.9",
        "np.mean(results[40]) < min(results['bootstrap']) < np.mean(results[2])",
    ],
    "07": [
        "bands[0].mean() < bands[-1].mean()",
        "0.5 < found.mean() < assessment.linkage and best == 'assignment'",
        "all(not 30 < age < 80 for age in facts[np.argsort(risk.values[:, 2])[-10:], 2])",
        "all(not 160 < cm < 185 for cm in facts[np.argsort(risk.values[:, 3])[-10:], 3])",
    ],
    "08": [
        "assessment.diversity == diversity(*given) == 1",
        "np.isclose(assessment.closeness, closeness(*given))",
        "(ill == 1).sum() == 20 and (ill == 0).sum() > 100 and advantage(inside, outside) < 0.3",
        "[e.values[youngest].sum() + e.base_values[0] > 0.5 for e in explanations.values()]"
        " == [True, False]",
    ],
    "09": [
        "np.allclose(real, claimed, rtol=0.5) and real[-1] < real[0] / 2",
        "not np.allclose(games['interventional'].values, games['tree path'].values, atol=1)",
    ],
    "10": [
        "choose(settings, 0.2, floors['shuffled']) != 'no release'",
        "settings['mdav:5'][0] <= 0.2 and refused.table is None",
        "'FAILED: membership for the unusual people' in refused.summary",
        "result.assessment.diversity == 2 and 'top-coded' in str(result)",
        "copies(true_rows.to_numpy(), released.to_numpy()) == 0",
    ],
    # private_distill takes no seed, so its limit is far below the usual agreement of 0.9.
    "11": [
        "round(age.std()) == 15 and np.median(counts) > 100",
        "abs(noisy_slope / true_slope - kept_slope(age.std(), 72)) < 0.02",
        "np.abs(shares['noise on counts'] - shares['original']).max() < 0.05",
        "np.ptp(shares['noise on cells']) < np.ptp(shares['original']) / 4",
        "max(agreements['noise on cells']) < 0.4 and agreements['noise on counts'][-1] > 0.7",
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
        return re.findall(r"^(PASSED(?=: \w+ is right)|NOT YET)", capsys.readouterr().out, re.M)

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
def test_a_written_solution_gets_full_marks_though_its_names_are_used_again(tmp_path):
    write(tmp_path, "--solutions")
    file = tmp_path / "solutions" / "01-shapley-values.ipynb"
    notebook = json.loads(file.read_text("utf-8"))
    reuse = "gains = [gains(gloves, order) for order in permutations(range(3))]\nfactorial = 6"
    notebook["cells"].append(notebook["cells"][1] | {"id": "mine", "source": reuse})
    file.write_text(json.dumps(notebook), "utf-8")
    result = grade(file, timeout=600, seed=1)
    assert result.notes == ()
    assert [each.passed for _, each in result.marks] == [True] * 3


def cases_of(name, function, seed):
    cases = []  # they stay alive, so that no two games share an address
    assert mark(name, lambda *given: cases.append(given) or function(*given), seed).passed
    return cases


@pytest.mark.parametrize("name", EXERCISES)
def test_the_teachers_seed_has_new_cases_that_pass_a_solution_and_fail_a_starter(name, exercises):
    starter, solution = map(
        exercises[name].define, (exercises[name].starter, exercises[name].solution)
    )
    assert not mark(name, starter, seed=1).passed
    own, teachers = (cases_of(name, solution, seed) for seed in (0, 1))
    assert set(map(repr, teachers)) - set(map(repr, own))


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


def test_without_jupyter_the_course_is_written_and_grading_says_what_to_install(
    tmp_path, monkeypatch
):
    for name in ("jupyterlab", "nbclient", "nbformat"):
        monkeypatch.setitem(sys.modules, name, None)
    written = write(tmp_path)
    assert len(list(tmp_path.iterdir())) == len(LESSONS)
    graded = CliRunner().invoke(main, ["grade", str(tmp_path), "-o", str(tmp_path / "grades.csv")])
    assert (written.exit_code, graded.exit_code) == (0, 2)
    assert all('pip install ".[lessons]"' in result.stderr for result in (written, graded))
