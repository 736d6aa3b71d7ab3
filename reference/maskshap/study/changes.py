"""Each column before and after masking, in figures that no single record can be read from."""

from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind

BARS = 12
FEWEST_HOLDERS = 10  # of a value that is named
USUAL = 0.25  # of the rows; a quantity's value that so many hold is worth naming


@dataclass(frozen=True)
class Profile:
    bars: list[float]  # the shares of the commonest labels, or of equally wide ranges
    mean: float  # NaN for a category, as is the deviation; a date's are in days
    deviation: float
    usual: float  # the share of the original's commonest value
    gaps: float  # the share of missing cells


@dataclass(frozen=True)
class ColumnChange:
    column: Column
    usual: str | None  # the original's commonest value, if enough rows hold it
    before: Profile
    after: Profile
    distance: float  # from 0, for the same distribution, to 1


def changes(before: CodedTable, after: CodedTable) -> list[ColumnChange]:
    """A change for each column of `before`, the largest first."""
    found = [
        _change(column, old, after.values_of(column.name))
        for column, old in zip(before.columns, before.values.T, strict=True)
        if not np.isnan(old).all()
    ]
    return sorted(found, key=lambda change: -change.distance)


def distance(old: Floats, new: Floats, *, nominal: bool) -> float:
    """The most by which the share of rows differs, in any set of labels or below any value.

    That is the total variation, or Kolmogorov's distance. A missing value counts as largest.

    >>> distance(np.array([0, 0, 0, 9]), np.array([0, 0, 3, 3]), nominal=False)
    0.25
    """
    values, places = np.unique(np.concatenate([old, new]), return_inverse=True)
    sides = np.split(places, [len(old)])
    first, second = (np.bincount(side, minlength=len(values)) / len(side) for side in sides)
    moved = first - second
    return float(np.abs(moved).sum() / 2 if nominal else np.abs(moved.cumsum()).max())


def _change(column: Column, old: Floats, new: Floats) -> ColumnChange:
    values, counts = np.unique(old[~np.isnan(old)], return_counts=True)
    commonest = values[np.argsort(-counts, kind="stable")]
    is_category = column.kind == Kind.CATEGORY

    def profile(x: Floats) -> Profile:
        known = x[~np.isnan(x)]
        if is_category:
            bars = np.array([np.count_nonzero(x == label) for label in commonest[:BARS]])
        else:  # the end bars take the outliers, whose values must not show
            low, high = np.nanquantile(old, [0.01, 0.99])
            edges = np.linspace(low, high, BARS + 1)[1:-1]
            bars = np.bincount(np.searchsorted(edges, known), minlength=BARS)
        has_moments = known.size > 0 and not is_category
        mean, deviation = (known.mean(), known.std()) if has_moments else (np.nan, np.nan)
        usual, gaps = np.mean(x == commonest[0]), np.isnan(x).mean()
        return Profile((bars / len(x)).tolist(), mean, deviation, usual, gaps)

    usual = None
    if counts.max() >= FEWEST_HOLDERS and is_category:
        usual = str(column.labels[int(commonest[0])])
    elif counts.max() >= max(FEWEST_HOLDERS, USUAL * len(old)) and column.is_quantity:
        usual = f"{commonest[0]:g}"
    moved = distance(old, new, nominal=column.is_nominal)
    return ColumnChange(column, usual, profile(old), profile(new), moved)
