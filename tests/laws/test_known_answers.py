"""Published values, and the masking cases that other libraries get wrong.

Hard cases that fit the protocol are vectors, and tests/conformance runs those.
"""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import maskshap
from maskshap.conformance.shared.columns import classes
from maskshap.formulas.information_loss import information_loss
from maskshap.formulas.nmf import nmf, nmf_family
from maskshap.formulas.shapley import shapley_values
from tests.conformance import literal
from tests.conformance.sources.explaining import largest, vote, worths
from tests.conformance.sources.vector import scattered

# Mortazavi, Jalili and Gohargazi 2013, Table 3, doi 10.1007/s10489-013-0431-y
PUBLISHED = {
    "tarragona.csv": {3: 16.9326, 4: 19.5460, 5: 22.4619, 10: 33.1929},
    "Census.csv": {3: 5.6922, 4: 7.4947, 5: 9.0884, 10: 14.1559},
}
TABLE = scattered(3, 30, 3)


@pytest.mark.parametrize("name", PUBLISHED)
@pytest.mark.parametrize(
    ("mdav", "loss"),
    [(literal.mdav, information_loss), (maskshap.mdav, maskshap.information_loss)],
    ids=["literal", "public"],
)
def test_mdav_gives_the_published_losses(data_file, name, mdav, loss):
    X = maskshap.read_table(data_file(name)).to_numpy(float)
    assert X.shape[1] == 13
    losses = {k: loss(X, mdav(X, k)) for k in PUBLISHED[name]}
    assert losses == pytest.approx(PUBLISHED[name], abs=0.001)


@pytest.mark.parametrize(
    "solve", [shapley_values, maskshap.shapley_values], ids=["literal", "public"]
)
@pytest.mark.parametrize(
    ("worth", "expected"),
    [
        (worths(lambda S: int(len(set(S)) == 2), "LLR"), "1/6 1/6 2/3"),
        (largest([8, 11, 13, 18]), "2 3 4 9"),
        (largest([6, 12, 42]), "2 5 35"),
        (vote(12, [4, 4, 4, 2, 2, 1]), "7/30 7/30 7/30 3/20 3/20 0"),
        (worths(lambda S: max(0, sum(S) - 400), [100, 200, 300]), "100/3 250/3 250/3"),
    ],
    ids=["gloves", "airport", "taxi", "eec", "bankruptcy"],
)
def test_textbook_games_come_out_as_exact_fractions(solve, worth, expected):
    assert solve(*literal.game(worth)) == list(map(Fraction, expected.split()))


@pytest.mark.parametrize("mask", [maskshap.mdav, maskshap.mondrian])
@pytest.mark.parametrize("k", [31, 2.5, True])
def test_a_k_that_cannot_be_met_releases_nothing(mask, k):
    with pytest.raises(maskshap.InputError, match=f"k = {k}"):
        mask(TABLE, k)


@pytest.mark.parametrize("mask", [maskshap.mdav, maskshap.mondrian])
def test_a_constant_column_is_kept_exactly_and_changes_no_group(mask):
    masked = mask(np.c_[np.full(30, 0.1), TABLE], 3)
    assert (masked[:, 0] == 0.1).all()
    assert (masked[:, 1:] == mask(TABLE, 3)).all()


@pytest.mark.parametrize("mask", [maskshap.mdav, maskshap.mondrian])
def test_an_offset_of_1e9_changes_no_group(mask):
    near, far = classes(mask(TABLE, 3)), classes(mask(TABLE + 1e9, 3))
    assert (near == far).all()


def test_an_offset_of_1e9_changes_neither_pca_nor_linkage():
    near, far = maskshap.pca(TABLE, 2), maskshap.pca(TABLE + 1e9, 2)
    assert far - 1e9 == pytest.approx(near, abs=1e-5)  # 1e9 is rounded to 1e-7
    assert maskshap.disclosure_risk(TABLE + 1e9, far) == maskshap.disclosure_risk(TABLE, near)


@pytest.mark.parametrize("mask", [maskshap.mdav, maskshap.mondrian])
def test_whole_numbers_get_fractional_means_and_a_repeated_index_keeps_its_rows(mask):
    frame = pd.DataFrame({"x": [13, 0, 10, 1]}, index=[7, 7, 3, 7])
    expected = pd.DataFrame({"x": [11.5, 0.5, 11.5, 0.5]}, index=frame.index)
    pd.testing.assert_frame_equal(mask(frame, 2), expected)


def test_nmf_stays_in_the_tables_units_with_negative_constant_and_zero_cells():
    X = np.array([[0, 0, 0], [-2, 0, 10], [-4, 0, 20]]) + np.array([0, 0.1, 0])
    assert maskshap.nmf(X, 2) == pytest.approx(X, abs=1e-6)


def test_the_nmf_family_runs_from_one_part_up():
    assert np.array_equal(nmf_family(TABLE, 2), [nmf(TABLE, 1), nmf(TABLE, 2)])


def test_laplace_noise_of_scale_b_has_variance_2b2_and_mean_size_b():
    noise = maskshap.laplace_noise(np.zeros((50_000, 2)), scale=3, rng=0)
    assert 1e-6 < stats.gamma(noise.size).cdf(np.abs(noise).sum() / 3) < 1 - 1e-6
    assert noise.var() == pytest.approx(18, rel=0.04)  # its standard error is 0.7%
