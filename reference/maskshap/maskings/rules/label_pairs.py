"""Two labels that hardly anyone holds together, such as "husband" and "female"."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.classes import Indices, classes
from maskshap.maskings.holders import CROWD
from maskshap.maskings.rules.rule import MANY, Flags, Original
from maskshap.table.column import Kind

MOST_CODES = 10  # a number with more values is an amount, and has no labels to pair
MOST_PAIRS = 1_000_000  # of two columns' labels; among more, hardly a pair is expected to be common
IMPOSSIBLE = 1000.0  # the surprise of an impossible pair, which outweighs that of all others
PRICE = 0.5  # in surprise, for each row that a label has gained
HIGHEST_PRICE = 8.0  # so that keeping the shares never makes a row absurd
AT_ONCE = 1024  # rows whose choices are held in memory


@dataclass(frozen=True, eq=False)
class PairCounts:
    """How the labels of two columns go together. The last row and column stand for missing."""

    impossible: NDArray[np.bool_]
    surprise: Floats  # the logarithm of how much rarer a pair is than chance would make it


@dataclass(frozen=True, eq=False)
class ImpossiblePairs:
    """All the table's impossible pairs, as a label that mends one may make another."""

    labels: dict[int, Floats]  # of each column, by its place
    rarity: dict[int, Floats]  # −log of each label's share
    counts: dict[tuple[int, int], PairCounts]  # for the pairs of columns that have such a pair

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(self.labels)

    def broken(self, X: Floats) -> Flags:
        codes, broken = self._codes(X), np.zeros(len(X), bool)
        for (i, j), counts in self.counts.items():
            broken |= counts.impossible[codes[i], codes[j]]
        return broken

    def mended(self, X: Floats) -> Floats:
        """Change one label in each row: the one whose change makes the row least surprising.

        A label that has gained rows costs more from then on, and one that has lost rows less. So
        some female husbands become male, and others wives, and the labels keep their shares.
        """
        firsts, same_rows, sizes = classes(X)  # equal rows change alike
        rows = X[firsts]
        column = np.concatenate([np.full(len(own), j) for j, own in self.labels.items()])
        label = np.concatenate([*self.labels.values()])
        gained = np.zeros(len(label))
        for start in range(0, len(rows), AT_ONCE):
            gains, replaced = self._choices(rows[start : start + AT_ONCE])
            for row, (gain, old) in enumerate(zip(gains, replaced, strict=True), start):
                price = (PRICE * gained).clip(-HIGHEST_PRICE, HIGHEST_PRICE)
                best = (gain - price + price[old]).argmax()
                if gain[best] > IMPOSSIBLE / 2:
                    rows[row, column[best]] = label[best]
                    gained[[best, old[best]]] += sizes[row], -sizes[row]
        return rows[same_rows]

    def _choices(self, X: Floats) -> tuple[Floats, Indices]:
        """For each row and each label: the surprise that it saves, and the label it replaces."""
        codes, gains, replaced, earlier = self._codes(X), [], [], 0
        for j, labels in self.labels.items():
            surprise, has_label = self._surprise(j, codes), codes[j] < len(labels)
            own = surprise[np.arange(len(X)), codes[j]]
            gains.append(np.where(has_label, own, -np.inf)[:, None] - surprise[:, :-1])
            replaced.append(np.tile(earlier + codes[j] * has_label, (len(labels), 1)).T)
            earlier += len(labels)
        return np.hstack(gains), np.hstack(replaced)

    def _surprise(self, j: int, codes: dict[int, Indices]) -> Floats:
        """For each row and each label of column j, how surprising it is beside the row's others."""
        total = np.tile(self.rarity[j], (len(codes[j]), 1))
        for (first, second), counts in self.counts.items():
            if j == first:
                total += counts.surprise[:, codes[second]].T
            elif j == second:
                total += counts.surprise[codes[first]]
        return total

    def _codes(self, X: Floats) -> dict[int, Indices]:
        return {j: _codes(X[:, j], labels) for j, labels in self.labels.items()}


def find(original: Original) -> Iterator[ImpossiblePairs]:
    """The pairs of labels that fewer than five people hold, where chance would give many."""
    labels = {
        j: own
        for j, own in original.labelled.items()
        if original.columns[j].kind == Kind.CATEGORY or len(own) <= MOST_CODES
    }
    codes = {j: _codes(original.X[:, j], own) for j, own in labels.items()}
    counts = {}
    for i, j in combinations(labels, 2):
        shape = (len(labels[i]) + 1, len(labels[j]) + 1)
        if shape[0] * shape[1] <= MOST_PAIRS:
            found = _pair_counts(original, codes[i] * shape[1] + codes[j], shape)
            if found:
                counts[i, j] = found
    if paired := sorted({j for pair in counts for j in pair}):
        shares = {j: np.bincount(codes[j], minlength=len(labels[j]) + 1) + 0.5 for j in paired}
        rarity = {j: -np.log(share / share.sum()) for j, share in shares.items()}
        yield ImpossiblePairs({j: labels[j] for j in paired}, rarity, counts)


def _pair_counts(original: Original, pairs: Indices, shape: tuple[int, int]) -> PairCounts | None:
    """The counts of two columns, if they have an impossible pair."""
    held = original.holders(pairs, np.arange(len(pairs)), shape[0] * shape[1])
    held = held.reshape(shape)[:-1, :-1]
    if held.min() >= CROWD:
        return None
    by_chance = np.outer(held.sum(axis=1), held.sum(axis=0)) / max(held.sum(), 1)
    impossible = (held < CROWD) & (by_chance >= MANY)
    if not impossible.any():
        return None
    surprise = np.where(impossible, IMPOSSIBLE, np.log((by_chance + 0.5) / (held + 0.5)))
    return PairCounts(np.pad(impossible, (0, 1)), np.pad(surprise, (0, 1)))


def _codes(x: Floats, labels: Floats) -> Indices:
    """Each cell's place among the labels. A missing or unknown one comes after them."""
    places = np.searchsorted(labels, x)
    return np.where(labels.take(places, mode="clip") == x, places, len(labels))
