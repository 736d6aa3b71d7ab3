"""What `verify` and `laws` tell the author of a Python function."""

import json
import signal
import subprocess
import sys
from unittest import SkipTest

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError, laws, verify
from tests.conformance.broken.explaining import banzhaf_weights, float32_thresholds
from tests.conformance.broken.grouping import k_truncated, remainder_left_as_a_small_group
from tests.conformance.broken.grouping import ties_go_to_the_last_row as other_ties
from tests.conformance.broken.measures import difference_of_squares
from tests.conformance.literal import LITERAL_FORMULAS as OURS
from tests.conformance.literal import OPERATIONS


def failure(verdict, law):
    return next(entry["failure"] for entry in verdict.as_dict()["laws"] if entry["id"] == law)


def test_a_failure_shows_the_law_the_input_both_answers_the_cause_and_a_rerun():
    text = str(verify("tree_path_shap", float32_thresholds, law="tree-path.vectors"))
    for part in [
        "FAILED tree-path.vectors",
        "gets that answer, within its tolerance.",
        "help          maskshap laws tree_path_shap",
        "data          [[0.30000001192093]]",
        "expected      [[0.5]]",
        "got           [[-0.5]]",
        "likely cause  A threshold is rounded to float32",
        "maskshap verify tree_path_shap --law tree-path.vectors "
        "--case tree_path_shap/float32-threshold --seed 0 "
        "--python tests.conformance.broken.explaining:float32_thresholds",
    ]:
        assert part in text


def test_a_failing_table_shrinks_to_the_fewest_rows_and_columns():
    law = "microaggregation.k-anonymity"
    verdict = verify("mdav", remainder_left_as_a_small_group, law=law, case="mdav/seeded-19")
    (inputs,) = failure(verdict, law)["inputs"]
    assert (inputs["k"], np.shape(inputs["data"])) in [(2, (3, 1)), (3, (4, 1)), (4, (5, 1))]
    assert np.max(inputs["data"]) < 5


def test_a_failing_game_shrinks_to_three_players():
    """With two, Banzhaf's weights are Shapley's."""
    law, case = "shapley.efficiency", "shapley_values/eec-1958"
    verdict = verify("shapley_values", banzhaf_weights, law=law, case=case)
    assert len(failure(verdict, law)["inputs"][0]["worth"]) == 8


def test_a_failing_forest_shrinks_to_one_stump_and_one_row():
    def doubled(model, data):
        return 2 * OURS["tree_path_shap"](model, data)

    law, case = "tree-path.values", "tree_path_shap/seeded-12"
    (inputs,) = failure(verify("tree_path_shap", doubled, law=law, case=case), law)["inputs"]
    assert np.shape(inputs["data"]) == (1, 1)
    assert [len(tree["left"]) for tree in inputs["model"]["trees"]] == [3]


def unfinished(worth):
    raise NotImplementedError("your turn")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (unfinished, "The code is not written yet. It raised NotImplementedError: your turn"),
        (lambda worth: None, "Finish the code, so that it returns a list of length 1."),
        (lambda worth: ..., "must be a list of length 1, but it is Ellipsis"),
        (lambda worth: {0: 1}, "but it is {0: 1}"),
        (lambda worth: worth[99], "IndexError: index 99 is out of bounds"),
        (lambda worth: worth[99], "(test_verdicts.py, line"),
        (lambda worth: sys.exit(0), "It raised SystemExit"),
    ],
)
def test_code_that_gives_no_answer_gets_one_friendly_failure(function, message):
    verdict = verify("shapley_values", function)
    assert not verdict
    assert verdict.failed[0] == "shapley.answers"
    assert message in str(verdict)
    assert "Traceback" not in str(verdict)


def test_an_endless_loop_is_stopped_even_if_it_catches_exceptions():
    def endless(data, groups):
        while True:
            try:
                sum(range(1000))
            except Exception:
                continue

    handler = signal.getsignal(signal.SIGALRM)
    verdict = verify("sse", endless, timeout=0.2)
    assert not verdict.conforms
    assert str(verdict).count("still at work on sse/pair-and-one after 0.2 s") == 1
    assert signal.getsignal(signal.SIGALRM) is handler
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_a_function_may_work_in_place_reuse_a_buffer_or_return_a_frame():
    buffers = {}

    def thrifty(data, k):
        buffer = buffers.setdefault(data.shape, np.empty(data.shape))
        buffer[:] = OURS["svd"](data, k)
        data[:] = 0
        return buffer

    assert verify("svd", thrifty).conforms
    assert verify("svd", lambda data, k: pd.DataFrame(OURS["svd"](data, k))).conforms


@pytest.mark.parametrize(
    ("function", "level", "law", "words"),
    [
        (other_ties, "convention", "mdav.ties", 'the convention "Of two rows'),
        (k_truncated, "refusal", "mdav.refusals", "some bad input was not refused"),
    ],
)
@pytest.mark.slow
def test_an_optional_level_is_reported_but_fails_only_on_request(function, level, law, words):
    verdict = verify("mdav", function)
    assert verdict.conforms
    assert f"Not required, and not met: {words}" in str(verdict)
    assert verify("mdav", function, require=[level]).failed == [law]


def skipping(condition):
    def sse(data, groups):
        if condition(data):
            raise SkipTest("too wide")
        return OURS["sse"](data, groups)

    return sse


def test_skipped_is_never_passed():
    some = verify("sse", skipping(lambda data: data.shape[1] > 2))
    assert "conforms on the cases that it answered" in str(some)
    op = OPERATIONS["sse"]
    wide = sum(case.data.shape[1] > 2 for case in [*op.seeded_cases(0), *op.hard_cases(0)])
    assert some.as_dict()["laws"][0]["skipped"] == wide > 8
    assert not verify("sse", skipping(lambda data: True)).conforms


def test_a_seed_draws_the_same_cases_again_and_another_seed_others():
    def seen(seed):
        calls = []
        verify("spearman", lambda a, b: calls.append(a.tolist()), seed=seed, law="spearman.values")
        return calls

    assert seen(1) == seen(1) != seen(2)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_every_law_has_a_stored_case_and_so_runs_under_any_seed(operation):
    cases = OPERATIONS[operation].stored_cases
    seeded_only = [law for law in OPERATIONS[operation].laws if not any(map(law.applies, cases))]
    assert [law.id for law in seeded_only] == []


def test_html_is_escaped_and_json_is_strict():
    def hostile(a, b):
        if np.ptp(a):
            raise ValueError("<script>alert(1)</script>")
        return np.inf

    verdict = verify("spearman", hostile)
    assert "<script>" not in verdict._repr_html_()
    assert "&lt;script&gt;" in verdict._repr_html_()
    assert '"got": "Infinity"' in json.dumps(verdict.as_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("operation", "implementation", "options", "message"),
    [
        ("mdva", OURS["mdav"], {}, 'Did you mean "mdav"'),
        (
            "mdav",
            lambda X, k, columns: X,
            {},
            r"are \(data, k\), but <lambda> takes \(X, k, columns\)",
        ),
        ("mdav", "Rscript adapter.R", {}, "a list of words"),
        ("mdav", [], {}, "a list of words"),
        ("mdav", OURS["mdav"], {"seed": -1}, "seed = -1"),
        ("mdav", OURS["mdav"], {"timeout": 0}, "timeout = 0"),
        ("mdav", OURS["mdav"], {"require": ["conventions"]}, 'Did you mean "convention"'),
        ("mdav", OURS["mdav"], {"law": "mdav.unit"}, 'Did you mean "mdav.units"'),
        ("mdav", OURS["mdav"], {"case": "five-rows"}, 'Did you mean "mdav/five-rows"'),
        ("mdav", OURS["mdav"], {"law": "mdav.units", "case": "mdav/grid"}, "does not apply"),
        ("mdav", OURS["mdav"], {"known_failures": "nowhere.toml"}, "Cannot read nowhere.toml"),
    ],
)
def test_a_bad_argument_says_what_to_do(operation, implementation, options, message):
    with pytest.raises(InputError, match=message):
        verify(operation, implementation, **options)


@pytest.fixture
def known(tmp_path):
    def write(text):
        (tmp_path / "known.toml").write_text(text)
        return tmp_path / "known.toml"

    return write


def test_a_known_vector_excuses_that_vector_alone(known):
    entries = '"sse/offset" = "raw squares"\n"sse/hard-far-from-zero" = "the same"'
    file = known(f'version = 1\n[sse]\n{entries}\n[mdav]\n"mdav.units" = "x"')
    verdict = verify("sse", difference_of_squares, known_failures=file)
    assert verdict.conforms
    assert "Known failure, sse/offset: raw squares" in str(verdict)
    assert not verify("sse", lambda data, groups: 0, known_failures=file).conforms


def test_a_known_law_excuses_all_its_cases_but_no_crash(known):
    file = known('version = 1\n[sse]\n"sse.pairs" = ""\n"sse.vectors" = ""')
    assert verify("sse", lambda data, groups: 0, known_failures=file).conforms
    crash = verify("sse", [sys.executable, "-S", "-c", "1/0"], known_failures=file)
    assert "sse.pairs" in crash.failed


def test_an_unexpected_pass_is_reported(known):
    file = known('version = 1\n[sse]\n"sse/offset" = "mended"\n"sse.pairs" = "mended"')
    verdict = verify("sse", OURS["sse"], known_failures=file)
    assert verdict.unexpected_passes == ("sse.pairs", "sse/offset")
    assert "Unexpected pass: sse/offset" in str(verdict)
    with pytest.warns(UserWarning, match="sse.pairs passed, but is listed"):
        laws("sse")[1](OURS["sse"], known_failures=file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "has version 2, but this maskshap reads version 1"),
        ("[sse]", 'must begin with the line "version = 1"'),
        ("sse.pairs", "is not TOML"),
        ("version = 1\n[see]", 'Did you mean "sse"'),
        ('version = 1\n[sse]\n"sse.pair" = ""', 'Did you mean "sse.pairs"'),
        ('version = 1\n[sse]\nsse.pairs = ""', "quotes and all"),
    ],
)
def test_a_bad_file_of_known_failures_is_refused(known, text, message):
    with pytest.raises(InputError, match=message):
        verify("sse", OURS["sse"], known_failures=known(text))


def test_laws_get_readable_ids_in_a_users_own_pytest_run(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "import maskshap, pytest\n"
        "@pytest.mark.parametrize('law', maskshap.laws('sse'))\n"
        "def test_sse(law):\n"
        "    law(lambda data, groups: 0.0)\n"
    )
    words = [sys.executable, "-m", "pytest", "-v", "-p", "no:hypothesispytest"]
    out = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "test_sse[sse.bounds] PASSED" in out
    assert "test_sse[sse.pairs] FAILED" in out
    assert "Eq. 2 as printed" in out
    assert "2 failed, 3 passed" in out


def test_verifying_loads_no_heavy_library_and_none_of_the_code_that_it_judges():
    code = (
        "import maskshap, sys; maskshap.verify('mdav', lambda data, k: data); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"pandas", "sklearn", "scipy", "matplotlib", "hypothesis", "pytest", "jsonschema"}
    assert not {*heavy, "maskshap.fast", "maskshap.maskings"} & set(loaded)
