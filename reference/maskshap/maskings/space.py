"""Rows to be grouped, with what it takes to measure between them."""

from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.mixed import Scales


@dataclass(frozen=True)
class Space:
    X: Floats  # coded, with no gap
    scales: Scales
    unit: Floats

    @property
    def is_numeric(self) -> bool:
        return not self.scales.any()

    def part(self, rows: Indices, always: int) -> "Space":
        """These rows in the same units: the first `always` columns, and the others that vary."""
        X = self.X.take(rows, axis=0)
        kept = (np.arange(X.shape[1]) < always) | (np.ptp(X, axis=0) > 0)
        return Space(X.compress(kept, axis=1), self.scales[kept], self.unit[kept])
