"""A study's risk comes from what a masking does, and never from what it is called."""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from maskshap import nmf, release
from maskshap.report import plot_tradeoff
from maskshap.study import gating
from maskshap.study.attempt import attempt_release
from maskshap.study.results import overview_of
from tests.study.tables import linear_table, row, study


def of_diabetes(function):
    return study("diabetes", target=None, mask={"mine": function})


def test_nmf_is_linkable_under_any_name():
    result = of_diabetes(lambda X: nmf(X, 2))
    assert row(result, "mine")["linkage"] > 0.95
    assert result.advice.setting is None


def test_noise_that_spares_two_columns_is_linkable():
    def noisy(X, rng):
        scale = 2 * X.std(axis=0)
        scale[[2, 8]] = 0
        return X + scale * rng.normal(size=X.shape)

    result = of_diabetes(noisy)
    assert row(result, "mine")["linkage"] > 0.95
    assert result.advice.setting is None


def test_permuted_rows_are_copies_and_are_never_advised():
    result = study(mask={"mine": lambda X, rng: rng.permutation(X)}, max_linkage=1, max_inference=1)
    assert row(result, "mine")["copies"] == 42
    assert result.advice.setting is None
    assert "42 rows are copies" in str(result.advice)


def test_a_safe_masking_is_not_blamed_for_its_name():
    assert row(study(mask={"nmf": lambda X: np.tile(X.mean(axis=0), (len(X), 1))}), "nmf")[
        "linkage"
    ] == pytest.approx(1 / 42)


def test_the_table_the_plot_and_the_advice_show_the_same_risk():
    result = study(mask="gaussian:1", repeats=3, seed=1, max_linkage=0.1)
    runs = result.results.query("masking == 'gaussian'")
    worst = runs["linkage"].max()
    assert worst > runs["linkage"].mean()
    assert overview_of(result)["linkage"]["gaussian:1"] == worst
    assert plot_tradeoff(result, ax=Figure().add_subplot()).lines[0].get_xdata() == [worst]
    assert result.advice.gates[0].everyone == worst


def test_the_unmasked_rows_give_everything_away():
    unmasked = row(study(), "none")
    figures = ["linkage", "outlier_linkage", "target_inference", "membership"]
    assert unmasked[figures].tolist() == pytest.approx([1, 1, 1, 1])


def test_a_sensitive_column_is_kept_and_its_classes_are_made_diverse(spy):
    table = linear_table().assign(ill=lambda t: (t["a"] > 0).astype(int))
    options = {"sensitive": "ill", "mask_target": True}
    assert row(study(table, l=1, **options), "mdav")["diversity"] == 1
    assert row(study(table, model=spy, **options), "mdav")["diversity"] == 2
    assert np.array_equal(spy.fits[0][0][:, -1], spy.fits[-1][0][:, -1])


def test_a_persons_rows_stay_on_one_side_of_the_split_and_k_counts_people(spy):
    visits = pd.concat([linear_table(30).assign(who=range(30))] * 3, ignore_index=True)
    visits["a"] += np.linspace(0, 0.01, 90)
    result = study(visits, person="who", model=spy)
    (X, _), (masked, _) = spy.fits[0], spy.fits[-1]
    assert np.unique(X[:, 1], return_counts=True)[1].tolist() == [3] * 21
    people = pd.Series(X[:, 1]).groupby(masked[:, 0]).nunique()  # each has a "b" of their own
    assert people.min() == row(result, "mdav")["smallest_class"] >= 3


@pytest.mark.slow
def test_a_dry_run_is_the_release_of_the_whole_table_though_the_trials_took_a_sample():
    table = linear_table(400)
    table.loc[:9, "y"] = np.nan
    result = study(table, rows=100, mask="mdav:25", max_membership=1)
    first = result.data["dry_runs"][0]
    rng = np.random.default_rng([0, 0, zlib.crc32(b"dry run of mdav:25")])
    found = release(
        table, "mdav:25", target="y", sensitive="y", max_membership=1, rng=rng
    ).assessment
    assert found.records == 400
    for name in ("linkage", "smallest_class", "outlier_inference"):
        assert first["figures"][name] == getattr(found, name)


def test_a_dry_run_that_fails_sends_the_study_on_to_the_next_setting(monkeypatch):
    def only_large_groups_pass(table, setting, gates, **options):
        return attempt_release(table, setting, replace(gates, k=10), **options)

    monkeypatch.setattr(gating, "attempt_release", only_large_groups_pass)
    result = study(linear_table(200), mask="mdav:5,30", max_inference=1, l=1)
    tried = [(run["setting"], bool(run["failures"])) for run in result.data["dry_runs"]]
    assert tried == [("mdav:5", True), ("mdav:30", False)]
    assert result.advice.setting == "mdav:30"
    assert "mdav:5 failed in a dry run of the release: the smallest class is 5" in str(
        result.advice
    )


def test_a_setting_that_changes_nothing_is_never_advised():
    table = pd.concat([linear_table(10)] * 9, ignore_index=True)  # no row stands alone
    result = study(table, mask="gaussian:0", max_linkage=1, max_inference=1, keep="y")
    assert result.advice.setting is None
    assert "gaussian:0 masks nothing" in str(result.advice)
