"""Ranks with ties, and the cases of the operations that compare two vectors."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Case
from maskshap.conformance.special import HardCase, InputsFrom, drawn, special_kinds, untied
from maskshap.formulas.arrays import Rows, Table, Vector


def distinct(*vectors: Vector) -> bool:
    return all(len(set(vector)) == len(vector) for vector in vectors)


def no_ties(case: Case) -> bool:
    return distinct(*case.inputs.values())


def places(values: Vector) -> tuple[Rows, Rows]:
    """The first and the last place, from the least value up, that a rule for ties could give."""
    ordered = np.sort(values)
    return ordered.searchsorted(values, "left"), ordered.searchsorted(values, "right") - 1


def average_ranks(values: Vector) -> Vector:
    """Ranks from 0, where tied values share the average of theirs."""
    first, last = places(values)
    return (first + last) / 2


def positive_pairs(rng: Generator) -> Iterator[tuple[Table, Table]]:
    """Pairs in much the same order, in unrelated orders, and with ties."""
    for n in (2, 3, 4, 5, 8, 13):
        first, second = (rng.permutation(999)[: 2 * n].reshape(2, n) + 1) / 100
        yield first, (first * rng.uniform(0.7, 1.4, n)).round(4)
        yield first, second
        counts = np.arange(n + 1, dtype=np.float64)
        yield rng.permutation(counts % 2 + 1), rng.permutation(counts % 3 + 1)


def few_moves(rng: Generator, rows: int, columns: int) -> Table:
    """Two long vectors in which only a few values change places."""
    a = rng.permutation(untied(rng, rows, 1)[:, 0])
    return np.column_stack([a, np.where(rng.random(rows) < 0.05, a + 3.001, a)])


def hard_pairs(inputs_from: InputsFrom) -> dict[str, HardCase]:
    """The hard cases of two vectors, which are the columns of a table."""
    return {
        **special_kinds(inputs_from, rows=33, columns=2),
        "length-4097": drawn(inputs_from, untied, 4097, 2),
        "few-moves": drawn(inputs_from, few_moves, 4097, 2),
    }
