"""A masking that has only its entry in the registry works in every workflow."""

import pytest

import maskshap
from maskshap.maskings.registry import MASKINGS
from maskshap.maskings.traits import SCALE, Masking
from tests.masking.people import people

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def jitter(monkeypatch):
    def run(table, scale, options):
        X = table.values
        return table.with_values(X + options.rng.uniform(-scale, scale, X.shape) * X.std(axis=0))

    entry = Masking("jitter", run, SCALE, defaults=(0.01, 9), caveat="Jitter is a toy.")
    monkeypatch.setitem(MASKINGS, "jitter", entry)


def test_it_is_paired_made_sensible_and_released():
    frame = people()[["age", "bmi", "town"]]
    released = maskshap.release(frame, "jitter:9+pram:0.4", rng=0)
    assert released.table.dtypes.equals(frame.dtypes)
    assert released.table["age"].between(frame["age"].min(), frame["age"].max()).all()
    assert "Jitter is a toy." in released.summary


def test_it_is_studied_at_its_defaults_and_judged_by_what_it_does():
    study = maskshap.run_study("diabetes", mask="jitter", model="linear", repeats=1)
    linkage = study.results.query("masking == 'jitter'").set_index("parameter")["linkage"]
    assert linkage[0.01] > 0.9
    assert linkage[9] < 0.1
