"""The laws that `verify` runs, on awkward input, for the literal and the public code alike."""

from collections import Counter

import pytest
from hypothesis import given, settings

from maskshap.conformance.law import Case, Level
from maskshap.conformance.operations import OPERATIONS
from tests.conformance.literal import LITERAL_FORMULAS
from tests.conformance.public import PUBLIC_FUNCTIONS
from tests.laws.strategies import OPERATION_CASES
from tests.laws.subject import hold

IMPLEMENTATIONS = [
    pytest.param(operation, function, id=f"{operation}-{kind}")
    for kind, functions in [("literal", LITERAL_FORMULAS), ("public", PUBLIC_FUNCTIONS)]
    for operation, function in functions.items()
]
NEED_A_VECTOR = ("vectors", "many-players")


@pytest.mark.parametrize(("operation", "function"), IMPLEMENTATIONS)
def test_every_law_holds_on_awkward_input(operation, function):
    op, applied = OPERATIONS[operation], Counter()
    laws = [law for law in op.laws if law.level is not Level.REFUSAL]

    @settings(max_examples=max(60, settings().max_examples))
    @given(OPERATION_CASES[operation])
    def run(inputs):
        case, output = Case(inputs), function(**inputs)
        assert output.shape == op.shape(case) if op.shape(case) else isinstance(output, float)
        for law in laws:
            applied[law.id] += hold(law, function, case, output)

    run()
    idle = [law.id for law in laws if not applied[law.id] and not law.id.endswith(NEED_A_VECTOR)]
    assert idle == []
