"""The maskings, for users: check the input, run a formula, and keep a DataFrame's labels."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from maskshap import checks
from maskshap.checks import Floats, InputError, Seed
from maskshap.fast import mdav as fast_mdav
from maskshap.fast.blocks import blocks
from maskshap.fast.classes import Indices, aggregate
from maskshap.fast.mondrian import mondrian_groups
from maskshap.fast.neighbours import nearest_rows
from maskshap.formulas import gaussian, laplace
from maskshap.formulas import mdav as literal_mdav
from maskshap.formulas import nmf as literal_nmf
from maskshap.formulas import pca as literal_pca
from maskshap.formulas import restore_covariance as literal_restore
from maskshap.formulas import svd as literal_svd
from maskshap.formulas.refined_mdav import NEIGHBOURS, refinements
from maskshap.formulas.zscores import z_units

# Restoring stretches a direction by the inverse of what is left of it, rounding errors included.
LEAST_SPREAD = 1e-6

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
    [groups] = deque(_bar(sweeps, "Refining", unit=" sweeps") if progress else sweeps, maxlen=1)
    return checks.like(X, aggregate(values, groups))


def restore_covariance(masked: Any, original: Any) -> Any:
    """Give `masked` the mean and covariance of `original`, by the affine map that moves it least.

    Equal rows stay equal, so k-anonymity is kept. The result discloses the original's
    covariance, and its values may leave the original's range.

    >>> restore_covariance([[0], [0], [8], [8]], [[-3], [3], [5], [11]]).round(9).ravel().tolist()
    [-1.0, -1.0, 9.0, 9.0]
    """
    after, before = checks.pair(masked, original, ("masked", "original"))
    if (np.ptp(after, axis=0) / checks.LARGEST > z_units(before)).any():
        raise InputError("masked varies far too much to be a masking of original. Check the units.")
    spread, _ = literal_restore.kept_spread(after, before)
    spanned = np.count_nonzero(spread > LEAST_SPREAD * spread.max(initial=1))
    if spanned < len(spread):
        raise InputError(
            f"The covariance cannot be restored: the masked rows span {spanned} of the original's "
            f"{len(spread)} dimensions. Mask less, with a smaller k, or drop columns that vary in "
            "only a few rows."
        )
    return checks.like(masked, literal_restore.restore_covariance(after, before))


def restored_mdav(X: Any, k: int, *, block_size: int | None = None, progress: bool = False) -> Any:
    """MDAV followed by `restore_covariance`: what the commands call `restored-mdav`."""
    return restore_covariance(mdav(X, k, block_size=block_size, progress=progress), X)


def gaussian_noise(X: Any, *, variance_ratio: float, rng: Seed = None) -> Any:
    """Add normal noise whose variance is `variance_ratio` times each column's.

    Whoever knows a seed can subtract its noise, so leave `rng` out for a real release.
    """
    values, ratio = checks.table(X), checks.amount(variance_ratio, "variance_ratio")
    return checks.like(X, gaussian.gaussian_noise(values, ratio, checks.generator(rng)))


def laplace_noise(
    X: Any,
    *,
    variance_ratio: float | None = None,
    scale: float | None = None,
    epsilon: float | None = None,
    bounds: Any = None,
    rng: Seed = None,
) -> Any:
    """Add Laplace noise, whose strength is set in exactly one of three ways.

    - `variance_ratio`: the noise's variance over each column's.
    - `scale`: b, in the table's units. The standard deviation is b·√2.
    - `epsilon` with `bounds=(low, high)`, each a number or one number a column: cells are
      clipped, and ε is split evenly over the columns. Bounds must not come from the data.

    Floating-point noise leaks through its low bits, so this is not production-grade
    differential privacy. Whoever knows a seed can subtract its noise.
    """
    values, generator = checks.table(X), checks.generator(rng)
    ways = {"variance_ratio": variance_ratio, "scale": scale, "epsilon": epsilon}
    given = [name for name, value in ways.items() if value is not None]
    if len(given) != 1:
        raise InputError(
            f"laplace_noise got {' and '.join(given) or 'no strength'}. "
            "Pass exactly one of variance_ratio, scale and epsilon."
        )
    if epsilon is not None:
        budget = checks.amount(epsilon, "epsilon", zero=False)
        low, high = _bounds(bounds, values.shape[1])
        return checks.like(X, laplace.private_noise(values, budget, low, high, generator))
    if bounds is not None:
        raise InputError(f"bounds has no effect with {given[0]}. Drop it, or pass epsilon.")
    b = (
        checks.amount(scale, "scale")
        if variance_ratio is None
        else laplace.scale_for_variance_ratio(
            values, checks.amount(variance_ratio, "variance_ratio")
        )
    )
    return checks.like(X, laplace.laplace_noise(values, b, generator))


def svd(X: Any, k: int) -> Any:
    """Rebuild the table, neither centred nor scaled, from its k largest singular values."""
    values = checks.table(X)
    return checks.like(X, literal_svd.svd(values, _rank(k, values)))


def pca(X: Any, k: int) -> Any:
    """Rebuild the table, centred but not scaled, from its first k principal components."""
    values = checks.table(X)
    return checks.like(X, literal_pca.pca(values, _rank(k, values)))


def nmf(X: Any, k: int) -> Any:
    """Rebuild the table from k non-negative parts. Columns are scaled to [0, 1] and back."""
    values = checks.table(X)
    return checks.like(X, literal_nmf.nmf(values, _rank(k, values)))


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


def _rank(k: int, values: Floats) -> int:
    k, width = checks.whole(k, "k"), values.shape[1]
    if k > width:
        raise InputError(
            f"k = {k} needs at least {k} columns, but the table has {width}. Use a smaller k."
        )
    return k


def _bounds(bounds: Any, width: int) -> tuple[Floats, Floats]:
    cure = (
        f"Pass bounds=(low, high), each a number or {width} numbers, "
        "known without looking at the data."
    )
    if bounds is None:
        raise InputError(f"epsilon needs bounds, which limit what one record can reveal. {cure}")
    try:
        low, high = (np.broadcast_to(np.asarray(side, dtype=float), width) for side in bounds)
    except (TypeError, ValueError):
        raise InputError(f"bounds = {bounds!r} does not fit {width} columns. {cure}") from None
    if width == 2 and not isinstance(bounds, tuple) and np.ndim(bounds[0]):
        raise InputError(f"bounds = {bounds!r} could be a pair for each column. {cure}")
    if not (np.isfinite([low, high]).all() and (low <= high).all()):
        raise InputError(f"bounds = {bounds!r} must be finite, with low at most high. {cure}")
    return low, high
