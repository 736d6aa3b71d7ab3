"""Membership: whether a release shows who was in the table."""

import numpy as np

from maskshap.formulas.arrays import Table
from maskshap.formulas.zscores import z_units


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


def shadow_scores(inside: Table, outside: Table) -> tuple[Table, Table]:
    """The scores of an attacker who knows the method, for each person as member and as outsider.

    The people are cut into two halves several times, and each half is masked. For cut c and
    person i, `inside[c, i]` is a clue from the file that holds them, and `outside[c, i]` from the
    one that does not. The attacker takes each cut for the real one in turn. From the other cuts,
    the *shadows*, they learn how far being a member moves each person's clue.

        score = effect · (clue − mean) / sd

    Up to a factor, that is the log of the ratio of two normal likelihoods. Being a member raises
    the first person's clue and lowers the second's, and the scores show both as members:

    >>> inside, outside = np.array([[3.0, 0], [3, 0]]), np.array([[1.0, 8], [1, 8]])
    >>> members, outsiders = shadow_scores(inside, outside)
    >>> bool(members.min() > outsiders.max())
    True
    """
    # The mean and the sd do not depend on which of a cut's two files holds the person.
    both = np.vstack([inside, outside])
    mean, sd = both.mean(axis=0), z_units(both)
    inside, outside = (inside - mean) / sd, (outside - mean) / sd
    moves = inside - outside
    effect = (moves.sum(axis=0) - moves) / (len(moves) - 1)  # in the other cuts
    # A few shadows measure one person's effect badly, so it is averaged with everybody's.
    effect = (effect + effect.mean(axis=1, keepdims=True)) / 2
    return effect * inside, effect * outside
