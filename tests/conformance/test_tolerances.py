"""Rounding and ties cost right code nothing. broken/slightly.py has what is just beyond them."""

import numpy as np
import pytest

from maskshap import verify
from maskshap.conformance.law import Case
from maskshap.conformance.operations.mdav import no_near_ties
from maskshap.conformance.shared.replay import steps
from tests.conformance.jitter import SIZES, jittered
from tests.conformance.literal import mdav

# Under half a millionth, as some laws compare two answers.
CLOSE_ENOUGH = {
    f"jittered-{op}": (op, jittered(op, 0.4))
    for op in SIZES
    if op not in ("tree_path_shap", "irregularity")  # some of their vectors ask for more digits
}


@pytest.mark.slow
@pytest.mark.parametrize(("operation", "function"), CLOSE_ENOUGH.values(), ids=CLOSE_ENOUGH)
def test_an_answer_that_is_right_to_six_digits_conforms(operation, function):
    verdict = verify(operation, function, quick=True)
    assert verdict.conforms, verdict


def test_right_code_passes_whatever_it_does_at_a_tie():
    """Whole numbers tie often, and a nudge far below the tolerance settles each tie at random."""
    rng, judged = np.random.default_rng(0), 0
    for _ in range(400):
        data = 100.0 * rng.permutation(12)[: rng.integers(4, 10), None]
        if no_near_ties(case := Case({"data": data, "k": 2})):
            steps(case, mdav(data + rng.normal(0, 1e-8, data.shape), 2))
            judged += 1
    assert 100 < judged < 400
