"""Answers within the tolerance conform. broken/slightly.py has those just beyond it."""

import pytest

from maskshap import verify
from tests.conformance.jitter import SIZES, jittered

# Under half a millionth, as some laws compare two answers.
CLOSE_ENOUGH = {
    f"jittered-{op}": (op, jittered(op, 0.4))
    for op in SIZES
    if op not in ("tree_path_shap", "irregularity")  # some of their vectors ask for more digits
}


@pytest.mark.parametrize(("operation", "function"), CLOSE_ENOUGH.values(), ids=CLOSE_ENOUGH)
def test_an_answer_that_is_right_to_six_digits_conforms(operation, function):
    verdict = verify(operation, function)
    assert verdict.conforms, verdict
