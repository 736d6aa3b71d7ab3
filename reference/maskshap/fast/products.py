"""Product games, which carry the RBF route and `tree_path`.

If v(S) = ∏_{j ∈ S} a_j · ∏_{j ∉ S} b_j, then Eq. 1 is an integral:

    φ_i = (a_i − b_i) ∫₀¹ ∏_{j ≠ i} (t·a_j + (1 − t)·b_j) dt

The integrand has degree n − 1, so Gauss–Legendre quadrature on ⌈n/2⌉ nodes is exact. With a and
b not negative nothing cancels, and the result is accurate at any n. A pair's Φ_ij is half of the
same integral with two differences in front, and both players left out of the product.
"""

from functools import cache

import numpy as np

from maskshap.checks import Floats

FLOOR = 1e-290  # keep b above this, and every factor can be divided by


@cache
def quadrature(n: int) -> tuple[Floats, Floats]:
    """The rows (t, 1 − t) and the weights that integrate a polynomial of degree n − 1 on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss((n + 1) // 2)
    return np.column_stack([1 + nodes, 1 - nodes]) / 2, weights / 2


def product_values(ab: Floats, pairs: bool = False) -> Floats:
    """The values (terms, ...) of many product games, from a and b as (2, players, ...).

    For a = (3, 2) and b = (1, 1), the worths are 1, 3, 2 and 6:

    >>> product_values(np.array([[3.0, 2.0], [1.0, 1.0]]), pairs=True)
    array([3., 2., 1.])
    """
    n = ab.shape[1]
    mixes, weights = quadrature(n)
    differences = (ab[0] - ab[1]).reshape(n, -1)
    factors = (mixes @ ab.reshape(2, -1)).reshape(len(mixes), n, -1)
    slopes = differences / factors if pairs else None
    others = np.divide(factors.prod(axis=1, keepdims=True), factors, out=factors)
    values = (weights @ others.reshape(len(mixes), -1)).reshape(differences.shape)
    values *= differences
    if slopes is not None:
        others *= differences * weights[:, None, None] / 2
        with_earlier = [np.einsum("tg,tjg->jg", others[:, i], slopes[:, :i]) for i in range(n)]
        values = np.concatenate([values, *with_earlier])
    return np.asarray(values.reshape(-1, *ab.shape[2:]))
