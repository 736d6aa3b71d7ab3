"""Rank swapping. Equal values hide who swapped with whom, so some laws skip tied columns."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Broken, Case, Inputs, Level, require, require_close
from maskshap.conformance.operation import Operation, masked_table
from maskshap.conformance.shared.chance import (
    ENOUGH,
    fresh_draws,
    in_two_new_processes,
    unlikeliest,
)
from maskshap.conformance.shared.mistakes import UNCHANGED
from maskshap.conformance.shared.ranks import distinct, places
from maskshap.conformance.special import (
    InputsFrom,
    drawn,
    labels,
    small_counts,
    special_kinds,
    special_sizes,
    table,
    untied,
)
from maskshap.formulas.arrays import Rows, Table, Vector

LAWS = Book()
law = LAWS.law

MANY = 60  # ranks. With so many on each side, the chance that no swap crosses is about 1e-9.


def reach(case: Case) -> int:
    """How many ranks a value may move."""
    exact = round(len(case.data) * case.percent / 100, 9)  # 0.7% of 1,000 falls just short of 7
    return max(int(exact), 1) if case.percent else 0


def untied_columns(case: Case) -> list[int]:
    return [j for j, column in enumerate(case.data.T) if distinct(column)]


def has_untied_column(case: Case) -> bool:
    return bool(untied_columns(case))


def new_ranks(case: Case, masked: Table) -> Iterator[tuple[int, Rows]]:
    """For each untied column, the rank that each row has now, from the lowest row up."""
    for j in untied_columns(case):
        yield j, masked[case.data[:, j].argsort(), j].argsort(kind="stable").argsort()


@law("rank-swap.values")
def same_values(case: Case, masked: Table) -> None:
    """Each column keeps its values."""
    before, after = np.sort(case.data, axis=0), np.sort(masked, axis=0)
    written = case.precision.rounding * np.abs(before)  # R writes only 15 digits
    require_close("A sorted value", after, before, written)


@law("rank-swap.reach")
def within_reach(case: Case, masked: Table) -> None:
    """No value moves by more ranks than the reach."""
    for j in range(masked.shape[1]):
        (first, last), (new_first, new_last) = places(case.data[:, j]), places(masked[:, j])
        moved = np.maximum(new_first - last, first - new_last)
        problem = f"Row {moved.argmax()} moves too many ranks in column {j}."
        require(moved.max() <= reach(case), problem, f"{reach(case)} or fewer", moved.max())


@law("rank-swap.pairs", where=has_untied_column)
def in_pairs(case: Case, masked: Table) -> None:
    """A row that takes another's value gives that row its own."""
    for j, new in new_ranks(case, masked):
        for rank in np.flatnonzero(new[new] != np.arange(len(new))):
            raise Broken(f"In column {j}, rank {rank} takes {new[rank]}, which takes another.")


@law("rank-swap.few-stay", where=has_untied_column)
def few_stay(case: Case, masked: Table) -> None:
    """No two values stay that are within reach of each other."""
    for j, new in new_ranks(case, masked):
        stay = np.flatnonzero(new == np.arange(len(new)))
        for at in np.flatnonzero(np.diff(stay) <= reach(case)):
            raise Broken(f"In column {j}, the ranks {stay[at]} and {stay[at + 1]} both stay.")


def has_many_swaps(case: Case) -> bool:
    """Whether an untied column has 75 swaps or more, each with a whole reach of 4 or more."""
    return reach(case) >= 4 and len(case.data) - reach(case) >= 150 and has_untied_column(case)


@law("rank-swap.whole-reach", where=has_many_swaps)
def whole_reach(case: Case, masked: Table) -> None:
    """In a long column, some value moves by more than three quarters of the reach."""
    # Until one does, the last quarter of the reach is free, and 0.75⁷⁵ is below 1e-9.
    for j, new in new_ranks(case, masked):
        furthest, least = np.abs(new - np.arange(len(new))).max(), 3 * reach(case) // 4 + 1
        problem = f"No value of column {j} moves as far as the reach of {reach(case)} allows."
        require(furthest >= least, problem, f"{least} ranks or more", furthest)


@law("rank-swap.independence", where=lambda c: has_many_swaps(c) and len(untied_columns(c)) > 1)
def independence(case: Case, masked: Table) -> None:
    """Two long columns do not swap the same ranks."""
    first_with: dict[bytes, int] = {}
    for j, new in new_ranks(case, masked):
        other = first_with.setdefault(new.tobytes(), j)
        require(other == j, f"The columns {other} and {j} swap the same ranks, as with one draw.")


def steps_in(column: Vector) -> Vector:
    """The values that have 60 or more cells below them, and as many from them up."""
    values, below = np.unique(np.sort(column), return_index=True)
    return np.asarray(values[(below >= MANY) & (len(column) - below >= MANY)])


def has_steps(case: Case) -> bool:
    return reach(case) >= MANY and any(steps_in(column).size for column in case.data.T)


@law("rank-swap.ties", where=has_steps)
def tied_values_move(case: Case, masked: Table) -> None:
    """Ties stop no swaps: with a reach of 60, some cross a step that has 60 values on each side."""
    for j, (before, after) in enumerate(zip(case.data.T, masked.T, strict=True)):
        for step in steps_in(before)[:1]:
            crossed = ((before < step) != (after < (step + before[before < step].max()) / 2)).any()
            require(
                crossed, f"In column {j}, no value below {step:g} trades places with a higher one."
            )


def has_many_draws(case: Case) -> bool:
    return len(untied_columns(case)) >= ENOUGH and 1 < reach(case) < len(case.data)


law(
    "rank-swap.fresh",
    where=lambda c: has_many_draws(c) or has_many_swaps(c),
    also=in_two_new_processes,
)(fresh_draws)


@law("rank-swap.even", Level.CONVENTION, where=has_many_draws)
def evenly(case: Case, masked: Table) -> None:
    """The lowest value goes to each rank in reach equally often, whatever other columns drew."""
    went = np.array([new[0] for _, new in new_ranks(case, masked)])
    counts = (went[:, None] == 1 + np.arange(reach(case))).sum(axis=0)
    _, plausible = unlikeliest(counts, len(went), 1 / reach(case))
    require(plausible, "The draws are uneven.", f"about {len(went) / reach(case):.0f} each", counts)


def seeded_tables(rng: Generator) -> Iterator[Inputs]:
    for rows, percent in [(2, 50), (5, 25), (10, 5), (11, 30), (40, 10), (64, 100), (200, 2.5)]:
        yield {"data": table(rng, rows, 2), "percent": percent}
    yield {"data": labels(rng, 60, [3, 12]), "percent": 10}


def by_percent(percent: float) -> InputsFrom:
    return lambda rng, X: {"data": X, "percent": percent}


OPERATION = Operation(
    name="rank_swap",
    inputs=("data", "percent"),
    output=masked_table(),
    page="rank-swap",
    formula="extras.rank_swap",
    own_laws=LAWS,
    seeded=seeded_tables,
    hard={
        **special_kinds(by_percent(20), rows=301, columns=2),
        "ties-257": drawn(by_percent(5), small_counts, 257, 2),
        "reach-600": drawn(by_percent(60), untied, 1001, 1),
        **special_sizes(by_percent(10), 38),
        "rows-4097": drawn(by_percent(0.7), untied, 4097, 2),
    },
    mistakes=UNCHANGED,
    random=True,
    declarations=("fixed_seed",),
)
