"""Release 0.1.0 had six labs, which `verify` graded. It still grades them alike."""

import runpy
from pathlib import Path

import pytest

import maskshap

LABS = Path(__file__).with_name("labs-0.1.0")
OPERATIONS = ("shapley_values", "interventional_shap", "mdav", "laplace_noise", "pca", "spearman")


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "conforms"), [("starters", False), ("solutions", True)])
@pytest.mark.parametrize(("number", "operation"), list(enumerate(OPERATIONS, start=1)))
def test_a_starter_fails_and_a_solution_passes(number, operation, folder, conforms):
    answer = runpy.run_path(str(LABS / folder / f"lesson{number}.py"))[operation]
    verdict = maskshap.verify(operation, answer, quick=True)
    assert verdict.conforms == conforms, verdict
