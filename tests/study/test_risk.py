"""A study's risk comes from what a masking does, and never from what it is called."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from maskshap import nmf
from maskshap.report import plot_tradeoff
from maskshap.study.collisions import chance_copies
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
    result = study(mask="gaussian:1", repeats=3, seed=1, max_linkage=0.9, max_inference=1)
    runs = result.results.query("masking == 'gaussian'")
    worst = runs["linkage"].max()
    assert worst > runs["linkage"].mean()
    assert overview_of(result)["linkage"]["gaussian:1"] == worst
    assert plot_tradeoff(result, ax=Figure().add_subplot()).lines[0].get_xdata() == [worst]
    assert f"link up to {worst:.1%} of rows" in str(result.advice)


def test_the_unmasked_rows_give_everything_away():
    unmasked = row(study(), "none")
    figures = ["linkage", "outlier_linkage", "target_inference", "membership"]
    assert unmasked[figures].tolist() == pytest.approx([1, 1, 1, 1])


def test_a_sensitive_column_is_kept_and_its_classes_are_made_diverse(spy):
    table = linear_table().assign(ill=lambda t: (t["a"] > 0).astype(int))
    options = {"sensitive": "ill", "mask_target": True}
    assert row(study(table, **options), "mdav")["diversity"] == 1
    assert row(study(table, l=2, model=spy, **options), "mdav")["diversity"] == 2
    assert np.array_equal(spy.fits[0][0][:, -1], spy.fits[-1][0][:, -1])


def test_a_persons_rows_stay_on_one_side_of_the_split_and_k_counts_people(spy):
    visits = pd.concat([linear_table(30).assign(who=range(30))] * 3, ignore_index=True)
    visits["a"] += np.linspace(0, 0.01, 90)
    result = study(visits, person="who", model=spy)
    (_, y), (masked, _) = spy.fits[0], spy.fits[-1]
    assert np.unique(y, return_counts=True)[1].tolist() == [3] * 21
    people = pd.Series(y).groupby(masked[:, 0]).nunique()  # each has a target of their own
    assert people.min() == row(result, "mdav")["smallest_class"] >= 3


def test_near_hits_foretell_the_copies_that_chance_makes():
    # Of 600 × 600 pairs, one in 40³ · 2 agrees on three numbers and a label.
    records, rows = np.random.default_rng(0).integers([40, 40, 40, 2], size=(2, 600, 4))
    found = chance_copies(records, rows, labels=[False, False, False, True])
    assert found == pytest.approx(600**2 / (40**3 * 2), rel=0.3)  # from some 70 near hits


@pytest.mark.slow
def test_rounded_noise_that_could_land_on_a_record_is_not_advised():
    options = {"target": None, "max_inference": 1, "repeats": 5}
    result = study("iris", mask="gaussian:1.5", **options)
    assert result.results.query("masking == 'gaussian'")["copies"].max() == 0
    assert "a release could fail on copies" in str(result.advice)
