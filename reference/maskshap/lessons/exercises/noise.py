"""The exercises of lesson 4."""

import math
from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator

from maskshap.lessons.answer import Answer, numbers, require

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


def check_laplace_noise(answer: Answer, rng: Generator) -> None:
    table = rng.normal(50, 10, (ROWS, 2))
    for b in (3.0, float(rng.uniform(10, 20))):
        source = WithoutLaplace(int(rng.integers(2**32)))
        noisy = numbers(answer(table, b, source))
        require(noisy.shape == table.shape, "The noisy table must have the table's own shape.")
        noise = (noisy - table) / b
        size, up = np.abs(noise), noise > 0
        require(
            np.all(np.abs(up.mean(axis=0) - 0.5) < SLACK / 2),
            f"{up.mean():.0%} of the cells moved up. In each column, half of them should.",
        )
        require(
            np.all(np.abs(size.mean(axis=0) - 1) < SLACK),
            f"With b = {b:.3g}, a cell moved by {b * size.mean():.3g} on average. It should be b.",
        )
        require(
            abs(np.mean(size < 0.5) - (1 - math.exp(-0.5))) < SLACK / 2,
            "The sizes are not exponential: 39% of them should be less than half of b.",
        )
        for what, draws in (("sign", up), ("size", size)):
            require(
                abs(np.corrcoef(draws.T)[0, 1]) < SLACK,
                f"The cells of a row share their noise's {what}. Draw one for each cell.",
            )
        require(
            np.array_equal(noisy, numbers(answer(table, b, source))),
            "The same rng must give the same noise. Draw from the rng that you are given.",
        )


def check_odds(answer: Answer, rng: Generator) -> None:
    hint = "Divide the density at released - first by the density at released - second."
    answer.expect(30, 30, 50, 10, gives=math.exp(2), hint=hint)
    hint = "The density depends on the size of the noise, not on its sign."
    answer.expect(40, 30, 50, 10, gives=1, hint=hint)
    for released, first, second, b in rng.integers(20, 80, (5, 4)).tolist():
        odds = math.exp((abs(released - second) - abs(released - first)) / b)
        answer.expect(released, first, second, b, gives=odds, hint=hint)


def check_scales(answer: Answer, rng: Generator) -> None:
    hint = "For one column, b = Δ / ε, where Δ = high - low."
    answer.expect(np.array([20.0]), np.array([100.0]), 2, gives=[40], hint=hint)
    hint = "The columns' ε add up, so each of d columns may spend only ε / d."
    answer.expect(np.zeros(2), np.array([100.0, 50]), 1, gives=[200, 100], hint=hint)
    low, width, epsilon = rng.normal(size=5), rng.uniform(1, 9, 5), rng.uniform(0.1, 3)
    answer.expect(low, low + width, epsilon, gives=5 * width / epsilon, hint=hint)
