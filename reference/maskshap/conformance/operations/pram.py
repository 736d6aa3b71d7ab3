"""PRAM. A column's labels are those that occur in it, and each count is held to its binomial."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Broken, Case, Inputs, Level, Undecided, require
from maskshap.conformance.operation import Operation, masked_table
from maskshap.conformance.shared.chance import (
    ENOUGH,
    FALSE_ALARM,
    LONG,
    MOST_ROWS,
    SEED_IS_DECLARED,
    few_of,
    fresh_draws,
    in_two_new_processes,
    largest_lagged_sum,
    unlikeliest,
)
from maskshap.conformance.shared.columns import ranks, varies
from maskshap.conformance.shared.mistakes import UNCHANGED
from maskshap.conformance.special import HardCase, drawn, labels, special_kinds, untied
from maskshap.formulas.arrays import Table, Vector

LAWS = Book()
law = LAWS.law

MOST_LAGS = 16


@lru_cache(maxsize=8)
def label_counts(case: Case) -> Any:
    return np.array([len(np.unique(column)) for column in case.data.T])


def stay_chances(case: Case) -> Any:
    """For each column, the chance that a cell keeps its label. A lone label cannot change."""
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


@dataclass(frozen=True)
class Counts:
    """How often some events happened, how often they could have, and their chances."""

    words: Callable[[int], str]  # for the event at a place in the arrays
    happened: Any
    trials: Any
    chances: Any


def require_chances(all_counts: Iterable[Counts]) -> None:
    """Hold each count to its binomial distribution."""
    parts = list(all_counts)
    flat = [
        np.reshape(np.broadcast_arrays(c.happened, c.trials, c.chances), (3, -1)) for c in parts
    ]
    happened, trials, chances = np.hstack(flat)
    worst, plausible = unlikeliest(happened.astype(int), trials.astype(int), chances)
    if not plausible:
        places = ((c, at) for c, some in zip(parts, flat, strict=True) for at in range(len(some.T)))
        counts, at = next(islice(places, worst, None))
        expected = f"about {trials[worst] * chances[worst]:.0f} of {trials[worst]:.0f}"
        raise Broken(f"The wrong number of {counts.words(at)}.", expected, int(happened[worst]))


def changes(j: int, x: Vector, y: Vector, stays: float) -> list[Counts]:
    """For column j, how many cells stay, and how many go from each label to each label."""
    labels, before = np.unique(x, return_inverse=True)
    m, known = len(labels), np.isin(y, labels)
    pairs = m * before[known] + labels.searchsorted(y[known])
    happened = np.bincount(pairs, minlength=m * m).reshape(m, m)
    chances = np.where(np.eye(m), stays, (1 - stays) / max(m - 1, 1))

    def words(at: int) -> str:
        return f"cells of column {j} go from {labels[at // m]:g} to {labels[at % m]:g}"

    return [
        Counts(lambda _: f"cells of column {j} stay", (x == y).sum(), len(x), stays),
        Counts(words, happened, np.bincount(before)[:, None], chances),
    ]


@law("pram.transitions", where=is_long)
def transitions(case: Case, masked: Table) -> None:
    """Each label stays with chance `keep`, and becomes each other label with an equal chance."""
    columns = enumerate(zip(case.data.T, masked.T, stay_chances(case), strict=True))
    require_chances(counts for j, column in columns for counts in changes(j, *column))


EVENTS = ("stays", "takes one of the lower other labels", "takes one of the next labels")


def cell_events(case: Case, masked: Table) -> tuple[Table, Vector]:
    """For each column and each of the `EVENTS`, where it happens, and its chance.

    Code picks a new label from a list of the others, or by a step from the old one. Cells that
    share a draw agree in one of these two.
    """
    happens, chances = [], []
    for x, y, stays in zip(case.data.T, masked.T, stay_chances(case), strict=True):
        labels, old = np.unique(x, return_inverse=True)
        m, new = len(labels), labels.searchsorted(y)
        half = m // 2  # of the m − 1 other labels, rounded up
        moves = x != y
        happens += [~moves, moves & (new - (new > old) < half), moves & ((new - old) % m <= half)]
        chances += [stays, *[(1 - stays) * half / max(m - 1, 1)] * 2]
    return np.column_stack(happens).astype(float), np.array(chances)


def event_in_words(event: int) -> str:
    column, kind = divmod(event, len(EVENTS))
    return f"column {column} {EVENTS[kind]}"


def in_the_same_row(happens: Table, chances: Vector) -> Counts:
    a, b = np.triu_indices(len(chances), 1)
    other_column = a // len(EVENTS) != b // len(EVENTS)
    a, b = a[other_column], b[other_column]

    def words(at: int) -> str:
        return f"rows in which {event_in_words(a[at])} and {event_in_words(b[at])}"

    return Counts(words, (happens.T @ happens)[a, b], len(happens), chances[a] * chances[b])


def rows_apart(lag: int, happens: Table, chances: Vector) -> Counts:
    rows = np.flatnonzero(np.arange(len(happens) - lag) // lag % 2 == 0)  # no row is in two pairs

    def words(at: int) -> str:
        return f"pairs of rows, {lag} apart, in both of which {event_in_words(at)}"

    both = np.einsum("ij,ij->j", happens.take(rows, axis=0), happens.take(rows + lag, axis=0))
    return Counts(words, both, len(rows), chances**2)


@law("pram.independence", where=is_long)
def independence(case: Case, masked: Table) -> None:
    """Whether a cell stays, and which label it takes, depends on no other cell's draw."""
    happens, chances = cell_events(case, masked)
    near = (rows_apart(lag, happens[:MOST_ROWS], chances) for lag in range(1, MOST_LAGS + 1))
    require_chances([in_the_same_row(happens, chances), *near])
    # At any lag, by Azuma's bound: each term of such a sum lies in a range of at most 1.
    centred_events = few_of(happens[:MOST_ROWS] - chances, 2 * len(EVENTS))
    worst, lags = largest_lagged_sum(centred_events)
    limit = np.sqrt(len(centred_events) * np.log(2 * lags / FALSE_ALARM) / 2)
    require(worst <= limit, "The draws repeat further down the table.")


def cannot_repeat_by_chance(case: Case) -> bool:
    """Whether two calls agree with a chance below 1e-12. In a cell, that is at most `keep`."""
    return bool(len(case.data) * np.log10(stay_chances(case)).sum() < -12)


law("pram.fresh", where=cannot_repeat_by_chance, also=in_two_new_processes)(fresh_draws)


@law("pram.across-calls", where=is_long, also=in_two_new_processes)
def across_calls(case: Case, first: Table, *others: Table) -> None:
    """What a cell draws in one call does not depend on what its row drew in another."""
    if case.declared.fixed_seed:
        raise Undecided(SEED_IS_DECLARED)
    if np.array_equal(first, others[-1]):
        raise Undecided("Two calls gave the same answer.")  # the law `fresh` reports that
    side_by_side = case.but(data=np.hstack([case.data, case.data]))
    happens, chances = cell_events(side_by_side, np.hstack([first, others[-1]]))
    counts = in_the_same_row(happens, chances)
    said = "{}, with two calls' columns side by side"
    require_chances([replace(counts, words=lambda at: said.format(counts.words(at)))])


@law("pram.floor", Level.CONVENTION, where=lambda case: not is_above_chance(case))
def floor(case: Case, masked: Table) -> None:
    """Among m labels, a `keep` below 1/m counts as 1/m."""
    transitions(case, masked)


def seeded_labels(rng: Generator) -> Iterator[Inputs]:
    for rows, counts, low in [(6, [2, 3], 0.5), (LONG, [2, 3, 7], 0.5), (LONG, [5, 4, 5], 0.25)]:
        yield {"data": labels(rng, rows, counts), "keep": round(low + rng.uniform(0.05, 0.4), 2)}


def as_labels(rng: Generator, X: Table) -> Inputs:
    """Each column cut into twelve equal ranges, so that an outlier becomes a rare label."""
    ranges = np.floor(11.99 * (X - X.min(axis=0)) / np.where(varies(X), np.ptp(X, axis=0), 1))
    data = np.apply_along_axis(ranks, 0, ranges).astype(float)
    return {"data": data, "keep": round(rng.uniform(0.55, 0.8), 2)}


def of_labels(rows: int, counts: list[int], keep: float) -> HardCase:
    return HardCase(lambda rng: {"data": labels(rng, rows, counts), "keep": keep})


OPERATION = Operation(
    name="pram",
    inputs=("data", "keep"),
    output=masked_table(),
    page="pram",
    formula="extras.pram",
    own_laws=LAWS,
    seeded=seeded_labels,
    hard={
        **special_kinds(as_labels, rows=2001, columns=2),
        "labels-257": of_labels(LONG + 1, [257], keep=0.5),
        "rare-labels": of_labels(201, [150], keep=0.5),  # most occur once
        "columns-65": of_labels(257, [3] * 65, keep=0.6),
        "rare-changes": of_labels(2**16 + 1, [2, 3], keep=0.999),
        "rows-32769": drawn(as_labels, untied, 2**15 + 1, 1),
    },
    mistakes=UNCHANGED,
    random=True,
    declarations=("fixed_seed",),
    labelled=(("data", "output"),),
)
