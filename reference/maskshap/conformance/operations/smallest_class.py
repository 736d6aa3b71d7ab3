"""The size of the smallest class of equal rows: the k of k-anonymity."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.shared.columns import classes
from maskshap.conformance.shared.releases import hard_releases

LAWS = Book()
law = LAWS.law


@law("smallest-class.count")
def rarest_count(case: Case, count: float) -> None:
    """It is the fewest rows that equal any one row, that row included."""
    require_close("The count", count, np.bincount(classes(case.masked)).min(), 0)


@law("smallest-class.doubling", also=lambda case: [case.but(masked=np.tile(case.masked, (2, 1)))])
def rarest_doubles(case: Case, count: float, twice: float) -> None:
    """Writing every row twice doubles it."""
    require_close("The second answer", twice, 2 * count, 0)


def nudged(case: Case) -> list[Case]:
    masked = case.masked.copy()
    masked[0, 0] = np.nextafter(masked[:, 0].max(), np.inf)
    return [case.but(masked=masked)]


@law("smallest-class.last-bit", also=nudged)
def rarest_by_one_bit(case: Case, _: float, count: float) -> None:
    """A row that differs from all others, if only in its last bit, makes it 1."""
    require_close("The second answer", count, 1, 0)


def seeded_releases(rng: Generator) -> Iterator[Inputs]:
    """Tables whose columns repeat their values more often than the rows do."""
    for rows, columns, values in [(1, 2, 2), (4, 1, 2), (12, 1, 3), (20, 2, 2), (60, 3, 2)]:
        X = rng.integers(0, values, (rows, columns)) / 2
        yield {"masked": X}
        yield {"masked": rng.permutation(np.repeat(X, rng.integers(2, 5, rows), axis=0))}


def joined_without_a_separator(case: Case) -> int:
    return min(Counter("".join(f"{cell:g}" for cell in row) for row in case.masked).values())


OPERATION = Operation(
    name="smallest_class",
    inputs=("masked",),
    output=a_number(lambda case, _: 0),
    page="smallest-class",
    formula="anonymity",
    own_laws=LAWS,
    seeded=seeded_releases,
    hard=hard_releases(lambda rng, masked: {"masked": masked}),
    mistakes={
        "Cells are joined with no separator, so (1, 11) and (11, 1) are one class.": (
            joined_without_a_separator
        ),
    },
    labelled=(("masked",),),
)
