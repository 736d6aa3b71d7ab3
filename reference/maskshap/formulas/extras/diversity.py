"""What a class gives away of a sensitive column: l-diversity and t-closeness.

`classes` has a number for each row, shared by the rows that an attacker cannot tell apart.
"""

import numpy as np

from maskshap.formulas.arrays import Vector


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
    """For each row, the different values in its class. A class of gaps alone has one."""
    given = ~np.isnan(values)
    return [max(1, len(set(values[given & (classes == own)]))) for own in classes]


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
