"""Merging groups until each has k people, gives no secret away, and is l-diverse and t-close.

A union of groups that meet these demands meets them too, so groups whose centres coincide, or are
rounded to the same row, do no harm.
"""

import heapq
import itertools

import numpy as np

from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices
from maskshap.fast.mixed import centres
from maskshap.fast.secrets import Spread
from maskshap.formulas.extras.mixed import Scale, centre
from maskshap.maskings.diverse import Secrets
from maskshap.maskings.space import RowSpace
from maskshap.maskings.traits import Options
from maskshap.table.progress import tracked

IN_VIEW = 8192  # groups among which a partner is sought, so that time grows only with the rows
NEAREST = 8  # partners that are always weighed; past them, every twice as distant one in rank
MARGIN = 1e-9  # below t, so that a judge who adds up in another order finds no more than t


class Shortfall:
    """How far sets of rows are from meeting the demands. Demands that none can meet are refused."""

    def __init__(self, k: int, people: Indices | None, options: Options) -> None:
        self.k, self.t, self.secrets = k, options.t, Secrets.of(options)
        self.sensitive: list[Spread] = []
        self.varieties: list[tuple[Spread, int]] = []  # columns, and the values that each needs
        if people is not None:
            self._need(Spread(people.astype(float)), "k", k, "people")
        if options.sensitive is not None:
            for column, x in zip(
                options.sensitive.columns, options.sensitive.values.T, strict=True
            ):
                self.sensitive.append(spread := Spread(x, ordered=not column.is_nominal))
                if options.l is not None:
                    self._need(spread, "l", options.l, f'different values of "{column.name}"')

    def _need(self, spread: Spread, name: str, least: int, what: str) -> None:
        if (there := max(int(spread.is_known.sum()), 1)) < least:
            raise InputError(
                f"{name} = {least} needs at least {least} {what}, but the table has {there}.",
                f"Use a smaller {name}.",
                code="unreachable",
            )
        self.varieties.append((spread, least))

    def __call__(self, rows: Indices, sets: Indices) -> Floats:
        """For each set, the shares that it lacks of each demand, added up and times its rows."""
        sizes = np.bincount(sets)
        lacking = np.maximum(1 - sizes / self.k, 0)
        for spread, least in self.varieties:
            lacking += np.maximum(1 - spread.distinct(rows, sets) / least, 0)
        if self.secrets is not None:
            lacking += self.secrets.count_given_away(rows, sets) / 2  # one value of two is lacking
        if self.t is not None:
            for spread in self.sensitive:
                lacking += np.maximum(spread.distance(rows, sets) - self.t + MARGIN, 0)
        return np.asarray(lacking * sizes)


def merged(space: RowSpace, groups: Indices, shortfall: Shortfall, progress: bool) -> Indices:
    """The groups, numbered from 0, once none falls short or one is left.

    The smallest group that falls short goes first. It joins the group that removes the most
    shortfall for the squared error that it adds, or the cheapest if none removes any.
    """
    short = shortfall(np.arange(len(groups)), groups)
    if not short.any():
        return groups
    state = _Groups(space, groups)
    waiting = [(len(state.rows[group]), group) for group in np.flatnonzero(short).tolist()]
    heapq.heapify(waiting)
    for _ in tracked(itertools.count(), "Merging", " groups", shown=progress):
        if not waiting or len(state.rows) == 1:
            break
        size, group = heapq.heappop(waiting)
        if len(state.rows.get(group, ())) != size:  # it has been merged since
            continue
        others, costs = state.candidates(group)
        after = shortfall(*state.unions(group, others))
        gains = short[group] + short[others] - after
        helps = gains > MARGIN * size
        best = np.where(helps, costs / np.where(helps, gains, 1), np.inf).argmin()
        state.join(group, int(others[best]))
        short[group] = after[best]
        if short[group]:
            heapq.heappush(waiting, (len(state.rows[group]), group))
    numbered = np.empty_like(groups)
    for number, rows in enumerate(state.rows.values()):
        numbered[rows] = number
    return numbered


class _Groups:
    """Groups as they merge: the rows of those that are left, and their sizes and centres."""

    def __init__(self, space: RowSpace, groups: Indices) -> None:
        self.space, self.sizes = space, np.bincount(groups)
        members = np.split(np.argsort(groups, stable=True), self.sizes.cumsum()[:-1])
        self.rows = dict(enumerate(members))
        self.centres = centres(space.X, groups, space.scales).T.copy()  # a line for each column

    def candidates(self, group: int) -> tuple[Indices, Floats]:
        """Some other groups, the cheapest first, and about how much squared error each would add.

        Distant ones are among them, as all near ones may share the secret that is too common.
        """
        others = self._in_view(group)
        squares = np.zeros(len(others))
        for line, scale, unit in zip(self.centres, self.space.scales, self.space.unit, strict=True):
            if scale == Scale.NOMINAL:
                squares += (line[others] != line[group]) / unit**2
            else:
                squares += ((line[others] - line[group]) / unit) ** 2
        size, sizes = self.sizes[group], self.sizes[others]
        costs = size * sizes / (size + sizes) * squares  # Ward's, exact for numbers
        ranks = np.append(np.arange(NEAREST), NEAREST * 2 ** np.arange(32))
        chosen = np.argsort(costs, stable=True)[ranks[ranks < len(others)]]
        return others[chosen], costs[chosen]

    def _in_view(self, group: int) -> Indices:
        """The other groups or, of very many, those that were formed around the same time.

        Blocks and Mondrian form the groups of one region one after the other.
        """
        left = np.flatnonzero(self.sizes > 0)
        first = max(min(int(left.searchsorted(group)) - IN_VIEW // 2, len(left) - IN_VIEW), 0)
        seen = left[first : first + IN_VIEW]
        return np.asarray(seen[seen != group])

    def unions(self, group: int, others: Indices) -> tuple[Indices, Indices]:
        """The group together with each of the others, as `Shortfall` takes sets."""
        parts = [rows for other in others.tolist() for rows in (self.rows[group], self.rows[other])]
        sets = np.repeat(np.arange(len(others)), self.sizes[group] + self.sizes[others])
        return np.concatenate(parts), sets

    def join(self, group: int, other: int) -> None:
        rows = self.rows[group] = np.sort(np.append(self.rows[group], self.rows.pop(other)))
        self.sizes[group], self.sizes[other] = len(rows), 0
        self.centres[:, group] = centre(self.space.X[rows], self.space.scales)
