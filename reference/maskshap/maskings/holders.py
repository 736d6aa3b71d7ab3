"""How many people hold each value of a column. A person with several rows counts once."""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices

CROWD = 5  # a value that so many people hold points at none of them


def holders(x: Floats, people: Indices) -> tuple[Floats, Indices]:
    """The column's values in rising order, and how many people hold each.

    >>> holders(np.array([7, 7, 7, 9, np.nan]), people=np.array([0, 0, 1, 1, 2]))
    (array([7., 9.]), array([2, 1]))
    """
    known = ~np.isnan(x)
    values, places = np.unique(x[known], return_inverse=True)
    pairs = np.unique(people[known] * len(values) + places)
    return values, np.bincount(pairs % max(len(values), 1), minlength=len(values))


def nearest_of(values: Floats, x: Floats) -> Floats:
    """Each of x replaced by the nearest of these rising values, or by the lower of two."""
    nearest = values[np.searchsorted((values[:-1] + values[1:]) / 2, x)]
    return np.where(np.isnan(x), np.nan, nearest)
