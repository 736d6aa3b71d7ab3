"""Columns that a category settles, as a postcode settles the town, follow its released label.

A group takes each column's centre by itself, and so could get one town's postcode and another's
name.
"""

from collections.abc import Sequence

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.maskings.plausible import is_rule
from maskshap.table.column import Column, Kind

FIRST_LOOK = 1000  # rows, in which nearly every pair of columns already breaks the rule


def made_to_agree(
    masked: Floats, X: Floats, columns: Sequence[Column], people: Indices, k: int
) -> Floats:
    """The masked table, where each label that k people hold has the values that it settles in X.

    A group of those k people would release the same values. Equal rows stay equal, and gaps stay.
    """
    agreed = masked.copy()
    steps = np.abs(np.diff(X[:FIRST_LOOK], axis=0))
    breaks = (steps == 0).T.astype(float) @ (steps > 0)  # [i, j]: column j changes, and i does not
    np.fill_diagonal(breaks, 1)
    categories = [i for i, column in enumerate(columns) if column.kind == Kind.CATEGORY]
    # The finest goes first: the postcode sets the town, and then the town sets the country.
    for i in sorted(categories, key=lambda i: -columns[i].distinct):
        for j in np.flatnonzero(breaks[i] == 0).tolist():
            both = ~np.isnan(X[:, [i, j]]).any(axis=1)
            labels = X[both, i].astype(np.intp)
            settled = _settled(labels, X[both, j], people[both], k, len(columns[i].labels))
            rows = np.flatnonzero(~np.isnan(agreed[:, [i, j]]).any(axis=1))
            values = settled[agreed[rows, i].astype(np.intp)]
            agreed[rows, j] = np.where(np.isnan(values), agreed[rows, j], values)
    return agreed


def _settled(labels: Indices, x: Floats, people: Indices, k: int, m: int) -> Floats:
    """For each of m labels, the value that it settles. NaN if there is none, or it is too rare."""
    settled = np.full(m, np.nan)
    settled[labels] = x
    _, firsts = np.unique(labels, return_index=True)  # a label's first row can break no rule
    if (settled[labels] != x).any() or not is_rule(np.delete(x, firsts)):
        return np.full(m, np.nan)
    holders = np.bincount(np.unique(people * m + labels) % m, minlength=m)
    return np.where(holders >= k, settled, np.nan)
