"""The two promises: a released program keeps working, and what a release stored opens whole.

Each folder here holds one release's program and files, as that release wrote them. Never edit one.
"""

import ast
import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import maskshap
from maskshap.study import treatments
from tests.released.surface import surface

FIRST = Path(__file__).parent / "0.1.0"
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/program.py"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def release():
    return FIRST


def stored(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.slow
@each_release
def test_a_released_program_runs(release, tmp_path):
    program = [sys.executable, release / "program.py"]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_first_program_uses_all_that_its_release_offered(release):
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
        assert {argument: new.get(argument) for argument in old} == old, name
        by_place = [argument for argument in old if old[argument]["kind"] != "KEYWORD_ONLY"]
        assert list(new)[: len(by_place)] == by_place, name
        assert all(new[added]["default"] is not None for added in new.keys() - old.keys()), name
        assert set(then["members"]) <= set(today[name]["members"]), name


@each_release
def test_released_flags_remain(release):
    today = surface()["commands"]
    for command, flags in stored(release / "surface.json")["commands"].items():
        assert {flag: today[command].get(flag) for flag in flags} == flags


def test_a_stored_study_opens_whole(release):
    study = maskshap.Study.load(release / "study")
    text = pd.read_csv(release / "study" / "results.csv", dtype=str)
    cells = text.astype(dict.fromkeys(text.columns.drop(["masking", "model"]), float))
    opened = study.results[list(cells)].copy()
    # Version 1 put the linkage of NMF far too low, so a migration may raise it.
    nmf = cells["masking"] == "nmf"
    assert (opened["linkage"][nmf] >= cells["linkage"][nmf]).all()
    opened.loc[nmf, "linkage"] = cells["linkage"][nmf]
    pd.testing.assert_frame_equal(opened.astype(cells.dtypes), cells, check_exact=True)

    record = stored(release / "study" / "study.json")
    for part in ("settings", "data", "versions"):
        assert record[part].items() <= getattr(study, part).items()
    assert set(record["notes"]) <= set(study.notes)
    assert study.complete
    assert study.advice.setting in ("mdav:5", "gaussian:1")  # never its NMF


def test_a_stored_study_is_reproduced_from_its_seed(release, monkeypatch):
    # A study now rounds masked values and keeps them in range, as `release` does. All else stands.
    as_computed = partial(treatments.mask_table, plausible=False)
    monkeypatch.setattr(treatments, "mask_table", as_computed)
    then = maskshap.Study.load(release / "study")
    options = {name: then.settings[name] for name in ("mask", "model", "repeats", "seed")}
    now = maskshap.run_study("diabetes", **options)
    measures = ["mean_spearman", "score", "information_loss"]
    # Other builds of BLAS round differently, and NMF iterates on the difference.
    np.testing.assert_allclose(now.results[measures], then.results[measures], atol=1e-4)
