"""Drawn models, for the operations that explain one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Inputs
from maskshap.conformance.model import (
    CaseModel,
    CaseTree,
    Monomial,
    from_the_root,
    leaf,
    pruned,
    split,
)
from maskshap.conformance.shared.columns import varies
from maskshap.conformance.special import HUGE, MANY_COLUMNS, TINY, HardCase, special_kinds
from maskshap.formulas.arrays import Table, Vector


def quarters(rng: Generator, *shape: int) -> Table:
    """Numbers that float32 holds exactly, and that often land on a threshold."""
    return rng.integers(-8, 9, shape) / 4


def random_tree(rng: Generator, low: Table, high: Table, depth: int) -> CaseTree:
    """A tree within a box, so that some row can reach every leaf, as in a fitted tree."""
    free = np.flatnonzero(high > low)
    if depth == 0 or not free.size:
        return leaf(int(rng.integers(-20, 21)), int(rng.integers(1, 9)))
    j = int(rng.choice(free))
    threshold = rng.integers(4 * low[j], 4 * high[j]) / 4
    here = np.arange(len(low)) == j
    depths = rng.permutation([depth - 1, int(rng.integers(depth))])
    left = random_tree(rng, low, np.where(here, threshold, high), depths[0])
    right = random_tree(rng, np.where(here, threshold + 0.25, low), high, depths[1])
    return split(j, threshold, left, right)


def plain_forests(rng: Generator) -> Iterator[Inputs]:
    """Stumps and deeper trees, some of which leave the last feature unread."""
    for width, read, depth in [(1, 1, 2), (2, 2, 2), (3, 3, 1), (3, 2, 3), (4, 4, 4), (5, 4, 5)]:
        reach = np.where(np.arange(width) < read, 1.5, 0)
        for count in (1, 3):
            trees = tuple(random_tree(rng, -reach, reach, depth) for _ in range(count))
            yield {"model": CaseModel(trees=trees), "data": quarters(rng, 3, width)}


def with_classes(rng: Generator, plain: CaseTree, classes: int) -> CaseTree:
    """The same tree, with a score for each class in every leaf."""
    scores = rng.integers(-20, 21, (len(plain.left), classes))
    return pruned(replace(plain, value=scores.astype(float)), cut=-1)  # for the inner nodes' means


def on_categories(rng: Generator, left_over: list[tuple[int, ...]], depth: int) -> CaseTree:
    """Splits on the codes that each feature has left, and on a last feature that is a number."""
    free = [j for j, codes in enumerate(left_over) if len(codes) > 1]
    if depth == 0 or not free:
        reach = np.r_[np.zeros(len(left_over)), 1.5]
        return random_tree(rng, -reach, reach, 1)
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


def forests_with_classes(rng: Generator) -> Iterator[Inputs]:
    reach = np.full(3, 1.5)
    for classes, count, depth in [(2, 1, 1), (3, 1, 3), (3, 2, 3), (4, 3, 2)]:
        trees = (
            with_classes(rng, random_tree(rng, -reach, reach, depth), classes) for _ in range(count)
        )
        tables = {"data": quarters(rng, 5, 3), "background": quarters(rng, 6, 3)}
        yield {"model": CaseModel(trees=tuple(trees))} | tables


def forests_with_categories(rng: Generator) -> Iterator[Inputs]:
    """The last has codes past 32 and 64, where a bitset needs another word."""
    few, many = tuple(range(4)), (*range(2), 5, 31, 32, 33, 64, 70)
    for codes, count, depth in [([few], 1, 1), ([few], 2, 2), ([few, few], 1, 3), ([many], 3, 3)]:
        trees = tuple(on_categories(rng, codes, depth) for _ in range(count))
        tables = {"data": coded_rows(rng, 6, codes), "background": coded_rows(rng, 5, codes)}
        yield {"model": CaseModel(trees=trees)} | tables


def polynomials(rng: Generator) -> Iterator[Inputs]:
    """Linear models, and then products of up to four features."""
    for width, read, degree in [(1, 1, 1), (4, 3, 1), (2, 2, 2), (3, 3, 3), (4, 3, 3), (5, 5, 4)]:
        sets = [[], *([j] for j in range(read))]
        sets += [sorted(rng.permutation(read)[:size]) for size in range(2, degree + 1)]
        terms = (Monomial(float(rng.choice([-3, -2, 2, 5])), np.array(s, np.intp)) for s in sets)
        yield {"model": CaseModel(terms=tuple(terms)), "data": quarters(rng, 2, width)}


def numeric_models(rng: Generator) -> Iterator[Inputs]:
    """Every kind of model but those with categories, each with a background."""
    for number, inputs in enumerate([*polynomials(rng), *plain_forests(rng)]):
        rows = (2, 5, 7, 1, 12)[number % 5]
        yield inputs | {"background": quarters(rng, rows, inputs["data"].shape[1])}
    yield from forests_with_classes(rng)


def seeded_forests(rng: Generator) -> Iterator[Inputs]:
    """Trees of every kind, with no background."""
    for inputs in [*plain_forests(rng), *forests_with_classes(rng), *forests_with_categories(rng)]:
        yield without_background(inputs)


def without_background(inputs: Inputs) -> Inputs:
    return {"model": inputs["model"], "data": inputs["data"]}


def fitted_tree(rng: Generator, X: Table, y: Vector, depth: int) -> CaseTree:
    """A tree with random splits that is otherwise as if fitted: its leaves are means of y."""
    free = np.flatnonzero(varies(X))
    if depth == 0 or not free.size:
        return leaf(y.mean(), len(y))
    j = int(rng.choice(free))
    values = np.unique(X[:, j])
    at = rng.integers(len(values) - 1)
    threshold = rng.choice([values[at], (values[at] + values[at + 1]) / 2])  # libraries do both
    sides = X[:, j] <= threshold, X[:, j] > threshold
    left, right = (fitted_tree(rng, X[rows], y[rows], depth - 1) for rows in sides)
    return split(j, threshold, left, right)


def trees_on(rng: Generator, X: Table) -> Inputs:
    """A tree whose features and leaves are both of this table's kind."""
    X = X.astype(np.float32).astype(float)  # so that code which casts rows takes the same branches
    model = CaseModel(trees=(fitted_tree(rng, X, rng.permutation(X[:, 0]), depth=3),))
    return {"model": model, "data": rng.permutation(X)[:3], "background": X}


def terms_on(rng: Generator, X: Table) -> Inputs:
    sets = [(2.0, [0, 1]), (-3.0, [1, 2]), (5.0, [0])]
    model = CaseModel(terms=tuple(Monomial(c, np.array(features)) for c, features in sets))
    return {"model": model, "data": rng.permutation(X)[:2], "background": X}


def forest(rng: Generator, trees: int = 2, depth: int = 3, rows: int = 4, width: int = 3) -> Inputs:
    """Random trees, rows to explain and a background."""
    reach = np.full(width, 1.5)
    model = CaseModel(trees=tuple(random_tree(rng, -reach, reach, depth) for _ in range(trees)))
    return {
        "model": model,
        "data": quarters(rng, rows, width),
        "background": quarters(rng, 5, width),
    }


def with_each_tree(inputs: Inputs, change: Callable[[CaseTree], CaseTree]) -> Inputs:
    return inputs | {"model": CaseModel(trees=tuple(map(change, inputs["model"].trees)))}


def scaled_leaves(scale: float, rng: Generator) -> Inputs:
    return with_each_tree(forest(rng), lambda t: replace(t, value=t.value * scale))


def scaled_features(scale: float, rng: Generator) -> Inputs:
    inputs = with_each_tree(forest(rng), lambda t: replace(t, threshold=t.threshold * scale))
    return inputs | {name: inputs[name] * scale for name in ("data", "background")}


def reweighted(weigh: Callable[[Vector], Vector], rng: Generator) -> Inputs:
    """Trees with other weights in their leaves. `pruned` sums these up to the root."""
    inputs = forest(rng, depth=4)
    return with_each_tree(inputs, lambda t: pruned(replace(t, weight=weigh(t.weight)), cut=-1))


def with_missing_values(rng: Generator) -> Inputs:
    inputs = forest(rng, depth=4, rows=8)
    inputs["data"][rng.random(inputs["data"].shape) < 0.3] = np.nan
    return with_each_tree(
        inputs, lambda t: replace(t, missing_left=rng.integers(0, 2, len(t.left)))
    )


def numbered_by_level(tree: CaseTree) -> CaseTree:
    """The same tree, with its nodes numbered as XGBoost does. Otherwise they go depth first."""
    order = np.array(list(from_the_root(tree)))
    number = np.r_[order.argsort(), -1]  # a leaf's children stay −1
    moved = {name: nodes[order] for name, nodes in vars(tree).items() if name != "categories"}
    return CaseTree(**moved | {side: number[moved[side]] for side in ("left", "right")})


def terms_and_trees(rng: Generator) -> Inputs:
    inputs = forest(rng)
    terms = terms_on(rng, inputs["background"])["model"].terms
    return inputs | {"model": replace(inputs["model"], terms=terms)}


def long_path(rng: Generator, width: int = 13) -> Inputs:
    """A path with a split on every feature, each with a leaf to one side.

    The row follows it at every other split. If it always did, plain code would take far longer.
    """
    row, tree = quarters(rng, width), leaf(100, 8)
    for level, j in enumerate(rng.permutation(width)):
        side = leaf(int(rng.integers(-20, 21)), 1)
        tree = split(j, row[j], *((side, tree) if level % 2 == 0 else (tree, side)))
    background = np.vstack([quarters(rng, 2, width), row + 0.25])
    return {"model": CaseModel(trees=(tree,)), "data": row[None], "background": background}


def wide_forest(rng: Generator) -> Inputs:
    inputs = forest(rng, trees=12, depth=4, rows=3, width=MANY_COLUMNS)
    on_the_last = split(MANY_COLUMNS - 1, 0, leaf(0, 1), leaf(9, 1))
    return inputs | {"model": CaseModel(trees=(*inputs["model"].trees, on_the_last))}


def long_background(with_terms: bool, rng: Generator) -> Inputs:
    inputs = terms_on(rng, quarters(rng, 2, 3)) if with_terms else forest(rng, rows=2)
    return inputs | {"background": np.sort(quarters(rng, 4097, 3), axis=0)}


SMALL_FORESTS = {
    **special_kinds(trees_on, rows=10, columns=3, suffix="-trees"),
    "tiny-leaves": HardCase(partial(scaled_leaves, TINY)),
    "huge-leaves": HardCase(partial(scaled_leaves, HUGE)),
    "tiny-features": HardCase(partial(scaled_features, TINY)),
    "huge-features": HardCase(partial(scaled_features, HUGE)),
    "gaps": HardCase(with_missing_values),
    "level-order": HardCase(lambda rng: with_each_tree(forest(rng), numbered_by_level), False),
}
WEIGHTS = {
    "fractional-weights": HardCase(partial(reweighted, lambda w: w / 16)),
    "uneven-weights": HardCase(partial(reweighted, lambda w: w**6)),
    "tiny-weights": HardCase(partial(reweighted, lambda w: w * TINY)),
    "tiny-shares": HardCase(partial(reweighted, lambda w: np.where(w % 2, w, w * TINY))),
}
LARGE_FORESTS = {
    "trees-257": HardCase(partial(forest, trees=257, depth=1, rows=2, width=2)),
    "rows-1025": HardCase(partial(forest, trees=1, rows=1025, width=2)),
    "depth-13": HardCase(long_path),
    "columns-65": HardCase(wide_forest),
}
HARD_MODELS = {
    **special_kinds(terms_on, rows=6, columns=3),
    **SMALL_FORESTS,
    "terms-and-trees": HardCase(terms_and_trees),
    "background-4097-terms": HardCase(partial(long_background, True)),
    "background-4097-trees": HardCase(partial(long_background, False)),
    **LARGE_FORESTS,
}


def without_backgrounds(cases: Mapping[str, HardCase]) -> dict[str, HardCase]:
    return {
        name: HardCase(partial(lambda draw, rng: without_background(draw(rng)), h.draw), h.extreme)
        for name, h in cases.items()
    }
