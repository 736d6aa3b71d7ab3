"""The exercises of lesson 4."""

import math
from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator

from maskshap.formulas.arrays import Table
from maskshap.lessons.answer import Call, Mistakes, StudentFunction, numbers, require

ROWS = 20_000
# A mean size or a correlation has a standard error of 1 / √ROWS, and a share at most half of that.
# Right noise would have to be seven standard errors off to fail.
SLACK = 7 / math.sqrt(ROWS)


class WithoutLaplace(Generator):
    """A generator that starts afresh for each call of the answer, as its arguments are copied."""

    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))
        self.seed = seed

    def __deepcopy__(self, memo: object) -> "WithoutLaplace":
        return WithoutLaplace(self.seed)

    def laplace(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ValueError("this exercise builds rng.laplace, so it cannot use it")


def require_laplace(noise: Table, b: float) -> None:
    """Raise `Wrong` unless each cell of a table of ROWS × 2 has Laplace noise of its own."""
    size, up = np.abs(noise) / b, noise > 0
    for share, mean in zip(up.mean(axis=0), size.mean(axis=0), strict=True):
        require(
            abs(share - 0.5) < SLACK / 2,
            f"In a column, {share:.0%} of the values moved up. Half of them should.",
        )
        require(
            abs(mean - 1) < SLACK,
            f"In a column, a value moved by {b * mean:.3g} on average. It should be {b:.3g}.",
        )
    for limit in (0.5, 1, 2):
        share, wanted = np.mean(size < limit), 1 - math.exp(-limit)
        require(
            abs(share - wanted) < SLACK / 2,
            f"The sizes are not exponential: {share:.0%} of them are below {limit * b:.3g}, "
            f"and {wanted:.0%} should be.",
        )
    for what, draws in (("sign", up), ("size", size)):
        for whose, pair in (("a row", draws.T), ("a column", [draws[1:, 0], draws[:-1, 0]])):
            require(
                abs(np.corrcoef(pair)[0, 1]) < SLACK,
                f"Within {whose}, the noise's {what}s are related. Draw one for each value.",
            )
    require(
        abs(np.corrcoef(up.ravel(), size.ravel())[0, 1]) < SLACK,
        "The noise's sign depends on its size. Draw each by itself.",
    )


def require_own_rng(answer: StudentFunction, *given: Any) -> None:
    """Raise `Wrong` unless the rng, which is the last argument, decides the result."""
    first, again, other = (numbers(answer(*given, WithoutLaplace(seed))) for seed in (1, 1, 2))
    advice = "Draw from the rng that you are given."
    require(np.array_equal(first, again), f"The same rng must give the same noise. {advice}")
    require(not np.array_equal(first, other), f"Another rng must give other noise. {advice}")


def check_laplace_noise(answer: StudentFunction, rng: Generator) -> None:
    answer.barred += ["scipy.stats"]
    table = rng.normal([50, -20], 10, (ROWS, 2))
    for b in (3.0, float(rng.uniform(10, 20))):
        noisy = numbers(answer(table, b, WithoutLaplace(int(rng.integers(2**32)))))
        require(noisy.shape == table.shape, "The noisy table must have the table's own shape.")
        require_laplace(noisy - table, b)
    require_own_rng(answer, table[:20], 3.0)


def odds(released: float, first: float, second: float, b: float) -> float:
    return math.exp((abs(released - second) - abs(released - first)) / b)


def check_odds(answer: StudentFunction, rng: Generator) -> None:
    calls = [
        Call(30, 30, 50, 10, gives=math.exp(2)),
        Call(40, 30, 50, 10, gives=1),
        Call(20, 30, 50, 10, gives=math.exp(2)),
        Call(70, 30, 50, 20, gives=math.exp(-1)),
    ]
    calls += [Call(*given, gives=odds(*given)) for given in rng.integers(20, 80, (5, 4)).tolist()]
    mistakes: Mistakes = {
        "That is only the first person's density. Divide it by the second person's.": (
            lambda x, first, second, b: math.exp(-abs(x - first) / b)
        ),
        "The fraction is upside down.": lambda x, first, second, b: odds(x, second, first, b),
        "The density depends on the size of the noise, and not on its sign.": (
            lambda x, first, second, b: math.exp((first - second) / b)
        ),
    }
    answer.expect(calls, mistakes)


def check_scales(answer: StudentFunction, rng: Generator) -> None:
    low, width, epsilon = rng.normal(size=5), rng.uniform(1, 9, 5), rng.uniform(0.1, 3)
    calls = [
        Call(np.array([20.0]), np.array([100.0]), 2, gives=[40]),
        Call(np.zeros(2), np.array([100.0, 50]), 1, gives=[200, 100]),
        Call(low, low + width, epsilon, gives=5 * width / epsilon),
    ]
    mistakes: Mistakes = {
        "The columns' ε add up, so each of d columns may spend only ε / d.": (
            lambda low, high, epsilon: (high - low) / epsilon
        ),
        "You divide b by the number of columns. Divide ε, which makes b larger.": (
            lambda low, high, epsilon: (high - low) / epsilon / len(low)
        ),
    }
    answer.expect(calls, mistakes)
