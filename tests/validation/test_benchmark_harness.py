"""The benchmark command judges what it is given. No real benchmark runs here."""

import numpy as np
import pytest
from click.testing import CliRunner

from validation.benchmarks import command
from validation.benchmarks.harness import Cost, Disagreement, Race, Shortfall, agree, peer


def run(monkeypatch, **benchmarks):
    monkeypatch.setattr(command, "DEFAULT", benchmarks)
    return CliRunner().invoke(command.main)


def fast_enough():
    yield Race("sorting", "a snail", ours=0.5, theirs=3, target=5)


def test_a_ratio_is_printed_beside_its_target(monkeypatch):
    result = run(monkeypatch, a=fast_enough)
    cells = [cell.strip() for cell in result.stdout.splitlines()[-1].strip("|").split("|")]
    assert cells == ["sorting", "a snail", "3 s", "500 ms", "6×", "5×"]
    assert result.exit_code == 0


@pytest.mark.parametrize("row", [Race("sorting", "", 1, 4.9, 5), Cost("sorting", 1, met=False)])
def test_a_missed_target_fails_the_run(monkeypatch, row):
    result = run(monkeypatch, a=lambda: [row])
    assert "MISSED the target: sorting" in result.stdout
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("theirs", "note", "status"), [(5, None, 0), (3, "Snails are quick.", 0), (1.9, "MISSED", 1)]
)
def test_a_known_shortfall_fails_the_run_only_below_its_floor(monkeypatch, theirs, note, status):
    row = Race("sorting", "a snail", 1, theirs, 5, Shortfall(2, "Snails are quick."))
    result = run(monkeypatch, a=lambda: [row])
    notes = [text for text in ("Snails are quick.", "MISSED") if text in result.stdout]
    assert (notes, result.exit_code) == ([note] if note else [], status)


def test_a_missing_peer_is_named_and_the_run_goes_on(monkeypatch):
    result = run(monkeypatch, a=lambda: peer("no_such_peer"), b=fast_enough)
    assert "Skipped a: no_such_peer" in result.stdout
    assert "a snail" in result.stdout
    assert result.exit_code == 0


def test_answers_that_differ_fail_the_run(monkeypatch):
    result = run(monkeypatch, a=lambda: agree([1.0], [1.001]), b=fast_enough)
    assert "FAILED a" in result.stdout
    assert result.exit_code == 1


@pytest.mark.parametrize("ours", [[1, np.nan], [1], [[1, 1]]])
def test_nan_or_another_shape_is_no_agreement(ours):
    with pytest.raises(Disagreement):
        agree(ours, [1, 1])
