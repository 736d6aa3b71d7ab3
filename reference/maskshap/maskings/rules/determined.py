"""One column determines another, as a postcode gives the town, and an age gives the age band."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.maskings.holders import CROWD, nearest_of
from maskshap.maskings.plausible import shows_a_rule
from maskshap.maskings.rules.rule import MANY, Flags, Original
from maskshap.table.column import Kind


@dataclass(frozen=True, eq=False)
class Determined:
    """The source's values are cut into intervals, and each interval has its follower's value."""

    columns: tuple[int, int]  # the source, and its follower
    cuts: Floats
    values: Floats  # NaN where an interval does not determine the follower
    otherwise: Floats | None = None  # what the follower can be there, if that is a short list

    def broken(self, X: Floats) -> Flags:
        return np.asarray(np.abs(self._wanted(X) - X[:, self.columns[1]]) > 0)

    def mended(self, X: Floats) -> Floats:
        X[:, self.columns[1]] = self._wanted(X)
        return X

    def _wanted(self, X: Floats) -> Floats:
        source, follower = X[:, self.columns].T
        wanted = self.values[np.searchsorted(self.cuts, source)]
        if self.otherwise is not None:
            wanted = np.where(np.isnan(wanted), nearest_of(self.otherwise, follower), wanted)
        return np.where(np.isnan(source), np.nan, wanted)


def find(original: Original) -> Iterator[Determined]:
    """The finest source goes first: the postcode sets the town, and the town the country."""
    labelled = original.labelled
    for source in original.numeric:
        if source not in labelled:
            yield from _bands(original, source, labelled)
    found = set()
    numbers_last = {j: original.columns[j].kind != Kind.CATEGORY for j in labelled}
    for source in sorted(labelled, key=lambda j: (numbers_last[j], -len(labelled[j]))):
        for rule in _followers(original, source):
            if rule.columns[::-1] not in found or np.isnan(rule.values).any():
                found.add(rule.columns)
                yield rule


def _bands(original: Original, source: int, labelled: dict[int, Floats]) -> Iterator[Determined]:
    """The columns whose labels each stand for one interval of a number or a date."""
    x = original.X[:, source]
    rising = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
    for follower, labels in labelled.items():
        y = original.X[rising, follower]
        y, known = y[~np.isnan(y)], rising[~np.isnan(y)]
        changes = np.flatnonzero(y[1:] != y[:-1])
        if len(changes) != len(labels) - 1:
            continue
        before, after = x[known[changes]], x[known[changes + 1]]
        if (before < after).all() and shows_a_rule(np.unique(y, return_counts=True)[1]):
            yield Determined((source, follower), (before + after) / 2, y[np.append(changes, -1)])


def _followers(original: Original, source: int) -> Iterator[Determined]:
    """The columns that have one value for each label of the source.

    One label may have several, as the pool of rare labels does, or the smokers in a table where
    all others have smoked for 0 years.
    """
    x, labels = original.X[:, source], original.labelled[source]
    rising = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
    by_label, starts = original.X[rising], np.searchsorted(x[rising], labels)
    least, most = np.fmin.reduceat(by_label, starts), np.fmax.reduceat(by_label, starts)
    for follower in np.flatnonzero((least < most).sum(axis=0) <= 1).tolist():
        if follower == source:
            continue
        rows = original.both_known(source, follower)
        codes, y = np.searchsorted(labels, x[rows]), original.X[rows, follower]
        people = original.holders(codes, rows, len(labels))
        # A label of fewer people would give their own value back.
        settles = (least[:, follower] == most[:, follower]) & (people >= CROWD)
        values = least[settles, follower]
        y_rising = np.sort(y)
        holding = np.searchsorted(y_rising, values, "right") - np.searchsorted(y_rising, values)
        # The logarithm of the chance that each label's people would all agree with its first.
        by_chance = np.sum((people[settles] - 1) * np.log(holding / max(len(y), 1)))
        if by_chance <= -MANY:
            others = np.unique(y[~settles[codes]])
            is_listed = follower in original.labelled and others.size and people.min() >= CROWD
            yield Determined(
                (source, follower),
                (labels[:-1] + labels[1:]) / 2,
                np.where(settles, least[:, follower], np.nan),
                others if is_listed else None,
            )
