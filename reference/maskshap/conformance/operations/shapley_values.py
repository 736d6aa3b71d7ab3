"""Shapley's axioms, for a game given as the worth of every coalition. Player i is bit i."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.random import Generator

from maskshap.conformance.law import Book, Case, Inputs, Level, require_close
from maskshap.conformance.operation import Operation, Output, is_stored
from maskshap.conformance.shared.mistakes import rounded
from maskshap.conformance.special import drawn, special_kinds, table
from maskshap.formulas.arrays import Table, Vector

LAWS = Book()
law = LAWS.law


def players(worth: Vector) -> int:
    return len(worth).bit_length() - 1


def game_tolerance(case: Case) -> float:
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
    within = len(phi) * game_tolerance(case)
    require_close("The sum", phi.sum(), case.worth[-1] - case.worth[0], within)


@law("shapley.symmetry", where=lambda case: bool(interchangeable(case.worth)))
def symmetry(case: Case, phi: Vector) -> None:
    """Two players who add the same to every coalition get the same value."""
    for i, j in interchangeable(case.worth):
        require_close(f"Against player {i}, player {j}", phi[j], phi[i], game_tolerance(case))


@law("shapley.null-player", where=lambda case: bool(null_players(case.worth)))
def null_player(case: Case, phi: Vector) -> None:
    """A player who adds nothing to any coalition gets 0."""
    for i in null_players(case.worth):
        require_close(f"The value of player {i}", phi[i], 0.0, game_tolerance(case))


def another_game_and_a_blend(case: Case) -> list[Case]:
    w = np.arange(len(case.worth)) ** 2 % 7.0
    return [case.but(worth=w), case.but(worth=2 * case.worth - 3 * w)]


@law("shapley.linearity", also=another_game_and_a_blend)
def linearity(case: Case, phi_v: Vector, phi_w: Vector, blend: Vector) -> None:
    """The values of the game 2v − 3w are 2φ(v) − 3φ(w)."""
    within = 2 * game_tolerance(case) + 3 * case.precision.tolerance([0, 6])
    require_close("The third answer", blend, 2 * phi_v - 3 * phi_w, 2 * within)


@law("shapley.orders", where=lambda case: players(case.worth) <= 6)
def orders(case: Case, phi: Vector) -> None:
    """A player's value is its gain on arrival, averaged over all orders of arrival."""
    order = np.array(list(permutations(range(len(phi)))))
    arrived = np.cumsum(1 << order, axis=1)
    gains = case.worth[arrived] - case.worth[arrived - (1 << order)]
    expected = np.bincount(order.ravel(), gains.ravel()) / len(order)
    require_close("A value", phi, expected, game_tolerance(case))


@law("shapley.places")
def mean_gains(case: Case, phi: Vector) -> None:
    """A player's value is its mean gain at each place in the order, averaged over the n places."""
    require_close("A value", phi, by_places(case.worth), game_tolerance(case))


def has_many_players(case: Case) -> bool:
    return is_stored(case) and players(case.worth) > 8


# A right implementation that walks through all 15! orders never ends.
@law("shapley.many-players", Level.CONVENTION, where=has_many_players, may_refuse=True)
def many_players(case: Case, phi: Vector) -> None:
    """A game of 15 players is solved in time."""
    require_close("A value", phi, case.expected, case.tolerance)


def seeded_games(rng: Generator) -> Iterator[Inputs]:
    """Any game; one with a null player; and one in which two players are alike."""
    for n in (1, 2, 3, 3, 4, 5, 6):
        S, worth = np.arange(2**n), rng.normal(0, 10, 2**n).round(1)
        yield {"worth": np.where(S > 0, worth, 0)}
        yield {"worth": worth}
        if n > 1:
            i, j = 1 << rng.permutation(n)[:2]
            yield {"worth": worth[S & ~i] - worth[0]}
            yield {"worth": worth[np.where((S & (i | j)) == j, S ^ i ^ j, S)] - worth[0]}


def eq_1(case: Case) -> Any:
    return by_places(case.worth)


def banzhaf(case: Case) -> Any:
    S, everyone = np.arange(len(case.worth)), range(players(case.worth))
    return np.array([2 * np.mean(case.worth[S | 1 << i] - case.worth) for i in everyone])


def rescaled_banzhaf(case: Case) -> Any:
    return banzhaf(case) / (banzhaf(case).sum() or 1) * (case.worth[-1] - case.worth[0])


def game_of(rng: Generator, X: Table) -> Inputs:
    return {"worth": X[:, 0].copy()}


ONE_A_PLAYER = Output(
    "a value for each player",
    lambda case: (players(case.worth),),
    lambda case, _: game_tolerance(case),
)

OPERATION = Operation(
    name="shapley_values",
    inputs=("worth",),
    output=ONE_A_PLAYER,
    page="shapley",
    formula="shapley",
    own_laws=LAWS,
    seeded=seeded_games,
    hard={
        **special_kinds(game_of, rows=2**4, columns=2),
        # 8! passes 16 bits, and 13! passes 32.
        **{f"players-{n}": drawn(game_of, table, 2**n, 1) for n in (8, 11, 14)},
    },
    mistakes={
        "These are Banzhaf values. A coalition's weight must depend on its size.": banzhaf,
        "These are Banzhaf values, rescaled to have the right sum.": rescaled_banzhaf,
        "The players are in reverse order. Player 0 is the lowest bit.": lambda c: eq_1(c)[::-1],
        "The worth of the empty coalition is taken to be 0.": lambda c: by_places(
            np.r_[0, c.worth[1:]]
        ),
        **rounded(eq_1),
    },
)
