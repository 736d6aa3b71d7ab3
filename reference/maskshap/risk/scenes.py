"""What an attacker has to work with. `attackers/` holds the attackers themselves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import matching
from maskshap.fast.classes import Indices, classes
from maskshap.formulas.extras.diversity import FEW
from maskshap.risk.classes import RowClasses
from maskshap.risk.compared import Compared, Flags, missingness_columns
from maskshap.risk.effort import Work
from maskshap.risk.views import Points, Space, beside

Answers: TypeAlias = Iterator[tuple[str, Floats]]  # a name, and a number for each record


@dataclass
class LinkScene:
    """For an attacker who seeks each record's row. Row i is record i, for scoring the attack."""

    masked: Sequence[Compared]  # the columns whose released cells the attacker cannot foresee
    blocks: Indices  # what they can foresee: a record's row is among those of its block
    classes: RowClasses
    unusual: Flags
    work: Work
    shares: dict[str, float] = field(default_factory=dict)  # of the attackers so far
    shortcuts: list[str] = field(default_factory=list)  # taken to save time, as clauses
    _latest: dict[str, Points] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.blocks)

    @cached_property
    def space(self) -> Space:
        moved = (column for column in self.masked if column.has_moved_missing)
        return Space([*self.masked, *missingness_columns(moved)], paired=True)

    def points(self, view: str) -> Points:
        """A view, in which blocks lie farther apart than any record does from its row."""
        if view not in self._latest:  # only one is kept, as each is the size of the table
            points = self.space.points(view)
            if self.blocks.any():
                misses = np.linalg.norm((points.records - points.rows) / points.unit, axis=1)
                place = self.blocks[:, None] * (2 * misses.max() or 1.0)
                points = beside([points, Points(place, place, np.ones(1))])
            self._latest = {view: points}
        return self._latest[view]

    def sample(self, most: int) -> Indices:
        """All records, or else `most` of them, of which up to half are unusual people's."""
        unusual, others = np.flatnonzero(self.unusual), np.flatnonzero(~self.unusual)
        unusual = unusual[self.work.sample(len(unusual), max(most // 2, most - len(others)))]
        others = others[self.work.sample(len(others), most - len(unusual))]
        return np.sort(np.concatenate([unusual, others]))

    def risks(self, sought: Indices, hits: Floats) -> Floats:
        """A chance for every record: the hits of those that were sought, and NaN for the rest."""
        risks = np.full(len(self), np.nan)
        risks[sought] = hits * self.classes.shown[sought]
        return risks

    def share(self, risks: Floats) -> float:
        """The share of all people who are found, where a sample may favour the unusual ones."""
        groups = [group for group in (self.unusual, ~self.unusual) if group.any()]
        shares = np.array([self._mean(risks, group) for group in groups])
        sizes = np.array([self._weights[group].sum() for group in groups])
        return float(np.nansum(shares * sizes) / sizes[~np.isnan(shares)].sum())

    def share_of_unusual(self, risks: Floats) -> float:
        return float(np.nan_to_num(self._mean(risks, self.unusual)))

    def _mean(self, risks: Floats, group: Flags) -> float:
        sought = group & ~np.isnan(risks)
        return np.average(risks[sought], weights=self._weights[sought]) if sought.any() else np.nan

    @cached_property
    def _weights(self) -> Floats:
        """Each person counts once, however many rows they have."""
        people = self.classes.people
        return np.ones(len(self)) if people is None else 1 / np.bincount(people)[people]


@dataclass(frozen=True)
class Lookup:
    """Each record's nearest class of released rows, in one view."""

    records: Floats
    classes: Floats  # a point for each
    of_row: Indices  # each released row's class
    nearest: Indices
    distances: Floats  # squared

    @classmethod
    def of(cls, points: Points) -> "Lookup":
        first, of_row, _ = classes(points.rows)
        found = matching.nearest(points.rows[first], points.records)
        return cls(points.records, points.rows[first], of_row, *found)


@dataclass(frozen=True)
class SoughtSecret:
    """What an attacker sees of a secret, and knows of how its values are spread."""

    name: Any
    shown: Floats  # in each released row, on the original's scale
    population: Floats  # the values of all the records, in rising order
    is_amount: bool  # or else its values are labels
    rare_answer: float | None

    @cached_property
    def labels(self) -> Floats:
        return np.unique(self.population)

    @cached_property
    def strata(self) -> Indices:
        """For each label, a number. The commonest have one each, and the others share the last."""
        counts = np.unique(self.population, return_counts=True)[1]
        return np.minimum(np.argsort(np.argsort(-counts, kind="stable")), FEW)

    @cached_property
    def weights(self) -> Floats:
        """For each label, the weight of one record, so that every stratum weighs the same."""
        counts = np.unique(self.population, return_counts=True)[1]
        return np.asarray(1 / np.bincount(self.strata, counts)[self.strata])


@dataclass(frozen=True)
class GuessScene:
    """For an attacker who guesses a secret, or who is in the file.

    The records are members and outsiders, and nothing here says which are which.
    """

    known: Sequence[Compared]
    views: Mapping[str, Points]
    names: Sequence[Any]  # for each coordinate of a view, its column's name
    targets: Sequence[Any]  # the columns that a model of the file would predict
    has_shadows: bool  # whether the attacker also masks tables, to learn what is usual for a record
    secret: SoughtSecret | None = None

    @cached_property
    def lookups(self) -> dict[str, Lookup]:
        return {view: Lookup.of(points) for view, points in self.views.items()}

    def guessing(self, secret: SoughtSecret) -> "GuessScene":
        """The scene of an attacker who wants this secret, and so does not know it."""
        others = np.array([name != secret.name for name in self.names], bool)
        scene = replace(
            self,
            known=[column for column in self.known if column.name != secret.name],
            views={view: points.only(others) for view, points in self.views.items()},
            names=[name for name in self.names if name != secret.name],
            secret=secret,
        )
        if others.all():
            scene.__dict__["lookups"] = self.lookups  # the same search serves
        return scene
