"""Rows as points, with what it takes to measure the distance between them."""

from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.gaps import known_means
from maskshap.formulas.extras.mixed import Scale, Scales, centre, units

GAP_UNIT = 0.5  # a gap is as far from a value as two values that are 2 standard deviations apart


@dataclass(frozen=True)
class RowSpace:
    X: Floats  # coded, with no gap
    scales: Scales
    unit: Floats

    @classmethod
    def of(cls, X: Floats, scales: Scales) -> "RowSpace":
        """The table with its gaps filled and, for each column that has any, one that marks them."""
        gaps, whole = np.isnan(X), without_gaps(X, scales)
        unit = units(whole, scales)
        gapped = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0))
        # A filled gap adds nothing to the squares that the unit is the mean of.
        unit[gapped] /= np.sqrt(1 - gaps[:, gapped].mean(axis=0))
        return cls(
            np.column_stack([whole, gaps[:, gapped]]),
            np.append(scales, np.full(len(gapped), Scale.NOMINAL)),
            np.append(unit, np.full(len(gapped), GAP_UNIT)),
        )

    @classmethod
    def of_numbers(cls, X: Floats, unit: Floats) -> "RowSpace":
        return cls(X, np.full(len(unit), Scale.NUMERIC), unit)

    @property
    def is_numeric(self) -> bool:
        return not self.scales.any()

    def part(self, rows: Indices, always: int) -> "RowSpace":
        """These rows in the same units: the first `always` columns, and the others that vary."""
        X = self.X.take(rows, axis=0)
        kept = (np.arange(X.shape[1]) < always) | (np.ptp(X, axis=0) > 0)
        return RowSpace(X.compress(kept, axis=1), self.scales[kept], self.unit[kept])


def without_gaps(X: Floats, scales: Scales) -> Floats:
    """X with each gap set to the centre of its column's known cells, or to 0 if there are none."""
    gaps, centres = np.isnan(X), np.nan_to_num(known_means(X))
    for j in np.flatnonzero((scales != Scale.NUMERIC) & gaps.any(axis=0) & ~gaps.all(axis=0)):
        centres[j] = centre(X[~gaps[:, j], j, None], scales[[j]])[0]
    return np.where(gaps, centres, X)
