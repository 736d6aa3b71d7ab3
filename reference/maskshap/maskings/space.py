"""Rows as points, with what it takes to measure the distance between them."""

from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.gaps import known_means
from maskshap.formulas.extras.mixed import Scale, Scales, centre, units

MISSING_UNIT = 0.5  # so a missing value lies 2 standard deviations from any other


@dataclass(frozen=True)
class RowSpace:
    X: Floats  # coded, with no missing value
    scales: Scales
    unit: Floats

    @classmethod
    def of(cls, X: Floats, scales: Scales) -> "RowSpace":
        """The table with its missing values filled in, and further columns that mark them."""
        missing, whole = np.isnan(X), filled_in(X, scales)
        unit = units(whole, scales)
        partial = np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0))
        # A filled cell adds nothing to the squares that the unit is the mean of.
        unit[partial] /= np.sqrt(1 - missing[:, partial].mean(axis=0))
        return cls(
            np.column_stack([whole, missing[:, partial]]),
            np.append(scales, np.full(len(partial), Scale.NOMINAL)),
            np.append(unit, np.full(len(partial), MISSING_UNIT)),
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


def filled_in(X: Floats, scales: Scales) -> Floats:
    """X with each missing value set to its column's centre, or to 0 if the column is empty."""
    missing, centres = np.isnan(X), np.nan_to_num(known_means(X))
    for j in np.flatnonzero((scales != Scale.NUMERIC) & missing.any(axis=0) & ~missing.all(axis=0)):
        centres[j] = centre(X[~missing[:, j], j, None], scales[[j]])[0]
    return np.where(missing, centres, X)
