"""Release 0.1.0 had six labs, which `maskshap verify` graded. It still grades them alike."""

import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from maskshap.cli import main

LABS = Path(__file__).with_name("labs-0.1.0")
OPERATIONS = ("shapley_values", "interventional_shap", "mdav", "laplace_noise", "pca", "spearman")


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "status"), [("starters", 1), ("solutions", 0)])
@pytest.mark.parametrize(("number", "operation"), list(enumerate(OPERATIONS, start=1)))
def test_a_starter_fails_and_a_solution_passes(number, operation, folder, status, monkeypatch):
    monkeypatch.chdir(LABS / folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    lab = f"lesson{number}"
    result = CliRunner().invoke(main, f"verify {operation} --python {lab}:{operation} --quick")
    sys.modules.pop(lab, None)
    assert result.exit_code == status, result.output
