"""Rank swapping."""

import numpy as np
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy.stats import binom, rankdata

from maskshap.conformance.law import Level, require, require_close
from maskshap.formulas.extras.rank_swap import partners
from maskshap.maskings.swapping import rank_swap
from tests.laws.strategies import generators, seeds, tables
from tests.laws.subject import Subject


def literal(data, percent, seed):
    rng = default_rng(seed)
    return np.column_stack([x[partners(x, percent, rng)] for x in data.T])


def public(data, percent, seed):
    return rank_swap(data, percent, rng=seed)


def subject(data, percents, examples):
    cases = {"data": data, "percent": st.sampled_from(percents), "seed": seeds}
    return Subject(st.fixed_dictionaries(cases), {"literal": literal, "public": public}, examples)


swapping = subject(tables() | tables(100), [20, 0, 3, 50, 100], examples=25)


def reach(case):
    return max(len(case.data) * case.percent // 100, 1) if case.percent else 0


def untied(case, masked):
    """The ranks, before and after, of each column whose values all differ."""
    for x, y in zip(case.data.T, masked.T, strict=True):
        if len(set(x)) == len(x):
            yield x.argsort().argsort(), y.argsort().argsort()


def has_untied_column(case):
    return any(True for _ in untied(case, case.data))


@swapping.law("rank-swap.values")
def same_values(case, masked):
    """Each column keeps exactly its values."""
    require_close("A sorted value", np.sort(masked, axis=0), np.sort(case.data, axis=0), 0)


@swapping.law("rank-swap.reach")
def within_reach(case, masked):
    """No value moves by more ranks than the reach."""
    lowest, highest = (rankdata(case.data, end, axis=0) for end in ("min", "max"))
    new_lowest, new_highest = (rankdata(masked, end, axis=0) for end in ("min", "max"))
    moved = np.maximum(new_lowest - highest, lowest - new_highest).max()
    require(moved <= reach(case), "A value moved too far.", reach(case), moved)


@swapping.law("rank-swap.pairs", where=has_untied_column)
def in_pairs(case, masked):
    """A row that takes another's value gives that row its own."""
    for before, after in untied(case, masked):
        require(
            set(zip(before, after, strict=True)) == set(zip(after, before, strict=True)), "A cycle."
        )


@swapping.law("rank-swap.few-stay", where=has_untied_column)
def few_stay(case, masked):
    """No two values stay that are within reach of each other."""
    for before, after in untied(case, masked):
        apart = np.diff(np.sort(before[before == after]))
        require((apart > reach(case)).all(), "Two values could have been swapped.")


@swapping.law("rank-swap.order", also=lambda case: [case.but(data=rankdata(case.data, axis=0))])
def only_order(case, masked, of_ranks):
    """Only the order of the values matters."""
    require_close("A rank", rankdata(masked, axis=0), of_ranks, 0)


COPIES = 400
copied = subject(generators.map(lambda rng: np.tile(rng.normal(size=(10, 1)), COPIES)), [40], 4)


@copied.law("rank-swap.even", Level.CONVENTION)
def evenly(case, masked):
    """The lowest value goes to each rank in reach equally often, whatever other columns drew."""
    went = [after[before.argmin()] for before, after in untied(case, masked)]
    counts = np.bincount(went, minlength=reach(case) + 1)[1:]
    low, high = binom.interval(1 - 1e-9, COPIES, 1 / reach(case))
    require(low <= counts.min() <= counts.max() <= high, "The draws are uneven.", None, counts)


@copied.law("rank-swap.seed", also=lambda case: [case.but(), case.but(seed=case.seed + 1)])
def reproducible(case, masked, again, other):
    """The same seed gives the same swaps, and another seed gives others."""
    require_close("A cell", again, masked, 0)
    require((other != masked).any(), "The seed is ignored.")
