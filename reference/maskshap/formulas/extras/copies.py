"""Released rows that are simply somebody's record."""

from collections import Counter

from maskshap.formulas.arrays import Table


def copies(X: Table, released: Table, k: int = 2) -> int:
    """How many released rows equal a record, and stand in a class smaller than k.

    Both 1 and 9 are records here, but two rows show the 1:

    >>> import numpy as np
    >>> copies(np.array([[0.0], [1.0], [9.0]]), np.array([[1.0], [1.0], [9.0]]))
    1
    """
    records = set(map(tuple, X.tolist()))
    classes = Counter(map(tuple, released.tolist()))
    return sum(size for row, size in classes.items() if row in records and size < k)
