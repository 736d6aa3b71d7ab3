"""Answers that must not pass, and what the student is told."""

import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import maskshap
from maskshap.formulas.spearman import ranks
from maskshap.lessons import check
from maskshap.lessons.answer import StudentFunction, Wrong
from maskshap.lessons.checking import Examiner, mark
from maskshap.lessons.exercises import EXERCISES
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


def own_seed(table, b, rng):
    return noise_with()(table, b, np.random.default_rng(0))


WRONG = [
    ("mdav", maskshap.mdav, "It calls maskshap."),
    ("pca", hides_its_failure, "It calls maskshap."),
    ("shapley", lambda game, n: maskshap.shapley_values(game, n), "It calls maskshap."),
    ("ranks", ranks, "It calls maskshap."),
    ("tree_worth", tree_worth, "It calls maskshap."),
    ("ranks", stats.rankdata, "It calls scipy.stats."),
    ("ranks", lambda values: pd.Series(values).rank(), "It calls pandas."),
    ("laplace_noise", lambda table, b, rng: rng.laplace(table, b), "cannot use it"),
    ("laplace_noise", noise_with(sign_shape=(20_000, 1)), "the noise's signs are related"),
    ("laplace_noise", noise_with(size=normal_size), "not exponential"),
    ("laplace_noise", noise_with(size=lambda rng, shape: 2), "It should be 3."),
    ("laplace_noise", unseeded, "Draw from the rng"),
    ("spearman", spearman_with(undefined=0), "should give nan, but gave 0."),
    ("laplace_noise", own_seed, "Another rng must give other noise"),
    ("noisy_counts", lambda counts, e, rng: rng.laplace(counts, 1 / e), "It should be 4."),
    ("noisy_counts", lambda counts, e, rng: counts + rng.laplace(0, 2 / e), "Half of them should"),
    ("bootstrap", lambda n, rng: rng.integers(n * 9 // 10, size=n), "the table's second half"),
    ("bootstrap", lambda n, rng: rng.integers(1, n, size=n), "row 0 was drawn 0 times"),
    ("bootstrap", lambda n, rng: rng.integers(n - 1, size=n), "row 3 was drawn 0 times"),
    ("bootstrap", lambda n, rng: rng.uniform(0, n - 1, n).round(), "about 400 times"),
    ("bootstrap", lambda n, rng: np.random.default_rng(0).choice(n, n), "the same sample"),
    ("copies", lambda original, released: sum(row in released for row in original), "but gave"),
    ("look_up", lambda table, known: table["age"] == known["age"], "should give {0, 1}"),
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


def test_right_noise_and_a_right_bootstrap_pass_whatever_the_seed():
    for seed in range(10):
        assert mark("laplace_noise", noise_with(), seed).passed
        assert mark("bootstrap", lambda n, rng: rng.integers(n, size=n), seed).passed


def test_check_prints_a_case_and_only_a_hint_that_fits(capsys):
    def weight(size, n):
        return 1 / base ** (n - 1)

    base = 2
    check(weight)
    case, hint = capsys.readouterr().out.splitlines()
    assert case == "NOT YET: weight(0, 3) should give 0.333333, but gave 0.25."
    assert hint.startswith("Hint: Coalitions are not equally likely")
    base = -2  # the same number in that case, but another mistake
    check(weight)
    assert capsys.readouterr().out.splitlines() == [case]
    check(weight(0, 3))
    assert "give check the function itself" in capsys.readouterr().out


def test_check_knows_a_lambda_by_the_name_that_it_was_given(capsys):
    exec("importance = lambda values: abs(values).mean(0)\ncheck(importance)", {"check": check})
    assert capsys.readouterr().out == "PASSED: importance is right.\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "hint"),
    [
        ("attack", "argmin", "argmax", "You pick the farthest row. Pick the nearest."),
        ("attack", "** 2", "** 3", ""),
        ("advantage", "return (", "return abs(", "Keep the sign"),
        ("z_scores", "table.mean(axis=0)", "table.mean()", ""),
        ("pca", "return mean + ", "return ", "Add the columns' means again at the end."),
        ("pca", "[:k]", "[-k:]", ""),
        ("spearman", "np.nan", "0", "Equal values have no order"),
        ("mdav", "Z = z_scores(table)", "Z = table", "Measure the distances on z-scores."),
        ("mdav", ">= 3 * k", "> 3 * k", ""),
        ("closeness", "max(distances)", "min(distances)", ""),
    ],
)
def test_a_hint_is_about_the_mistake_that_was_made(name, old, new, hint, exercises):
    exercise = exercises[name]
    result = mark(name, exercise.define(exercise.solution.replace(old, new)))
    assert not result.passed
    assert result.hint.startswith(hint) if hint else result.hint == ""


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", EXERCISES)
def test_each_listed_mistake_fails_and_gets_its_own_hint(name, exercises, monkeypatch):
    listed = {}
    with monkeypatch.context() as patch:
        patch.setattr(StudentFunction, "hint", lambda _, cases, mistakes: listed.update(mistakes))
        assert not mark(name, exercises[name].define(exercises[name].starter)).passed
    for hint, mistake in listed.items():
        answer = StudentFunction(name, mistake)
        answer.barred.clear()  # the mistakes are written with maskshap's formulas
        with pytest.raises(Wrong) as wrong:
            EXERCISES[name](answer, np.random.default_rng(0))
        assert wrong.value.hint == hint


@pytest.mark.parametrize(
    ("earlier", "name"),
    [
        ("weight", "shapley"),
        ("z_scores", "mdav"),
        ("ranks", "spearman"),
        ("spearman", "agreement"),
        ("kernel_weight", "kernel_shap"),
    ],
)
def test_a_right_answer_that_calls_an_unsolved_one_is_sent_there(earlier, name, exercises):
    function = exercises[name].define(f"{exercises[earlier].starter}\n{exercises[name].solution}")
    result = mark(name, function)
    assert result.reason.endswith(
        f"calls your {earlier}, which does not pass yet. Mend that first."
    )
    assert result.hint == ""


def test_an_unsolved_exercise_that_is_not_called_is_not_blamed(exercises):
    shapley = exercises["shapley"]
    function = shapley.define(f"{exercises['weight'].starter}\n{shapley.starter}")
    assert "weight" not in mark("shapley", function).reason


def test_the_grader_takes_the_checked_function_or_else_the_last_one(exercises):
    exercise, examiner = exercises["odds"], Examiner(seed=1)
    right, wrong = exercise.define(exercise.solution), exercise.define(exercise.starter)
    assert examiner.final_mark("odds", right).passed
    examiner(right)
    assert all(examiner.final_mark("odds", later).passed for later in ([7.4], wrong, None))
    examiner(wrong)
    assert examiner.final_mark("odds", right).passed
    assert not examiner.final_mark("odds", wrong).passed
    assert "should give" in examiner.final_mark("odds", [7.4]).reason
