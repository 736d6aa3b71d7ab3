from dataclasses import replace

import numpy as np
import pytest

from maskshap import InputError
from maskshap.report.terminal import drift_table
from maskshap.study.audited import audit_drift
from maskshap.study.settings import StudySettings
from tests.study.tables import linear_table


def released(original, masked):
    study = audit_drift(original, masked, StudySettings(target=["y"], model=["linear"], repeats=2))
    return study, study.results.query("masking == 'masked file'")


def test_an_unchanged_file_has_no_drift_and_only_its_columns_count():
    table = linear_table()
    study, rows = released(table, table[["a", "b", "c"]])
    assert study.data["features"] == ["a", "b", "c"]
    assert list(rows["mean_distance"]) == [0, 0]
    assert "no less than after mere retraining" in " ".join(drift_table(study).split())


def test_a_negated_target_reverses_every_explanation():
    table = linear_table()
    study, rows = released(table, table.assign(y=-table["y"]))
    assert list(rows["mean_spearman"]) == [-1, -1]
    assert "not clearly more than shuffled labels" in " ".join(drift_table(study).split())


def test_labels_must_be_the_originals():
    table = linear_table().assign(y=lambda t: np.where(t["y"] > 0, "high", "low"))
    assert list(released(table, table)[1]["mean_distance"]) == [0, 0]
    with pytest.raises(InputError, match="60 cells that are missing or unlike"):
        released(table, table.assign(y="*"))


def test_a_failed_control_is_said_and_is_no_crash():
    study, _ = released(linear_table(), linear_table())
    lacking = replace(study, results=study.results.query("masking != 'bootstrap'"))
    assert "linear cannot be judged" in drift_table(lacking)
