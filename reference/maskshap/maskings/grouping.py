"""Microaggregation: similar rows form groups, and each row becomes its group's centre."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.fast import mdav as fast_mdav
from maskshap.fast.blocks import blocks
from maskshap.fast.classes import Indices, aggregate, classes
from maskshap.fast.mixed import centres
from maskshap.fast.mixed_mdav import mixed_mdav_steps
from maskshap.fast.mondrian import mondrian_groups
from maskshap.fast.neighbours import nearest_rows
from maskshap.formulas import mdav as literal_mdav
from maskshap.formulas.extras.label_points import points
from maskshap.formulas.extras.mixed import distances
from maskshap.formulas.extras.mixed_mondrian import mixed_mondrian_groups
from maskshap.formulas.extras.refined_mdav import NEIGHBOURS, refinements
from maskshap.formulas.zscores import z_units
from maskshap.maskings.direct import mask_frame
from maskshap.maskings.diverse import Secrets, diverse_mdav_steps, diverse_mondrian_groups
from maskshap.maskings.forming import Method, group_size, microaggregate
from maskshap.maskings.space import RowSpace
from maskshap.maskings.traits import GROUP_SIZE, MIXED, Masking, Options
from maskshap.table.every_column import is_matrix
from maskshap.table.progress import tracked


@dataclass(frozen=True)
class Group:
    """An MDAV group, as `trace=` receives it. Rows count from 0, whatever a DataFrame's index.

    `rows` starts with the row that the group formed around, and goes on by distance from it.
    The last group of a table or block takes the rest, and has no such row.
    """

    number: int
    rows: tuple[int, ...]
    around: int | None
    centroid: tuple[float, ...]

    def __str__(self) -> str:
        origin = "the rest" if self.around is None else f"around row {self.around}"
        rows = ", ".join(map(str, self.rows))
        centroid = ", ".join(f"{value:g}" for value in self.centroid)
        return f"group {self.number}, {origin}: rows {rows} become ({centroid})"


def mdav(
    X: Any,
    k: int,
    *,
    standardize: bool = True,
    block_size: int | None = None,
    progress: bool = False,
    trace: Callable[[Group], object] | None = None,
) -> Any:
    """Replace each row by the mean of its MDAV group of k to 2k − 1 similar rows.

    A frame may also hold dates, categories and missing values. A group takes its commonest label,
    or the median of labels that have an order. `standardize` and `trace` need numbers alone.

    - `standardize`: measure distances on z-scores; if false, in the table's own units.
    - `block_size`: first cut the table into blocks of at most this many similar rows. Time then
      grows with the rows and not with their square, and a little more information is lost.
    - `progress`: show a bar on stderr if the work takes more than two seconds.
    - `trace`: a function that is called with each `Group` as it forms.

    >>> mdav([[0], [1], [2], [3], [100], [101], [102]], 3, trace=print).ravel().tolist()
    group 0, around row 6: rows 6, 5, 4 become (101)
    group 1, the rest: rows 0, 1, 2, 3 become (1.5)
    [1.5, 1.5, 1.5, 1.5, 101.0, 101.0, 101.0]
    """
    if not is_matrix(X):
        if trace is not None or not standardize:
            raise InputError(
                "trace and standardize=False are for tables of numbers alone, with none missing.",
                "Leave them out, or pass only the columns of numbers.",
            )
        return mask_frame(X, MDAV, group_size(k, len(X)), block_size=block_size, progress=progress)
    values = checks.table(X)
    if trace is not None and not callable(trace):
        raise InputError(f"trace = {trace!r} cannot be called. Pass a function, such as print.")
    unit = z_units(values) if standardize else np.ones(values.shape[1])
    space, options = RowSpace.of_numbers(values, unit), Options(None, block_size, progress)
    groups = _mdav_groups(space, group_size(k, len(values)), None, options, trace)
    return checks.like(X, aggregate(values, groups))


def mondrian(X: Any, k: int) -> Any:
    """Replace each row by the mean of its Mondrian group of k to 2k − 1 rows.

    A frame may hold dates and categories, as for `mdav`.

    >>> mondrian([[0], [2], [7], [8], [9]], 2).ravel().tolist()
    [1.0, 1.0, 8.0, 8.0, 8.0]
    """
    if not is_matrix(X):
        return mask_frame(X, MONDRIAN, group_size(k, len(X)))
    values = checks.table(X)
    return checks.like(X, aggregate(values, mondrian_groups(values, group_size(k, len(values)))))


def refined_mdav(X: Any, k: int, *, progress: bool = False) -> Any:
    """MDAV, then swaps and moves between nearby groups. It never loses more than MDAV does.

    Groups keep k to 2k − 1 rows, and the same table always gives the same result. A frame may
    hold dates and categories, as for `mdav`.

    >>> X = [[0], [1], [2], [10], [11]]
    >>> refined_mdav(X, 2).ravel().tolist()
    [1.0, 1.0, 1.0, 10.5, 10.5]
    """
    if not is_matrix(X):
        return mask_frame(X, REFINED_MDAV, group_size(k, len(X)), progress=progress)
    values = checks.table(X)
    space = RowSpace.of_numbers(values, z_units(values))
    groups = _refined_groups(space, group_size(k, len(values)), None, Options(progress=progress))
    return checks.like(X, aggregate(values, groups))


def _mdav_groups(
    space: RowSpace,
    k: int,
    secrets: Secrets | None,
    options: Options,
    trace: Callable[[Group], object] | None = None,
) -> Indices:
    X, unit = space.X, space.unit

    def steps(block: Indices) -> Iterable[Indices]:
        if secrets is not None:
            return diverse_mdav_steps(replace(space, X=X[block]), k, secrets.take(block))
        if not space.is_numeric:
            return mixed_mdav_steps(X[block], k, space.scales, unit)
        if trace is not None:  # only the formula lists a group's rows by distance
            return literal_mdav.mdav_steps(X[block], k, unit)
        return fast_mdav.mdav_steps(X[block], k, unit)

    formed = (
        (block[members], step == len(block) // k)
        for block in _blocks(space, k, options.block_size)
        for step, members in enumerate(steps(block), start=1)
    )
    counted = tracked(formed, "MDAV", " groups", len(X) // k, shown=options.progress)
    groups = np.empty(len(X), np.intp)
    for number, (rows, is_rest) in enumerate(counted):
        groups[rows] = number
        if trace is not None:
            around = None if is_rest else int(rows[0])
            centroid = aggregate(X[np.sort(rows)], np.zeros_like(rows))[0]
            trace(Group(number, tuple(rows.tolist()), around, tuple(centroid.tolist())))
    return groups


def _blocks(space: RowSpace, k: int, block_size: int | None) -> Iterable[Indices]:
    """Labels lie on no axis, so with categories the blocks are Mondrian's groups."""
    if block_size is None:
        return [np.arange(len(space.X))]
    size = checks.whole(block_size, "block_size", least=2 * k)
    if space.is_numeric:
        return blocks(space.X, k, space.unit, size)
    block = mixed_mondrian_groups(space.X, (size + 1) // 2, space.scales)
    return np.split(np.argsort(block, stable=True), np.bincount(block).cumsum()[:-1])


def _mondrian_groups(space: RowSpace, k: int, secrets: Secrets | None, _: Options) -> Indices:
    if secrets is not None:
        return diverse_mondrian_groups(space, k, secrets)
    if space.is_numeric:
        return mondrian_groups(space.X, k)
    return mixed_mondrian_groups(space.X, k, space.scales)


def _refined_groups(space: RowSpace, k: int, secrets: Secrets | None, options: Options) -> Indices:
    start = _mdav_groups(space, k, secrets, Options(progress=options.progress))
    Z = points(space.X, space.scales, space.unit)
    if secrets is None:
        sweeps = refinements(Z, start, k, nearest_rows(Z, NEIGHBOURS))
    else:
        # Swaps between rows with the same secrets keep every group diverse, but a move might not.
        # A row moves only out of a group of more than k, and none has more than all the rows.
        sweeps = refinements(Z, start, len(Z), _nearest_alike(Z, secrets))
    groups = start
    for refined in tracked(sweeps, "Refining", " sweeps", shown=options.progress):
        groups = refined
    if space.is_numeric:
        return groups
    # The search measures from the mean of a group's points, but a label is what is released.
    return min(start, groups, key=partial(_squared_error, space))


def _nearest_alike(Z: checks.Floats, secrets: Secrets) -> Indices:
    """For each row, the nearest ones that have its secrets. Itself stands in for any it lacks."""
    near = np.arange(len(Z)).repeat(NEIGHBOURS).reshape(len(Z), -1)
    _, kind, sizes = classes(secrets.codes)
    for rows in np.split(np.argsort(kind, stable=True), sizes.cumsum()[:-1]):
        near[rows, : len(rows)] = rows[nearest_rows(Z[rows], NEIGHBOURS)]
    return near


def _squared_error(space: RowSpace, groups: Indices) -> float:
    released = centres(space.X, groups, space.scales)[groups]
    return float(distances(space.X, released, space.scales, space.unit).sum())


def _entry(
    name: str, method: Method, defaults: tuple[int, ...], *, in_blocks: bool = False
) -> Masking:
    return Masking(
        name,
        partial(microaggregate, method),
        GROUP_SIZE,
        defaults,
        kinds=MIXED,
        takes_gaps=True,
        k_anonymous=True,
        in_blocks=in_blocks,
    )


# MDAV puts outliers with outliers, so it takes large groups to hide that one of them was there.
MDAV = _entry("mdav", _mdav_groups, (5, 20, 50), in_blocks=True)
MONDRIAN = _entry("mondrian", _mondrian_groups, (5, 10, 20))
REFINED_MDAV = _entry("refined-mdav", _refined_groups, (5, 20, 50))
