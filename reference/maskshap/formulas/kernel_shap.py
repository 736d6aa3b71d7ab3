"""KernelSHAP: Shapley values as a weighted least-squares fit to the worths of coalitions."""

from itertools import product
from math import comb

import numpy as np

from maskshap.formulas.arrays import Table, Vector
from maskshap.formulas.shapley import Game


def kernel_weight(n: int, size: int) -> float:
    """π(S) = (n − 1) / (C(n, |S|) · |S| · (n − |S|))     (Lundberg and Lee 2017, Theorem 2)"""
    return (n - 1) / (comb(n, size) * size * (n - size))


def kernel_shap(v: Game, n: int) -> Vector:
    """The additive game that is closest to v and shares out all of v(N) − v(∅). It equals Eq. 1.

        minimise Σ_S π(S) · [v(S) − v(∅) − Σ_{i ∈ S} φ_i]²  subject to  Σ_i φ_i = v(N) − v(∅)

    The gloves game, where player 2 has the only right glove, in sixths:

    >>> (6 * kernel_shap(lambda S: int(2 in S and len(S) > 1), 3)).round(9)
    array([1., 1., 4.])
    """
    Z = np.array(list(product([0.0, 1.0], repeat=n)))  # from ∅ to N; a row marks the players of S
    gains = _worths(v, Z) - float(v(frozenset()))
    weights = np.array([kernel_weight(n, int(z.sum())) for z in Z[1:-1]])
    _, solver = _least_squares(Z[1:-1], weights)
    # The even share need not be taken from the gains: over all coalitions it favours no player.
    return np.asarray(gains[-1] / n + solver @ gains[1:-1])


def sampled_kernel_shap(
    v: Game, n: int, samples: int, rng: np.random.Generator
) -> tuple[Vector, Vector]:
    """The same fit to a sample of coalitions, for n ≥ 4: the estimates and their standard errors.

    An additive game leaves no residual, so any sample gives its values:

    >>> phi, errors = sampled_kernel_shap(sum, 5, 20, np.random.default_rng(0))
    >>> np.allclose(phi, [0, 1, 2, 3, 4]), np.allclose(errors, 0)
    (True, True)
    """
    Z, weights = draw_coalitions(n, samples, rng)
    return fit_pairs(Z, weights, _worths(v, Z) - _worths(v, 1 - Z))


def draw_coalitions(n: int, samples: int, rng: np.random.Generator) -> tuple[Table, Vector]:
    """Coalitions and their weights. Each stands for a pair: itself and its complement.

    First come N and the n lone players, which make the fit unique. Then come samples / 2
    coalitions of 2 to n − 2 players, drawn in proportion to π, which share those sizes' weight.
    """
    sizes = np.arange(2, n - 1)
    mass = (n - 1) / (sizes * (n - sizes))  # π, summed over the coalitions of each size
    pairs = samples // 2
    drawn_sizes = rng.choice(sizes, size=(pairs, 1), p=mass / mass.sum())
    drawn = rng.permuted(np.arange(n) < drawn_sizes, axis=1)
    weights = [0.0] + [2 * kernel_weight(n, 1)] * n + [mass.sum() / pairs] * pairs
    return np.vstack([np.ones(n), np.eye(n), drawn]), np.array(weights)


def fit_pairs(Z: Table, weights: Vector, contrasts: Table) -> tuple[Table, Table]:
    """φ and its standard errors from v(S) − v(N∖S), for one game or for a row of each of many.

    A pair asks for Σ_{i ∈ S} φ_i = [v(S) − v(N∖S) + v(N) − v(∅)] / 2. The errors are the
    jackknife's: how far φ moves when one drawn pair is left out.
    """
    n, total = Z.shape[1], contrasts[..., :1]
    centred, solver = _least_squares(Z, weights)
    targets = (contrasts + total) / 2 - total / n * Z.sum(axis=1)
    uneven = targets @ solver.T
    leverage = (centred * solver.T).sum(axis=1)
    drawn = slice(n + 1, None)
    left_out = (targets - uneven @ centred.T)[..., drawn] / (1 - leverage[drawn])
    return total / n + uneven, np.sqrt(left_out**2 @ solver.T[drawn] ** 2)


def _least_squares(Z: Table, weights: Vector) -> tuple[Table, Table]:
    """Write φ as an even share plus a part that sums to 0. Only centred rows of Z see that part.

    Returns those rows, and the matrix that takes their targets to that part.
    """
    centred = Z - Z.mean(axis=1, keepdims=True)
    normal = centred.T * weights @ centred + 1  # adding ones pins the part's sum to 0
    return centred, np.linalg.solve(normal, centred.T * weights)


def _worths(v: Game, Z: Table) -> Vector:
    return np.array([float(v(frozenset(np.flatnonzero(z).tolist()))) for z in Z])
