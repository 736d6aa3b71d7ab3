"""A column cut into cells, with each cell's estimated share of the rows. All of it is public.

A made-up row is a *position* from 0 to 1 in each column: the share of rows that lie below it. The
position gives its cell, its group of cells and its value.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups


@dataclass(frozen=True, eq=False)
class Grid:
    """The last cell is for missing values.

    A category has a cell for each label, and then one for all other labels. A number is counted
    in *ticks* of its last decimal, and cell i holds the ticks from `edges[i]` to just below
    `edges[i + 1]`.
    """

    shares: Floats
    labels: tuple[Any, ...] = ()
    edges: Floats | None = None
    decimals: int = 0

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def is_number(self) -> bool:
        return self.edges is not None

    @property
    def varies(self) -> bool:
        return bool(np.count_nonzero(self.shares) > 1)

    @cached_property
    def starts(self) -> Floats:
        """The position at which each cell starts."""
        return np.concatenate([[0], np.cumsum(self.shares)[:-1]])

    @property
    def centres(self) -> Floats:
        """The middle tick of each cell of a number, but for the missing one."""
        assert self.edges is not None
        return (self.edges[:-1] + self.edges[1:] - 1) / 2

    def cells_at(self, positions: Floats) -> Groups:
        used = np.flatnonzero(self.shares)
        return used[np.searchsorted(self.starts[used], positions, side="right") - 1]

    def values_at(self, positions: Floats) -> Floats:
        """A number's values, or a category's cells. A missing value is NaN."""
        cells = self.cells_at(positions)
        if self.edges is None:
            return np.where(cells == len(self) - 1, np.nan, cells)
        within = (positions - self.starts[cells]) / self.shares[cells]
        widths = np.append(np.diff(self.edges), np.nan)[cells]
        ticks = self.edges[cells] + np.minimum(np.floor(within * widths), widths - 1)
        return from_ticks(ticks, self.decimals)

    def groups(self, most: int, least_share: float) -> Groups:
        """For each cell, its group of neighbouring cells. Missing values have their own.

        A group holds about `least_share` or more. A number gets about `most` groups: a very common
        value is one, and the other values share the rest. A category keeps its commonest labels
        apart, up to twice as many.
        """
        shares, least_share = self.shares[:-1], min(least_share, 0.5)
        wanted = max(least_share, _level(shares, most)) if self.is_number else least_share
        groups = np.zeros(len(self), np.intp)
        group, held, left = 0, 0.0, shares.sum()
        for cell, share in enumerate(shares):
            is_full = held + share / 2 >= wanted and held >= least_share / 2
            may_open = share > 0 and left >= least_share / 2 and group < 2 * most
            if held > 0 and is_full and may_open:
                group, held = group + 1, 0.0
            groups[cell], held, left = group, held + share, left - share
        groups[-1] = group + (self.shares[-1] > 0 and held > 0)
        return groups


def _level(shares: Floats, most: int) -> float:
    """The share s at which Σ min(share, s) = most · s, or 0 if there are only `most` cells."""
    ordered = np.sort(shares)[::-1]
    if np.count_nonzero(ordered) <= most:
        return 0.0
    tails = np.cumsum(ordered[::-1])[::-1][:most]
    return float((tails / (most - np.arange(most))).min())


def to_ticks(values: Floats, decimals: int) -> Floats:
    return np.asarray(np.round(values * 10.0**decimals))


def from_ticks(ticks: Floats, decimals: int) -> Floats:
    # Dividing by a whole power of ten gives the float nearest to the decimal; 3 × 0.1 does not.
    return np.asarray(ticks / 10.0**decimals if decimals > 0 else ticks * 10.0**-decimals) + 0.0


def normal_scores(positions: Floats) -> Floats:
    """Where these positions lie on a normal curve."""
    return np.asarray(ndtri(np.clip(positions, 1e-4, 1 - 1e-4)))
