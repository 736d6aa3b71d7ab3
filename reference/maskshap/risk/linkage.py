"""Linkage: the share of people whose own row the best of several attackers finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.risk import attackers
from maskshap.risk.classes import RowClasses, classes_in
from maskshap.risk.compared import Compared, Comparison, Flags, Remask, classes_of
from maskshap.risk.effort import Work
from maskshap.risk.estimate import Estimate
from maskshap.risk.results import Basis, Finding
from maskshap.risk.scenes import LinkScene
from maskshap.table.released import MISSING, VALUE

CLASS = "class"  # the attacker who finds a record's class, and picks one of its people


@dataclass(frozen=True)
class Linkage:
    attacks: dict[str, float]  # each attacker's share
    of_unusual: dict[str, float]  # the same among the unusual people
    record_risk: Floats | None = None
    basis: Basis = Basis.MEASURED
    warnings: tuple[Finding, ...] = ()

    @property
    def share(self) -> float:
        return max(self.attacks.values())


def link(
    tables: Comparison, columns: Sequence[Compared], classes: RowClasses, unusual: Flags, work: Work
) -> Linkage:
    """Run the attackers who know these columns. Rows that cannot be paired get an upper bound."""
    if not tables.paired:
        return _upper_bound(classes, unusual)
    rows = len(classes.of_row)
    masked = [column for column in columns if not column.is_foreseeable]
    scene = LinkScene(masked, classes_of(map(_foreseen, columns), rows), classes, unusual, work)
    # Groups come from a procedure that an attacker can repeat, and nobody can do better than that.
    groups = classes_of((column.cells for column in masked), rows)
    grouped = np.bincount(groups)[groups[classes.shown]].min() > 1
    if grouped or not masked or scene.blocks.max() == rows - 1:
        chances = classes.chances
        return Linkage(
            {CLASS: scene.share(chances)}, {CLASS: scene.share_of_unusual(chances)}, chances
        )

    risks = {}
    for attack in work.steps(attackers.LINKAGE, "Attacking"):
        for name, chances in attack(scene):
            risks[name], scene.shares[name] = chances, scene.share(chances)
    best = risks[max(risks, key=scene.shares.__getitem__)]
    shortcuts = Finding("large-table", f"to save time, {'; '.join(scene.shortcuts)}")
    return Linkage(
        scene.shares,
        {name: scene.share_of_unusual(chances) for name, chances in risks.items()},
        best,
        Basis.SAMPLE if np.isnan(best).any() else Basis.MEASURED,
        (shortcuts,) if scene.shortcuts else (),
    )


def link_repeatedly(
    tables: Comparison, first: Linkage, unusual: Flags, remask: Remask, limit: float, work: Work
) -> Estimate:
    """The linkage of the unusual people, over as many fresh maskings as the `limit` needs.

    Among 20 people, the luckiest of many attackers finds a fifth in one file where none can
    expect a tenth. No attacker can tell a lucky link from a wrong one, so the mean counts.
    """
    people, runs = len(np.unique(tables.original.people[unusual])), [first.of_unusual]
    while True:
        means = (np.mean([run.get(name, max(run.values())) for run in runs]) for name in runs[0])
        share, sought = float(max(means)), people * len(runs)
        smoothed = (share * sought + 2) / (sought + 4)  # Agresti and Coull's
        estimate = Estimate(1 - share, 1, smoothed * (1 - smoothed) / sought, len(runs))
        if estimate.high <= limit or estimate.low > limit or sought >= work.effort.sought:
            return estimate
        again = replace(tables, released=remask(np.arange(tables.records)))
        classes = classes_in(again.counted, again)
        runs.append(link(again, again.counted, classes, unusual, work).of_unusual)


def _upper_bound(classes: RowClasses, unusual: Flags) -> Linkage:
    """For rows in any order: each class gives away one person at most.

    The unusual people might be those in the smallest classes.
    """
    rows_each = max(1.0, len(classes.of_row) / len(unusual))  # more rows than records
    chances = np.sort(classes.chances)[::-1] * rows_each
    share, of_unusual = (min(1.0, float(x.mean())) for x in (chances, chances[: unusual.sum()]))
    return Linkage({CLASS: share}, {CLASS: of_unusual}, basis=Basis.BOUND)


def _foreseen(column: Compared) -> Indices:
    """What an attacker can tell of each record's released cell: all of it, or only its mark."""
    if column.is_foreseeable:
        return column.cells
    if column.has_moved_missing:
        return np.where(column.marks == MISSING, VALUE, column.marks)
    return column.marks
