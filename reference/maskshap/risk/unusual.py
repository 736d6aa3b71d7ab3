"""The unusual people, who are chosen from the original alone, before any attack."""

import math

import numpy as np

from maskshap.fast.classes import Indices
from maskshap.formulas.extras.unusual import FEWEST, SHARE, remoteness
from maskshap.risk.compared import Flags
from maskshap.table.coded import CodedTable


def how_many(people: int) -> int:
    """A twentieth of the people, but at least 20 if there are as many.

    >>> how_many(12), how_many(150), how_many(1001)
    (12, 20, 51)
    """
    return min(people, max(FEWEST, math.ceil(SHARE * people)))


def numbered(table: CodedTable) -> Indices:
    """Each row's person, numbered from 0 with no number left out."""
    return np.unique(table.people, return_inverse=True)[1]


def unusual_rows(table: CodedTable, count: int) -> Flags:
    """The rows of the `count` people who have the rows farthest from the rest."""
    people = numbered(table)
    distances = remoteness(table.values, [column.is_nominal for column in table.columns])
    farthest = np.zeros(people.max() + 1)
    np.maximum.at(farthest, people, distances)
    return np.isin(people, np.argsort(-farthest, kind="stable")[:count])
