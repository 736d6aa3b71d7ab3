"""k-anonymity."""

from collections import Counter

from maskshap.formulas.arrays import Table


def smallest_class(masked: Table) -> int:
    """How often the rarest row occurs: the table's k.     (2022, section 2.1)

    >>> import numpy as np
    >>> smallest_class(np.array([[1.0], [1.0], [5.0], [5.0], [5.0]]))
    2
    """
    return min(Counter(map(tuple, masked.tolist())).values())
