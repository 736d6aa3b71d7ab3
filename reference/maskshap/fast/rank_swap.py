"""Rank swapping with the formula's partners. The free ranks in reach are kept, not searched for."""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices


def partners(x: Floats, reach: int, rng: np.random.Generator) -> Indices:
    """For each row, the row whose value it takes. Ranks differ by at most `reach`."""
    n = len(x)
    row = np.lexsort((rng.random(n), x))
    partner = list(range(n))  # by rank
    free = list(range(min(reach, n)))
    for i, draw in enumerate(rng.random(n).tolist()):
        if i + reach < n:
            free.append(i + reach)
        if partner[i] == i:
            del free[0]  # that is i
            if free:
                j = free.pop(int(draw * len(free)))
                partner[i], partner[j] = j, i
    by_row = np.empty(n, np.intp)
    by_row[row] = row[partner]
    return by_row
