"""Form groups that give no secret away: each holds two values of every sensitive column.

A group takes a slightly more distant row in place of a near one, as it forms. That loses less than
merging finished groups does, so merging is left for the groups that find no such row nearby.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.fast.mdav import steps_of
from maskshap.fast.mixed_mdav import MixedLeft
from maskshap.formulas.extras.diversity import is_secret, levels
from maskshap.formulas.extras.mixed import Scale
from maskshap.formulas.extras.mixed_mondrian import cut, extents
from maskshap.maskings.space import RowSpace
from maskshap.maskings.traits import Options
from maskshap.table.column import Kind

# Rows past the k nearest among which MDAV seeks another value. To fetch one from anywhere would
# spread a rare value evenly over the table, and no model could then learn where it is common.
REACH = 25


@dataclass(frozen=True, eq=False)
class Secrets:
    """The sensitive columns of some rows, as the default rule for diversity counts them."""

    levels: Floats  # a label or a quartile, for each row and sensitive column
    is_secret: NDArray[np.bool_]  # false if missing, or if nine in ten of the table have it

    @classmethod
    def of(cls, options: Options) -> "Secrets | None":
        """The secrets that groups must keep, or None if there are none or the rule is lifted."""
        table = options.sensitive
        if table is None or not table.columns or not options.safe or options.l == 1:
            return None
        found = [
            levels(x, numeric=column.kind not in (Kind.CATEGORY, Kind.TEXT))
            for column, x in zip(table.columns, table.values.T, strict=True)
        ]
        return cls(np.column_stack(found), np.column_stack([*map(is_secret, found)]))

    def take(self, rows: Indices) -> "Secrets":
        return Secrets(self.levels[rows], self.is_secret[rows])

    @property
    def codes(self) -> Floats:
        """The levels with a number for missing, so that equal rows compare as equal."""
        return np.nan_to_num(self.levels, nan=np.nanmin(self.levels, initial=0) - 1)

    def given_away(self, rows: Indices) -> Indices:
        """The columns in which a group of these rows would have a secret, and no other value."""
        return np.flatnonzero(self._gives_away(rows, np.zeros(1, np.intp)))

    def count_given_away(self, rows: Indices, sets: Indices) -> Indices:
        """How many columns each of many sets gives away, where `rows[i]` is in set `sets[i]`."""
        order = np.argsort(sets, stable=True)
        rows, starts = rows[order], np.flatnonzero(np.diff(sets[order], prepend=-1))
        return np.asarray(self._gives_away(rows, starts).sum(axis=1))

    def _gives_away(self, rows: Indices, starts: Indices) -> NDArray[np.bool_]:
        held = self.levels[rows]
        has_one_value = np.fmin.reduceat(held, starts) == np.fmax.reduceat(held, starts)
        return np.asarray(has_one_value & np.logical_or.reduceat(self.is_secret[rows], starts))

    def choose(self, rows: Indices, size: int) -> Indices | None:
        """The places of `size` of these rows that give nothing away, as early as can be, or None.

        The first row is among them. They are more than `size` only if many secrets need that.

        >>> ill = np.array([[1.0], [1], [1], [1], [0], [0]])
        >>> Secrets(ill, np.ones((6, 1), bool)).choose(np.arange(6), 3).tolist()
        [0, 1, 4]
        """
        needed, chosen = np.arange(len(rows)) == 0, np.arange(size)
        while (columns := self.given_away(rows[chosen])).size:
            x = self.levels[rows, columns[0]]
            with_value = chosen[~np.isnan(x[chosen])][0]
            differs = np.abs(x - x[with_value]) > 0
            if not differs.any():
                return None
            needed[[with_value, differs.argmax()]] = True
            chosen = np.sort(np.argsort(~needed, stable=True)[: max(size, needed.sum())])
        return chosen


def diverse_mdav_steps(space: RowSpace, k: int, secrets: Secrets) -> Iterator[Indices]:
    """MDAV's groups as they form, each from the nearest rows that give no secret away."""
    return steps_of(_DiverseLeft(space, k, secrets))


class _DiverseLeft(MixedLeft):
    """The rows that have no group yet, with their secrets."""

    def __init__(self, space: RowSpace, k: int, secrets: Secrets) -> None:
        self.secrets, count = secrets, secrets.levels.shape[1]
        centre = np.where(space.scales == Scale.NUMERIC, np.median(space.X, axis=0), 0)
        # Of many equal rows only the first few are looked at. As columns that weigh nothing, the
        # secrets keep rows apart that differ only there.
        super().__init__(
            np.column_stack([space.X - centre, secrets.codes]),
            k,
            np.append(space.scales, np.full(count, Scale.NUMERIC)),
            np.append(space.unit, np.full(count, np.inf)),
        )

    def take_nearest(self, point: Floats) -> Indices:
        slots = self.nearest(point, min(self.k + REACH, self.size), in_order=True)
        chosen = self.secrets.choose(self.rows[slots], self.k)
        if chosen is None or self.count - len(chosen) < self.k:
            return self.take(slots[: self.k])
        return self.take(slots[chosen])


def diverse_mondrian_groups(space: RowSpace, k: int, secrets: Secrets) -> Indices:
    """Mondrian's groups, where a part is cut only if neither side then gives a secret away."""
    span = extents(np.sort(space.X, axis=0), space.scales)
    unit = np.where(span > 0, span, np.inf)
    groups, formed = np.empty(len(space.X), np.intp), 0
    waiting = [np.arange(len(space.X))]
    while waiting:
        rows, sides = waiting.pop(), []
        if len(rows) >= 2 * k:
            j, lower = cut(space.X[rows], k, space.scales, unit)
            rising = rows[np.lexsort((rows, space.X[rows, j]))]
            sides = _sides(rising, lower, k, secrets)
            sides = sides or _sides(rising[::-1], len(rows) - lower, k, secrets)[::-1]
        waiting += sides[::-1]
        if not sides:
            groups[rows], formed = formed, formed + 1
    return groups


def _sides(rows: Indices, size: int, k: int, secrets: Secrets) -> list[Indices]:
    """About the first `size` rows and the rest, or nothing if the rest cannot be a group.

    The first side takes from the other the earliest rows with the values that it lacks.
    """
    chosen = secrets.choose(rows, size)
    if chosen is None:
        return []
    rest = np.delete(rows, chosen)
    return [rows[chosen], rest] if len(rest) >= k and not secrets.given_away(rest).size else []
