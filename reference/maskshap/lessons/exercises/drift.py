"""The exercises of lesson 6."""

import numpy as np
from numpy.random import Generator

from maskshap.formulas.arrays import Vector
from maskshap.formulas.spearman import ranks, spearman
from maskshap.lessons.answer import Call, Mistakes, StudentFunction, numbers, require

SAMPLES = 400


def check_ranks(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(np.array([8.0, -4, 2]), gives=[3, 1, 2]),
        Call(np.array([5.0, 0, 0]), gives=[3, 1.5, 1.5]),
        Call(np.array([0.2, 0.1, 0.2, 0.2, 0.3]), gives=[3, 1, 3, 3, 5]),
    ]
    calls += [Call(values, gives=ranks(values)) for values in rng.integers(-2, 3, (3, 9)) / 1]
    mistakes: Mistakes = {
        "Equal values get the lowest of their ranks. They should get the mean of them.": (
            lambda values: (values < values[:, None]).sum(axis=1) + 1
        ),
        "The lowest value has rank 1, and not 0.": lambda values: ranks(values) - 1,
    }
    answer.barred += ["scipy.stats", "pandas"]
    answer.expect(calls, mistakes)


def check_spearman(answer: StudentFunction, rng: Generator) -> None:
    rising, flat = np.array([1.0, 2, 3]), np.zeros(3)
    calls = [
        Call(np.array([8.0, 4, 2, -1]), np.array([7.0, 2, 3, -1]), gives=0.8),
        Call(rising, flat, gives=np.nan),
        Call(flat, rising, gives=np.nan),
        Call(np.array([1.0, 2]), np.array([9.0, 5]), gives=-1),
    ]
    calls += [Call(a, b, gives=spearman(a, b)) for a, b in rng.integers(-3, 4, (4, 2, 8)) / 1]

    def of_values(a: Vector, b: Vector) -> float:
        return float(np.corrcoef(a, b)[0, 1])

    no_order = "Equal values have no order, so there is no correlation: return np.nan."
    mistakes: Mistakes = {
        "Correlate the ranks, and not the values.": of_values,
        no_order: lambda a, b: np.nan_to_num(spearman(a, b)),
        f"Correlate the ranks, and not the values. {no_order}": (
            lambda a, b: np.nan_to_num(of_values(a, b))
        ),
    }
    answer.barred += ["scipy.stats", "pandas"]
    answer.expect(calls, mistakes)


def check_agreement(answer: StudentFunction, rng: Generator) -> None:
    # The rows' correlations are 1, 0.5, -1 and none.
    before = np.array([[1.0, 2, 3], [1, 2, 3], [3, 2, 1], [1, 2, 3]])
    after = np.array([[1.0, 2, 3], [1, 3, 2], [1, 2, 3], [0, 0, 0]])
    calls = [Call(before[:3], after[:3], gives=1 / 6), Call(before, after, gives=1 / 6)]
    before, after = rng.normal(size=(2, 6, 5))
    calls.append(Call(before, after, gives=np.mean(list(map(spearman, before, after)))))
    mistakes: Mistakes = {
        "That is the first row's correlation. Each row has its own: take their mean.": (
            lambda before, after: spearman(before[0], after[0])
        ),
        "Leave out a row that has no correlation. np.nanmean does that.": (
            lambda before, after: np.mean(list(map(spearman, before, after)))
        ),
    }
    answer.expect(calls, mistakes)


def check_bootstrap(answer: StudentFunction, rng: Generator) -> None:
    def sample(n: int) -> Vector:
        rows: Vector = numbers(answer(n, rng.spawn(1)[0]))
        require(rows.shape == (n,), f"A bootstrap sample of {n} rows has {n} row numbers.")
        require(np.isin(rows, np.arange(n)).all(), f"Row numbers are whole, from 0 to {n - 1}.")
        return rows

    answer.barred += ["sklearn"]
    n = int(rng.integers(6000, 9000))
    drawn = np.isin(np.arange(n), sample(n))
    require(not drawn.all(), "Every row was drawn. Put each row back before the next draw.")
    # A row is drawn with chance 1 - 1/e. Among 3,000 rows, 0.05 is over five standard errors.
    for which, half in zip(("first", "second"), np.array_split(drawn, 2), strict=True):
        require(
            abs(half.mean() - (1 - 1 / np.e)) < 0.05,
            f"Of the table's {which} half, {half.mean():.0%} was drawn, and about 63% should be.",
        )

    # A large table would hide one row that is never drawn.
    samples = np.array([sample(4) for _ in range(SAMPLES)])
    require((samples != samples[0]).any(), "Every rng gave the same sample. Draw from the rng.")
    times = np.bincount(samples.ravel().astype(int), minlength=4)
    row = np.abs(times - SAMPLES).argmax()
    require(
        abs(times[row] - SAMPLES) < 6 * np.sqrt(0.75 * SAMPLES),  # six standard errors
        f"In {SAMPLES} samples of 4 rows, row {row} was drawn {times[row]} times. "
        f"Each row should be drawn about {SAMPLES} times.",
    )
