"""What spares an adapter work: declarations, other names, models in other formats, a process."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import SkipTest

import numpy as np
import pytest

import maskshap
from maskshap import InputError, verify
from maskshap.conformance.function import adapt
from tests.conformance.broken.explaining import adapter_drops_the_last_tree
from tests.conformance.literal import LITERAL_FORMULAS as OURS
from tests.conformance.literal import OPERATIONS
from tests.conformance.test_commands import script

SPECS = Path(__file__).parents[2] / "specs"
EVERY_MODEL = ["classes", "categories", "features"]


def test_parameters_of_other_names_are_filled_in_order():
    verdict = verify("mdav", maskshap.mdav, quick=True)
    assert verdict.conforms
    assert "The input data went to the parameter X." in str(verdict)


@pytest.mark.parametrize(
    "function",
    [
        lambda X, size: (X, size),
        lambda k, X: (X, k),
        lambda X, /, *, k, verbose=False: (X, k),
        lambda X, size, /: (X, size),
        lambda **inputs: (inputs["data"], inputs["k"]),
    ],
)
def test_each_input_finds_its_parameter(function):
    by_place, by_name = adapt(function, ["data", "k"]).arguments({"data": "table", "k": 3})
    assert function(*by_place, **by_name) == ("table", 3)


def test_an_order_that_is_not_plain_is_refused():
    with pytest.raises(InputError, match="not plain which is which"):
        verify("baseline_shap", lambda X, model, B: 0)


def one_column_mdav(data, k):
    if data.shape[1] > 1:
        raise SkipTest("One column only.")
    return maskshap.mdav(data, k)


@pytest.mark.slow
def test_a_method_for_one_column_conforms_on_what_it_answered():
    assert "conforms on the cases that it answered" in str(verify("mdav", one_column_mdav))
    declared = verify(
        "mdav", lambda data, k: maskshap.mdav(data[:, :1], k), covers="columns=1", timeout=600
    )
    assert declared.conforms
    assert "mdav/hard-rows-4097" in declared.outcomes[0].passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covers": "columns=one"}, "Write columns=1"),
        ({"covers": "colums=1"}, 'Did you mean "columns"'),
        ({"covers": "players=3"}, 'No count "players"'),
        ({"model_as": "xgboost"}, "Only a command that explains a model"),
    ],
)
def test_a_bad_declaration_says_what_to_do(options, message):
    with pytest.raises(InputError, match=message):
        verify("mdav", maskshap.mdav, **options)


def test_float32_passes_only_where_it_is_declared_and_hides_no_fault():
    def single(data, k):
        return np.float32(OURS["pca"](data, k))

    assert not verify("pca", single).conforms
    assert "conforms in float32" in str(verify("pca", single, float32=True))
    assert not verify("pca", lambda data, k: single(data, k) * 1.001, float32=True).conforms


def test_wrong_predictions_are_put_down_to_the_adapter():
    verdict = verify("tree_path_shap", adapter_drops_the_last_tree)
    assert verdict.failed == ["tree-path.answers"]
    assert "Look at how the adapter converts the model" in str(verdict)


def test_a_model_as_an_sklearn_forest_predicts_the_same():
    op = OPERATIONS["tree_path_shap"]
    for case in op.seeded_cases(0):
        if any(tree.categories for tree in case.model.trees):
            with pytest.raises(SkipTest, match="categorical splits"):
                case.model.to_sklearn(case.data.shape[1])
        else:
            forest = case.model.to_sklearn(case.data.shape[1])
            np.testing.assert_allclose(
                forest.predict(case.data), case.model.predict(case.data), atol=1e-12
            )


@pytest.mark.peers
@pytest.mark.parametrize(("library", "float32"), [("xgboost", True), ("lightgbm", False)])
def test_a_booster_conforms_with_classes_and_categories(library, float32):
    adapter = runpy.run_path(str(SPECS / "adapters" / f"with_{library}.py"))["contributions"]
    verdict = verify("tree_path_shap", adapter, float32=float32, covers=EVERY_MODEL, timeout=600)
    assert verdict.conforms, verdict
    assert len(verdict.outcomes[0].passed) > 35


@pytest.mark.peers
def test_xgboosts_interactions_conform():
    adapter = runpy.run_path(str(SPECS / "adapters" / "with_xgboost.py"))["interactions"]
    verdict = verify("shap_interactions", adapter, float32=True, covers=EVERY_MODEL, timeout=600)
    assert verdict.conforms, verdict


def test_a_command_can_get_its_models_as_a_boosters_text():
    command = script("say(skipped=requests[0]['inputs']['model'].split()[0])")
    verdict = verify("tree_path_shap", command, model_as="lightgbm", quick=True)
    assert "Skipped, and so not passed: tree" in str(verdict)


def verdict_on(tmp_path, source, *flags):
    (tmp_path / "mine.py").write_text(f"import os, time\n{source}")
    words = [sys.executable, "-m", "maskshap", "verify", "sse", "--python", "mine:f", "--json"]
    done = subprocess.run([*words, *flags], cwd=tmp_path, capture_output=True, timeout=60)
    return done.returncode, json.loads(done.stdout)["laws"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "flags", "problem"),
    [
        ("def f(data, groups): os._exit(0)", [], "ended its process while at work on sse/"),
        ("os._exit(0)", [], "ended its process while being imported"),
        ("time.sleep(90)", ["--timeout", "2"], "still being imported after 2 s"),
    ],
)
def test_a_function_that_exits_or_hangs_fails(tmp_path, source, flags, problem):
    status, first = verdict_on(tmp_path, source, *flags)
    assert status == 1
    assert re.search(problem, first["failure"]["problem"])


@pytest.mark.slow
def test_writing_to_descriptor_1_leaves_the_verdict_whole(tmp_path):
    source = "from maskshap.formulas.sse import sse\n"
    source += "def f(data, groups): os.write(1, b'{'); return sse(data, groups)"
    status, first = verdict_on(tmp_path, source)
    assert (status, first["status"]) == (0, "passed")


@pytest.mark.peers
def test_the_guide_shows_what_its_commands_print(tmp_path):
    page = (SPECS / "guides" / "implementer.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(sh|text)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    aliases = (
        f'python() {{ "{sys.executable}" "$@"; }}; maskshap() {{ python -m maskshap "$@"; }}\n'
    )
    printed = ""
    for language, text in blocks:
        if language == "sh":
            words = ["sh", "-c", aliases + text]
            printed = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout
        else:
            assert all(part.strip() in printed for part in text.split("...\n")), printed
