"""The exercises of lesson 6."""

import numpy as np
from numpy.random import Generator

from maskshap.formulas.spearman import ranks, spearman
from maskshap.lessons.answer import Answer, numbers, require


def check_ranks(answer: Answer, rng: Generator) -> None:
    answer.expect(np.array([8.0, -4, 2]), gives=[3, 1, 2], hint="The smallest value has rank 1.")
    hint = "The two zeros would have had the ranks 1 and 2, so each gets 1.5."
    answer.expect(np.array([5.0, 0, 0]), gives=[3, 1.5, 1.5], hint=hint)
    for _ in range(3):
        values = rng.integers(-2, 3, 9).astype(float)
        answer.expect(values, gives=ranks(values))


def check_spearman(answer: Answer, rng: Generator) -> None:
    hint = "Correlate the ranks, not the values."
    answer.expect(np.array([8.0, 4, 2, -1]), np.array([7.0, 2, 3, -1]), gives=0.8, hint=hint)
    rising, flat = np.array([1.0, 2, 3]), np.zeros(3)
    hint = "Equal values have no order, so there is no correlation: return np.nan."
    answer.expect(rising, flat, gives=np.nan, hint=hint)
    answer.expect(flat, rising, gives=np.nan, hint=hint)
    for a, b in rng.integers(-3, 4, (4, 2, 8)).astype(float):
        answer.expect(a, b, gives=spearman(a, b), hint="Does your function `ranks` pass?")


def check_agreement(answer: Answer, rng: Generator) -> None:
    before = np.array([[1.0, 2, 3], [1, 2, 3], [3, 2, 1], [1, 2, 3]])
    after = np.array([[1.0, 2, 3], [1, 3, 2], [1, 2, 3], [0, 0, 0]])
    hint = "Each row has its own correlation: here 1, 0.5 and -1. Take their mean."
    answer.expect(before[:3], after[:3], gives=1 / 6, hint=hint)
    hint = "Leave out a row that has no correlation. np.nanmean does that."
    answer.expect(before, after, gives=1 / 6, hint=hint)
    before, after = rng.normal(size=(2, 6, 5))
    answer.expect(before, after, gives=np.mean(list(map(spearman, before, after))))


def check_bootstrap(answer: Answer, rng: Generator) -> None:
    for n in (5000, int(rng.integers(6000, 9000))):
        rows = numbers(answer(n, rng))
        require(rows.shape == (n,), f"A bootstrap sample of {n} rows has {n} row numbers.")
        require(np.isin(rows, np.arange(n)).all(), f"Row numbers are whole, from 0 to {n - 1}.")
        # A row is drawn with chance 1 - 1/e. In a half of 2,500 rows, 0.06 is six standard errors.
        for half in np.array_split(np.isin(np.arange(n), rows), 2):
            require(
                abs(half.mean() - (1 - 1 / np.e)) < 0.06,
                f"{np.unique(rows).size / n:.0%} of the rows were drawn, and about 63% should be, "
                "from all over the table.\nHint: Put each row back before the next draw.",
            )
