"""Classes for made-up rows that follow a teacher's chances: step 5 of distillation.

Not from the papers. To give each row its likeliest class would make a model of the release far too
sure, and to draw classes at random would add noise to its explanations. So the classes are dealt
out evenly: where the teacher says 30%, three rows in ten get the class.
"""

from collections.abc import Sequence

import numpy as np

from maskshap.formulas.arrays import Groups, Table, Vector
from maskshap.formulas.extras.made_up_rows import by_quota

SLICES = (4, 10)  # a number is cut into quartiles, and again into deciles
BANDS = 5  # of the chance of a row's likeliest class
SWEEPS = 3
NEVER = 0.01  # a row does not get a class that is less likely than this


def balanced_labels(y: Vector, P: Table, cells: Groups) -> Vector:
    """Deal out the labels y, so that each cell of rows has about what the chances P expect of it.

    P has a column for each label, in sorted order. `cells[i]` lists the cells that row i is in.
    Each row in turn takes the class c that most lowers

        Σ_cells Σ_c (rows of the cell with class c − Σ_{i in the cell} P_ic)²

    Each cell of four has a chance of ¼ or ¾:

    >>> P = np.array([[0.75, 0.25]] * 4 + [[0.25, 0.75]] * 4)
    >>> new = balanced_labels(np.arange(8.0) % 2, P, np.arange(8)[:, None] // 4)
    >>> new[:4].sum().item(), new[4:].sum().item()
    (1.0, 3.0)
    """
    classes = np.searchsorted(np.unique(y), by_quota(y, P))
    indicators = np.eye(P.shape[1])
    surplus = np.zeros((cells.max() + 1, P.shape[1]))
    np.add.at(surplus, cells, (indicators[classes] - P)[:, None])
    barred = np.where(np.minimum(NEVER, P.max(axis=1, keepdims=True)) > P, np.inf, 0)
    for _ in range(SWEEPS):
        for i, own in enumerate(cells):
            surplus[own, classes[i]] -= 1
            classes[i] = (surplus[own].sum(axis=0) + barred[i]).argmin()
            surplus[own, classes[i]] += 1
    return by_quota(y, indicators[classes] + P / 2)  # the counts are near; this makes them exact


def cells_of(X: Table, nominal: Sequence[bool], P: Table) -> Groups:
    """Number each row's cells: its band of chance, its slice of each feature, and both at once.

    >>> cells_of(np.array([[7.0], [7], [9]]), [True], np.array([[1, 0], [0.3, 0.7], [1, 0]]))[:, :3]
    array([[0, 2, 4],
           [1, 2, 5],
           [0, 3, 6]])
    """
    band = _numbered(P.argmax(axis=1) * (BANDS + 1) + np.floor(P.max(axis=1) * BANDS))
    parts = [band]
    for x, is_nominal in zip(X.T, nominal, strict=True):
        rising = np.sort(x)
        rank = (np.searchsorted(rising, x) + np.searchsorted(rising, x, "right")) / 2 / len(x)
        for count in SLICES:
            slices = _numbered(x if is_nominal else np.where(np.isnan(x), -1, rank * count // 1))
            parts += [slices, _numbered(slices * len(x) + band)]
    sizes = [part.max() + 1 for part in parts]
    return np.asarray(np.column_stack(parts) + np.cumsum([0, *sizes[:-1]]))


def _numbered(x: Vector | Groups) -> Groups:
    return np.unique(x, return_inverse=True)[1]


def with_shares(P: Table, y: Vector) -> Table:
    """The chances P, with each class's scaled until the rows together expect the labels y.

    >>> with_shares(np.full((4, 2), 0.5), np.array([0.0, 0, 0, 1])).round(2)[0].tolist()
    [0.75, 0.25]
    """
    counts, P = np.unique(y, return_counts=True)[1], P + 1e-9  # a chance of 0 cannot be scaled
    for _ in range(50):
        P = P * counts / P.sum(axis=0)
        P = P / P.sum(axis=1, keepdims=True)
    return P
