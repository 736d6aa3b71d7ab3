"""A program that was written against a release keeps working.

Each folder here holds one release's program and files, as that release wrote them. Never edit one.
"""

import ast
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.released.surface import surface

FIRST = Path(__file__).parent / "0.1.0"
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/program.py"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
# Every edit that a release's program needs today. CHANGELOG.md gives the reason for each.
UPGRADES = {
    "0.1.0": [("--drop spare --block-size 30", "--drop spare --drop code --block-size 30")],
    "47b4923": [
        (
            'run("mask raw.csv --with mdav:3 -o masked.csv")',
            'm.mdav(numbers, 3).to_csv("masked.csv", index=False)',
        )
    ],
}
# Each of these defaults is now None, which stands for the same limit unless a release is private.
NOW_NONE = {"max_linkage": "0.2", "max_inference": "0.5"}


def stored(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.slow
@each_release
def test_a_released_program_runs_after_the_changelogs_upgrade_steps(release, tmp_path):
    path = shutil.copytree(release, tmp_path / "release") / "program.py"
    source = path.read_text(encoding="utf-8")
    for old, new in UPGRADES.get(release.name, []):
        assert source.count(old) == 1
        source = source.replace(old, new)
    path.write_text(source, encoding="utf-8")
    program = [sys.executable, path]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_first_program_uses_all_that_its_release_offered():
    release = FIRST
    source = (release / "program.py").read_text(encoding="utf-8")
    nodes = list(ast.walk(ast.parse(source)))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    passed = {
        (node.func.attr, keyword.arg)
        for node in nodes
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        for keyword in node.keywords
    }
    then = stored(release / "surface.json")
    for path, offered in then["names"].items():
        name = path.rpartition(".")[2]
        assert {name, *offered["members"]} <= attributes
        assert {(name, argument) for argument in offered["arguments"]} <= passed
    words = set(re.findall(r"[\w-]+", source))
    for command, flags in then["commands"].items():
        assert {command, *flags} <= words


@each_release
def test_released_arguments_keep_their_place_and_default(release):
    today = surface()["names"]
    for name, then in stored(release / "surface.json")["names"].items():
        old, new = then["arguments"], today[name]["arguments"]
        for argument, was in old.items():
            now = new[argument]
            assert now["kind"] == was["kind"], (name, argument)
            if now["default"] != "None" or was["default"] != NOW_NONE.get(argument):
                assert was["default"] in (None, now["default"]), (name, argument)
        by_place = [argument for argument in old if "POSITIONAL" in old[argument]["kind"]]
        assert list(new)[: len(by_place)] == by_place, name
        assert all(new[added]["default"] is not None for added in new.keys() - old.keys()), name
        assert set(then["members"]) <= set(today[name]["members"]), name


@each_release
def test_released_flags_remain(release):
    today = surface()["commands"]
    for command, flags in stored(release / "surface.json")["commands"].items():
        assert {flag: today[command].get(flag) for flag in flags} == flags
