"""A study's folder opens whole, as each release wrote it. Never edit one of those folders."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import maskshap
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.protect import Protected
from maskshap.study import sample, treatments
from maskshap.study.results import overview_of
from maskshap.workflows.study_folder import save

FIRST, SECOND = FOLDERS = [Path(__file__).parent / name / "study" for name in ("0.1.0", "47b4923")]
each_folder = pytest.mark.parametrize("folder", FOLDERS, ids=["format 1", "format 2"])


@each_folder
def test_a_stored_study_opens_whole(folder):
    study = maskshap.Study.load(folder)
    cells = pd.read_csv(folder / "results.csv", dtype=str)  # whose own parser can miss a digit
    numbers = cells.columns.difference(["masking", "model", "explained", "target_masked"])
    cells = cells.astype(dict.fromkeys(numbers, float)).replace({"True": True, "False": False})
    # Format 1 put the linkage of NMF far too low, so its migration raises that.
    cells.loc[cells["masking"] == "nmf", "linkage"] = 1
    opened = study.results.iloc[:, : cells.shape[1]]
    pd.testing.assert_frame_equal(opened, cells, check_exact=True, check_dtype=False)

    record = json.loads((folder / "study.json").read_text(encoding="utf-8"))
    for part in ("settings", "data", "versions"):
        assert record[part].items() <= getattr(study, part).items()
    assert study.notes[: len(record["notes"])] == record["notes"]
    assert (study.complete, study.problems) == (True, record.get("problems", []))


@pytest.mark.parametrize(("folder", "setting"), [(FIRST, "gaussian:1"), (SECOND, "mdav:10")])
def test_a_stored_study_keeps_its_advice_and_says_that_todays_gates_may_refuse_it(folder, setting):
    study = maskshap.Study.load(folder)
    assert study.advice.setting == setting
    assert "has not met today's gates" in str(study.advice)
    assert "Run it again" in study.notes[-1]
    assert overview_of(study)["gates"][setting] == "unchecked"


@each_folder
def test_a_stored_study_survives_todays_format(folder, tmp_path):
    stored = maskshap.Study.load(folder)
    stored.results.loc[stored.results["masking"] == "nmf", "linkage"] = 0.125  # not raised again
    save(tmp_path, stored, report=None)
    again = maskshap.Study.load(tmp_path)
    pd.testing.assert_frame_equal(again.results, stored.results, check_exact=True)
    assert vars(again) | {"results": None} == vars(stored) | {"results": None}


def test_a_stored_study_is_never_mixed_with_todays_trials(tmp_path):
    shutil.copytree(SECOND, tmp_path / "old")
    with pytest.raises(maskshap.InputError, match="measured otherwise"):
        maskshap.run_study(mask="mdav:5", model="linear", out=tmp_path / "old", resume=True)


def test_a_stored_study_is_reproduced_from_its_seed(monkeypatch):
    # A study now protects rare values and makes masked ones plausible. All else stands.
    def as_computed(table, setting, *, rng, **_):
        return apply_masking(table, setting, rng=rng, safe=False, plausible=False)

    monkeypatch.setattr(treatments, "apply_masking", as_computed)
    monkeypatch.setattr(sample, "protect", lambda table: Protected(table, (), ()))
    then = maskshap.Study.load(FIRST)
    options = {name: then.settings[name] for name in ("mask", "model", "repeats", "seed")}
    now = maskshap.run_study("diabetes", max_linkage=0, **options)
    measures = ["mean_spearman", "score", "information_loss"]
    # Other builds of BLAS round differently, and NMF iterates on the difference.
    np.testing.assert_allclose(now.results[measures], then.results[measures], atol=1e-4)
