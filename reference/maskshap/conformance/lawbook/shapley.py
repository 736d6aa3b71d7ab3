"""Shapley's axioms, for a game given as the worth of every coalition. Player i is bit i."""

from itertools import combinations, permutations

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require_close
from maskshap.conformance.lawbook.general import is_stored
from maskshap.formulas.arrays import Vector

LAWS = Book()
law = LAWS.law


def players(worth: Vector) -> int:
    return len(worth).bit_length() - 1


def value_tolerance(case: Case) -> float:
    return float(case.precision.tolerance(case.worth))


def by_places(worth: Vector) -> Vector:
    """Each player's mean gain at each place in the queue, averaged over the places."""
    S, values = np.arange(len(worth)), []
    for i in range(players(worth)):
        before = S[S & 1 << i == 0]
        place, gains = np.bitwise_count(before), worth[before | 1 << i] - worth[before]
        values.append(np.mean(np.bincount(place, gains) / np.bincount(place)))
    return np.array(values)


def null_players(worth: Vector) -> list[int]:
    S = np.arange(len(worth))
    return [i for i in range(players(worth)) if (worth[S | 1 << i] == worth).all()]


def interchangeable(worth: Vector) -> list[tuple[int, int]]:
    S = np.arange(len(worth))

    def alike(i: int, j: int) -> bool:
        without = S & ~(1 << i | 1 << j)
        return bool((worth[without | 1 << i] == worth[without | 1 << j]).all())

    return [pair for pair in combinations(range(players(worth)), 2) if alike(*pair)]


@law("shapley.efficiency")
def efficiency(case: Case, phi: Vector) -> None:
    """The values sum to v(N) − v(∅)."""
    within = len(phi) * value_tolerance(case)
    require_close("The sum", phi.sum(), case.worth[-1] - case.worth[0], within)


@law("shapley.symmetry", where=lambda case: bool(interchangeable(case.worth)))
def symmetry(case: Case, phi: Vector) -> None:
    """Two players who add the same to every coalition get the same value."""
    for i, j in interchangeable(case.worth):
        require_close(f"Against player {i}, player {j}", phi[j], phi[i], value_tolerance(case))


@law("shapley.null-player", where=lambda case: bool(null_players(case.worth)))
def null_player(case: Case, phi: Vector) -> None:
    """A player who adds nothing to any coalition gets 0."""
    for i in null_players(case.worth):
        require_close(f"The value of player {i}", phi[i], 0.0, value_tolerance(case))


def another_game_and_a_blend(case: Case) -> list[Case]:
    w = np.arange(len(case.worth)) ** 2 % 7.0
    return [case.but(worth=w), case.but(worth=2 * case.worth - 3 * w)]


@law("shapley.linearity", also=another_game_and_a_blend)
def linearity(case: Case, phi_v: Vector, phi_w: Vector, blend: Vector) -> None:
    """The values of the game 2v − 3w are 2φ(v) − 3φ(w)."""
    within = 2 * value_tolerance(case) + 3 * case.precision.tolerance([0, 6])
    require_close("The third answer", blend, 2 * phi_v - 3 * phi_w, 2 * within)


@law("shapley.orders", where=lambda case: players(case.worth) <= 6)
def orders(case: Case, phi: Vector) -> None:
    """A player's value is its gain on arrival, averaged over all orders of arrival."""
    order = np.array(list(permutations(range(len(phi)))))
    arrived = np.cumsum(1 << order, axis=1)
    gains = case.worth[arrived] - case.worth[arrived - (1 << order)]
    expected = np.bincount(order.ravel(), gains.ravel()) / len(order)
    require_close("A value", phi, expected, value_tolerance(case))


@law("shapley.places")
def places(case: Case, phi: Vector) -> None:
    """A player's value is its mean gain at each place in the order, averaged over the n places."""
    require_close("A value", phi, by_places(case.worth), value_tolerance(case))


def has_many_players(case: Case) -> bool:
    return is_stored(case) and players(case.worth) > 8


# A right implementation that walks through all 15! orders never ends.
@law("shapley.many-players", Level.CONVENTION, where=has_many_players, feat=True)
def many_players(case: Case, phi: Vector) -> None:
    """A game of 15 players is solved in time."""
    require_close("A value", phi, case.expected, case.tolerance)
