"""Record linkage: an attacker who knows a record looks for it in the masked table."""

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.zscores import z_units


def linked_share(X: Table, masked: Table, unit: Vector) -> float:
    """The share of records whose nearest masked row is their own; 1/t where t rows tie.

        guess(x) = argmin over x′ of d(x′, x)     (2022, section 2.1, which prints argmax)

    Column j is measured in `unit[j]`. In groups of two, a guess is right half the time:

    >>> X = np.array([[0.0], [2.0], [4.0], [6.0]])
    >>> linked_share(X, np.array([[1.0], [1.0], [5.0], [5.0]]), np.ones(1))
    0.5
    """
    chances = []
    for i, x in enumerate(X):
        d = (((masked - x) / unit) ** 2).sum(axis=1)
        nearest = d == d.min()
        chances.append(nearest[i] / nearest.sum())
    return float(np.mean(chances))


def linkage(X: Table, masked: Table) -> float:
    """The better of two attackers: one measures in the table's units, and one in z-scores."""
    return max(linked_share(X, masked, np.ones(X.shape[1])), linked_share(X, masked, z_units(X)))
