"""Hard cases, drawn along the axes on which real code goes wrong.

They have thousands of rows, with sizes just past round numbers; dozens of columns; very small and
very large values; heavy ties; and many players. Each has a name, and the costly ones come last.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from maskshap.conformance import seeded
from maskshap.conformance.law import Case
from maskshap.conformance.lawbook.noise import LONG
from maskshap.conformance.model import Model, Monomial
from maskshap.conformance.seeded import quarters, table
from maskshap.conformance.tree import Tree, leaf, pruned, split
from maskshap.formulas.arrays import Table

Named: TypeAlias = Iterator[tuple[str, dict[str, Any]]]

# About 1e-12 and 1e12. As powers of two, they round nothing.
SCALES = {"tiny": 2.0**-40, "huge": 2.0**40}


def may_never_end(case: Case) -> bool:
    """Whether right code that walks through all coalitions, or all orders, would take for ever."""
    many_features = "model" in case.inputs and case.data.shape[1] > 8
    return case.hard and (many_features or len(case.inputs.get("worth", ())) > 2**8)


def untied(rng: Generator, rows: int, columns: int) -> Table:
    """Skewed columns in which no value repeats, sorted by the first, as files often are."""
    ranks = table(rng, rows, columns).argsort(axis=0).argsort(axis=0)
    X = (1 + ranks + rng.random(ranks.shape) / 2) ** rng.uniform(1, 1.3, columns)
    return np.asarray(X[X[:, 0].argsort()].round(2))


def extremes(X: Table) -> Iterator[tuple[str, Table]]:
    for name, scale in SCALES.items():
        yield name, X * scale
    yield "far-from-zero", X + 1e9
    yield "mixed-units", X * np.resize([*SCALES.values(), 1], X.shape[1])


def few_values(rng: Generator, rows: int, columns: int) -> Table:
    """Counts, most of them 0 or 1."""
    return rng.poisson(1, (rows, columns)).astype(float)


def grouping(rng: Generator) -> Named:
    for name, X in extremes(untied(rng, 23, 3)):
        yield name, {"data": X, "k": 3}
    for rows, columns, k in [(31, 1, 2), (50, 2, 3), (257, 3, 5)]:
        yield f"ties-{rows}", {"data": few_values(rng, rows, columns), "k": k}
    outlying = untied(rng, 41, 2)
    outlying[rng.integers(41), 1] *= -300
    yield "outlier", {"data": outlying, "k": 4}
    yield "columns-65", {"data": untied(rng, 38, 65), "k": 3}
    yield "k-130", {"data": untied(rng, 521, 2), "k": 130}
    yield "rows-1001", {"data": untied(rng, 1001, 3), "k": 3}
    yield "rows-4097", {"data": untied(rng, 4097, 2), "k": 8}


def partitions(rng: Generator) -> Named:
    for name, X in extremes(table(rng, 20, 3)):
        yield name, {"data": X, "groups": rng.permutation(20) % 4}
    yield "large-labels", {"data": table(rng, 12, 2), "groups": rng.permutation(12) % 3 * 65_536}
    yield "columns-65", {"data": table(rng, 20, 65), "groups": rng.permutation(20) % 4}
    yield "rows-4097", {"data": untied(rng, 4097, 2), "groups": rng.permutation(4097) % 1001}


def noise_tables(rng: Generator) -> Iterator[tuple[str, Table, float]]:
    """Each with a size of noise that suits it."""
    for name, scale in SCALES.items():
        yield name, table(rng, LONG + 1, 1) * scale, scale
    yield "far-from-zero", table(rng, LONG + 1, 1) * 5 + 1e9, 5
    yield "counts", few_values(rng, LONG + 1, 2), 1
    yield "sorted", untied(rng, LONG + 1, 1), 100
    yield "columns-65", table(rng, 257, 65), 1
    # Half a million draws show the tails down to a chance of 1e-4.
    yield "rows-131073", rng.integers(0, 10, (2**17 + 1, 4)).astype(float), 1


def laplace(rng: Generator) -> Named:
    for name, X, size in noise_tables(rng):
        yield name, {"data": X, "scale": size * round(rng.uniform(0.5, 2), 2)}


def gaussian(rng: Generator) -> Named:
    for name, X, _ in noise_tables(rng):
        yield name, {"data": X, "variance_ratio": round(rng.uniform(0.1, 3), 2)}


def fading(rng: Generator, rows: int, columns: int) -> Table:
    """Each direction is a fifth weaker than the last, so that an iterative solver converges."""
    directions = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    strengths = 100 * 0.8 ** np.arange(columns)
    return np.asarray((rng.normal(size=(rows, columns)) * strengths @ directions).round(3))


def low_rank(rng: Generator) -> Named:
    for name, X in extremes(table(rng, 41, 3)):
        yield name, {"data": X, "k": 2}
    yield "ties", {"data": few_values(rng, 50, 4), "k": 2}
    yield "columns-65", {"data": fading(rng, 70, 65), "k": 3}
    yield "rows-2049", {"data": untied(rng, 2049, 4), "k": 2}


def games(rng: Generator) -> Named:
    for name, scale in SCALES.items():
        yield name, {"worth": rng.normal(0, 10, 16).round(1) * scale}
    for n in (8, 11, 14):  # 8! passes 16 bits, and 13! passes 32
        yield f"players-{n}", {"worth": rng.normal(0, 10, 2**n).round(1)}


def sampled_games(rng: Generator) -> Named:
    for name, scale in SCALES.items():
        yield name, {"worth": seeded.interacting(rng, 8, 1) * scale, "samples": 100, "seed": 0}
    yield "players-14", {"worth": seeded.interacting(rng, 14, 1), "samples": 300, "seed": 0}


def grown(rng: Generator, width: int, depth: int, count: int) -> list[Tree]:
    reach = np.full(width, 1.5)
    return [seeded.tree(rng, -reach, reach, depth) for _ in range(count)]


def path_over(rng: Generator, row: Table) -> Tree:
    """A tree in which this row meets a split on every feature, each with a leaf to one side."""
    tree = leaf(100, 8)
    for j in rng.permutation(len(row)):
        tree = split(j, row[j], tree, leaf(int(rng.integers(-20, 21)), 1))
    return tree


def forests_and_rows(rng: Generator) -> Iterator[tuple[str, list[Tree], Table, Table]]:
    """Trees, rows to explain and a background."""

    def tables(rows: int, background: int, width: int) -> tuple[Table, Table]:
        return quarters(rng, rows, width), quarters(rng, background, width)

    for name, scale in SCALES.items():
        trees, (X, background) = grown(rng, 3, 3, 2), tables(4, 5, 3)
        yield f"{name}-leaves", [replace(t, value=t.value * scale) for t in trees], X, background
        moved = [replace(t, threshold=t.threshold * scale) for t in trees]
        yield f"{name}-features", moved, X * scale, background * scale
    light = [replace(t, weight=t.weight / 16) for t in grown(rng, 3, 4, 2)]
    yield "fractional-weights", light, *tables(4, 5, 3)
    heavy = [pruned(replace(t, weight=t.weight**6), cut=-1) for t in grown(rng, 3, 4, 2)]
    yield "uneven-weights", heavy, *tables(4, 5, 3)
    X, background = tables(8, 5, 3)
    X[rng.random(X.shape) < 0.3] = np.nan
    trees = grown(rng, 3, 4, 2)
    yield (
        "gaps",
        [replace(t, missing_left=rng.integers(0, 2, len(t.left))) for t in trees],
        X,
        background,
    )
    yield "trees-257", grown(rng, 2, 2, 257), *tables(2, 3, 2)
    yield "rows-1025", grown(rng, 2, 3, 1), *tables(1025, 3, 2)
    X, background = tables(1, 3, 13)
    yield "depth-13", [path_over(rng, X[0])], X, background
    yield (
        "columns-65",
        [*grown(rng, 65, 4, 12), split(64, 0, leaf(0, 1), leaf(9, 1))],
        *tables(3, 5, 65),
    )


def forests(rng: Generator) -> Named:
    for name, trees, X, _ in forests_and_rows(rng):
        yield name, {"model": Model(trees=tuple(trees)), "data": X}


def models(rng: Generator) -> Named:
    terms = tuple(Monomial(c, np.array(s)) for c, s in [(2.0, [0, 1]), (-3.0, [1, 2]), (5.0, [0])])
    product = Model(terms=terms)
    for name, scale in SCALES.items():
        X = quarters(rng, 7, 3) * scale
        yield name, {"model": product, "data": X[:2], "background": X[2:]}
    rising = np.sort(quarters(rng, 4097, 3), axis=0)
    for name, model in [("terms", product), ("trees", Model(trees=tuple(grown(rng, 3, 3, 2))))]:
        inputs = {"model": model, "data": quarters(rng, 2, 3), "background": rising}
        yield f"background-4097-{name}", inputs
    for name, trees, X, background in forests_and_rows(rng):
        if "weights" not in name:  # these games read none
            yield name, {"model": Model(trees=tuple(trees)), "data": X, "background": background}


def pairs(rng: Generator) -> Iterator[tuple[str, Table, Table]]:
    """Two positive vectors."""
    a, b = (1 + rng.permutation(999)[:18].reshape(2, 9)) / 100
    for name, scale in SCALES.items():
        yield name, a * scale, b * scale
    yield "far-from-zero", a + 1e9, b + 1e9
    a, b = 1 + few_values(rng, 2, 257)
    yield "ties", a, b
    a, b = untied(rng, 4097, 2).T
    yield "length-4097", a, b
    a = rng.permutation(a)
    yield "few-moves", a, np.where(rng.random(len(a)) < 0.05, a + 3.001, a)


def importances(rng: Generator) -> Named:
    yield "zeros", dict(zip(("original", "masked"), few_values(rng, 2, 33), strict=True))
    for name, original, masked in pairs(rng):
        yield name, {"original": original, "masked": masked}


def samples(rng: Generator) -> Named:
    for name, a, b in pairs(rng):
        yield name, {"a": a, "b": b}


def maskings(rng: Generator) -> Named:
    X = table(rng, 30, 3)
    for (name, data), (_, masked) in zip(
        extremes(X), extremes(seeded.noisy(rng, X, 0.3).round(3)), strict=True
    ):
        yield name, {"data": data, "masked": masked}
    X = few_values(rng, 257, 3)
    yield "ties", {"data": X, "masked": seeded.in_runs(X, 4)}
    for name, X in [("columns-65", table(rng, 40, 65)), ("rows-2049", untied(rng, 2049, 2))]:
        strength = 2 if name == "columns-65" else 0.02  # so that some guesses are right, not all
        yield name, {"data": X, "masked": seeded.noisy(rng, X, strength).round(3)}


def releases(rng: Generator) -> Named:
    def repeated(X: Table) -> Table:
        return rng.permutation(np.repeat(X, rng.integers(3, 6, len(X)), axis=0))

    for name, X in extremes(repeated(table(rng, 5, 3))):
        yield name, {"masked": X}
    wide = np.repeat(few_values(rng, 1, 65), 6, axis=0)
    wide[:2, -1] += 1
    yield "columns-65", {"masked": wide}
    yield "classes-of-300", {"masked": np.repeat(table(rng, 3, 2), [300, 301, 700], axis=0)}
    yield "rows-4097", {"masked": np.repeat(untied(rng, 1025, 2), 4, axis=0)[:4097]}


def explanations(rng: Generator) -> Named:
    A, B = table(rng, 6, 4), table(rng, 6, 4)
    for name, scale in SCALES.items():
        yield name, {"original": A * scale, "masked": B * scale}
    yield "ties", {"original": few_values(rng, 50, 3), "masked": few_values(rng, 50, 3)}
    yield "columns-65", {"original": table(rng, 5, 65), "masked": table(rng, 5, 65)}
    yield "rows-1025", {"original": untied(rng, 1025, 3), "masked": untied(rng, 1025, 3)}


def sensitive_releases(rng: Generator) -> Named:
    for name, inputs in releases(rng):
        yield (
            name,
            inputs | {"sensitive": rng.integers(0, 300, len(inputs["masked"])).astype(float)},
        )
    X = np.repeat([[0.0], [1.0]], 8, axis=0)
    for name, values in extremes(rng.integers(0, 9, (16, 1)).astype(float)):
        yield f"{name}-values", {"masked": X, "sensitive": values[:, 0]}


def closeness(rng: Generator) -> Named:
    for name, inputs in sensitive_releases(rng):
        for asked in seeded.both_distances(inputs):
            yield f"{name}-{'ordered' if asked['ordered'] else 'labels'}", asked


def pram(rng: Generator) -> Named:
    yield "sorted", {"data": np.sort(seeded.labels(rng, LONG + 1, [4]), axis=0), "keep": 0.7}
    yield "labels-257", {"data": seeded.labels(rng, LONG + 1, [257]), "keep": 0.5}
    yield "columns-65", {"data": seeded.labels(rng, 257, [3] * 65), "keep": 0.6}
    yield "rare-changes", {"data": seeded.labels(rng, 2**16 + 1, [2, 3]), "keep": 0.999}


def rank_swap(rng: Generator) -> Named:
    for name, X in extremes(untied(rng, 23, 3)):
        yield name, {"data": X, "percent": 20}
    yield "ties", {"data": few_values(rng, 257, 2), "percent": 5}
    yield "columns-65", {"data": untied(rng, 38, 65), "percent": 10}
    yield "rows-4097", {"data": untied(rng, 4097, 2), "percent": 0.7}


def mixed_grouping(rng: Generator) -> Named:
    for name, X in extremes(untied(rng, 23, 3)):
        yield name, seeded.mixed(rng, X, [3, 4], 3)
    yield "ties", seeded.mixed(rng, few_values(rng, 50, 1), [2, 3], 3)
    yield "columns-65", seeded.mixed(rng, untied(rng, 38, 59), [3] * 6, 3)
    yield "labels-257", seeded.mixed(rng, untied(rng, 300, 1), [257], 5)
    yield "rows-1001", seeded.mixed(rng, untied(rng, 1001, 2), [5, 7], 3)
