"""What a class gives away of a sensitive column: l-diversity and t-closeness.

`classes` has a number for each row, shared by the rows that an attacker cannot tell apart.
"""

import numpy as np
from numpy.typing import NDArray

from maskshap.formulas.arrays import Vector
from maskshap.formulas.extras.attackers import quantiles

COMMON = 0.9  # a value that this share of the table has is no secret
FEW = 10  # a number with no more values than this counts by its value, as a label does


def diversity(classes: Vector, values: Vector) -> int:
    """The fewest different values in any class: the table's l. NaN is no value.

    >>> diversity(np.array([0, 0, 1, 1]), np.array([7.0, 8.0, 7.0, 7.0]))
    1
    """
    return int(min(diversities(classes, values)))


def homogeneous(classes: Vector, values: Vector) -> int:
    """How many rows are in a class with one value. To find such a class is to learn it.

    >>> homogeneous(np.array([0, 0, 1, 1]), np.array([7.0, 8.0, 7.0, 7.0]))
    2
    """
    return diversities(classes, values).count(1)


def diversities(classes: Vector, values: Vector) -> list[int]:
    """For each row, the different values in its class. A class with none counts as one."""
    given = ~np.isnan(values)
    return [max(1, len(set(values[given & (classes == own)]))) for own in classes]


def levels(values: Vector, *, numeric: bool) -> Vector:
    """What counts as one value of a secret: a label, or the quartile of a number.

    NaN stays, unless the column has only one value. Then it says "yes" or nothing, and nothing is
    its other value.

    >>> levels(np.arange(12.0), numeric=True).tolist()
    [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0]
    >>> levels(np.array([250, 401, np.nan]), numeric=True).tolist()
    [250.0, 401.0, nan]
    >>> levels(np.array([7, 7, np.nan]), numeric=False).tolist()
    [1.0, 1.0, 0.0]
    """
    known = ~np.isnan(values)
    if numeric and len(np.unique(values[known])) > FEW:
        values = np.where(known, np.floor(4 * quantiles(values, values[known])), np.nan)
    return known.astype(float) if len(np.unique(values[known])) == 1 else values


def is_secret(values: Vector) -> NDArray[np.bool_]:
    """Which rows have a value that fewer than nine in ten of all the rows have.

    >>> is_secret(np.array([0.0] * 18 + [1, np.nan]))[-3:].tolist()
    [False, True, False]
    >>> is_secret(np.array([0.0] * 17 + [1, np.nan, np.nan]))[0].item()
    True
    """
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(~np.isnan(values) & (counts[places] < COMMON * len(values) - 1e-9))


def revealed(classes: Vector, values: Vector) -> int:
    """How many rows have a secret, in a class with no other value. Pass the secret's `levels`.

    >>> revealed(np.array([0, 0, 1, 1]), np.array([7.0, 8.0, 7.0, 7.0]))
    2
    """
    return int((is_secret(values) & (np.array(diversities(classes, values)) == 1)).sum())


def closeness(classes: Vector, values: Vector, *, ordered: bool) -> float:
    """The largest distance between the values of a class, p, and of the table, q: its t.

        labels:   ½ Σ |p_i − q_i|
        ordered:  Σ |Σ_{j ≤ i} (p_j − q_j)| / (m − 1),  over the m values in order

    NaN is a value of its own, below the others.

    >>> closeness(np.array([0, 0, 1, 1]), np.array([7.0, 8.0, 7.0, 7.0]), ordered=False)
    0.25
    """
    values = np.where(np.isnan(values), -np.inf, values)
    is_value = values[:, None] == np.unique(values)
    q, m = is_value.mean(axis=0), is_value.shape[1]
    distances = []
    for own in set(classes):
        p = is_value[classes == own].mean(axis=0)
        if ordered:
            distances.append(np.abs(np.cumsum(p - q)).sum() / max(m - 1, 1))
        else:
            distances.append(np.abs(p - q).sum() / 2)
    return float(max(distances))
