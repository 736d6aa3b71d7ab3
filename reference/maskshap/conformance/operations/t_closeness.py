"""t-closeness: how far a class's sensitive values can lie from the whole table's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require_between, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.shared.columns import classes
from maskshap.conformance.shared.releases import (
    hard_sensitive_releases,
    one_class,
    sensitive_releases,
    values_by_class,
)
from maskshap.formulas.arrays import Rows, Vector

LAWS = Book()
law = LAWS.law


def labels_moved(some: Vector, everyone: Rows) -> float:
    """The share of a class that must change its label, for the class to mirror the table."""
    labels, counts = np.unique(some, return_counts=True)
    in_table = everyone.searchsorted(labels, "right") - everyone.searchsorted(labels, "left")
    return float(np.maximum(counts / len(some) - in_table / len(everyone), 0).sum())


def ranks_moved(some: Vector, everyone: Rows) -> float:
    """The area between the two quantile functions, which is the cheapest way to move them."""
    ends = np.union1d(*(np.linspace(0, 1, len(values) + 1) for values in (some, everyone)))
    middles = (ends[:-1] + ends[1:]) / 2
    a, b = (np.sort(values)[(middles * len(values)).astype(int)] for values in (some, everyone))
    return float(np.abs(a - b) @ np.diff(ends) / max(everyone.max(), 1))


@law("t-closeness.distance")
def largest_distance(case: Case, t: float) -> None:
    """It is the largest earth mover's distance between a class's values and the table's."""
    ranks = np.unique(case.sensitive, return_inverse=True)[1]
    moved, everyone = ranks_moved if case.ordered else labels_moved, np.sort(ranks)
    largest = max(moved(some, everyone) for some in values_by_class(case.but(sensitive=ranks)))
    require_close("The distance", t, largest, case.precision.accuracy)


@law("t-closeness.bounds")
def closeness_bounds(case: Case, t: float) -> None:
    """It lies between 0 and the share of rows outside the smallest class."""
    outside = 1 - np.bincount(classes(case.masked)).min() / len(case.masked)
    require_between("The distance", t, 0, outside, case.precision.accuracy)


@law("t-closeness.one-class", also=one_class)
def closeness_of_all(case: Case, _: float, t: float) -> None:
    """If all rows are alike, it is 0."""
    require_close("The second answer", t, 0, case.precision.accuracy)


def with_order(ordered: bool, draw: Callable[[Generator], Inputs], rng: Generator) -> Inputs:
    return draw(rng) | {"ordered": ordered}


OPERATION = Operation(
    name="t_closeness",
    inputs=("masked", "sensitive", "ordered"),
    output=a_number(),
    page="t-closeness",
    formula="extras.diversity",
    own_laws=LAWS,
    seeded=lambda rng: [
        inputs | {"ordered": ordered}
        for inputs in sensitive_releases(rng)
        for ordered in (False, True)
    ],
    hard={
        f"{name}-{word}": replace(hard, draw=partial(with_order, ordered, hard.draw))
        for name, hard in hard_sensitive_releases().items()
        for word, ordered in [("labels", False), ("ordered", True)]
    },
    labelled=(("masked",), ("sensitive",)),
)
