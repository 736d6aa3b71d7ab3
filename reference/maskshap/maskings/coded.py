"""What the formulas need to know of a coded table: its columns' scales, and what fills a gap."""

from collections.abc import Sequence

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.extras.gaps import known_means
from maskshap.formulas.extras.mixed import Scale, Scales, centre
from maskshap.kinds import Column, Kind


def scales_of(columns: Sequence[Column]) -> Scales:
    def scale(column: Column) -> Scale:
        if column.is_nominal:
            return Scale.NOMINAL
        return Scale.ORDINAL if column.kind == Kind.CATEGORY else Scale.NUMERIC

    return np.array([scale(column) for column in columns], np.intp)


def stand_ins(X: Floats, scales: Scales) -> Floats:
    """Each column's centre over its known cells, or 0 if it has none."""
    centres = np.nan_to_num(known_means(X))
    for j in np.flatnonzero(scales != Scale.NUMERIC):
        known = X[~np.isnan(X[:, j]), j]
        if known.size:
            centres[j] = centre(known[:, None], scales[[j]])[0]
    return centres
