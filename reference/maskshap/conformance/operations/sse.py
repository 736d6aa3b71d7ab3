"""The sum of squared errors of a partition."""

from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require_between, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.operations.microaggregation import pairwise_sse, squares_tolerance
from maskshap.conformance.shared.columns import members
from maskshap.conformance.shared.mistakes import CANCELS
from maskshap.conformance.special import (
    InputsFrom,
    drawn,
    special_kinds,
    special_sizes,
    table,
    untied,
)
from maskshap.formulas.sse import aggregate, sse

LAWS = Book()
law = LAWS.law


@law("sse.pairs")
def pairs(case: Case, sse: float) -> None:
    """SSE is the sum over groups of the squared distances of all pairs, over the group's size."""
    expected = sum(pairwise_sse(case.data[rows]) for rows in members(case.groups))
    require_close("The SSE", sse, expected, squares_tolerance(case).sum())


@law("sse.bounds")
def bounds(case: Case, sse: float) -> None:
    """SSE lies between 0 and SST."""
    require_between("The SSE", sse, 0, pairwise_sse(case.data), squares_tolerance(case).sum())


@law("sse.labels", also=lambda case: [case.but(groups=case.groups.max() - case.groups)])
def renumbered_groups(case: Case, sse: float, renumbered: float) -> None:
    """Renumbering the groups changes nothing."""
    require_close("The renumbered SSE", renumbered, sse, squares_tolerance(case).sum())


def seeded_partitions(rng: Generator) -> Iterator[Inputs]:
    for n, groups in [(2, 1), (3, 3), (4, 2), (7, 2), (9, 3), (12, 1), (20, 6), (30, 4)]:
        for columns in (1, 3):
            yield {"data": table(rng, n, columns), "groups": rng.permutation(n) % groups}


def one_pass_sse(case: Case) -> Any:
    return (case.data**2).sum() - (aggregate(case.data, case.groups) ** 2).sum()


def in_groups(count: int, step: int = 1) -> InputsFrom:
    return lambda rng, X: {"data": X, "groups": rng.permutation(len(X)) % count * step}


OPERATION = Operation(
    name="sse",
    inputs=("data", "groups"),
    output=a_number(lambda case, _: squares_tolerance(case).sum()),
    page="sse",
    formula="sse",
    own_laws=LAWS,
    seeded=seeded_partitions,
    hard={
        **special_kinds(in_groups(4), rows=21, columns=3),
        "large-labels": drawn(in_groups(3, step=65_536), table, 12, 2),
        "negative-labels": drawn(in_groups(3, step=-1), table, 12, 2),
        **special_sizes(in_groups(4), 21),
        "rows-4097": drawn(in_groups(301), untied, 4097, 2),
    },
    mistakes={
        "This is Eq. 2 as printed, which is always 0. Square the differences.": lambda c: 0.0,
        "This is a mean over rows, not a sum.": lambda c: sse(c.data, c.groups) / len(c.data),
        CANCELS: one_pass_sse,
    },
    labelled=(("groups",),),
)
