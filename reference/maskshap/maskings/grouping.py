"""Microaggregation: similar rows form groups, and each row gives way to its group's centre."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.fast import mdav as fast_mdav
from maskshap.fast.blocks import blocks
from maskshap.fast.classes import Indices, aggregate
from maskshap.fast.mondrian import mondrian_groups
from maskshap.fast.neighbours import nearest_rows
from maskshap.formulas import mdav as literal_mdav
from maskshap.formulas.extras import mixed
from maskshap.formulas.extras.mixed_mdav import mixed_mdav_steps
from maskshap.formulas.extras.refined_mdav import NEIGHBOURS, refinements
from maskshap.formulas.zscores import z_units
from maskshap.maskings.coded import scales_of, stand_ins
from maskshap.maskings.traits import GROUP_SIZE, MIXED, Masking, Options

_bar: Callable[..., Any] = partial(tqdm, delay=2, leave=False)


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
    values = checks.table(X)
    if trace is not None and not callable(trace):
        raise InputError(f"trace = {trace!r} cannot be called. Pass a function, such as print.")
    unit = z_units(values) if standardize else np.ones(values.shape[1])
    groups = _mdav_groups(values, _group_size(k, values), unit, block_size, progress, trace)
    return checks.like(X, aggregate(values, groups))


def mondrian(X: Any, k: int) -> Any:
    """Replace each row by the mean of its Mondrian group of k to 2k − 1 rows.

    >>> mondrian([[0], [2], [7], [8], [9]], 2).ravel().tolist()
    [1.0, 1.0, 8.0, 8.0, 8.0]
    """
    values = checks.table(X)
    return checks.like(X, aggregate(values, mondrian_groups(values, _group_size(k, values))))


def refined_mdav(X: Any, k: int, *, progress: bool = False) -> Any:
    """MDAV, then swaps and moves between nearby groups. It never loses more than MDAV does.

    Groups keep k to 2k − 1 rows, and the same table always gives the same result.

    >>> X = [[0], [1], [2], [10], [11]]
    >>> refined_mdav(X, 2).ravel().tolist()
    [1.0, 1.0, 1.0, 10.5, 10.5]
    """
    values = checks.table(X)
    k, unit = _group_size(k, values), z_units(values)
    start = _mdav_groups(values, k, unit, None, progress)
    Z = (values - np.median(values, axis=0)) / unit
    sweeps = refinements(Z, start, k, nearest_rows(Z, NEIGHBOURS))
    groups = start
    for refined in _bar(sweeps, "Refining", unit=" sweeps") if progress else sweeps:
        groups = refined
    return checks.like(X, aggregate(values, groups))


def _mdav_groups(
    values: Floats,
    k: int,
    unit: Floats,
    block_size: int | None,
    progress: bool,
    trace: Callable[[Group], object] | None = None,
) -> Indices:
    size = (
        len(values) if block_size is None else checks.whole(block_size, "block_size", least=2 * k)
    )
    # Only the formula lists a group's rows by distance, as a trace shows them.
    steps = fast_mdav.mdav_steps if trace is None else literal_mdav.mdav_steps
    formed = (
        (block[members], step == len(block) // k)
        for block in blocks(values, k, unit, size)
        for step, members in enumerate(steps(values[block], k, unit), start=1)
    )
    if progress:
        formed = _bar(formed, "MDAV", len(values) // k, unit=" groups")
    groups = np.empty(len(values), np.intp)
    for number, (rows, is_rest) in enumerate(formed):
        groups[rows] = number
        if trace is not None:
            around = None if is_rest else int(rows[0])
            centroid = aggregate(values[np.sort(rows)], np.zeros_like(rows))[0]
            trace(Group(number, tuple(rows.tolist()), around, tuple(centroid.tolist())))
    return groups


def _group_size(k: int, values: Floats) -> int:
    k = checks.whole(k, "k")
    if k > len(values):
        raise InputError(
            f"k = {k} needs at least {k} rows, but the table has {len(values)}. Use a smaller k."
        )
    return k


def _on_any(numeric: Callable[[Floats, int, Options], Any]) -> Callable[..., Any]:
    def run(X: Floats, k: int, options: Options) -> Any:
        scales, gaps = scales_of(options.columns), np.isnan(X)
        if not scales.any() and not gaps.any():
            return numeric(X, k, options)
        X = np.where(gaps, stand_ins(X, scales), X)
        groups = np.empty(len(X), np.intp)
        steps = mixed_mdav_steps(X, _group_size(k, X), scales, mixed.units(X, scales))
        for number, rows in enumerate(steps):
            groups[rows] = number
        return np.where(
            aggregate(gaps + 0.0, groups) > 0, np.nan, mixed.aggregate(X, groups, scales)
        )

    return run


_entry = partial(
    Masking,
    parameter=GROUP_SIZE,
    defaults=(3, 5, 10),
    kinds=MIXED,
    takes_gaps=True,
    k_anonymous=True,
)
MDAV = _entry(
    "mdav",
    _on_any(lambda X, k, o: mdav(X, k, block_size=o.block_size, progress=o.progress)),
    in_blocks=True,
)
MONDRIAN = _entry("mondrian", _on_any(lambda X, k, _: mondrian(X, k)))
REFINED_MDAV = _entry(
    "refined-mdav", _on_any(lambda X, k, o: refined_mdav(X, k, progress=o.progress))
)
