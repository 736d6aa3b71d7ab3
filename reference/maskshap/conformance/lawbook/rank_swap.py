"""Rank swapping. Equal values hide who swapped with whom, so some laws skip tied columns."""

from collections.abc import Iterator

import numpy as np

from maskshap.conformance.law import Book, Broken, Case, Level, require, require_close
from maskshap.conformance.lawbook.measures import distinct, places
from maskshap.conformance.lawbook.noise import ENOUGH, fresh_noise, twice_more, unlikeliest
from maskshap.formulas.arrays import Rows, Table

LAWS = Book()
law = LAWS.law


def reach(case: Case) -> int:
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


def has_many_draws(case: Case) -> bool:
    return len(untied_columns(case)) >= ENOUGH and 1 < reach(case) < len(case.data)


@law("rank-swap.even", Level.CONVENTION, where=has_many_draws)
def evenly(case: Case, masked: Table) -> None:
    """The lowest value goes to each rank in reach equally often, whatever other columns drew."""
    went = np.array([new[0] for _, new in new_ranks(case, masked)])
    counts = (went[:, None] == 1 + np.arange(reach(case))).sum(axis=0)
    _, plausible = unlikeliest(counts, len(went), 1 / reach(case))
    require(plausible, "The draws are uneven.", f"about {len(went) / reach(case):.0f} each", counts)


law("rank-swap.fresh", Level.CONVENTION, where=has_many_draws, also=twice_more)(fresh_noise)
