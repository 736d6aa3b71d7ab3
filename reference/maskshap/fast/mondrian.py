"""Mondrian, a level at a time. The parts of a level have at most two sizes, so they stack."""

from collections import defaultdict

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices


def mondrian_groups(X: Floats, k: int) -> Indices:
    """Each row's group, numbered from the lowest half to the highest."""
    span = np.ptp(X, axis=0)
    unit = np.where(span > 0, span, np.inf)
    place = np.empty(len(X), np.intp)  # how many rows lie in groups below the row's own
    # For each size: stacks of parts, a part a line, and how many rows lie below each part.
    waiting = defaultdict(list, {len(X): [(np.arange(len(X))[None], np.zeros(1, np.intp))]})
    while waiting:
        size = max(waiting)
        parts, below = map(np.concatenate, zip(*waiting.pop(size), strict=True))
        if size < 2 * k:
            place[parts] = below[:, None]
            continue
        lower, upper = _halves(X, parts, unit)
        waiting[size // 2].append((lower, below))
        waiting[size - size // 2].append((upper, below + size // 2))
    return np.cumsum(np.bincount(place) > 0)[place] - 1


def _halves(X: Floats, parts: Indices, unit: Floats) -> tuple[Indices, Indices]:
    """Each part cut at the median of its widest column. Row numbers stay in rising order."""
    count, half = len(parts), parts.shape[1] // 2
    widest = (np.ptp(X.take(parts.T, axis=0), axis=0) / unit).argmax(axis=1)
    values = X.take(parts * X.shape[1] + widest[:, None])
    median = np.partition(values, half - 1)[:, half - 1, None]
    lower = values <= median
    if np.count_nonzero(lower) > count * half:  # of the rows at the median, the last go up
        tied = values == median
        room = half - (values < median).sum(axis=1, keepdims=True)
        lower &= ~tied | (tied.cumsum(axis=1) <= room)
    lower = lower.ravel()
    return parts.compress(lower).reshape(count, -1), parts.compress(~lower).reshape(count, -1)
