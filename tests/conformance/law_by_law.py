"""test_correct.py and test_broken.py, cut fine for `tox -e mutation`, which alone collects this.

A mutant meets only the tests that call its function, so a test here holds one implementation to
one law. Answers are remembered, and nothing is shrunk or timed.
"""

from dataclasses import replace
from functools import cache

import pytest

from maskshap.conformance.declared import Declared
from maskshap.conformance.function import Adapter, call
from maskshap.conformance.judge import key_of, rule
from maskshap.conformance.law import Level
from maskshap.conformance.runner import may_never_end
from maskshap.conformance.shrink import numbers_in
from tests.conformance.broken.register import is_well_worded
from tests.conformance.literal import LITERAL_FORMULAS, OPERATIONS
from tests.conformance.public import PUBLIC_FUNCTIONS
from tests.conformance.test_broken import BROKEN
from tests.conformance.test_correct import RIGHT
from tests.conformance.test_tolerances import CLOSE_ENOUGH

pytestmark = pytest.mark.filterwarnings("ignore")  # as `verify` does

NEED_A_LARGE_CASE = (
    "in_chunks_of_1000",
    "last_batch_left_bare",
    "zeros_taken_for_missing",
    "variance_of_each_10000_rows",
)
MUST_PASS = [
    *((name, op, f, {Level.REQUIRED}) for name, (op, f) in (RIGHT | CLOSE_ENOUGH).items()),
    *(("ours", op, f, {Level.REQUIRED, Level.CONVENTION}) for op, f in LITERAL_FORMULAS.items()),
    *(("public", op, f, {Level.REFUSAL}) for op, f in PUBLIC_FUNCTIONS.items()),
]


def cases_of(operation):
    op = OPERATIONS[operation]
    hard = [case for case in op.hard_cases(0) if numbers_in(case) < 250]
    cases = OPERATIONS[operation].stored_cases + op.seeded_cases(0) + hard
    return [case for case in cases if not Declared().lacks(case) and not may_never_end(case)]


CASES = {name: cases_of(name) for name in LITERAL_FORMULAS}  # drawn before any test is traced


def answerer(operation, function):
    op, answers = OPERATIONS[operation], {}

    def answer(case):
        if (key := key_of(case)) not in answers:
            answers[key] = op.read(case, call(Adapter(function), case.inputs))
        return answers[key]

    return answer


remembered = cache(answerer)


def rulings(operation, answer, ids):
    laws = [law for law in OPERATIONS[operation].laws if law.id in ids]
    for case in map(replace, CASES[operation]):  # copies, as a condition may cache its answer
        for law in laws:
            if law.applies(case):
                calls = law.calls(case)
                yield rule(law, calls, list(map(answer, calls)))


@pytest.mark.parametrize("operation", LITERAL_FORMULAS)
def test_a_formula_obeys_its_laws(operation):
    ids = [law.id for law in OPERATIONS[operation].laws if law.level is not Level.REFUSAL]
    answer = answerer(operation, LITERAL_FORMULAS[operation])
    assert not any(r.broken for r in rulings(operation, answer, ids))


@pytest.mark.parametrize(
    ("operation", "function", "law"),
    [
        pytest.param(operation, function, law.id, id=f"{name}-{operation}-{law.id}")
        for name, operation, function, levels in MUST_PASS
        for law in OPERATIONS[operation].laws
        if law.level in levels
    ],
)
def test_right_code_passes(operation, function, law):
    assert not any(r.broken for r in rulings(operation, remembered(operation, function), [law]))


@pytest.mark.parametrize(
    ("operation", "function", "law"),
    [
        pytest.param(op, f, law, id=f"{f.__name__}-{law}")
        for op, law, _, f in BROKEN
        if f.__name__ not in NEED_A_LARGE_CASE
    ],
)
def test_wrong_code_fails(operation, function, law):
    found = rulings(operation, remembered(operation, function), [law])
    assert is_well_worded(next(r.broken for r in found if r.broken))
