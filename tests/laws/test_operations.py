"""The laws that `verify` runs, on awkward input, for the literal and the public code alike."""

from collections import Counter

import pytest
from hypothesis import given, settings

from maskshap.conformance.law import FLOAT64, Case, Level, Precision
from tests.conformance.literal import LITERAL_FORMULAS, OPERATIONS
from tests.conformance.public import PUBLIC_FUNCTIONS
from tests.laws.mixed_tables import mixed_groupings
from tests.laws.strategies import OPERATION_CASES
from tests.laws.subject import hold

IMPLEMENTATIONS = [
    pytest.param(operation, function, id=f"{operation}-{kind}")
    for kind, functions in [("literal", LITERAL_FORMULAS), ("public", PUBLIC_FUNCTIONS)]
    for operation, function in functions.items()
]
NEED_A_VECTOR = ("vectors", "many-players")
CASES = OPERATION_CASES | {"mixed_mdav": mixed_groupings()}
# Our own code is held to more digits of these than `verify` asks of others.
ACCURACY = {
    "information_loss": 1e-11,
    "linkage": 1e-12,
    "comparisons": 1e-12,
    "sampled_kernel_shap": 1e-11,
}
EXAMPLES = {
    "sampled_kernel_shap": 12,
    "pram": 15,
    "rank_swap": 25,
    "mixed_mdav": 25,
    "l_diversity": 20,
    "t_closeness": 20,
}  # these are slow


@pytest.mark.parametrize(("operation", "function"), IMPLEMENTATIONS)
def test_every_law_holds_on_awkward_input(operation, function):
    op, applied = OPERATIONS[operation], Counter()
    laws = [law for law in op.laws if law.level is not Level.REFUSAL]

    precision = Precision(ACCURACY.get(operation, FLOAT64.accuracy), FLOAT64.rounding)

    @settings(max_examples=EXAMPLES.get(operation, 60) * settings().max_examples // 40)
    @given(CASES[operation])
    def run(inputs):
        case, output = Case(inputs, precision=precision), function(**inputs)
        shape = op.output.shape(case)
        assert output.shape == shape if shape else isinstance(output, float | int)
        for law in laws:
            applied[law.id] += hold(law, function, case, output)

    run()
    idle = [law.id for law in laws if not applied[law.id] and not law.id.endswith(NEED_A_VECTOR)]
    assert idle == []
