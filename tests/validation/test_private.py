"""The measures behind validation/private, on tables whose answers are known."""

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.peers  # the judge trains LightGBM


def test_the_two_way_error_is_the_share_of_rows_that_must_move():
    from validation.private.judging import Judge

    original = pd.DataFrame({"a": [*"xxyy"], "b": [1.0, 1.0, 2.0, np.nan]})
    judge = Judge(original, original)
    assert judge.two_way_error(pd.concat([original] * 3)) == pytest.approx(0)
    assert judge.two_way_error(original.assign(a=["x", "other", "y", "y"])) == pytest.approx(0.25)
    assert judge.two_way_error(original.assign(a=[*"yyxx"])) == pytest.approx(1)


def test_noise_on_cells_gives_each_feature_an_equal_part_of_epsilon():
    from validation.private.methods import noise_on_cells

    frame = pd.DataFrame({"x": [0.0, 3.0], "label": [*"ab"], "y": [0, 1]}).loc[[0, 1] * 10_000]
    frame = frame.reset_index(drop=True)
    noisy = noise_on_cells(2 * np.log(3), frame, np.random.default_rng(0))
    assert (noisy["x"] - frame["x"]).abs().mean() == pytest.approx(3 / np.log(3), rel=0.03)
    assert (noisy["label"] == frame["label"]).mean() == pytest.approx(3 / 4, abs=0.01)


def test_a_method_that_lacks_a_table_gets_no_mean_and_each_table_its_best_aim():
    from validation.private import summary

    runs = pd.DataFrame(
        [("Adult", "AIM", 0.2), ("Adult", "binned AIM", 0.6), ("Churn", "AIM", 0.3)],
        columns=["table", "method", "agreement"],
    ).assign(split=0, size=0)
    means = summary.by_table(summary.first_split(runs), "agreement", [summary.BEST_AIM])
    [best] = summary.with_mean(means).to_dict("records")
    assert (best["Adult"], best["Churn"]) == (0.6, 0.3)
    assert np.isnan(best["mean"])
