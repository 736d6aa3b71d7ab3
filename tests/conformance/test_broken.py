"""The verifier is verified: wrong code is caught, by the law meant for it."""

import pytest

from maskshap import verify
from tests.conformance.broken import (  # noqa: F401
    disclosure,
    explaining,
    grouping,
    interactions,
    low_rank,
    measures,
    noise,
    randomising,
    slightly,
)
from tests.conformance.broken.register import BROKEN, is_well_worded, learnt_by_heart
from tests.conformance.literal import OPERATIONS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("operation", "law", "cause", "function"),
    BROKEN,
    ids=[f"{function.__name__}-{law}" for _, law, _, function in BROKEN],
)
def test_a_mistake_is_caught_by_its_law(operation, law, cause, function):
    verdict = verify(operation, function, law=law)
    assert not verdict.conforms
    assert verdict.failed == [law]
    assert is_well_worded(verdict.outcomes[0].failure.ruling.broken)
    named = verdict.outcomes[0].failure.cause
    assert cause in named if cause else not named


def test_every_operation_has_mistakes_and_every_check_catches_one():
    assert {operation for operation, *_ in BROKEN} == set(OPERATIONS)
    checks = {law.id: law.check for op in OPERATIONS.values() for law in op.laws}
    idle = set(checks.values()) - {checks[law] for _, law, *_ in BROKEN}
    assert {check.__name__ for check in idle} == set()


def test_answers_learnt_by_heart_pass_the_vectors_but_do_not_conform():
    verdict = verify("sse", learnt_by_heart("sse"))
    assert "sse.pairs" in verdict.failed
    assert "sse.vectors" not in verdict.failed
