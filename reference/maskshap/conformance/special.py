"""The special kinds of input from which every operation draws its hard cases.

Real code often takes another branch on such input: it leaves 0/1 columns unscaled, rounds counts,
adds 1e-8 to a deviation, or works in batches of 1,000 rows. A kind that is added to `KINDS` is
tried on every operation.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Inputs
from maskshap.formulas.arrays import Table

TINY, HUGE = 2.0**-40, 2.0**40  # about 1e-12 and 1e12; as powers of two, they round nothing
FAR = 1e9
MANY_COLUMNS = 65

DrawTable: TypeAlias = Callable[[Generator, int, int], Table]  # of so many rows and columns
InputsFrom: TypeAlias = Callable[[Generator, Table], Inputs]


@dataclass(frozen=True)
class HardCase:
    """How to draw one hard case. If it is `extreme`, the code may refuse it."""

    draw: Callable[[Generator], Inputs]
    extreme: bool = True


def table(rng: Generator, rows: int, columns: int) -> Table:
    """An ordinary table: correlated columns, in different units and off centre."""
    z = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    units = rng.permutation(np.resize([1.0, 30.0, 5.0], columns))
    return np.asarray(((z + rng.integers(-3, 4, columns)) * units).round(3))


def untied(rng: Generator, rows: int, columns: int) -> Table:
    """Skewed columns in which no value repeats, sorted by the first, as files often are."""
    ranks = table(rng, rows, columns).argsort(axis=0).argsort(axis=0)
    X = (1 + ranks + rng.random(ranks.shape) / 2) ** rng.uniform(1, 1.3, columns)
    return np.asarray(X[X[:, 0].argsort()].round(2))


def labels(rng: Generator, rows: int, counts: Iterable[int]) -> Table:
    """A column for each count m. Its labels 0 to m − 1 all occur, the higher ones more often."""
    columns = [np.r_[:m, (m * np.sqrt(rng.random(rows - m))).astype(int)] for m in counts]
    return rng.permuted(np.column_stack(columns), axis=0).astype(float)


def zero_one(rng: Generator, rows: int, columns: int) -> Table:
    """Every other column holds 0 and 1, with from a fifth to a half of ones."""
    X = untied(rng, rows, columns)
    for j in range(0, columns, 2):
        X[:, j] = rng.permutation(rows) < rows * rng.uniform(0.2, 0.5)
    return X


def counts(rng: Generator, rows: int, columns: int) -> Table:
    return rng.poisson(np.resize([4, 1, 40], columns), (rows, columns)).astype(float)


def distinct_whole_numbers(rng: Generator, rows: int, columns: int) -> Table:
    drawn = [rng.choice(rows * (2 + 3 * (j % 3)), rows, replace=False) for j in range(columns)]
    return np.column_stack(drawn).astype(float)


def small_counts(rng: Generator, rows: int, columns: int) -> Table:
    """Counts, most of them 0 or 1."""
    return rng.poisson(1, (rows, columns)).astype(float)


def few_values(rng: Generator, rows: int, columns: int) -> Table:
    """Two to five values in each column, which are no whole numbers and lie unevenly apart."""
    choices = rng.integers(0, np.resize([3, 2, 5], columns), (rows, columns))
    return np.take_along_axis(table(rng, 5, columns), choices, axis=0)


def many_labels(rng: Generator, rows: int, columns: int) -> Table:
    """Whole numbers from 1 up, most of which occur only once or twice."""
    return rng.integers(1, rows + 1, (rows, columns)).astype(float)


def sorted_rows(rng: Generator, rows: int, columns: int) -> Table:
    """Columns that rise and fall by turns, so that no stretch of rows is like the whole."""
    X = np.sort(untied(rng, rows, columns), axis=0)
    X[:, 1::2] = X[::-1, 1::2]
    return X


def mostly_zero(rng: Generator, rows: int, columns: int) -> Table:
    """One cell in twenty is not 0, or more in a short table."""
    every = min(20, rows // 3)
    is_set = rng.permuted(np.tile(np.arange(rows)[:, None] % every == 0, columns), axis=0)
    return np.where(is_set, untied(rng, rows, columns), 0)


def skewed(rng: Generator, rows: int, columns: int) -> Table:
    return np.asarray(rng.lognormal(3, 2, (rows, columns)).round(3))


def outlier(rng: Generator, rows: int, columns: int) -> Table:
    X = untied(rng, rows, columns)
    X[rng.integers(rows), 0] = 30 * X.max()
    X[rng.integers(rows), -1] *= -300
    return X


def far_outliers(rng: Generator, rows: int, columns: int) -> Table:
    """Three cells that lie 10 to 13 deviations out, which takes a table of 200 rows or more."""
    X = table(rng, rows, columns)
    for j, row in enumerate(rng.permutation(rows)[:3]):
        X[row, j % columns] += (15 + 10 * j) * X[:, j % columns].std().round(3)
    return X


def row_numbers(rng: Generator, rows: int, columns: int) -> Table:
    """The first column counts the rows, as an id does."""
    X = table(rng, rows, columns)
    X[:, 0] = 1 + np.arange(rows)
    return X


def missing_codes(rng: Generator, rows: int, columns: int) -> Table:
    """Some cells hold numbers that often stand for a missing value. Here they are just numbers."""
    X = table(rng, rows, columns)
    for j in range(columns):
        X[rng.permutation(rows)[:4], j] = [-999, -1, 0, 9999][:rows]
    return X


def repeated_rows(rng: Generator, rows: int, columns: int) -> Table:
    return table(rng, rows // 2, columns)[rng.integers(0, rows // 2, rows)]


def constant_column(rng: Generator, rows: int, columns: int) -> Table:
    X = table(rng, rows, columns)
    X[:, columns // 2] = 0.1
    return X


def equal_columns(rng: Generator, rows: int, columns: int) -> Table:
    X = table(rng, rows, columns)
    X[:, -1] = X[:, 0]
    return X


def mixed_units(rng: Generator, rows: int, columns: int) -> Table:
    return np.asarray(untied(rng, rows, columns) * np.resize([TINY, HUGE, 1], columns))


KINDS: dict[str, DrawTable] = {
    "zero-one": zero_one,
    "counts": counts,
    "whole-numbers": distinct_whole_numbers,
    "ties": small_counts,
    "few-values": few_values,
    "many-labels": many_labels,
    "sorted": sorted_rows,
    "row-numbers": row_numbers,
    "shares": lambda rng, *shape: rng.random(shape).round(6),
    "negative": lambda rng, *shape: -untied(rng, *shape),
    "mostly-zero": mostly_zero,
    "skewed": skewed,
    "outlier": outlier,
    "missing-codes": missing_codes,
    "repeated-rows": repeated_rows,
    "constant-column": constant_column,
    "equal-columns": equal_columns,
    "tiny": lambda rng, *shape: table(rng, *shape) * TINY,
    "huge": lambda rng, *shape: table(rng, *shape) * HUGE,
    "far-from-zero": lambda rng, *shape: table(rng, *shape) + FAR,
    "mixed-units": mixed_units,
}
EXTREME = ("tiny", "huge", "far-from-zero", "mixed-units", "constant-column")  # may be refused


def drawn(
    inputs_from: InputsFrom, draw: DrawTable, rows: int, columns: int, extreme: bool = True
) -> HardCase:
    """The hard case whose inputs are made from one table."""
    return HardCase(lambda rng: inputs_from(rng, draw(rng, rows, columns)), extreme)


def special_kinds(
    inputs_from: InputsFrom, rows: int, columns: int, suffix: str = ""
) -> dict[str, HardCase]:
    """A hard case for each special kind, by name. `inputs_from` makes it from such a table."""
    return {
        name + suffix: drawn(inputs_from, draw, rows, columns, name in EXTREME)
        for name, draw in KINDS.items()
    }


def special_sizes(inputs_from: InputsFrom, rows: int, *many_rows: int) -> dict[str, HardCase]:
    """Hard cases that need a size of their own. `many_rows` lie just past batch sizes.

    The long tables are sorted, so that code which works on each batch alone goes wrong.
    """
    return {
        "one-column": drawn(inputs_from, untied, rows, 1),
        "far-outliers": drawn(inputs_from, far_outliers, 201, 3, extreme=False),
        f"columns-{MANY_COLUMNS}": drawn(inputs_from, untied, rows, MANY_COLUMNS),
        **{f"rows-{count}": drawn(inputs_from, untied, count, 3) for count in many_rows},
    }
