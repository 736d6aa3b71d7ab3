"""Linkage: the share of records whose own row the best of several attackers finds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.formulas.zscores import z_units
from maskshap.risk.classes import Classes
from maskshap.risk.compared import GAP, VALUE, Compared, Flags, classes_of, gaps_as_labels
from maskshap.risk.effort import FEW_ROWS, Effort
from maskshap.risk.results import Basis, Finding
from maskshap.risk.search import BACK, Search
from maskshap.risk.views import Space

AT_ONCE = 50_000  # records that are sought between two signs of progress
PLAIN = ("z-scores", "standardised")  # the views that an attacker would try first
OUTLIERS = 0.05  # the share of the records that count as extreme
FEWEST_WINDOWS = 500  # records, for a share within 4 points
CLASS, EXACT, WINDOW, ASSIGNMENT = "class", "exact value", "rank window", "assignment"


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
    if column.is_comparable and column.has_moved_gaps:
        return False
    if not column.is_comparable or not column.is_changed:
        return True
    if not column.nominal:
        return False
    rows = len(column.cells)  # labels that were only renamed or merged
    labels = classes_of([column.before], rows).max() + 1
    pairs = classes_of([column.before, column.cells], rows).max() + 1
    return bool(pairs == labels <= rows / 2)


def _foreseen(column: Compared) -> Indices:
    """What an attacker can tell of each record's released cell: all of it, or only its mark."""
    if is_known(column):
        return column.cells
    if column.has_moved_gaps:
        return np.where(column.marks == GAP, VALUE, column.marks)
    return column.marks


def link(columns: Sequence[Compared], found: Classes, effort: Effort) -> Linkage:
    """Run the attackers on rows that are in the order of their records."""
    rows = len(found.of_row)
    masked = [column for column in columns if not is_known(column)]
    blocks = classes_of(map(_foreseen, columns), rows)
    extreme = _extreme(columns, rows)
    # Groups come from a procedure that an attacker can repeat, and nobody can do better than that.
    groups = classes_of((column.cells for column in masked), rows)
    grouped = np.bincount(groups)[groups[found.shown]].min() > 1
    if grouped or not masked or blocks.max() == rows - 1:
        risk = found.chances
        return Linkage({CLASS: float(risk.mean())}, risk, float(risk[extreme].mean()))

    clues = gaps_as_labels(column for column in masked if column.has_moved_gaps)
    search = Search(Space([*masked, *clues], paired=True), blocks, found)
    attacks, risks, shortcuts = _by_nearest_rows(search, effort)
    best, warnings = max(risks, key=attacks.__getitem__), []
    risks[EXACT] = search.by_value(masked)
    if attacks[best] < 1 and search.has_narrow_windows:
        few = max(effort.tried**2 // rows, FEWEST_WINDOWS)  # each looks at every row
        risks[WINDOW] = search.by_window(effort.sample(rows, few))
    if attacks[best] < 1 and rows > effort.matched:
        sentence = f"assignment, which may link more, is not tried above {effort.matched:,} rows"
        warnings.append(Finding("no-assignment", sentence))
    elif attacks[best] < 1:
        with effort.announced("Assigning rows to records", rows):
            each = _assignments(search, best.removesuffix(BACK), effort)
            risks[ASSIGNMENT] = max(each, key=np.sum)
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
    search: Search, effort: Effort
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


def _assignments(search: Search, best: str, effort: Effort) -> Iterator[Floats]:
    """In the view that links best and, as far as time allows, in the others that may beat it."""
    rows = len(search.blocks)
    yield search.by_assignment(best, dense=rows <= effort.dense)
    if rows <= effort.dense and search.has_narrow_windows:
        yield search.by_assignment_in_windows()
    if rows <= min(effort.dense, FEW_ROWS):
        for view in PLAIN:
            if view != best and view in search.space.views:
                yield search.by_assignment(view, dense=True)
        yield search.by_absolute_assignment("z-scores")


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
