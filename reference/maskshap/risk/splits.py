"""A control for a table that has none: set some records aside, and mask the others again."""

import math
from collections.abc import Iterator

import numpy as np

from maskshap.fast.classes import Indices
from maskshap.risk.effort import Effort

FOLDS = 5
ENOUGH = 2_000  # outsiders over all splits, for an interval of about ±0.05
MOST_ROUNDS = 4
FEWEST_PEOPLE = 2 * FOLDS
CLASSES = 20  # that a sample should have room for


def splits(people: Indices, smallest_class: int, effort: Effort) -> list[tuple[Indices, Indices]]:
    """Members and outsiders. In each round everybody is outside once, with all their rows."""
    count = int(people.max()) + 1
    wanted = max(effort.remasked * count // len(people), CLASSES * smallest_class, FEWEST_PEOPLE)
    chosen = effort.sample(count, wanted)
    if len(chosen) < FEWEST_PEOPLE:
        return []
    rounds = min(math.ceil(ENOUGH / len(chosen)), MOST_ROUNDS)
    return [split for _ in range(rounds) for split in _round(people, chosen, effort)]


def _round(people: Indices, chosen: Indices, effort: Effort) -> Iterator[tuple[Indices, Indices]]:
    fold = np.full(people.max() + 1, -1)
    fold[chosen] = effort.rng.permutation(len(chosen)) % FOLDS
    of_row = fold[people]
    for number in range(FOLDS):
        yield np.flatnonzero((of_row >= 0) & (of_row != number)), np.flatnonzero(of_row == number)
