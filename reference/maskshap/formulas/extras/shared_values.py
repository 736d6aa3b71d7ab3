"""A column with no value of one person's own: step 1 of distillation. Not from the papers.

A missing value is NaN.
"""

import numpy as np

from maskshap.formulas.arrays import Groups, Vector


def neighbour_means(x: Vector, k: int, people: Groups | None = None) -> Vector:
    """Each value replaced by the mean of its run of sorted values. A run holds k people.

    Without `people`, each row is another person. Missing values stay missing. Fewer than k people
    make no run, and their values go missing too.

    >>> neighbour_means(np.array([9, 1, np.nan, 3, 5, 7]), 2).tolist()
    [7.0, 2.0, nan, 2.0, 7.0, 7.0]
    >>> neighbour_means(np.array([1.0, 1, 4, 6, 8]), 2, people=np.array([0, 0, 1, 2, 3])).tolist()
    [2.0, 2.0, 2.0, 7.0, 7.0]
    >>> neighbour_means(np.array([9, np.nan]), 2).tolist()
    [nan, nan]
    """
    means = np.full(len(x), np.nan)
    rows = np.argsort(x, stable=True)[: np.count_nonzero(~np.isnan(x))]  # NaN sorts last
    ends = np.arange(k, len(rows) + 1, k) if people is None else run_ends(people[rows], k)
    if len(ends):
        starts = np.append(0, ends[:-1])  # the last run takes the rest
        run = np.searchsorted(starts, np.arange(len(rows)), side="right") - 1
        least = x[rows[starts[run]]]  # measured from here, as the mean of three 0.1s is not 0.1
        means[rows] = least + (np.bincount(run, x[rows] - least) / np.bincount(run))[run]
    return means


def run_ends(people: Groups, k: int) -> Groups:
    """How many rows lie before the end of each run, if a run ends as soon as it has k people.

    >>> run_ends(np.array([0, 0, 1, 1, 2, 3]), 2).tolist()
    [3, 5]
    """
    ends, seen = [], set()
    for count, person in enumerate(people.tolist(), start=1):
        seen.add(person)
        if len(seen) == k:
            ends.append(count)
            seen = set()
    return np.array(ends, np.intp)
