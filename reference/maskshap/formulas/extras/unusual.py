"""How far each record lies from the rest. The farthest people are the unusual ones."""

from collections.abc import Sequence

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.extras.gaps import filled
from maskshap.formulas.zscores import z_units

SHARE, FEWEST = 0.05, 20  # the unusual people are a twentieth of all, and at least 20


def remoteness(X: Table, nominal: Sequence[bool]) -> Vector:
    """Each record's squared distance from the centre. Every column adds 1 on average.

    A number adds its squared z-score. One of m labels, which a share p of the records have, adds
    (1/p − 1) / (m − 1). A missing label is a label, and a missing number lies at the mean.

    >>> remoteness(np.array([[0.0, 0], [2, 0], [0, 0], [2, 1]]), [False, True]).round(2).tolist()
    [1.33, 1.33, 1.33, 4.0]
    """
    distances = np.zeros(len(X))
    for column, is_nominal in zip(X.T, nominal, strict=True):
        if is_nominal:
            labels, label, counts = np.unique(column, return_inverse=True, return_counts=True)
            distances += (len(X) / counts[label] - 1) / max(len(labels) - 1, 1)
        else:
            x = filled(column[:, None], like=column[:, None])
            distances += ((x - x.mean()) / z_units(x))[:, 0] ** 2
    return distances
