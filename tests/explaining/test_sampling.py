"""KernelSHAP: the formula, and `explain(samples=)`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maskshap import InputError, explain
from maskshap.formulas.games import interventional_game
from maskshap.formulas.kernel_shap import kernel_shap, kernel_weight, sampled_kernel_shap
from maskshap.formulas.shapley import shapley_values
from tests.explaining.oracle import assert_close, table

X, _ = table(rows=6, columns=10)


def bumpy(Z):
    return Z.max(axis=1) + np.sin(Z[:, :4].sum(axis=1)) + Z[:, 5] * Z[:, 6] * Z[:, 7] / 4


def test_the_kernel_weighs_small_and_large_coalitions_most():
    assert [kernel_weight(4, size) for size in (1, 2, 3)] == [1 / 4, 1 / 8, 1 / 4]


@given(st.integers(1, 6), st.integers(0, 2**32))
def test_the_fit_to_all_coalitions_is_equation_1(n, seed):
    worths = np.random.default_rng(seed).normal(size=2**n)

    def v(S):
        return worths[sum(1 << i for i in S)]

    assert_close(kernel_shap(v, n), shapley_values(v, n))


@pytest.mark.parametrize("samples", [20, 201])
def test_explain_gives_the_literal_estimates_and_errors_for_the_same_seed(samples):
    def two_outputs(Z):
        return np.column_stack([Z[:, 0], bumpy(Z)])

    options = {"game": "interventional", "background": X[2:], "samples": samples, "rng": 7}
    found = explain(two_outputs, X[:2], **options)
    for row in range(2):
        v = interventional_game(bumpy, X[row], X[2:])
        values, errors = sampled_kernel_shap(v, 10, samples, np.random.default_rng(7))
        assert_close(found.values[row, :, 1], values)
        assert_close(found.standard_errors[row, :, 1], errors)
    assert_close(found.base_values + found.values.sum(axis=1), two_outputs(X[:2]))


def test_the_standard_errors_match_the_real_errors():
    exact = explain(bumpy, X[:1], background=X[1:]).values
    runs = [explain(bumpy, X[:1], background=X[1:], samples=400, rng=seed) for seed in range(200)]
    z = np.array([(run.values - exact) / run.standard_errors for run in runs])
    # 2,000 scores put their root mean square within about 0.02 of 1. Errors that were too small
    # or too large by √2 would give 1.41 or 0.71.
    assert 0.85 < np.sqrt(np.mean(z**2)) < 1.15
    # A feature's mean score has a standard deviation of 0.07, so this is 5 of those.
    assert np.abs(z.mean(axis=0)).max() < 0.35


def test_enough_samples_for_all_coalitions_give_exact_values_and_no_error():
    found = explain(bumpy, X[:2], background=X[2:], samples=1024)
    assert_close(found.values, explain(bumpy, X[:2], background=X[2:]).values)
    assert not found.standard_errors.any()


def test_sampling_reaches_any_width_and_leaves_unchanged_features_at_zero():
    row = np.arange(200.0)[None] % 2
    found = explain(lambda Z: Z.sum(axis=1) ** 2, row, background=0 * row, samples=50, rng=0)
    assert_close(found.values, 100 * row)
    assert not found.values[row == 0].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samples": 19}, "20 or more"),
        ({"samples": True}, "whole number"),
        ({"samples": 10**9}, "a million or fewer"),
        ({"samples": 100, "game": "tree_path"}, "Drop it"),
        ({"samples": 100, "rng": "seven"}, "no seed"),
    ],
)
def test_bad_sampling_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        explain(bumpy, X, background=X, **options)
