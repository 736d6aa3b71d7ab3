"""Linkage: the share of records whose own row the best of several attackers finds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import matching
from maskshap.fast.classes import Indices, classes
from maskshap.fast.linkage import chances
from maskshap.formulas.zscores import z_units
from maskshap.risk.classes import Classes
from maskshap.risk.compared import VALUE, Compared, Flags, classes_of
from maskshap.risk.effort import Effort
from maskshap.risk.results import Basis, Finding
from maskshap.risk.views import Points, Space, beside

AT_ONCE = 50_000  # records that are sought between two signs of progress
FEW_ROWS, PLAIN = 2_000, ("z-scores", "standardised")
OUTLIERS = 0.05  # the share of the records that count as extreme
CLASS, EXACT, ASSIGNMENT, BACK = "class", "exact value", "assignment", ", from the row"


@dataclass(frozen=True)
class Linkage:
    attacks: dict[str, float]
    record_risk: Floats | None = None
    outliers: float | None = None
    basis: Basis = Basis.MEASURED
    warnings: tuple[Finding, ...] = ()  # what was left out to save time

    @property
    def share(self) -> float:
        return max(self.attacks.values())


def upper_bound(found: Classes, records: int, most_rows: int) -> Linkage:
    """Whatever the order of the rows, each class gives away one person at most."""
    exposed = np.minimum(found.rows, most_rows)[np.unique(found.of_row[found.shown])].sum()
    share = min(1.0, float(exposed) / min(records, len(found.of_row)))
    return Linkage({CLASS: share}, basis=Basis.BOUND)


def is_known(column: Compared) -> bool:
    """Whether an attacker who has a record can tell its released cell."""
    if not column.is_comparable or not column.is_changed:
        return True
    if not column.nominal:
        return False
    rows = len(column.cells)  # labels that were only renamed or merged
    labels = classes_of([column.before], rows).max() + 1
    pairs = classes_of([column.before, column.cells], rows).max() + 1
    return bool(pairs == labels <= rows / 2)


def link(columns: Sequence[Compared], found: Classes, effort: Effort) -> Linkage:
    """Run the attackers on rows that are in the order of their records."""
    rows = len(found.of_row)
    masked = [column for column in columns if not is_known(column)]
    blocks = classes_of((c.cells if is_known(c) else c.marks for c in columns), rows)
    extreme = _extreme(columns, rows)
    # Groups come from a procedure that an attacker can repeat, and nobody can do better than that.
    groups = classes_of((column.cells for column in masked), rows)
    grouped = np.bincount(groups)[groups[found.shown]].min() > 1
    if grouped or not masked or blocks.max() == rows - 1:
        risk = found.chances
        return Linkage({CLASS: float(risk.mean())}, risk, float(risk[extreme].mean()))

    search = _Search(Space(masked, paired=True), blocks, found)
    attacks, risks, shortcuts = _by_nearest_rows(search, effort)
    best, warnings = max(risks, key=attacks.__getitem__), []
    risks[EXACT] = search.by_value(masked)
    if attacks[best] < 1 and rows > effort.matched:
        sentence = f"assignment, which may link more, is not tried above {effort.matched:,} rows"
        warnings.append(Finding("no-assignment", sentence))
    elif attacks[best] < 1:
        views = [best.removesuffix(BACK)]
        if rows <= min(effort.dense, FEW_ROWS):  # where luck can favour another view
            views += [name for name in PLAIN if name in attacks and name not in views]
        matched = (search.by_assignment(view, dense=rows <= effort.dense) for view in views)
        risks[ASSIGNMENT] = max(matched, key=np.sum)
        if rows > effort.dense:
            shortcuts.append("assignment chose among each record's nearest rows only")
    if shortcuts:
        warnings.append(Finding("large-table", f"to save time, {'; '.join(shortcuts)}"))

    attacks |= {name: float(np.nanmean(risk)) for name, risk in risks.items()}
    risk = risks[max(risks, key=attacks.__getitem__)]
    outliers = [each[extreme][~np.isnan(each[extreme])] for each in risks.values()]
    return Linkage(
        attacks,
        risk,
        max(float(each.mean()) for each in outliers if len(each)),
        Basis.SAMPLE if np.isnan(risk).any() else Basis.MEASURED,
        tuple(warnings),
    )


def _by_nearest_rows(
    search: "_Search", effort: Effort
) -> tuple[dict[str, float], dict[str, Floats], list[str]]:
    """Each attacker's share, the risks of those that ran in full, and the shortcuts taken."""
    rows, attackers = len(search.blocks), dict(search.attackers())
    tried = effort.sample(rows, effort.tried)
    risks = {name: attack(tried) for name, attack in effort.steps(attackers.items(), "Linking")}
    attacks = {name: float(np.nanmean(risk)) for name, risk in risks.items()}
    if len(tried) == rows:
        return attacks, risks, []

    best = max(attacks, key=attacks.__getitem__)
    sought = effort.sample(rows, max(len(tried), int(effort.work / search.cost_of_one())))
    parts = np.array_split(sought, math.ceil(len(sought) / AT_ONCE))
    risk = np.fmax.reduce([attackers[best](part) for part in effort.steps(parts, "Linking all")])
    # The others keep their ratio to the best, which a common sample measures well.
    share = float(np.nanmean(risk))
    ratio = share / attacks[best] if attacks[best] else 0.0
    attacks = {name: min(ratio * each, share) for name, each in attacks.items()} | {best: share}
    shortcuts = [f"the attackers were compared on {len(tried):,} records"]
    if len(sought) < rows:
        shortcuts.append(f"the best of them sought {len(sought):,} records among all rows")
    return attacks, {best: risk}, shortcuts


def _extreme(columns: Sequence[Compared], rows: int) -> Flags:
    """The records farthest from the mean in z-scores, where a rare label is far too."""
    distance = np.zeros(rows)
    for column in columns:
        x = column.filled(column.before)
        if column.nominal:
            labels = classes_of([x], rows)
            counts = np.bincount(labels)
            distance += (rows / counts[labels] - 1) / max(len(counts) - 1, 1)
        else:
            distance += ((x - x.mean()) / z_units(x[:, None])) ** 2
    return np.asarray(distance >= np.quantile(distance, 1 - OUTLIERS, method="higher"))


class _Search:
    """The attackers. Each gives a chance for every record, or NaN for one that it did not seek."""

    def __init__(self, space: Space, blocks: Indices, found: Classes) -> None:
        self.space, self.blocks, self.found = space, blocks, found
        self.latest: dict[str, Points] = {}  # one view at a time, as each is a table's size

    def attackers(self) -> Iterator[tuple[str, Callable[[Indices], Floats]]]:
        for view in self.space.views:
            yield view, partial(self.by_nearest, view, backwards=False)
            yield view + BACK, partial(self.by_nearest, view, backwards=True)

    def cost_of_one(self) -> float:
        """The products that seeking one record takes at worst."""
        points = self.points("z-scores")
        return float(points.rows.size * (1 if self.found.people is None else 20))

    def points(self, view: str) -> Points:
        if view not in self.latest:
            self.latest = {view: self._within_blocks(self.space.points(view))}
        return self.latest[view]

    def _within_blocks(self, points: Points) -> Points:
        """One more coordinate sets the blocks farther apart than any record is from its row."""
        if not self.blocks.any():
            return points
        misses = np.linalg.norm((points.records - points.rows) / points.unit, axis=1)
        place = self.blocks[:, None] * (2 * misses.max() or 1.0)
        return beside([points, Points(place, place, points.outsiders[:, :1], np.ones(1))])

    def by_nearest(self, view: str, sought: Indices, *, backwards: bool) -> Floats:
        points = self.points(view)
        start, goal = (points.rows, points.records) if backwards else (points.records, points.rows)
        hits = chances(start, goal, points.unit, sought)
        if (people := self.found.people) is not None:
            hits = np.maximum(hits, _same_person(start, goal, points.unit, sought, people))
        return self._shared(sought, hits) if backwards else self._spread(sought, hits)

    def by_assignment(self, view: str, *, dense: bool) -> Floats:
        points = self.points(view).scaled()
        solve = matching.assignment if dense else matching.sparse_assignment
        matched = solve(points.records, points.rows)
        # The solver cannot tell equal rows apart, nor equal records: a hit among them is shared.
        found, everyone = self.found, np.arange(len(matched))
        hits = np.where(found.of_row[matched] == found.of_row, found.chances, 0.0)
        if found.people is not None:
            hits = np.maximum(hits, found.people[matched] == found.people)
        return self._spread(everyone, np.where(matched >= 0, hits, 0.0))

    def by_value(self, columns: Sequence[Compared]) -> Floats:
        """Look up the exact value in one column, or else in whichever has the fewest matches."""
        rows = len(self.blocks)
        options, fewest, chosen = [], np.full(rows, np.inf), np.zeros(rows)
        for column in columns:
            values = np.sort(column.after[column.marks == VALUE])
            first, last = (np.searchsorted(values, column.before, s) for s in ("left", "right"))
            matches = np.where(last > first, last - first, np.inf)
            spared = (column.marks == VALUE) & (column.before == column.after)
            options.append(spared / matches)
            chosen = np.where(matches < fewest, options[-1], chosen)
            fewest = np.minimum(fewest, matches)
        return self._spread(np.arange(rows), max([*options, chosen], key=np.sum))

    def _spread(self, sought: Indices, hits: Floats) -> Floats:
        risk = np.full(len(self.blocks), np.nan)
        risk[sought] = hits * self.found.shown[sought]
        return risk

    def _shared(self, sought: Indices, hits: Floats) -> Floats:
        """Equal rows all point to one record, which is no likelier to be in one than in another."""
        of_row = self.found.of_row[sought]
        return self._spread(sought, np.bincount(of_row, hits)[of_row] / np.bincount(of_row)[of_row])


def _same_person(
    start: Floats, goal: Floats, unit: Floats, sought: Indices, people: Indices
) -> Floats:
    """The share of the nearest rows that are the same person's, from whichever visit."""
    first, of_row, sizes = classes(goal / unit)
    nearest = matching.nearest(goal[first] / unit, start[sought] / unit)[0]
    width = people.max() + 1
    visits, wanted = np.sort(of_row * width + people), nearest * width + people[sought]
    own = np.searchsorted(visits, wanted, "right") - np.searchsorted(visits, wanted)
    return np.asarray(own / sizes[nearest])
