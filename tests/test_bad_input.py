"""Every public masking and measure refuses bad input by name, and leaves good input alone."""

from decimal import Decimal
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import maskshap
from maskshap import InputError

GROUPING = [maskshap.mdav, maskshap.mondrian, maskshap.refined_mdav]
LOW_RANK = [maskshap.svd, maskshap.pca, maskshap.nmf]
MASKINGS = {
    **{function.__name__: partial(function, k=2) for function in GROUPING + LOW_RANK},
    "gaussian": partial(maskshap.gaussian_noise, variance_ratio=1, rng=0),
    "laplace": partial(maskshap.laplace_noise, scale=1, rng=0),
}
MEASURES = [maskshap.information_loss, maskshap.disclosure_risk]
GOOD = np.array([[0, 5, 1], [1, 3, 9], [4, 4, 2], [7, 0, 3], [8, 1, 6]])
BAD_TABLES = [
    ([[1, 2], [3, np.nan]], "X has NaN in row 1, column 1. Fill"),
    ([[1, None], [3, 4]], "X has NaN in row 0, column 1"),
    ([[1, 2], [-np.inf, 4]], "X has infinity in row 1, column 0"),
    ([[1, 2], [1e200, 4]], "too large to square. Rescale"),
    ([[1, 2], [3, "4"]], "X has text, '4', in row 1, column 1. Convert"),
    (pd.DataFrame({"a": [1, 2], "name": ["x", "y"]}), 'text, .x., in row 0, column "name"'),
    ([[1, {}], [3, 4]], "X has a dict"),
    (np.ones((2, 2), complex), "complex128 values"),
    (np.zeros((2, 2), "datetime64[D]"), "datetime64"),
    (np.empty((0, 2)), "X is empty"),
    (np.empty((2, 0)), "X is empty"),
    ([], "X is empty"),
    ([[1, 2], [3]], "X has ragged rows"),
    ([1, 2, 3], r"X.reshape\(-1, 1\)"),
    (None, "X must be a table"),
    (sparse.eye(3).tocsr(), r"X.toarray\(\)"),
    (np.ma.masked_equal([[1, 2], [3, 4]], 4), "hidden cells"),
]
each_masking = pytest.mark.parametrize("mask", MASKINGS.values(), ids=MASKINGS)


@pytest.mark.parametrize(("table", "message"), BAD_TABLES)
def test_a_bad_table_is_refused_with_its_cause(table, message):
    for function in [*MASKINGS.values(), *(partial(f, masked=GOOD) for f in MEASURES)]:
        with pytest.raises(InputError, match=message):
            function(table)


@pytest.mark.parametrize("function", LOW_RANK)
def test_a_missing_cell_of_a_frame_is_named_where_it_cannot_be_taken(function):
    with pytest.raises(InputError, match='NaN in row 1, column "a"'):
        function(pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": 1.5}), 1)


@pytest.mark.parametrize("function", GROUPING + LOW_RANK)
@pytest.mark.parametrize("k", [2.5, True, np.True_, 0, -1, "2", None, np.nan, np.inf])
def test_k_is_a_whole_number_from_1(function, k):
    with pytest.raises(ValueError, match=r"k = .* Use a whole number, 1 or more"):
        function(GOOD, k)


@pytest.mark.parametrize("function", GROUPING)
def test_fewer_than_k_rows_never_come_back(function):
    with pytest.raises(InputError, match="k = 6 needs at least 6 rows, but the table has 5"):
        function(GOOD, 6)


@pytest.mark.parametrize("function", LOW_RANK)
def test_a_rank_cannot_pass_the_number_of_columns(function):
    with pytest.raises(InputError, match="k = 4 needs at least 4 columns, but the table has 3"):
        function(GOOD, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no strength"),
        ({"scale": 1, "epsilon": 1}, "scale and epsilon"),
        ({"scale": -1}, "scale = -1 is not allowed"),
        ({"scale": np.nan}, "scale = nan"),
        ({"variance_ratio": -0.5}, "variance_ratio = -0.5"),
        ({"epsilon": 0, "bounds": (0, 1)}, "epsilon = 0 .* above 0"),
        ({"epsilon": 1}, "epsilon needs bounds"),
        ({"epsilon": 1, "bounds": (1, 0)}, "low at most high"),
        ({"epsilon": 1, "bounds": (0, np.inf)}, "must be finite"),
        ({"epsilon": 1, "bounds": ([0, 0], [1, 1])}, "does not fit 3 columns"),
        ({"epsilon": 1, "bounds": 5}, "does not fit 3 columns"),
        ({"scale": 1, "bounds": (0, 1)}, "bounds has no effect"),
        ({"scale": 1, "rng": "seven"}, "is no seed"),
    ],
)
def test_noise_needs_one_valid_strength(options, message):
    with pytest.raises(InputError, match=message):
        maskshap.laplace_noise(GOOD, **options)


@pytest.mark.parametrize("function", [maskshap.gaussian_noise, maskshap.laplace_noise])
def test_a_noise_strength_is_passed_by_name(function):
    with pytest.raises(TypeError):
        function(GOOD, 1)


@pytest.mark.parametrize("function", [*MEASURES, maskshap.compare])
def test_a_measure_needs_the_same_rows_and_columns_twice(function):
    frame = pd.DataFrame(GOOD, columns=list("abc"))
    for other in (GOOD[:4], GOOD[:, :2], frame[list("bac")]):
        with pytest.raises(InputError, match="the same"):
            function(frame, other)


def test_top_cannot_pass_the_number_of_features():
    with pytest.raises(InputError, match="top = 4 is more than the 3 features"):
        maskshap.compare(GOOD, GOOD, top=4)


@each_masking
def test_a_frame_keeps_its_repeated_index_and_its_names(mask):
    frame = pd.DataFrame(GOOD, index=[7, 7, 3, 3, 7], columns=["b", "a", "b"])
    expected = pd.DataFrame(mask(GOOD.astype(float)), frame.index, frame.columns)
    pd.testing.assert_frame_equal(mask(frame), expected, check_exact=True)


@each_masking
def test_the_input_is_neither_changed_nor_shared(mask):
    table = GOOD.astype(float)
    mask(table)[:] = -1
    assert table.flags.writeable
    assert np.array_equal(table, GOOD)


def test_exact_numbers_are_numbers():
    masked = maskshap.mdav([[Fraction(1, 2), True], [Decimal("1.5"), False]], 2.0)
    assert masked.tolist() == [[1.0, 0.5], [1.0, 0.5]]


@pytest.mark.parametrize("function", MEASURES)
def test_a_frame_in_another_order_is_refused_and_does_not_look_safe(function):
    frame = pd.DataFrame(GOOD)
    with pytest.raises(InputError, match="another order"):
        function(frame, frame.sort_values(1))


def test_bounds_given_as_a_pair_for_each_column_are_refused():
    with pytest.raises(InputError, match="a pair for each column"):
        maskshap.laplace_noise(GOOD[:, :2], epsilon=1, bounds=[(0, 1), (0, 10)])


@pytest.mark.parametrize(
    "huge", [10**400, 10**5000, Fraction(10**400, 1)], ids=["int", "unprintable", "Fraction"]
)
def test_a_number_that_no_float_holds_is_refused_as_too_large(huge):
    for attempt in (
        lambda: maskshap.mdav(GOOD, huge),
        lambda: maskshap.mdav([[1, 2], [-huge, 4]], 2),
        lambda: maskshap.gaussian_noise(GOOD, variance_ratio=huge),
        lambda: maskshap.laplace_noise(GOOD, epsilon=huge, bounds=(0, 1)),
        lambda: maskshap.compare(GOOD, GOOD, top=huge),
        lambda: maskshap.shapley_values(len, huge),
    ):
        with pytest.raises(InputError, match="too large"):
            attempt()
