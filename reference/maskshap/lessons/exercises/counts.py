"""The exercises of lesson 11."""

import numpy as np
from numpy.random import Generator

from maskshap.formulas.arrays import Table
from maskshap.formulas.private.bounded_sums import cell_sums
from maskshap.lessons.answer import Call, Mistakes, StudentFunction, Wrong, numbers, require, shown
from maskshap.lessons.exercises.noise import ROWS, require_laplace


def check_kept_slope(answer: StudentFunction, rng: Generator) -> None:
    calls = [Call(10, 10, gives=1 / 3), Call(10, 0, gives=1), Call(4, 2, gives=2 / 3)]
    calls += [Call(s, b, gives=1 / (1 + 2 * (b / s) ** 2)) for s, b in rng.uniform(1, 50, (3, 2))]
    mistakes: Mistakes = {
        "Add the variances, and not the sizes.": lambda s, b: s / (s + b),
        "The variance of Laplace noise is 2b², and not b².": lambda s, b: s**2 / (s**2 + b**2),
    }
    answer.expect(calls, mistakes)


def check_count_table(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(np.array([0, 0, 1]), np.array([1, 1, 0]), (2, 2), gives=[[0, 2], [1, 0]]),
        Call(np.array([1]), np.array([0]), (3, 2), gives=[[0, 0], [1, 0], [0, 0]]),
    ]
    for shape in ((4, 2), (3, 5)):
        first, second = (rng.integers(size, size=30) for size in shape)
        calls.append(Call(first, second, shape, gives=cell_sums([first, second], shape, None)))
    mistakes: Mistakes = {
        "No count is above 1. Each person adds 1 to their count.": (
            lambda first, second, shape: cell_sums([first, second], shape, None) > 0
        ),
    }
    answer.expect(calls, mistakes)


def check_noisy_counts(answer: StudentFunction, rng: Generator) -> None:
    counts = rng.integers(0, 50, (ROWS, 2)).astype(float)
    for epsilon in (0.5, float(rng.uniform(3, 5))):
        noisy = numbers(answer(counts, epsilon, rng.spawn(1)[0]))
        require(noisy.shape == counts.shape, "The noisy counts must have the counts' own shape.")
        try:
            require_laplace(noisy - counts, 2 / epsilon)
        except Wrong as wrong:
            raise Wrong(f"With {counts.size:,} counts and ε = {epsilon:.3g}: {wrong}") from None
    first, second = (answer(counts[:20], 1.0, each) for each in rng.spawn(2))
    require(
        not np.array_equal(first, second),
        "Another rng must give other noise. Draw from the rng that you are given.",
    )


def check_made_up_rows(answer: StudentFunction, rng: Generator) -> None:
    small = np.array([[1.8, -3.0], [0.3, 1.2]])
    tables: list[Table] = [small, rng.uniform(-2, 4, (3, 2)), rng.uniform(-2, 4, (2, 4))]
    for noisy in tables:
        noisy[0, 0] = max(noisy[0, 0], 1)  # or there might be no row at all
        wanted = [[*cell] for cell, count in np.ndenumerate(noisy) for _ in range(round(count))]
        rows = numbers(answer(noisy))
        require(
            rows.ndim == 2 and sorted(rows.tolist()) == wanted,
            f"{answer.as_typed((noisy,))} should give the rows {wanted} in any order, "
            f"but gave {shown(rows)}.",
        )
