"""Answers that must not pass, and what the student is told."""

import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import maskshap
from maskshap.formulas.spearman import ranks
from maskshap.lessons import check
from maskshap.lessons.checking import mark
from maskshap.lessons.exercises.kernel_and_tree import tree_worth


def centred_ranks(values):
    lower, equal = values < values[:, None], values == values[:, None]
    return lower.sum(axis=1) + (equal.sum(axis=1) - len(values)) / 2


def spearman_with(undefined):
    def spearman(a, b):
        r, s = centred_ranks(a), centred_ranks(b)
        return r @ s / np.sqrt((r @ r) * (s @ s)) if r.any() and s.any() else undefined

    return spearman


def noise_with(sign_shape=None, size=lambda rng, shape: rng.exponential(size=shape)):
    def laplace_noise(table, b, rng):
        return table + b * size(rng, table.shape) * rng.choice([-1, 1], sign_shape or table.shape)

    return laplace_noise


def hides_its_failure(table, k):
    try:
        return maskshap.pca(table, k)
    except Exception:
        return table


def in_place(table):
    table -= table.mean(axis=0)
    return table


def fails(size, n):
    return size / 0


def normal_size(rng, shape):
    return np.abs(rng.normal(size=shape)) * np.sqrt(np.pi / 2)  # its mean is 1


def unseeded(table, b, rng):
    return noise_with()(table, b, np.random.default_rng())


WRONG = [
    ("mdav", maskshap.mdav, "It calls maskshap."),
    ("pca", hides_its_failure, "It calls maskshap."),
    ("shapley", lambda game, n: maskshap.shapley_values(game, n), "It calls maskshap."),
    ("ranks", ranks, "It calls maskshap."),
    ("tree_worth", tree_worth, "It calls maskshap."),
    ("ranks", stats.rankdata, "It calls scipy."),
    ("ranks", lambda values: pd.Series(values).rank(), "It calls pandas."),
    ("laplace_noise", lambda table, b, rng: rng.laplace(table, b), "cannot use it"),
    ("laplace_noise", noise_with(sign_shape=(20_000, 1)), "share their noise's sign"),
    ("laplace_noise", noise_with(size=normal_size), "not exponential"),
    ("laplace_noise", noise_with(size=lambda rng, shape: 2), "It should be b."),
    ("laplace_noise", unseeded, "Draw from the rng"),
    ("spearman", spearman_with(undefined=0), "should give nan, but gave 0."),
    ("bootstrap", lambda n, rng: rng.integers(n * 9 // 10, size=n), "from all over the table"),
    ("z_scores", in_place, "It changes the table"),
    ("weight", lambda size, n: [1 / 3, 1 / 6][size], "should give 1, but gave 0.333333."),
    ("weight", lambda size, n: [1 / 3], "should give 0.333333, but gave [0.333333]."),
    ("weight", lambda size, n: "a third", "It should give numbers, but gave 'a third'."),
    ("weight", lambda size, n: None, "Does your function end with `return`?"),
    ("weight", fails, "raised ZeroDivisionError('division by zero') in the line `return size / 0`"),
    ("weight", lambda size, n: sys.exit(0), "raised SystemExit(0)"),
    ("weight", None, "There is no function named weight."),
]


@pytest.mark.parametrize(("name", "answer", "reason"), WRONG)
def test_a_wrong_answer_is_told_why(name, answer, reason):
    result = mark(name, answer)
    assert not result.passed
    assert reason in result.reason
    assert sys.getprofile() is None


def test_a_right_answer_in_other_words_passes():
    assert mark("spearman", spearman_with(undefined=float("nan"))).passed
    assert all(mark("laplace_noise", noise_with(), seed).passed for seed in range(10))


def test_check_prints_a_case_and_a_hint(capsys):
    def weight(size, n):
        return 0.25

    check(weight)
    assert capsys.readouterr().out.splitlines() == [
        "NOT YET: weight(0, 3) should give 0.333333, but gave 0.25.",
        "Hint: A player comes first in 2 of the 6 orders.",
    ]
    check(weight(0, 3))
    assert "give check the function itself" in capsys.readouterr().out
