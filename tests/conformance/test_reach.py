"""Faults that only size or extreme values show, and what a hard case excuses."""

import math
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA

import maskshap
from maskshap import verify
from tests.conformance.broken import explaining, grouping, noise, randomising
from tests.conformance.literal import LITERAL_FORMULAS as OURS
from tests.conformance.literal import OPERATIONS
from tests.conformance.test_commands import script
from tests.conformance.test_correct import through
from validation.faults import FAULTS, right

# The laws allow a Mondrian that never parts equal values, as that is the original one.
ALLOWED = "keeps_equal_values_on_one_side"


@pytest.mark.slow
@pytest.mark.parametrize(("operation", "function"), FAULTS, ids=[f.__name__ for _, f in FAULTS])
def test_a_fault_written_from_the_pages_is_caught(operation, function, monkeypatch):
    monkeypatch.setattr("maskshap.conformance.runner.SHRINKING", 0)  # only the verdict is read
    assert verify(operation, function, timeout=600).conforms == (function.__name__ == ALLOWED)


def test_taking_every_tied_row_releases_the_9():
    verdict = verify("mdav", grouping.takes_every_tied_row, case="mdav/tied-neighbours")
    assert "microaggregation.k-anonymity" in verdict.failed
    assert "rows grouped  {0, 1, 2} {3}" in str(verdict)


def test_working_in_chunks_releases_row_1001():
    verdict = verify("mdav", grouping.in_chunks_of_1000, case="mdav/hard-rows-1001", timeout=600)
    assert "Row 1000 is released with a count of 1." in str(verdict)


def test_a_grouping_is_told_its_first_wrong_step():
    def by_row_number(data, k):
        return right.aggregate(data, np.minimum(np.arange(len(data)) // k, len(data) // k - 1))

    # 102 is the farthest from the mean, and its nearest rows are 101 and 100.
    data = np.array([[0.0], [1], [2], [3], [100], [101], [102]])
    text = str(maskshap.verify_output("mdav", by_row_number(data, 3), data=data, k=3))
    assert "step 1: row 6 is farthest from the centre, and forms the group {4, 5, 6}." in text
    assert "The answer has {3, 4, 5, 6}." in text


def test_a_wrong_value_is_never_a_convention():
    assert verify("shapley_values", explaining.factorials_in_32_bits).failed == [
        "shapley.many-players"
    ]
    squares_first = verify(
        "pca", lambda data, k: through(PCA(k, svd_solver="covariance_eigh"), data)
    )
    assert "pca.offset" in squares_first.failed


@pytest.mark.parametrize(
    ("operation", "function", "law"),
    [
        ("laplace_noise", noise.seeded_inside_each_call, "laplace.fresh"),
        ("pram", randomising.pram_seeded_inside, "pram.fresh"),
        ("rank_swap", randomising.swaps_seeded_inside, "rank-swap.fresh"),
    ],
)
def test_a_fixed_seed_fails_unless_it_is_declared(operation, function, law):
    verdict = verify(operation, function, quick=True)
    assert verdict.failed == [law]
    assert "declare it with --fixed-seed" in str(verdict)
    declared = verify(operation, function, quick=True, fixed_seed=True)
    assert declared.conforms
    assert "Skipped, and so not passed: A fixed seed is declared" in str(declared)


SEEDED_AT_THE_START = """
import random
draw = random.Random(SEED).expovariate
def f(data, scale):
    return [[cell + scale * (draw(1) - draw(1)) for cell in row] for row in data]
"""
AS_A_COMMAND = """
for request in requests:
    print(json.dumps({"id": request["id"], "output": f(**request["inputs"])}))
"""


@pytest.mark.parametrize("seed", [7, None])
@pytest.mark.parametrize("way", ["command", "worker"])
def test_a_seed_at_the_start_of_a_program_is_found(way, seed, tmp_path, monkeypatch):
    source = SEEDED_AT_THE_START.replace("SEED", str(seed))
    (tmp_path / "mine.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    code = script(source + AS_A_COMMAND) if way == "command" else "mine:f"
    verdict = verify("laplace_noise", code, law="laplace.fresh")
    assert verdict.conforms == (seed is None)
    assert ("a fixed seed when the code starts" in str(verdict)) == (seed is not None)


def test_only_an_operation_that_draws_has_a_seed_to_declare():
    with pytest.raises(maskshap.InputError, match="mdav has no seed to declare"):
        verify("mdav", OURS["mdav"], fixed_seed=True)


def factorial_off_by_one(worth):
    f = math.factorial
    return explaining.weighted_gains(worth, lambda n, size: f(size) * f(n - size) / f(n))


def cannot_import(data, scale):
    raise ImportError("No module named 'noise'")


@pytest.mark.parametrize(
    ("operation", "function", "problem"),
    [
        ("shapley_values", factorial_off_by_one, "is off by"),
        ("laplace_noise", cannot_import, "It raised ImportError: No module named 'noise'"),
    ],
)
def test_no_cause_is_named_that_does_not_give_the_answer(operation, function, problem):
    text = str(verify(operation, function, quick=True))
    assert problem in text
    assert "likely cause" not in text


def on_many_rows(act):
    return lambda data, groups: act() if len(data) > 1000 else OURS["sse"](data, groups)


@pytest.mark.parametrize(
    ("act", "conforms", "words"),
    [
        (lambda: 1 / 0, True, "A hard case, and refused. It raised ZeroDivisionError"),
        (lambda: time.sleep(90), True, "A hard case, left unanswered when 1 s were up."),
        (lambda: 0.0, False, "sse/hard-rows-4097"),
        (lambda: np.nan, False, "The output has NaN"),
    ],
)
def test_a_hard_case_excuses_a_refusal_and_slowness_but_no_wrong_answer(act, conforms, words):
    verdict = verify("sse", on_many_rows(act), timeout=1)
    assert verdict.conforms == conforms
    assert words in str(verdict)


def test_no_model_is_too_wide_to_enumerate_unless_that_is_declared():
    def widest(**options):
        widths = []

        def zeros(model, data):
            widths.append(data.shape[1])
            return np.zeros(data.shape)

        verify("tree_path_shap", zeros, law="tree-path.answers", **options)
        return max(widths)

    assert (widest(), widest(covers=["features"])) == (13, 65)


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_the_help_that_a_failure_names_is_in_the_package(operation):
    module = Path(maskshap.__file__).parent.joinpath("formulas", *operation.formula.split("."))
    assert ">>>" in module.with_suffix(".py").read_text(encoding="utf-8")
