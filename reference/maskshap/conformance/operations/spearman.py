"""Spearman's rank correlation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require, require_between, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.shared.columns import ranks
from maskshap.conformance.shared.mistakes import rounded
from maskshap.conformance.shared.ranks import average_ranks, hard_pairs, no_ties, positive_pairs
from maskshap.formulas.spearman import spearman

LAWS = Book()
law = LAWS.law


def both_vary(case: Case) -> bool:
    return bool(np.ptp(case.a) > 0 and np.ptp(case.b) > 0)


@law("spearman.bounds", where=both_vary)
def spearman_bounds(case: Case, rho: float) -> None:
    """ρ lies between −1 and 1."""
    require_between("ρ", rho, -1, 1, case.precision.accuracy)


@law("spearman.identity", where=both_vary, also=lambda c: [c.but(b=c.a), c.but(b=-c.a)])
def spearman_identity(case: Case, _: float, same: float, opposite: float) -> None:
    """A vector has ρ = 1 with itself, and −1 with its negative."""
    require_close(
        "The second or third answer", [same, opposite], [1.0, -1.0], case.precision.accuracy
    )


def squared_ranks(case: Case) -> list[Case]:
    return [case.but(a=ranks(case.a) ** 2.0)]


@law("spearman.order-only", where=both_vary, also=squared_ranks)
def spearman_order_only(case: Case, rho: float, stretched: float) -> None:
    """Other values in the same order give the same ρ."""
    require_close("The second answer", stretched, rho, case.precision.accuracy)


@law("spearman.values", where=lambda case: both_vary(case) and no_ties(case))
def spearman_values(case: Case, rho: float) -> None:
    """Without ties, ρ = 1 − 6 Σ d² / (n³ − n), where d is the difference of the ranks."""
    n, d = len(case.a), case.a.argsort().argsort() - case.b.argsort().argsort()
    require_close("ρ", rho, 1 - 6 * np.sum(d**2.0) / (n**3 - n), case.precision.accuracy)


@law("spearman.ties", where=lambda case: both_vary(case) and not no_ties(case))
def spearman_ties(case: Case, rho: float) -> None:
    """Tied values share the average of their ranks, and ρ is the correlation of the ranks."""
    r, s = (average_ranks(values) for values in (case.a, case.b))
    require_close("ρ", rho, np.corrcoef(r, s)[0, 1], case.precision.accuracy)


@law("spearman.constant", where=lambda case: not both_vary(case))
def spearman_constant(case: Case, rho: float) -> None:
    """A constant vector has no order, so ρ is NaN."""
    require(np.isnan(rho), "A number stands for an undefined correlation.", np.nan, rho)


def seeded_pairs(rng: Generator) -> Iterator[Inputs]:
    for a, b in positive_pairs(rng):
        yield {"a": (a - 5).round(4), "b": (b - 2).round(4)}


def pearson(a: Any, b: Any) -> Any:
    return np.corrcoef(a, b)[0, 1]


def ordinal_ranks(values: Any) -> Any:
    return values.argsort(kind="stable").argsort()


OPERATION = Operation(
    name="spearman",
    inputs=("a", "b"),
    output=a_number(finite=False),
    page="spearman",
    formula="spearman",
    own_laws=LAWS,
    seeded=seeded_pairs,
    hard=hard_pairs(lambda rng, X: {"a": X[:, 0].copy(), "b": X[:, 1].copy()}),
    mistakes={
        "This is the correlation of the values, not of their ranks.": lambda c: pearson(c.a, c.b),
        "Tied values get different ranks. Give them their average.": lambda c: pearson(
            ordinal_ranks(c.a), ordinal_ranks(c.b)
        ),
        "A constant vector gets a correlation of 0. It has none.": lambda c: np.nan_to_num(
            spearman(c.a, c.b)
        ),
        **rounded(lambda c: spearman(c.a, c.b)),
    },
    shrinks_to=lambda case: len(case.a) > 1,
)
