"""The notebooks that 47b4923 wrote still run, check and grade."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from maskshap.lessons.grading import grade
from maskshap.lessons.notebooks import lessons

STORED = Path(__file__).with_name("47b4923") / "lessons"
EXERCISES = {
    "01-shapley-values": "gains weight shapley",
    "02-three-games": "baseline_worth interventional_worth importance",
    "03-mdav": "smallest_class z_scores mdav",
    "04-noise": "laplace_noise odds scales",
    "05-low-rank": "project pca linkage",
    "06-drift": "ranks spearman agreement bootstrap",
    "07-who-can-be-found": "unique_share look_up attack",
    "08-beyond-k-anonymity": "diversity closeness suspects advantage",
    "09-kernelshap-and-treeshap": "kernel_weight kernel_shap tree_worth leaf_shapley",
    "10-project": "frontier choose copies",
}


def test_each_lesson_keeps_its_name_and_its_exercises():
    today = lessons()
    assert {name: " ".join(today[name].exercises) for name in EXERCISES} == EXERCISES


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_an_unsolved_notebook_runs_and_checks(capsys):
    notebook = json.loads((STORED / "01-shapley-values.ipynb").read_text("utf-8"))
    names = {"__name__": "__main__"}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec(cell["source"], names)
    plt.close("all")
    assert capsys.readouterr().out.count("NOT YET: ") == 3


@pytest.mark.peers
@pytest.mark.slow
def test_the_solved_project_runs_without_an_error_and_gets_full_marks():
    result = grade(STORED / "10-project-solved.ipynb", timeout=600, seed=1)
    assert (result.lesson, result.notes) == ("10-project", ())
    assert [mark.passed for _, mark in result.marks] == [True] * 3
