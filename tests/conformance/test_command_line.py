"""`maskshap verify`, `laws` and `vectors`."""

import json
import shlex
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from maskshap.cli import main
from tests.conformance.literal import OPERATIONS
from tests.conformance.test_commands import ADAPTER

MODULE = """
from maskshap.formulas.sse import sse
print("importing")
answer = 42
def right(data, groups):
    print("thinking")
    return sse(data, groups)
def wrong(data, groups):
    return right(data, groups) / len(data)
def alone(data):
    return 0
def colourful(data, groups):
    raise ValueError("\\x1b[31m\\x00")
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "mine.py").write_text(MODULE)
    (tmp_path / "unfinished.py").write_text("def f(:")
    yield lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    sys.modules.pop("mine", None)


def test_a_function_in_the_current_folder_is_found_and_its_prints_stay_off_stdout(run):
    result = run("verify sse --python mine:right --json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["conforms"] is True
    assert "thinking" in result.stderr


def test_a_command_keeps_its_own_options(run):
    result = run(
        f"verify sse --require refusal -- {shlex.join([sys.executable, '-S', str(ADAPTER)])}"
    )
    assert result.exit_code == 0
    assert result.stdout.endswith("sse: conforms. Required laws: 6 passed.\n")


def test_the_printed_command_reruns_that_case_alone(run):
    first = run("verify sse --python mine:wrong --seed 7 --json")
    assert first.exit_code == 1
    failure = json.loads(first.stdout)["laws"][1]["failure"]
    again = run(failure["rerun"].removeprefix("maskshap") + " --json")
    (law,) = json.loads(again.stdout)["laws"]
    assert again.exit_code == 1
    assert (law["failed"], law["passed"]) == ([failure["case"]], 0)
    assert law["failure"]["inputs"] == failure["inputs"]


def test_junit_has_a_test_for_each_law(run):
    assert run("verify sse --python mine:wrong --junit out.xml").exit_code == 1
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert [test.get("name") for test in suite] == [law.id for law in OPERATIONS["sse"].laws]
    assert suite.get("failures") == "2"
    assert "a mean over rows" in suite.find("testcase[@name='sse.pairs']/failure").text


def test_control_characters_reach_neither_the_terminal_nor_the_xml(run):
    result = run("verify sse --python mine:colourful --junit out.xml")
    assert r"\x1b[31m\x00" in result.stdout
    assert r"\x1b[31m\x00" in ElementTree.parse("out.xml").find(".//failure").text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("verify sse", "Give either --python"),
        ("verify sse --python mine:right -- true", "Give either --python"),
        ("verify see --python mine:right", 'Did you mean "sse"'),
        ("verify sse --python mine.py:right", "write mine:f"),
        ("verify sse --python mine", "write mine:f"),
        ("verify sse --python yours:right", "No module named 'yours'"),
        ("verify sse --python mine:left", "has no attribute 'left'"),
        ("verify sse --python mine:answer", "Name a function"),
        ("verify sse --python unfinished:f", "SyntaxError"),
        ("verify spearman --python mine:alone", "it is not plain which is which"),
        ("verify sse -- no-such-program", "Cannot start"),
        ("verify sse --python mine:right --junit .", "it is a folder"),
        ("verify sse --python mine:right --timeout nan", "timeout = nan"),
        ("laws mdva", 'Did you mean "mdav"'),
        ("vectors mine.py", "is a file"),
    ],
)
def test_bad_usage_exits_with_2(run, line, message):
    result = run(line)
    assert result.exit_code == 2
    assert message in result.stderr


def test_laws_lists_one_operation_or_all(run):
    one, every = run("laws pca").stdout, run("laws").stdout
    assert "pca.means" in one
    assert "svd.rank" not in one
    assert all(law.id in every for op in OPERATIONS.values() for law in op.laws)


def test_vectors_are_written_again_but_never_over_other_content(run, tmp_path):
    assert run("vectors out/deep").exit_code == run("vectors out/deep").exit_code == 0
    folder = tmp_path / "out" / "deep"
    assert {file.stem for file in folder.iterdir()} == {*OPERATIONS, "schema"}
    (folder / "sse.json").write_text("mine")
    assert run("vectors out/deep").exit_code == 2
    assert (folder / "sse.json").read_text() == "mine"
