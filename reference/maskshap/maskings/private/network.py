"""Measure the pairs of columns that depend most on each other, and make up rows that fit them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeAlias

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.formulas.private.bounded_sums import cell_sums
from maskshap.formulas.private.denoising import denoised_table
from maskshap.formulas.private.raking import (
    TINY,
    chances,
    evenly_drawn,
    fitted_factors,
    raked,
    trend_table,
)
from maskshap.maskings.private.curator import Curator, Noisy
from maskshap.maskings.private.grid import Grid, normal_scores

Pair: TypeAlias = tuple[int, int]

CHOOSING = 0.25  # of a pair's budget; the rest measures it
OFF_TREND = 0.1  # of the rows, that a table is expected to hold whatever its trend
MOST_GROUPS = 24
MOST_CANDIDATES = 600  # pairs; a wider table offers a random choice of them in each round
FURTHER_ROUNDS = (60, 480)  # rows, in the noise of one table, that earn a second and a third


@dataclass
class Network:
    """Columns that are made up one after the other, each from its partners among the earlier."""

    grids: dict[int, Grid]
    groups: dict[int, Groups]  # for each cell of each column
    tables: dict[Pair, Floats] = field(default_factory=dict)  # under both orders of the pair
    factors: dict[int, list[Floats]] = field(default_factory=dict)

    def shares(self, j: int) -> Floats:
        return np.asarray(np.bincount(self.groups[j], self.grids[j].shares), float)

    def add(self, pair: Pair, table: Floats) -> None:
        self.tables[pair], self.tables[pair[::-1]] = table, table.T
        self.factors = {}

    def made_up(self, rows: int, rng: np.random.Generator) -> dict[int, Floats]:
        """Each column's positions in so many rows. The first call also fits the factors."""
        positions: dict[int, Floats] = {}
        drawn: dict[int, Groups] = {}
        for j in self._order():
            parents = [k for k in drawn if (k, j) in self.tables]
            given = [drawn[k] for k in parents] or [np.zeros(rows, np.intp)]
            if j not in self.factors:
                tables = [self.tables[k, j] for k in parents] or [self.shares(j)[None]]
                self.factors[j] = fitted_factors(given, tables, 12 * (len(parents) > 1))
            order = np.lexsort([rng.random(rows), *given])
            drawn[j] = evenly_drawn(chances(given, self.factors[j]), order, rng)
            guides = [positions[k] for k in parents if self.grids[k].is_number]
            guides = guides if self.grids[j].is_number else []
            positions[j] = _positions(drawn[j], self.shares(j), guides, rng)
        return positions

    def _order(self) -> list[int]:
        """Next comes the column with the most partners so far, and then the first measured."""
        waiting = list(dict.fromkeys([*(j for j, _ in self.tables), *self.grids]))
        order: list[int] = []
        while waiting:
            order.append(max(waiting, key=lambda j: sum((k, j) in self.tables for k in order)))
            waiting.remove(order[-1])
        return order


def learn_network(
    curator: Curator,
    grids: dict[int, Grid],
    rows: float,
    sample: int,
    rho: float,
    rng: np.random.Generator,
) -> Network:
    """Spend at most ρ, in rounds. Each measures a forest of pairs that the rows so far get wrong.

    The more rows there are for the noise, the more rounds and the finer groups they get.
    """
    varying = [j for j, grid in grids.items() if grid.varies]
    forest = max(len(varying) - 1, 1)
    signal = rows / curator.sigma(rho / forest)
    rounds = min(1 + sum(signal > least for least in FURTHER_ROUNDS), max(forest // 2, 1))
    each = rho / (forest * (1 + (rounds - 1) / 2))
    sigma = curator.sigma((1 - CHOOSING) * each)
    network = Network(grids, {j: _groups(grid, rows, sigma) for j, grid in grids.items()})
    for round_ in range(rounds):
        pairs = [pair for pair in combinations(varying, 2) if pair not in network.tables]
        pairs = [pairs[i] for i in rng.permutation(len(pairs))[:MOST_CANDIDATES]]
        expected = _expected(network, pairs, rows, sample, rng)
        most = forest if round_ == 0 else forest // 2
        if not _measure_forest(curator, network, expected, most, each):
            break
    return network


def _groups(grid: Grid, rows: float, sigma: float) -> Groups:
    most = int(np.clip(np.sqrt(rows / sigma) * 0.8, 2, MOST_GROUPS))
    return grid.groups(most if grid.is_number else MOST_GROUPS, 3 * sigma / rows)


def _expected(
    network: Network, pairs: Sequence[Pair], rows: float, sample: int, rng: np.random.Generator
) -> dict[Pair, Floats]:
    """The counts that the network so far gives each pair."""
    if not network.tables:
        return {(j, k): rows * np.outer(network.shares(j), network.shares(k)) for j, k in pairs}
    drawn = {
        j: network.groups[j][network.grids[j].cells_at(positions)]
        for j, positions in network.made_up(sample, rng).items()
    }
    sizes = {j: len(network.shares(j)) for j in drawn}
    return {
        (j, k): cell_sums([drawn[j], drawn[k]], (sizes[j], sizes[k]), None) * rows / sample
        for j, k in pairs
    }


def _measure_forest(
    curator: Curator, network: Network, expected: dict[Pair, Floats], most: int, rho: float
) -> int:
    """Choose and measure up to `most` pairs that close no cycle. Return how many."""
    sigma, groups = curator.sigma((1 - CHOOSING) * rho), network.groups
    # A table is worth measuring if it is further off than noise and chance would leave it.
    candidates = {
        (j, k): (
            [(j, groups[j]), (k, groups[k])],
            e,
            (0.2 * np.minimum(e, sigma) + 0.8 * np.sqrt(e)).sum(),
        )
        for (j, k), e in expected.items()
    }
    tree_of = {j: j for j in groups}
    for measured in range(most):
        pairs = [(j, k) for j, k in candidates if tree_of[j] != tree_of[k]]
        if not pairs:
            return measured
        bar = curator.sigma(CHOOSING * rho) * np.log(len(pairs))  # the best of mere noise
        place = curator.worst_fit([candidates[pair] for pair in pairs], bar, CHOOSING * rho)
        if place is None:
            return measured
        j, k = pairs[place]
        noisy = curator.table(candidates[j, k][0], (1 - CHOOSING) * rho)
        network.add((j, k), _estimate(network, j, k, noisy, expected[j, k].sum()))
        tree_of = {i: tree_of[j] if tree == tree_of[k] else tree for i, tree in tree_of.items()}
    return most


def _estimate(network: Network, j: int, k: int, noisy: Noisy, rows: float) -> Floats:
    """A pair's table, with the columns' own shares for its sums."""
    shares = network.shares(j), network.shares(k)
    smooth = rows * np.outer(*shares)
    x, y = (normal_scores(np.cumsum(each) - each / 2) for each in shares)
    is_number = network.grids[j].is_number, network.grids[k].is_number
    if any(is_number):
        # A label has no order, so it takes the mean score of the number in its rows.
        x = x if is_number[0] else _standardised(noisy.values @ y / shares[0], shares[0])
        y = y if is_number[1] else _standardised(x @ noisy.values / shares[1], shares[1])
        # A steep trend expects nothing far from it, and no count could then be believed there.
        smooth = (1 - OFF_TREND) * trend_table(noisy.values, smooth, x, y) + OFF_TREND * smooth
    table = denoised_table(noisy.values, smooth, noisy.sigma)
    is_lost = np.outer(table.sum(axis=1), table.sum(axis=0)) == 0  # groups that the noise hid
    return raked(np.where(is_lost, smooth, table), *shares, sweeps=20) + TINY


def _standardised(x: Floats, shares: Floats) -> Floats:
    centred = x - shares @ x
    return np.asarray(centred / np.sqrt(shares @ centred**2 + TINY))


def _positions(
    groups: Groups, shares: Floats, guides: list[Floats], rng: np.random.Generator
) -> Floats:
    """Spread each group's rows evenly over its positions.

    They are put in the order that the parents' positions predict, as far as those predict the
    groups. So two numbers that rise together also do so within their groups.
    """
    starts = np.cumsum(shares) - shares
    key = rng.standard_normal(len(groups))
    if guides:
        own = normal_scores(starts + shares / 2)[groups]
        within = np.var(normal_scores(starts[groups] + shares[groups] * rng.random(len(key))) - own)
        design = np.column_stack([np.ones(len(key)), *map(normal_scores, guides)])
        predicted = design @ np.linalg.lstsq(design, own)[0]
        key = predicted + key * np.sqrt(max(np.var(own - predicted) - within, 1e-4))
    order = np.lexsort([key, groups])
    sizes = np.bincount(groups, minlength=len(shares))
    rank = np.empty(len(groups))
    rank[order] = np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups[order]]
    return np.asarray(
        starts[groups] + shares[groups] * (rank + rng.random(len(key))) / sizes[groups]
    )
