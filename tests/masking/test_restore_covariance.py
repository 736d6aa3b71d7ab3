import numpy as np
import pytest
from scipy.linalg import sqrtm
from sklearn.datasets import load_diabetes, load_iris
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import maskshap

BUNDLED = {"diabetes": load_diabetes, "iris": load_iris}
CERVICAL, COIMBRA = "risk_factors_cervical_cancer.csv", "dataR2.csv"
NAMES = [*BUNDLED, "tarragona.csv", "Census.csv", CERVICAL, COIMBRA, "USA_Housing.csv"]
NO_SPAN = [(CERVICAL, 5), (CERVICAL, 10), (CERVICAL, 20), (COIMBRA, 20)]
SPAN = [(name, k) for name in NAMES for k in (3, 5, 10, 20) if (name, k) not in NO_SPAN]


def load(data_file, name):
    """The numeric columns, with gaps filled by the mean. The last is the target."""
    if name in BUNDLED:
        return BUNDLED[name](as_frame=True).frame.to_numpy(float)
    numbers = maskshap.read_table(data_file(name)).select_dtypes("number").astype(float)
    return numbers.fillna(numbers.mean()).to_numpy()


@pytest.mark.parametrize(("name", "k"), SPAN)
def test_moments_and_k_anonymity_hold_on_the_data_sets(data_file, name, k):
    X = load(data_file, name)
    restored = maskshap.restore_covariance(maskshap.mdav(X, k), X)
    before, after = map(StandardScaler().fit(X).transform, (X, restored))
    np.testing.assert_allclose(after.mean(axis=0), 0, atol=1e-11)
    np.testing.assert_allclose(np.cov(after.T), np.cov(before.T), atol=1e-11)
    assert np.unique(restored, axis=0, return_counts=True)[1].min() >= k
    constant = np.ptp(X, axis=0) == 0
    np.testing.assert_array_equal(restored[:, constant], X[:, constant])


@pytest.mark.parametrize(("name", "k"), SPAN)
def test_a_linear_model_keeps_its_shapley_values_on_the_data_sets(data_file, name, k):
    def explained(table):
        model = make_pipeline(StandardScaler(), LinearRegression()).fit(table[:, :-1], table[:, -1])
        return maskshap.explain(model, X[:100, :-1], background=table[:, :-1]).values

    X = load(data_file, name)
    restored, expected = maskshap.restore_covariance(maskshap.mdav(X, k), X), explained(X)
    np.testing.assert_allclose(explained(restored), expected, atol=1e-9 * np.ptp(expected))


@pytest.mark.parametrize(("name", "k"), NO_SPAN)
def test_centroids_that_span_too_little_are_refused(data_file, name, k):
    X = load(data_file, name)
    masked = maskshap.mdav(X, k)
    spanned, wanted = (
        np.linalg.matrix_rank(StandardScaler().fit_transform(t)) for t in (masked, X)
    )
    with pytest.raises(maskshap.InputError, match=f"span {spanned} of the original's {wanted} "):
        maskshap.restore_covariance(masked, X)


def test_the_map_is_the_optimal_transport_between_two_normal_laws():
    X = StandardScaler().fit_transform(load_iris().data)
    masked = maskshap.mdav(X, 10)
    root = sqrtm(np.cov(masked.T))
    transport = np.linalg.inv(root) @ sqrtm(root @ np.cov(X.T) @ root) @ np.linalg.inv(root)
    np.testing.assert_allclose(
        maskshap.restore_covariance(masked, X), masked @ transport, atol=1e-9
    )


@pytest.mark.parametrize("offset", [0, 1e9])
def test_as_many_groups_as_columns_are_too_few(offset):
    X = np.random.default_rng(0).normal(size=(12, 3)) + offset
    with pytest.raises(maskshap.InputError, match=r"span 2 of the original's 3 .* smaller k"):
        maskshap.restore_covariance(maskshap.mdav(X, 4), X)


@pytest.mark.parametrize("rows", [1, 4])
def test_a_table_that_does_not_vary_comes_back_exactly(rows):
    X = np.full((rows, 2), 0.1)
    np.testing.assert_array_equal(maskshap.restore_covariance(X, X), X)


def test_the_rounding_of_a_huge_masked_table_does_not_count_as_a_dimension():
    X = np.random.default_rng(0).normal(size=(12, 3))
    with pytest.raises(maskshap.InputError, match="span 2 of"):
        maskshap.restore_covariance(1e15 * maskshap.mdav(X, 4), X)


def test_tables_whose_ratio_overflows_are_refused():
    with pytest.raises(maskshap.InputError, match="Check the units"):
        maskshap.restore_covariance(np.eye(3) * 1e150, np.eye(3) * 1e-200)
