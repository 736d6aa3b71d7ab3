"""MDAV on a table of numbers, ordered labels and labels with no order."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require_close
from maskshap.conformance.operation import Operation, masked_table
from maskshap.conformance.operations.microaggregation import has_k_rows, k_anonymity
from maskshap.conformance.shared.columns import cell_tolerance, classes, members
from maskshap.conformance.shared.mistakes import UNCHANGED
from maskshap.conformance.shared.replay import (
    NOMINAL,
    NUMERIC,
    ORDINAL,
    Geometry,
    can_be_replayed,
    steps,
)
from maskshap.conformance.special import InputsFrom, drawn, labels, special_kinds, table, untied
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law

law("mixed-mdav.k-anonymity")(k_anonymity)


@law("mixed-mdav.centres")
def centres(case: Case, masked: Table) -> None:
    """Rows that are released alike get their mean, lower median label or a commonest label."""
    space, expected = Geometry(case), np.empty(masked.shape)
    for rows in members(classes(masked)):
        expected[rows] = space.release(rows, masked[rows[0]])
    require_close("A centre", masked, expected, cell_tolerance(case))


law("mixed-mdav.steps", where=can_be_replayed)(steps)


def mixed(rng: Generator, numbers: Table, counts: list[int], k: int) -> Inputs:
    """The numbers, and columns of labels that are by turns nominal and ordinal."""
    scales = np.r_[[NUMERIC] * numbers.shape[1], np.resize([NOMINAL, ORDINAL], len(counts))]
    data = np.hstack([numbers, labels(rng, len(numbers), counts)])
    return {"data": data, "scales": scales.astype(np.intp), "k": k}


def seeded_groupings(rng: Generator) -> Iterator[Inputs]:
    for n, k in [(4, 2), (5, 2), (7, 2), (8, 3), (9, 3), (14, 3), (23, 4), (30, 3), (41, 5)]:
        yield mixed(rng, table(rng, n, 1), [3], k)
        yield mixed(rng, table(rng, n, 2), [4, 4, 2], k)
    yield mixed(rng, np.empty((20, 0)), [3, 4], 3)


def with_labels(counts: list[int], k: int = 3) -> InputsFrom:
    return lambda rng, numbers: mixed(rng, numbers, counts, k)


OPERATION = Operation(
    name="mixed_mdav",
    inputs=("data", "scales", "k"),
    output=masked_table(),
    page="mixed-mdav",
    formula="extras.mixed_mdav",
    own_laws=LAWS,
    seeded=seeded_groupings,
    hard={
        **special_kinds(with_labels([3, 4]), rows=23, columns=3),
        "ordered-labels-20": drawn(with_labels([2, 20]), untied, 41, 1),
        "columns-65": drawn(with_labels([3] * 6), untied, 38, 59),
        "labels-257": drawn(with_labels([257], k=5), untied, 300, 1),
        "rows-1001": drawn(with_labels([5, 7]), untied, 1001, 2),
    },
    mistakes=UNCHANGED,
    shrinks_to=has_k_rows,
    makes_groups=True,
    labelled=(("data", "output"),),
)
