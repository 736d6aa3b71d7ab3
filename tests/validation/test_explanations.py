import numpy as np
import pytest

from maskshap.table.coded import CodedTable
from validation.explanations import experiment


def test_the_agreement_of_reasons_by_hand():
    before = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 0], [1, 0, 0]], bool)
    after = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0], [0, 0, 0]], bool)
    found = experiment.reason_agreement(before, after)
    assert found == pytest.approx({"same reason": 2 / 4, "overlap": (1 + 1 / 3 + 1 + 0) / 4})


def test_a_plain_rule_keeps_its_reason_under_masking_and_not_under_shuffling(monkeypatch):
    monkeypatch.setattr(experiment, "MODELS", ("tree",))
    monkeypatch.setattr(experiment, "TREATMENTS", ("mdav:5", "shuffled"))
    X = np.column_stack([np.arange(1100) % 2, np.random.default_rng(0).normal(size=1100) / 9])
    results = experiment.run(CodedTable.of_numbers(X), X[:, 0], (100,), 1).set_index("treatment")
    assert results.loc["mdav:5", "overlap"] > 0.9
    assert results.loc["shuffled", "same reason"] < 0.1
