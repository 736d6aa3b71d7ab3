"""Shapley interaction values of any game: what two players achieve only together."""

from fractions import Fraction
from itertools import combinations
from math import factorial

from maskshap.formulas.shapley import Game, Worth, shapley_values


def pair_interaction(v: Game, n: int, i: int, j: int) -> Worth:
    """Half of the weighted mean of how much more i gains when j is there. The other half is j's.

        Φ_ij = Σ_{S ⊆ N∖{i,j}} |S|! (n − |S| − 2)! / (2 (n − 1)!) · ∇_ij(S)
        ∇_ij(S) = v(S ∪ {i, j}) − v(S ∪ {i}) − v(S ∪ {j}) + v(S)
                                                    (Lundberg, Erion and Lee 2018, section 4)

    Two players who are worth 6 together and nothing apart:

    >>> pair_interaction(lambda S: 6 * (len(S) == 2), 2, 0, 1)
    Fraction(3, 1)
    """
    others = [k for k in range(n) if k not in (i, j)]
    total = Fraction(0)
    for size in range(n - 1):
        weight = Fraction(factorial(size) * factorial(n - size - 2), 2 * factorial(n - 1))
        for S in map(frozenset, combinations(others, size)):
            total += weight * (v(S | {i, j}) - v(S | {i}) - v(S | {j}) + v(S))
    return total


def interaction_values(v: Game, n: int) -> list[list[Worth]]:
    """The matrix Φ. Its diagonal holds what the pairs leave of each player's Shapley value.

        Φ_ii = φ_i − Σ_{j ≠ i} Φ_ij

    Players 0 and 1 hold a left glove and player 2 a right one. A pair is worth 12:

    >>> Phi = interaction_values(lambda S: 12 * (2 in S and len(S) > 1), 3)
    >>> [[int(cell) for cell in row] for row in Phi]
    [[2, -3, 3], [-3, 2, 3], [3, 3, 2]]
    """
    Phi = [[0 if i == j else pair_interaction(v, n, i, j) for j in range(n)] for i in range(n)]
    for i, phi in enumerate(shapley_values(v, n)):
        Phi[i][i] = phi - sum(Phi[i])
    return Phi
