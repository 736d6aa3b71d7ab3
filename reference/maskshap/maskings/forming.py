"""What every masking by groups does around its own way of forming them.

Rows with the same gaps are grouped among themselves. Groups that fall short of a demand are merged.
Each row then gives way to its group's centre, with a gap wherever one of the group has a gap.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices, aggregate, classes
from maskshap.fast.mixed import centres
from maskshap.formulas.extras.mixed import Scale, units
from maskshap.maskings.coded import without_gaps
from maskshap.maskings.merging import Shortfall, merged
from maskshap.maskings.space import Space
from maskshap.maskings.traits import Options
from maskshap.table.scales import scales_of

Method = Callable[[Space, int, Options], Indices]  # each row's group, numbered from 0
GAP_UNIT = 0.5  # a gap is as far from a value as two values that are 2 standard deviations apart


def microaggregate(method: Method, X: Floats, k: int, options: Options) -> Floats:
    k, gaps = group_size(k, len(X)), np.isnan(X)
    shortfall = Shortfall(k, options.demands)
    space = _space(X, options)
    groups, formed = np.empty(len(X), np.intp), 0
    for rows in _strata(gaps, k):
        part = space.part(rows, always=X.shape[1])
        own = method(part, k, options) if len(rows) >= k else np.zeros(len(rows), np.intp)
        groups[rows] = formed + own
        formed += int(own.max()) + 1
    groups = merged(space, groups, shortfall, options.progress)
    masked = centres(space.X, groups, space.scales)[groups, : X.shape[1]]
    if gaps.any():
        masked[aggregate(gaps.astype(float), groups) > 0] = np.nan
    return masked


def group_size(k: int, rows: int) -> int:
    k = checks.whole(k, "k")
    if k > rows:
        raise InputError(
            f"k = {k} needs at least {k} rows, but the table has {rows}. Use a smaller k."
        )
    return k


def _space(X: Floats, options: Options) -> Space:
    """The table with its gaps filled and, for each column that has any, one that marks them."""
    scales = scales_of(options.columns) if options.columns else np.zeros(X.shape[1], np.intp)
    gaps, whole = np.isnan(X), without_gaps(X, scales)
    unit = units(whole, scales)
    gapped = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0))
    # A gap stands at the centre, and so adds nothing to the squares that the unit is the mean of.
    unit[gapped] /= np.sqrt(1 - gaps[:, gapped].mean(axis=0))
    return Space(
        np.column_stack([whole, gaps[:, gapped]]),
        np.append(scales, np.full(len(gapped), Scale.NOMINAL)),
        np.append(unit, np.full(len(gapped), GAP_UNIT)),
    )


def _strata(gaps: NDArray[np.bool_], k: int) -> Iterator[Indices]:
    """The rows of each pattern of gaps that k rows share, and then all the others together."""
    if not gaps.any():
        yield np.arange(len(gaps))
        return
    _, pattern, sizes = classes(gaps.astype(float))
    stratum = np.where(sizes[pattern] >= k, pattern, len(sizes))
    rows = np.argsort(stratum, stable=True)
    yield from np.split(rows, np.flatnonzero(np.diff(stratum[rows])) + 1)
