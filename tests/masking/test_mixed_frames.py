"""The public maskings on frames with categories, dates and gaps."""

import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest

import maskshap
from maskshap import InputError, information_loss, pram, rank_swap
from maskshap.formulas.extras.label_points import corners
from tests.masking.people import classes, people

LABELS = ["town", "grade", "smokes"]
GROUPING = [maskshap.mdav, maskshap.mondrian, maskshap.refined_mdav]


@pytest.mark.parametrize("function", GROUPING)
def test_a_group_takes_the_mean_the_median_and_the_commonest(function):
    sizes = pd.CategoricalDtype(["S", "M", "L", "XL"], ordered=True)

    def table(*columns):
        frame = pd.DataFrame(dict(zip(["kg", "size", "town", "day"], columns, strict=True)))
        return frame.astype({"size": sizes, "day": "datetime64[s]"}).set_axis([*"vwxyz"])

    days = ["2024-02-27", "2024-02-28", "2024-02-29", "2024-03-01", "2024-03-02"]
    frame = table([60, 61, 62, 63, 65], ["XL", "S", "L", "XL", "S"], [*"abcbd"], days)
    expected = table([62.2] * 5, ["L"] * 5, ["b"] * 5, ["2024-02-29"] * 5)
    pd.testing.assert_frame_equal(function(frame, 3), expected)


@pytest.mark.parametrize("function", GROUPING)
def test_numbers_alone_are_masked_as_an_array_is_whatever_their_names(function):
    frame = people(20)[["age", "children", "smokes"]].set_axis(["zip", "id", "name"], axis=1)
    assert np.array_equal(function(frame, 3), function(frame.to_numpy(float), 3))


@pytest.mark.parametrize("function", GROUPING)
def test_a_frame_of_numbers_may_have_gaps_and_loses_no_column_to_its_name(function):
    frame = pd.DataFrame({"id": [1, 1, 7, 8], "zip": [10, 20, np.nan, 40]})
    expected = pd.DataFrame({"id": [4.25] * 4, "zip": [70 / 3] * 4})
    pd.testing.assert_frame_equal(function(frame, 3), expected)
    assert information_loss(frame, expected) == pytest.approx(100)


def test_refinement_gains_on_a_table_with_categories():
    frame = people().assign(zip=pd.Categorical(np.arange(80) % 40))
    refined, plain = (information_loss(frame, f(frame, 3)) for f in GROUPING[::-2])
    assert refined < 0.95 * plain


def test_many_labels_lie_about_one_apart_and_never_together():
    first, second = np.triu_indices(500, 1)
    squares = ((corners(500)[first] - corners(500)[second]) ** 2).sum(axis=1)
    assert squares.min() > 0.2
    assert squares.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("function", GROUPING[:2])
def test_thousands_of_labels_cost_no_column_each(function):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"pay": rng.random(4000), "zip": pd.Categorical(np.arange(4000) // 2)})
    function(frame.head(), 2)  # what is imported on the first call does not count
    tracemalloc.start()
    masked = function(frame, 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 2000 / 2  # one-hot would take a byte a cell at the very least
    assert classes(masked).size().min() >= 20


def test_pram_keeps_dtypes_and_gaps_and_draws_on_every_listed_label():
    frame = people()[LABELS].astype({"smokes": "boolean"}).mask(np.eye(80, 3, dtype=bool))
    frame["grade"] = frame["grade"].cat.add_categories("top")
    masked = pram(frame, keep=0.5, rng=0)
    assert masked.dtypes.equals(frame.dtypes)
    assert masked.isna().equals(frame.isna())
    assert set(masked["grade"].dropna()) == {"low", "middle", "high", "top"}


@pytest.mark.parametrize("labels", [["a", "bcd"], [7, 2**60 + 1], [False, True]])
def test_pram_gives_an_array_back_in_its_dtype(labels):
    X = np.array(labels * 20)[:, None]
    masked = pram(X, keep=0.5, rng=0)
    assert masked.dtype == X.dtype
    assert set(masked.ravel().tolist()) == set(labels)
    assert (masked != X).any()


def test_randomised_response_hides_that_everyone_gave_one_answer():
    frame = pd.DataFrame({"smokes": pd.Categorical(["no"] * 50, ["no", "yes"])})
    assert set(pram(frame, epsilon=0.1, rng=0)["smokes"]) == {"no", "yes"}


def test_a_huge_epsilon_changes_nothing():
    pd.testing.assert_frame_equal(pram(people()[LABELS], epsilon=1e6), people()[LABELS])


@pytest.mark.parametrize("names", [["age", "big"], ["age", "big", "grade", "born", "seen"]])
def test_rank_swapping_keeps_every_dtype_digit_and_gap(names):
    big = pd.array([None, *(2**60 + 999 * n for n in range(79))], "Int64")
    frame = people().assign(big=big)[names]
    masked = rank_swap(frame, 20, rng=0)
    assert masked.dtypes.equals(frame.dtypes)
    assert masked.isna().equals(frame.isna())
    for name in names:
        assert masked[name].sort_values().tolist() == frame[name].sort_values().tolist()
        assert not masked[name].equals(frame[name])


def test_dates_and_ordered_labels_are_ranked_by_their_order_and_not_their_spelling():
    labels = ["one", "two", "three", "four"]
    days = ["31.01.2024", "01.02.2024", "15.02.2024", "02.03.2024"]
    frame = pd.DataFrame({"n": pd.Categorical(labels, labels, ordered=True), "day": days})
    assert rank_swap(frame, 25).equals(frame.iloc[[1, 0, 3, 2]].reset_index(drop=True))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pram(people(), keep=0.5), 'cannot mask "age", .* gaussian_noise or rank_swap'),
        (lambda: pram([[0.5], [1]], keep=0.5), "fractions"),
        (lambda: pram(["a", "b"], keep=0.5), "must be a table"),
        (lambda: pram([["a"]]), "exactly one of keep and epsilon"),
        (lambda: pram([["a"]], keep=1, epsilon=1), "exactly one of keep and epsilon"),
        (lambda: pram([["a"]], keep=80), "keep = 80 is not allowed"),
        (lambda: pram([["a"]], epsilon=-1), "epsilon = -1 is not allowed"),
        (lambda: rank_swap(people(), 5), 'cannot mask "town", .* with pram'),
        (lambda: rank_swap([[1], [2]], 101), "percent = 101 is not allowed"),
        (lambda: maskshap.gaussian_noise(people(), variance_ratio=1), '"town".* with pram'),
        (lambda: maskshap.pca(people(), 1), '"town".* with pram'),
        (lambda: maskshap.mdav(people(), 3, trace=print), "numbers alone"),
        (lambda: maskshap.mdav(people(), 81), "at least 81 rows"),
        (lambda: rank_swap(people().head(0), 5), "X is empty"),
        (lambda: maskshap.mdav(people(3).assign(note=[*"abc"]), 3), "names or free text"),
        (lambda: information_loss(people(), people(9)), "the same records"),
        (lambda: information_loss(people(), people().iloc[:, ::-1]), "the same columns"),
    ],
)
def test_bad_input_is_refused_with_its_cure(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_a_gap_loses_nothing_and_a_blanked_value_counts_as_the_centre():
    frame = pd.DataFrame({"wait": [0, 2, 4, 6, np.nan], "town": [*"aaab", None]})
    masked = pd.DataFrame({"wait": [np.nan, 2, 4, 6, 99], "town": ["z", None, "a", "b", "b"]})
    # 0 is 3 from the mean, and SST = 20. One town changed, and one is not the commonest.
    assert information_loss(frame, masked) == pytest.approx((100 * 9 / 20 + 100) / 2)


@pytest.mark.peers
@pytest.mark.parametrize("library", ["polars", "pyarrow"])
@pytest.mark.parametrize(
    ("function", "names"),
    [
        (partial(maskshap.mdav, k=3), ["bmi", "height", "born", *LABELS]),
        (partial(maskshap.mondrian, k=3), ["bmi", "seen", *LABELS]),
        (partial(pram, keep=0.5, rng=0), LABELS),
        (partial(rank_swap, percent=20, rng=0), ["age", "height", "born", "grade"]),
    ],
)
def test_a_frame_comes_back_in_its_own_library_with_its_dtypes(library, function, names):
    import polars as pl
    import pyarrow as pa

    def native(frame):
        if library == "pyarrow":
            return pa.Table.from_pandas(frame, preserve_index=False)
        grades = pl.Enum(["low", "middle", "high"])
        return pl.from_pandas(frame.astype({"grade": str})).cast({"grade": grades})

    frame = people()[names]
    masked, expected = function(native(frame)), native(function(frame))
    assert masked.schema == native(frame).schema
    assert masked.equals(expected)
    loss = information_loss(frame, function(frame))
    assert information_loss(native(frame), masked) == pytest.approx(loss)


def test_masking_an_array_loads_no_pandas():
    program = (
        "import maskshap as m, sys; X = [[0], [1], [5], [7]]; m.rank_swap(X, 50); "
        "m.information_loss(X, m.refined_mdav(m.mdav(X, 2), 2)); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
