from collections import Counter
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest

from maskshap import InputError, shapley_values


def voting(quota, weights):
    return lambda S: sum(weights[i] for i in S) >= quota


def largest(costs):
    return lambda S: max((costs[i] for i in S), default=0)


def bankruptcy(S):
    return max(0, 200 - sum(claim for i, claim in enumerate([100, 200, 300]) if i not in S))


TEXTBOOK = {
    "gloves": (lambda S: 2 in S and len(S) > 1, [F(1, 6), F(1, 6), F(2, 3)]),
    "airport": (largest([8, 11, 13, 18]), [2, 3, 4, 9]),
    "taxi": (largest([6, 12, 42]), [2, 5, 35]),
    "council": (voting(39, [7] * 5 + [1] * 10), [F(421, 2145)] * 5 + [F(4, 2145)] * 10),
    "eec": (voting(12, [4, 4, 4, 2, 2, 1]), [F(7, 30)] * 3 + [F(3, 20)] * 2 + [0]),
    "bankruptcy": (bankruptcy, [F(100, 3), F(250, 3), F(250, 3)]),
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_textbook_games_have_their_published_values(name):
    game, expected = TEXTBOOK[name]
    assert shapley_values(game, len(expected)) == expected


def test_each_coalition_is_evaluated_once_even_when_traced():
    calls = Counter()
    shapley_values(lambda S: calls.update([S]) or len(S), 4, trace=str)
    assert len(calls) == 16
    assert set(calls.values()) == {1}


@pytest.mark.parametrize("kind", [int, F, Decimal, np.uint8, np.bool_])
def test_exact_numbers_stay_exact(kind):
    assert shapley_values(lambda S: kind(int(len(S) < 3)), 3) == [F(-1, 3)] * 3


def test_floats_give_floats():
    values = shapley_values(lambda S: np.float32(len(S)) / 2, 2)
    assert values == [0.5, 0.5]
    assert {type(value) for value in values} == {float}


def test_the_traced_terms_add_up_to_the_values():
    terms = []
    shapley_values(largest([6, 12, 42]), 3, trace=terms.append)
    assert len(terms) == 12
    assert [sum(t.weight * t.gain for t in terms if t.player == i) for i in range(3)] == [2, 5, 35]
    assert str(terms[-1]) == "player 2 joins {0, 1}: gain 30 × weight 1/3 = 10"


@pytest.mark.parametrize("worth", [np.nan, np.inf, None, "1", 1j, [1], Decimal("NaN")])
def test_a_worth_that_is_no_finite_number_is_refused_with_its_coalition(worth):
    with pytest.raises(InputError, match=r"for the players \[1\]"):
        shapley_values(lambda S: worth if 1 in S else 0, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 21}, "too many.*samples="),
        ({"n": 2.5}, "whole number"),
        ({"game": [0, 1]}, "game is a list"),
        ({"trace": True}, "such as print"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        shapley_values(**{"game": len, "n": 2} | arguments)
