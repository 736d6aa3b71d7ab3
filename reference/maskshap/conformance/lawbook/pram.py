"""PRAM. A column's labels are those that occur in it, and each count is held to its binomial."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require
from maskshap.conformance.lawbook.noise import ENOUGH, fresh_noise, twice_more, unlikeliest
from maskshap.formulas.arrays import Table

LAWS = Book()
law = LAWS.law

MOST_LAGS = 16


def label_counts(case: Case) -> Any:
    return np.array([len(np.unique(column)) for column in case.data.T])


def stay_chances(case: Case) -> Any:
    """For each column. One with a single label cannot change."""
    return np.maximum(case.keep, 1 / label_counts(case))


def is_above_chance(case: Case) -> bool:
    m = label_counts(case)
    return bool((case.keep >= 1 / m[m > 1]).all())


def is_long(case: Case) -> bool:
    return len(case.data) >= ENOUGH and is_above_chance(case)


@law("pram.labels")
def only_labels(case: Case, masked: Table) -> None:
    """Every released cell is one of its column's labels."""
    for j, (before, after) in enumerate(zip(case.data.T, masked.T, strict=True)):
        new = np.setdiff1d(after, before)
        require(not new.size, f"Column {j} has a new label.", np.unique(before), np.unique(after))


def changes(case: Case, masked: Table) -> Iterator[tuple[str, int, int, float]]:
    """What is counted, how often it happened, how often it could have, and its chance."""
    for j, (x, y, stays) in enumerate(zip(case.data.T, masked.T, stay_chances(case), strict=True)):
        labels = np.unique(x)
        moves = (1 - stays) / max(len(labels) - 1, 1)
        yield f"cells of column {j} stay", (x == y).sum(), len(x), stays
        for a in labels:
            released = np.sort(y[x == a])
            counts = released.searchsorted(labels, "right") - released.searchsorted(labels, "left")
            for b, count in zip(labels, counts, strict=True):
                what = f"cells of column {j} go from {a:g} to {b:g}"
                yield what, count, len(released), stays if a == b else moves


def require_chances(events: Iterator[tuple[str, int, int, float]]) -> None:
    what, counts, trials, chances = zip(*events, strict=True)
    at, plausible = unlikeliest(np.array(counts), np.array(trials), np.array(chances))
    expected = f"about {trials[at] * chances[at]:.0f} of {trials[at]}"
    require(plausible, f"The wrong number of {what[at]}.", expected, counts[at])


@law("pram.transitions", where=is_long)
def transitions(case: Case, masked: Table) -> None:
    """Each label stays with chance `keep`, and becomes each other label with an equal chance."""
    require_chances(changes(case, masked))


def pairs_that_stay(case: Case, masked: Table) -> Iterator[tuple[str, int, int, float]]:
    stays, chance = masked == case.data, stay_chances(case)
    together = stays.T.astype(float) @ stays
    for i, j in zip(*np.triu_indices(len(chance), 1), strict=True):
        what = f"rows stay in both of the columns {i} and {j}"
        yield what, int(together[i, j]), len(stays), chance[i] * chance[j]
    for lag in range(1, MOST_LAGS + 1):
        rows = np.flatnonzero(np.arange(len(stays) - lag) // lag % 2 == 0)  # no row is in two pairs
        for column, count in enumerate((stays[rows] & stays[rows + lag]).sum(axis=0)):
            what = f"cells of column {column} stay along with the cell {lag} below"
            yield what, count, len(rows), chance[column] ** 2


@law("pram.independence", where=is_long)
def independence(case: Case, masked: Table) -> None:
    """Whether a cell stays depends neither on the rest of its row nor on the 16 rows before."""
    require_chances(pairs_that_stay(case, masked))


@law("pram.floor", Level.CONVENTION, where=lambda case: not is_above_chance(case))
def floor(case: Case, masked: Table) -> None:
    """Among m labels, a `keep` below 1/m counts as 1/m."""
    require_chances(changes(case, masked))


def cannot_repeat_by_chance(case: Case) -> bool:
    """Two draws agree in a cell with at most the chance that it stays."""
    return bool(len(case.data) * np.log10(stay_chances(case)).sum() < -12)


law("pram.fresh", Level.CONVENTION, where=cannot_repeat_by_chance, also=twice_more)(fresh_noise)
