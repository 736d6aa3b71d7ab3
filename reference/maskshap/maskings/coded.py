"""Running a masking on a coded table, which may have gaps and columns that do not vary."""

from dataclasses import replace

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.extras.gaps import known_means
from maskshap.formulas.extras.mixed import Scale, Scales, centre
from maskshap.maskings.traits import Masking, Options
from maskshap.table.column import Column, Role
from maskshap.table.scales import scales_of


def run_coded(masking: Masking, X: Floats, value: float, options: Options) -> Floats:
    """X masked. A column with one value in every row, or with none in any, tells nobody apart."""
    gaps, columns = np.isnan(X), options.columns
    varies = np.array([_may_vary(column) for column in columns])
    active = (varies | gaps.any(axis=0)) & ~gaps.all(axis=0)
    masked = X.copy()
    if not active.any():
        return masked
    options = replace(options, columns=tuple(columns[j] for j in np.flatnonzero(active)))
    values = np.ascontiguousarray(X[:, active])
    if masking.takes_gaps:
        masked[:, active] = masking.run(values, value, options)
    else:
        whole = without_gaps(values, scales_of(options.columns))
        masked[:, active] = masking.run(whole, value, options)
        masked[gaps] = np.nan
    return masked


def _may_vary(column: Column) -> bool:
    """A label that nobody holds counts too: randomised response must be able to give it."""
    return column.varies or len(column.labels) > 1 or column.role == Role.TARGET


def without_gaps(X: Floats, scales: Scales) -> Floats:
    """X with each gap set to the centre of its column's known cells, or to 0 if there are none."""
    gaps, centres = np.isnan(X), np.nan_to_num(known_means(X))
    for j in np.flatnonzero((scales != Scale.NUMERIC) & gaps.any(axis=0) & ~gaps.all(axis=0)):
        centres[j] = centre(X[~gaps[:, j], j, None], scales[[j]])[0]
    return np.where(gaps, centres, X)
