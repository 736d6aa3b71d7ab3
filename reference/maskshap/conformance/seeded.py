"""Cases drawn from a seed, so that no implementation can learn the answers by heart.

They are ordinary input, with few digits so that a failure is easy to read. The traps are in
the stored vectors.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from maskshap.conformance.lawbook.noise import LONG
from maskshap.conformance.model import Model, Term, leaf, split
from maskshap.formulas.arrays import Table
from maskshap.formulas.tree_path import Tree

Inputs: TypeAlias = Iterator[dict[str, Any]]


def table(rng: Generator, rows: int, columns: int) -> Table:
    """Correlated columns, in different units and off centre."""
    z = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    units = rng.permutation(np.resize([1.0, 30.0, 5.0], columns))
    return np.asarray(((z + rng.integers(-3, 4, columns)) * units).round(3))


def grouping(rng: Generator) -> Inputs:
    """Every remainder of n over k, from one group to many, and then tables full of ties."""
    sizes = [(n, k) for k in (2, 3) for n in range(k, 4 * k + 1)]
    for n, k in [*sizes, (6, 1), (19, 4), (23, 5), (30, 3), (37, 4), (40, 7), (41, 2), (64, 5)]:
        yield {"data": table(rng, n, int(rng.integers(2, 5))), "k": k}
    for n, k in [(5, 2), (11, 3), (18, 4)]:
        ties = rng.permuted(np.tile(np.arange(n)[:, None] % 3.0, 2), axis=0)
        yield {"data": ties, "k": k}


def partitions(rng: Generator) -> Inputs:
    for n, groups in [(2, 1), (3, 3), (4, 2), (7, 2), (9, 3), (12, 1), (20, 6), (30, 4)]:
        for columns in (1, 3):
            yield {"data": table(rng, n, columns), "groups": rng.permutation(n) % groups}


def laplace(rng: Generator) -> Inputs:
    for rows, columns, low in [(2, 1, 1), (5, 3, 1), (LONG, 3, 0.2), (LONG, 4, 3)]:
        yield {"data": table(rng, rows, columns), "scale": round(low * rng.uniform(1, 2), 2)}


def gaussian(rng: Generator) -> Inputs:
    for inputs in laplace(rng):
        yield {"data": inputs["data"], "variance_ratio": inputs["scale"]}


def low_rank(rng: Generator) -> Inputs:
    for rows, columns in [(3, 2), (6, 3), (12, 4), (40, 3), (25, 6)]:
        for k in range(1, columns + 1):
            yield {"data": table(rng, rows, columns), "k": k}


def games(rng: Generator) -> Inputs:
    """Any game; one with a null player; and one in which two players are alike."""
    for n in (1, 2, 3, 3, 4, 5, 6):
        S, worth = np.arange(2**n), rng.normal(0, 10, 2**n).round(1)
        yield {"worth": np.where(S > 0, worth, 0)}
        yield {"worth": worth}
        if n > 1:
            i, j = 1 << rng.permutation(n)[:2]
            yield {"worth": worth[S & ~i] - worth[0]}
            yield {"worth": worth[np.where((S & (i | j)) == j, S ^ i ^ j, S)] - worth[0]}


def quarters(rng: Generator, *shape: int) -> Table:
    """Numbers that float32 holds exactly, and that often land on a threshold."""
    return rng.integers(-8, 9, shape) / 4


def tree(rng: Generator, low: Table, high: Table, depth: int) -> Tree:
    """A tree within a box, so that some row can reach every leaf, as in a fitted tree."""
    free = np.flatnonzero(high > low)
    if depth == 0 or not free.size:
        return leaf(int(rng.integers(-20, 21)), int(rng.integers(1, 9)))
    j = int(rng.choice(free))
    threshold = rng.integers(4 * low[j], 4 * high[j]) / 4
    here = np.arange(len(low)) == j
    depths = rng.permutation([depth - 1, int(rng.integers(depth))])
    left = tree(rng, low, np.where(here, threshold, high), depths[0])
    right = tree(rng, np.where(here, threshold + 0.25, low), high, depths[1])
    return split(j, threshold, left, right)


def forests(rng: Generator) -> Inputs:
    """Stumps and deeper trees, some of which leave the last feature unread."""
    for width, read, depth in [(1, 1, 2), (2, 2, 2), (3, 3, 1), (3, 2, 3), (4, 4, 4), (5, 4, 5)]:
        reach = np.where(np.arange(width) < read, 1.5, 0)
        for count in (1, 3):
            trees = tuple(tree(rng, -reach, reach, depth) for _ in range(count))
            yield {"model": Model(trees=trees), "data": quarters(rng, 3, width)}


def polynomials(rng: Generator) -> Inputs:
    """Linear models, and then products of up to four features."""
    for width, read, degree in [(1, 1, 1), (4, 3, 1), (2, 2, 2), (3, 3, 3), (4, 3, 3), (5, 5, 4)]:
        sets = [[], *([j] for j in range(read))]
        sets += [sorted(rng.permutation(read)[:size]) for size in range(2, degree + 1)]
        terms = (Term(float(rng.choice([-3, -2, 2, 5])), np.array(s, np.intp)) for s in sets)
        yield {"model": Model(terms=tuple(terms)), "data": quarters(rng, 2, width)}


def models(rng: Generator) -> Inputs:
    for number, inputs in enumerate([*polynomials(rng), *forests(rng)]):
        rows = (2, 5, 7, 1, 12)[number % 5]
        yield inputs | {"background": quarters(rng, rows, inputs["data"].shape[1])}


def positive_pairs(rng: Generator) -> Iterator[tuple[Table, Table]]:
    """Pairs in much the same order, in unrelated orders, and with ties."""
    for n in (2, 3, 4, 5, 8, 13):
        first, second = (rng.permutation(999)[: 2 * n].reshape(2, n) + 1) / 100
        yield first, (first * rng.uniform(0.7, 1.4, n)).round(4)
        yield first, second
        counts = np.arange(n + 1, dtype=np.float64)
        yield rng.permutation(counts % 2 + 1), rng.permutation(counts % 3 + 1)


def importances(rng: Generator) -> Inputs:
    for original, masked in positive_pairs(rng):
        yield {"original": original, "masked": masked}


def samples(rng: Generator) -> Inputs:
    for a, b in positive_pairs(rng):
        yield {"a": (a - 5).round(4), "b": (b - 2).round(4)}
