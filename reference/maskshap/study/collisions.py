"""How often a masking can be expected to hit a record by chance.

One copy fails a release. A few repeats without any do not show that the next draw will have none,
but near hits are many times as common, and so can be counted.
"""

import numpy as np
from scipy.spatial import KDTree

from maskshap.checks import Floats

FEW_VALUES = 10  # in a column with no more, a near hit must be exact
NEAR = 1.5  # steps: the value itself and one on either side, with room for rounding
FAR = 2 * NEAR


def chance_copies(records: Floats, rows: Floats, labels: list[bool]) -> float:
    """The pairs of a record and a row that are neighbours, over the cells of a neighbourhood.

    A column's step is the smallest gap between its values. `labels` marks the categories.

    Of these rows, 0, 3 and 21 lie within a step of 2, 3 and 0 records. Each record has three cells:

    >>> records, rows = np.arange(12.0)[:, None], np.array([[0.0], [3.0], [21.0]])
    >>> round(chance_copies(records, rows, labels=[False]), 2)
    1.67
    """
    places, cells = [], 1.0
    for x, is_label in zip(np.vstack([records, rows]).T, labels, strict=True):
        values = np.unique(x[: len(records)][~np.isnan(x[: len(records)])])
        if is_label or len(values) <= FEW_VALUES:
            places.append(FAR * np.unique(x, return_inverse=True)[1])
        else:
            steps = x / np.diff(values).min()
            places.append(np.nan_to_num(steps, nan=np.nanmin(steps) - FAR))
            cells *= 3
    first, second = map(KDTree, np.split(np.column_stack(places), [len(records)]))
    return float(first.count_neighbors(second, NEAR, p=np.inf) / cells)
