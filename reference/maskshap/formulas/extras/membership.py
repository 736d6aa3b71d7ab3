"""Membership: whether a release shows who was in the table."""

import numpy as np

from maskshap.formulas.arrays import Table


def membership(members: Table, outsiders: Table, rows: Table) -> float:
    """2·AUC − 1, for an attacker who suspects whoever is near a released row.

    The AUC is the chance that a member is nearer to the release than an outsider, where a tie
    counts half. Here the member is nearer in three of the four pairs:

    >>> membership(np.array([[0.0], [2.0]]), np.array([[1.0], [3.0]]), np.array([[0.0]]))
    0.5
    """
    inside = [((rows - x) ** 2).sum(axis=1).min() for x in members]
    outside = [((rows - x) ** 2).sum(axis=1).min() for x in outsiders]
    return float(np.mean([np.sign(far - near) for near in inside for far in outside]))
