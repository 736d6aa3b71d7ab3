"""Each row's nearest rows: screen them all, and measure only a few."""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import screen
from maskshap.fast.classes import Indices, classes
from maskshap.fast.slices import slices

CHUNK = 16  # rows in one product


def nearest_rows(Z: Floats, m: int) -> Indices:
    """For each row, the m nearest, its own copy included. Ties go to the lower row number."""
    m, unit = min(m, len(Z)), np.ones(Z.shape[1])
    first, kind, _ = classes(Z)  # equal rows have the same neighbours
    centred = Z - np.median(Z, axis=0)
    columns = screen.lifted(centred / screen.scale_of(centred), np.float64)
    gamma = screen.precision(Z.shape[1], np.float64)
    near = np.empty((len(first), m), np.intp)
    for chunk in slices(len(first), CHUNK):
        rows = first[chunk]
        probes = -2 * columns[:, rows].T
        probes[:, -1] = 1
        for row, rough in zip(rows, probes @ columns, strict=True):
            norm, last = columns[-1, row], screen.kth_at_most(rough, m)
            passing = np.flatnonzero(rough <= last + 2 * screen.slack(gamma, norm, last + norm))
            exact = screen.distances(Z.take(passing, axis=0), Z[row], unit)
            near[kind[row]] = passing[np.argsort(exact, kind="stable")[:m]]
    return near[kind]
