"""Cases of released tables, for the operations that look at classes of equal rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Case, Inputs
from maskshap.conformance.shared.columns import classes, members
from maskshap.conformance.special import HardCase, InputsFrom, special_kinds, untied
from maskshap.formulas.arrays import Table, Vector

# Pairs of different rows that become one if their cells are joined, summed or sorted for a key.
LOOK_ALIKE = {
    "joined-digits": [[1, 11], [11, 1]],
    "joined-decimals": [[1, 11], [1.01, 1]],
    "carried-digit": [[1, 11], [2, 1]],
    "swapped-cells": [[0, 1], [1, 0]],
    "opposite-signs": [[1, 2], [-1, 2]],
    "sixth-digit": [[1234567, 1], [1234568, 1]],
}


def in_classes(rng: Generator, X: Table) -> Table:
    """Each row of the table three to five times, in a random order."""
    return rng.permutation(np.repeat(X, rng.integers(3, 6, len(X)), axis=0))


def hard_releases(inputs_from: InputsFrom) -> dict[str, HardCase]:
    """`inputs_from` makes a case from a released table."""

    def repeated(rng: Generator, X: Table) -> Inputs:
        return inputs_from(rng, in_classes(rng, X))

    def of_rows(rows: Any, counts: Any, extreme: bool) -> HardCase:
        X = np.repeat(np.array(rows, float), counts, axis=0)
        return HardCase(lambda rng: inputs_from(rng, X), extreme)

    def long(rng: Generator) -> Inputs:  # the last row is a class of its own
        return inputs_from(rng, np.repeat(untied(rng, 1025, 2), 4, axis=0)[:4097])

    return {
        **special_kinds(repeated, rows=6, columns=2),
        **{name: of_rows(rows, [3, 4], extreme=False) for name, rows in LOOK_ALIKE.items()},
        "signed-zeros": of_rows([[0.0, 1], [-0.0, 1]], [3, 4], extreme=False),  # one class
        "columns-65": of_rows([[1] * 65, [1] * 64 + [2]], [4, 2], extreme=True),
        "classes-of-300": of_rows([[1.5, 2], [3, 4.5], [5, 6]], [300, 301, 700], extreme=True),
        "rows-4097": HardCase(long),
    }


def sensitive_releases(rng: Generator) -> Iterator[Inputs]:
    """Classes of a few rows, and sensitive values that lie unevenly far apart."""
    for count, size, values in [
        (1, 4, 3),
        (2, 2, 2),
        (3, 4, 3),
        (2, 12, 5),
        (4, 20, 4),
        (3, 9, 40),
    ]:
        distinct = np.column_stack(np.divmod(np.arange(count), 2)) / 2
        X = rng.permutation(np.repeat(distinct, rng.integers(size, 2 * size, count), axis=0))
        yield {"masked": X, "sensitive": rng.integers(0, values, len(X)) ** 2.0}


def hard_sensitive_releases() -> dict[str, HardCase]:
    """Each special kind, first in the released table and then in the sensitive values."""

    def with_values(rng: Generator, masked: Table) -> Inputs:
        return {"masked": masked, "sensitive": rng.integers(0, 300, len(masked)).astype(float)}

    def in_two_classes(rng: Generator, X: Table) -> Inputs:
        values = np.r_[X[:, 0], rng.choice(X[:, 0], 4)]
        return {"masked": np.arange(len(values))[:, None] // 7 % 2.0, "sensitive": values}

    return hard_releases(with_values) | special_kinds(in_two_classes, 12, 1, suffix="-values")


def values_by_class(case: Case) -> list[Vector]:
    return [case.sensitive[rows] for rows in members(classes(case.masked))]


def one_class(case: Case) -> list[Case]:
    return [case.but(masked=np.zeros_like(case.masked))]
