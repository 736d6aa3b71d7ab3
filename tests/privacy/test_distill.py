"""`verify` finds no violation in the private release, and finds one in each broken copy."""

import numpy as np
import pytest

from validation.epsilon import distill

pytestmark = pytest.mark.slow
BROKEN = {subject.name: subject for subject in distill.BROKEN}


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(distill, "rng", np.random.default_rng(0))


def test_the_twin_of_the_release_shows_no_violation():
    verdict = distill.SOUND[-1].verdict(runs=300)
    assert verdict.conforms, verdict


@pytest.mark.parametrize(
    ("name", "pair", "cause"),
    [
        ("an exact row count", "high-row", "row-count"),
        ("bounds from the data", "high-outlier", "bounds"),
        ("no threshold for rare codes", "rare-value", "labels"),
        ("missing values only if the data has one", "missing-value", "missing-values"),
        ("noise with a fixed seed", "high-row", "no-noise"),
    ],
)
def test_a_broken_copy_fails(name, pair, cause):
    runs = min(BROKEN[name].options["runs"], 600)  # one pair needs fewer than all of them
    assert distill.causes(BROKEN[name].verdict(pair=pair, runs=runs)) == [cause]
