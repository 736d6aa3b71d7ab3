"""The interventional game of any model, played in batches: many coalitions to one prediction."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import comb
from typing import TypeAlias

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import classes
from maskshap.fast.slices import slices
from maskshap.models.forms import Flags, Indices

Model: TypeAlias = Callable[[Floats], Floats]

_BATCH_ROWS = 2**13  # a kernel model spends (rows × support vectors) of memory on a batch
_HELD_WORTHS = 2**16


def differing(X: Floats, background: Floats) -> Flags:
    """The cells of X that differ from some background row. Any other is a null player."""

    def same(a: Floats, b: Floats) -> Flags:
        return np.asarray((a == b) | (np.isnan(a) & np.isnan(b)))

    return ~(same(X, background[0]) & same(background, background[0]).all(axis=0))


def by_players(plays: Flags) -> Iterator[tuple[Indices, Indices]]:
    """Each set of features that plays in some row, after the numbers of those rows."""
    first, kind, counts = classes(plays.astype(float))
    groups = np.split(np.argsort(kind, kind="stable"), np.cumsum(counts)[:-1])
    for rows, players in zip(groups, plays[first], strict=True):
        if players.any():
            yield rows, np.flatnonzero(players)


def worths(
    f: Model,
    X: Floats,
    background: Floats,
    players: Indices,
    coalitions: Flags,
    shares: Floats | None = None,
) -> Iterator[Floats]:
    """v(S) as (rows, outputs, coalitions), a few rows of X at a time.

    A row of `coalitions` marks which of the `players` are known. `shares` are those of the
    background's rows, and equal by default.
    """
    even = shares is None or (shares == shares[0]).all()
    # Batches of 2^k keep every row on the same path through BLAS, so equal rows predict alike.
    step = _BATCH_ROWS >> (len(background) - 1).bit_length()
    for part in slices(len(X), _HELD_WORTHS // len(coalitions)):
        rows, means = X[part], []
        for batch in slices(len(rows) * len(coalitions), step):
            row, coalition = np.divmod(np.arange(batch.start, batch.stop), len(coalitions))
            known = np.zeros((len(row), 1, X.shape[1]), dtype=bool)
            known[:, 0, players] = coalitions[coalition]
            mixed = np.where(known, rows[row, None], background)
            outputs = f(mixed.reshape(-1, X.shape[1])).reshape(len(row), len(background), -1)
            means.append(np.average(outputs, axis=1, weights=None if even else shares))
        yield np.concatenate(means).reshape(len(rows), len(coalitions), -1).mT


def enumerated_values(
    f: Model,
    X: Floats,
    background: Floats,
    players: Indices,
    shares: Floats | None = None,
    pairs: bool = False,
) -> Floats:
    """Eq. 1 over all coalitions of the players, as (rows, terms, outputs)."""
    n = len(players)
    coalitions = np.column_stack([np.arange(2**n) >> i & 1 == 1 for i in range(n)])

    def solved(v: Floats) -> Floats:
        # Subtracting before weighting leaves an unused feature with exactly 0.
        values, of_pairs = [], []
        for i in range(n):
            gains = _gains(v, i)
            values.append(gains @ _weights(n - 1))
            if pairs:
                of_pairs += [_gains(gains, j) @ _weights(n - 2) / 2 for j in range(i)]
        return np.stack(values + of_pairs, axis=1)

    return np.concatenate(
        [solved(v) for v in worths(f, X, background, players, coalitions, shares)]
    )


def _gains(v: Floats, i: int) -> Floats:
    """v(S ∪ {i}) − v(S), for the coalitions S of the other players, along the last axis."""
    halves = v.reshape(*v.shape[:2], -1, 2, 2**i)
    return np.asarray((halves[..., 1, :] - halves[..., 0, :]).reshape(*v.shape[:2], -1))


@lru_cache(2)
def _weights(others: int) -> Floats:
    """Eq. 1's weight for each coalition of so many other players."""
    by_size = np.array([1 / ((others + 1) * comb(others, size)) for size in range(others + 1)])
    return np.asarray(by_size[np.bitwise_count(np.arange(2**others))])
