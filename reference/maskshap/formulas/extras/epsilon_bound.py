"""A lower bound on the true ε of a mechanism, from how often an event followed two inputs."""

import math

import numpy as np


def epsilon_bound(
    hits: int, other_hits: int, runs: int, delta: float, alpha: float, tests: int = 1
) -> float:
    """The least ε that fits an event's counts in as many runs on each of two neighbours.

    (ε, δ)-privacy demands p ≤ e^ε · q + δ of the event's chances p and q. So

        ε ≥ ln((p_low − δ) / q_high)

    where p_low and q_high are confidence limits. Each of the 2 · tests limits is wrong with a
    chance of at most α / (2 · tests), so all the tests' bounds hold with a chance of 1 − α.

    An event that followed one table in all of 100 runs, and never the other:

    >>> round(epsilon_bound(100, 0, 100, delta=0, alpha=0.001), 2)
    2.54
    """
    share = alpha / (2 * tests)
    p_low = least_chance(hits, runs, share)
    q_high = 1 - least_chance(runs - other_hits, runs, share)
    if p_low - delta <= q_high:
        return 0.0
    return math.log((p_low - delta) / q_high)


def least_chance(hits: int, runs: int, alpha: float) -> float:
    """Clopper and Pearson's lower limit: the chance p at which P(this many hits or more) = α.

    Two hits in two runs have the chance p², which is 0.25 at p = 0.5:

    >>> round(least_chance(2, 2, alpha=0.25), 6)
    0.5
    """
    k = np.arange(hits, runs + 1)
    log_factorial = np.array([math.lgamma(i + 1) for i in range(runs + 1)])
    log_ways = log_factorial[runs] - log_factorial[k] - log_factorial[runs - k]
    low, high = 0.0, 1.0
    for _ in range(50):  # the tail grows with p, so halve the interval that holds the limit
        p = (low + high) / 2
        tail = np.exp(log_ways + k * math.log(p) + (runs - k) * math.log1p(-p)).sum()
        low, high = (p, high) if tail < alpha else (low, p)
    return low
