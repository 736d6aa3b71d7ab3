"""Rank swapping: each column keeps its values, and gives them to other rows."""

from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, Seed
from maskshap.fast.classes import Indices
from maskshap.fast.rank_swap import partners
from maskshap.formulas.extras.rank_swap import reach
from maskshap.maskings.direct import table_for
from maskshap.maskings.traits import Masking, Options, Parameter
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.every_column import is_mixed


def rank_swap(X: Any, percent: float, *, rng: Seed = None) -> Any:
    """In each column, swap values in pairs whose ranks are at most `percent` of the rows apart.

    Each column keeps exactly its values, its dtype and its missing cells. A frame may hold dates
    and categories that have an order. Whoever knows a seed can undo its swaps.

    >>> rank_swap([[30], [10], [40], [20]], 25).ravel().tolist()
    [40.0, 20.0, 30.0, 10.0]
    """
    percent = PERCENT.checked(checks.amount(percent, "percent"), "percent")
    values = table_for(X, RANK_SWAP).values if is_mixed(X) else checks.table(X, allow_nan=True)
    sources = _sources(values, percent, checks.generator(rng))
    if not frames.is_frame(X):
        return np.take_along_axis(values, sources, axis=0)
    masked = frames.to_pandas(X).copy()
    for j, rows in enumerate(sources.T):  # the cells themselves move, so that no digit is lost
        masked.isetitem(j, masked.iloc[rows, j].set_axis(masked.index))
    return frames.from_pandas(masked, like=X)


def _sources(X: Floats, percent: float, rng: np.random.Generator) -> Indices:
    """For each cell, the row whose value it takes."""
    sources: Indices = np.indices(X.shape)[0]
    for x, source in zip(X.T, sources.T, strict=True):
        known = np.flatnonzero(~np.isnan(x))
        source[known] = known[partners(x[known], reach(len(known), percent), rng)]
    return sources


def _swapped(table: CodedTable, percent: float, options: Options) -> CodedTable:
    sources = _sources(table.values, percent, checks.generator(options.rng))
    return table.with_values(np.take_along_axis(table.values, sources, axis=0))


PERCENT = Parameter(
    "percent", False, 0, lambda percent, _: percent == 0, "Use a larger percent.", most=100
)
RANK_SWAP = Masking(
    "rank-swap",
    _swapped,
    PERCENT,
    defaults=(10, 20, 40),
    takes_ordered=True,
    takes_gaps=True,
    studied_in_pair=True,
    caveat="rank-swap releases real values, each in another row. Only the extremes are capped.",
)
