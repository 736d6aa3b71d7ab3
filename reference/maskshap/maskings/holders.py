"""How many people hold each value of a column. A person with several rows counts once."""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices

CROWD = 5  # a value that so many people hold points at none of them
FEW_VALUES = 30
SHARED = 0.8


def holders(x: Floats, people: Indices | None) -> tuple[Floats, Indices]:
    """The column's values in rising order, and how many people hold each.

    Without `people`, each row is another person.

    >>> holders(np.array([7, 7, 7, 9, np.nan]), people=np.array([0, 0, 1, 1, 2]))
    (array([7., 9.]), array([2, 1]))
    """
    known = ~np.isnan(x)
    if people is None:
        return np.unique(x[known], return_counts=True)
    values, places = np.unique(x[known], return_inverse=True)
    pairs = np.unique(people[known] * len(values) + places)
    return values, np.bincount(pairs % max(len(values), 1), minlength=len(values))


def nearest_of(values: Floats, x: Floats) -> Floats:
    """Each of x replaced by the nearest of these rising values, or by the lower of two."""
    nearest = values[np.searchsorted((values[:-1] + values[1:]) / 2, x)]
    return np.where(np.isnan(x), np.nan, nearest)


def is_mostly_shared(counts: Indices) -> bool:
    """Whether most people hold a value that five hold, leaving out those with the commonest one.

    >>> is_mostly_shared(np.array([6] * 40 + [1])), is_mostly_shared(np.array([90, 5] + [1] * 9))
    (True, False)
    """
    others = np.sort(counts)[:-1]
    return bool(2 * others[others >= CROWD].sum() > others.sum())


def has_few_values(counts: Indices, holders_each: int) -> bool:
    """Whether a column of numbers is a short list of codes or steps, given each value's count.

    It is if it has up to 30 values, and four people in five hold one that so many hold. Those
    with the commonest value are not counted: an amount that is mostly 0 is still an amount.

    >>> has_few_values(np.array([40, 9, 7, 1]), 5), has_few_values(np.array([90, 1, 1, 2]), 5)
    (True, False)
    """
    others = np.sort(counts)[:-1]
    shared = others[others >= holders_each].sum()
    return len(counts) <= FEW_VALUES and bool(shared >= SHARED * others.sum())
