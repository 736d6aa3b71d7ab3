"""Cases drawn from a seed, so that no implementation can learn the answers by heart.

They are ordinary input, with few digits so that a failure is easy to read. The traps are in
the stored vectors, and the large and extreme cases in `hard.py`. A case's id is its number, so new
ones go at the end.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from maskshap.conformance.lawbook.noise import LONG
from maskshap.conformance.lawbook.space import NOMINAL, NUMERIC, ORDINAL
from maskshap.conformance.model import Model, Monomial
from maskshap.conformance.tree import Tree, leaf, pruned, split
from maskshap.formulas.arrays import Table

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


def plain_forests(rng: Generator) -> Inputs:
    """Stumps and deeper trees, some of which leave the last feature unread."""
    for width, read, depth in [(1, 1, 2), (2, 2, 2), (3, 3, 1), (3, 2, 3), (4, 4, 4), (5, 4, 5)]:
        reach = np.where(np.arange(width) < read, 1.5, 0)
        for count in (1, 3):
            trees = tuple(tree(rng, -reach, reach, depth) for _ in range(count))
            yield {"model": Model(trees=trees), "data": quarters(rng, 3, width)}


def with_classes(rng: Generator, plain: Tree, classes: int) -> Tree:
    scores = rng.integers(-20, 21, (len(plain.left), classes))
    return pruned(replace(plain, value=scores.astype(float)), cut=-1)  # for the inner nodes' means


def on_categories(rng: Generator, left_over: list[tuple[int, ...]], depth: int) -> Tree:
    """Splits on the codes that each feature has left, and on a last feature that is a number."""
    free = [j for j, codes in enumerate(left_over) if len(codes) > 1]
    if depth == 0 or not free:
        reach = np.r_[np.zeros(len(left_over)), 1.5]
        return tree(rng, -reach, reach, 1)
    j = int(rng.choice(free))
    sides = np.split(rng.permutation(left_over[j]), [rng.integers(1, len(left_over[j]))])
    low, high = (tuple(sorted(side.tolist())) for side in sides)
    left, right = (
        on_categories(rng, [*left_over[:j], codes, *left_over[j + 1 :]], depth - 1)
        for codes in (low, high)
    )
    return split(j, 0, left, right, codes=low)


def coded_rows(rng: Generator, rows: int, codes: list[tuple[int, ...]]) -> Table:
    return np.column_stack([*(rng.choice(some, rows) for some in codes), quarters(rng, rows)])


def forests_with_classes(rng: Generator) -> Inputs:
    reach = np.full(3, 1.5)
    for classes, count, depth in [(2, 1, 1), (3, 1, 3), (3, 2, 3), (4, 3, 2)]:
        trees = (with_classes(rng, tree(rng, -reach, reach, depth), classes) for _ in range(count))
        tables = {"data": quarters(rng, 5, 3), "background": quarters(rng, 6, 3)}
        yield {"model": Model(trees=tuple(trees))} | tables


def forests_with_categories(rng: Generator) -> Inputs:
    """The last has codes past 32 and 64, where a bitset needs another word."""
    few, many = tuple(range(4)), (*range(2), 5, 31, 32, 33, 64, 70)
    for codes, count, depth in [([few], 1, 1), ([few], 2, 2), ([few, few], 1, 3), ([many], 3, 3)]:
        trees = tuple(on_categories(rng, codes, depth) for _ in range(count))
        tables = {"data": coded_rows(rng, 6, codes), "background": coded_rows(rng, 5, codes)}
        yield {"model": Model(trees=trees)} | tables


def forests(rng: Generator) -> Inputs:
    yield from plain_forests(rng)
    for inputs in [*forests_with_classes(rng), *forests_with_categories(rng)]:
        yield {"model": inputs["model"], "data": inputs["data"]}


def polynomials(rng: Generator) -> Inputs:
    """Linear models, and then products of up to four features."""
    for width, read, degree in [(1, 1, 1), (4, 3, 1), (2, 2, 2), (3, 3, 3), (4, 3, 3), (5, 5, 4)]:
        sets = [[], *([j] for j in range(read))]
        sets += [sorted(rng.permutation(read)[:size]) for size in range(2, degree + 1)]
        terms = (Monomial(float(rng.choice([-3, -2, 2, 5])), np.array(s, np.intp)) for s in sets)
        yield {"model": Model(terms=tuple(terms)), "data": quarters(rng, 2, width)}


def numeric_models(rng: Generator) -> Inputs:
    for number, inputs in enumerate([*polynomials(rng), *plain_forests(rng)]):
        rows = (2, 5, 7, 1, 12)[number % 5]
        yield inputs | {"background": quarters(rng, rows, inputs["data"].shape[1])}
    yield from forests_with_classes(rng)


def models(rng: Generator) -> Inputs:
    """Codes have no mean, so the baseline game gets only `numeric_models`."""
    yield from numeric_models(rng)
    yield from forests_with_categories(rng)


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


def noisy(rng: Generator, X: Table, strength: float) -> Table:
    return np.asarray(X + strength * X.std(axis=0) * rng.normal(size=X.shape))


def in_runs(X: Table, k: int) -> Table:
    """Runs of k rows along the first column, each replaced by its mean."""
    masked = np.empty(X.shape)
    for rows in np.array_split(X[:, 0].argsort(), len(X) // k):
        masked[rows] = X[rows].mean(axis=0)
    return masked


def maskings(rng: Generator) -> Inputs:
    """Light noise, heavy noise and groups, and then a table with a constant column."""
    for rows, columns in [(2, 1), (6, 1), (9, 2), (14, 3), (40, 4)]:
        X = table(rng, rows, columns)
        for masked in (noisy(rng, X, 0.3), noisy(rng, X, 1), in_runs(X, min(rows, 3))):
            yield {"data": X, "masked": masked.round(3)}
    X = np.column_stack([table(rng, 12, 2), np.full(12, 0.1)])
    yield {"data": X, "masked": in_runs(X, 2).round(3)}


def releases(rng: Generator) -> Inputs:
    """Tables whose columns repeat their values more often than the rows do."""
    for rows, columns, values in [(1, 2, 2), (4, 1, 2), (12, 1, 3), (20, 2, 2), (60, 3, 2)]:
        X = rng.integers(0, values, (rows, columns)) / 2
        yield {"masked": X}
        yield {"masked": rng.permutation(np.repeat(X, rng.integers(2, 5, rows), axis=0))}


def explanations(rng: Generator) -> Inputs:
    """Signed values; then some with ties, and with rows that have no order."""
    for rows, features in [(1, 3), (2, 2), (3, 4), (8, 3), (12, 6)]:
        A = table(rng, rows, features)
        yield {"original": A, "masked": (A + table(rng, rows, features) / 2).round(3)}
        A, B = rng.integers(-1, 2, (2, rows, features)).astype(float)
        yield {"original": np.vstack([A, np.zeros(features)]), "masked": np.vstack([B, A[0]])}


def interacting(rng: Generator, n: int, degree: int) -> Table:
    """A game in which sets of 1 to `degree` players earn a bonus once they are all present."""
    S, worth = np.arange(2**n), np.full(2**n, rng.normal())
    for size in np.resize(np.arange(1, degree + 1), 2 * n):
        team = np.sum(1 << rng.choice(n, size, replace=False))
        worth += rng.integers(1, 10) * rng.choice([-1, 1]) * (S & team == team)
    return worth.round(2)


def sampled_games(rng: Generator) -> Inputs:
    for n, degree, samples in [(8, 1, 100), (9, 2, 200), (10, 8, 600)]:
        worth = interacting(rng, n, degree)
        yield {"worth": worth, "samples": samples, "seed": int(rng.integers(1000))}


def sensitive_releases(rng: Generator) -> Inputs:
    """Classes of a few rows, and sensitive values that lie unevenly far apart."""
    for classes, size, values in [
        (1, 4, 3),
        (2, 2, 2),
        (3, 4, 3),
        (2, 12, 5),
        (4, 20, 4),
        (3, 9, 40),
    ]:
        distinct = np.column_stack(np.divmod(np.arange(classes), 2)) / 2
        X = rng.permutation(np.repeat(distinct, rng.integers(size, 2 * size, classes), axis=0))
        yield {"masked": X, "sensitive": rng.integers(0, values, len(X)) ** 2.0}


def both_distances(inputs: dict[str, Any]) -> Inputs:
    for ordered in (False, True):
        yield inputs | {"ordered": ordered}


def closeness(rng: Generator) -> Inputs:
    for inputs in sensitive_releases(rng):
        yield from both_distances(inputs)


def labels(rng: Generator, rows: int, counts: Iterable[int]) -> Table:
    """A column for each count m. Its labels 0 to m − 1 all occur, the higher ones more often."""
    columns = [np.r_[:m, (m * np.sqrt(rng.random(rows - m))).astype(int)] for m in counts]
    return rng.permuted(np.column_stack(columns), axis=0).astype(float)


def pram(rng: Generator) -> Inputs:
    for rows, counts, low in [(6, [2, 3], 0.5), (LONG, [2, 3, 7], 0.5), (LONG, [5, 4], 0.25)]:
        yield {"data": labels(rng, rows, counts), "keep": round(low + rng.uniform(0.05, 0.4), 2)}


def rank_swap(rng: Generator) -> Inputs:
    for rows, percent in [(2, 50), (5, 25), (10, 5), (11, 30), (40, 10), (64, 100), (200, 2.5)]:
        yield {"data": table(rng, rows, 2), "percent": percent}
    yield {"data": labels(rng, 60, [3, 12]), "percent": 10}


def mixed(rng: Generator, numbers: Table, counts: list[int], k: int) -> dict[str, Any]:
    """The numbers, and columns of labels that are by turns nominal and ordinal."""
    scales = np.r_[[NUMERIC] * numbers.shape[1], np.resize([NOMINAL, ORDINAL], len(counts))]
    data = np.hstack([numbers, labels(rng, len(numbers), counts)])
    return {"data": data, "scales": scales.astype(np.intp), "k": k}


def mixed_grouping(rng: Generator) -> Inputs:
    for n, k in [(4, 2), (5, 2), (7, 2), (8, 3), (9, 3), (14, 3), (23, 4), (30, 3), (41, 5)]:
        yield mixed(rng, table(rng, n, 1), [3], k)
        yield mixed(rng, table(rng, n, 2), [4, 4, 2], k)
    yield mixed(rng, np.empty((20, 0)), [3, 4], 3)
