"""The only code of a private release that reads the records.

Every public method returns a noisy answer, and enters its cost in the ledger. The arguments are
public: constants, the domain, or what was computed from earlier answers. Two tables are neighbours
if one has all the rows of one more person. `specs/reference/private.md` lists each sensitivity.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.formulas.private import bounded_sums
from maskshap.formulas.private.bounded_sums import Wholes
from maskshap.formulas.private.budget import noise_scale
from maskshap.maskings.private.grid import Grid, to_ticks
from maskshap.maskings.private.model import Teacher
from maskshap.maskings.private.noise import Cost, Noise
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind
from maskshap.table.labels import folded

Answer = TypeVar("Answer")
Grouping: TypeAlias = Sequence[tuple[int, Groups]]  # columns, each with a group for each cell
Bases: TypeAlias = Sequence[tuple[int, Floats]]  # columns, each with a vector for each cell

RESIDUAL_UNIT, BASIS_BITS = 2**12, 20  # sums are taken in whole numbers of these fractions
MARGIN = 1 + 1e-9  # on a sensitivity or a budget, for the rounding of floats


class Noisy(NamedTuple):
    values: Floats
    sigma: float


class BudgetExceeded(RuntimeError):
    """A question would cost more than is left. This is a fault of the program."""


class Curator:
    """Holds the records, answers questions about them with noise, and refuses to overspend.

    Half of δ turns the budget ρ into ε. The other half pays for finding labels and common values.
    """

    def __init__(self, table: CodedTable, noise: Noise, epsilon: float, delta: float) -> None:
        self._table, self._noise = table, noise
        self._cells: dict[int, Groups] = {}
        self._tables: dict[Any, Wholes] = {}
        self._is_capped = table.person is None
        self.cap = 1  # the most rows of one person
        self.budget = Cost(noise.budget(epsilon, delta / 2), delta / 2)
        self.spent = Cost(0.0, 0.0)

    @property
    def left(self) -> float:
        """The ρ that may still be spent."""
        return self.budget.rho * (1 - 1e-6) - self.spent.rho

    def sigma(self, rho: float) -> float:
        """The noise that a count gets for this ρ."""
        return noise_scale(self.cap, rho)

    def people_by_size(self, sizes: Floats, rho: float) -> Noisy:
        """How many people have from `sizes[i]` rows to just below `sizes[i + 1]`, or more."""
        rows = np.unique(self._table.people, return_counts=True)[1]
        counts = np.bincount(np.searchsorted(sizes, rows, side="right") - 1, minlength=len(sizes))
        return self._noisy(counts, 1, rho)

    def keep_rows(self, cap: int, rng: np.random.Generator) -> None:
        """From now on, read only `cap` rows of each person, chosen at random."""
        people = self._table.people
        order = np.lexsort((rng.random(len(people)), people))
        place = np.arange(len(people)) - np.searchsorted(people[order], people[order])
        self._table, self.cap, self._is_capped = self._table.take(order[place < cap]), cap, True

    def keep_within(self, bounds: Sequence[tuple[float, float] | None]) -> None:
        """From now on, read a value beyond its column's bounds as the bound."""
        if any(bounds):
            low, high = np.transpose([each or (-np.inf, np.inf) for each in bounds])
            self._table = self._table.with_values(np.clip(self._table.values, low, high))

    def count(self, rho: float) -> float:
        return float(self._noisy(np.array([len(self._records)]), self.cap, rho).values[0])

    def common_values(
        self, j: int, skipped: int, rho: float, delta: float
    ) -> list[tuple[Any, float]]:
        """The values that many rows of column j have, as spelt, by rising noisy count.

        `skipped` is taken off each count first, which saves drawing noise for every rare value.
        """
        values, places = self._spellings(j)
        counts = np.bincount(places[places >= 0], minlength=len(values)) - skipped
        present = np.flatnonzero(counts > 0)
        passed = self._paid(*self._noise.common(counts[present], self.cap, self.sigma(rho), delta))
        found = [(values[present[place]], count + skipped) for place, count in passed.items()]
        return sorted(found, key=lambda pair: (pair[1], repr(pair[0])))  # not the records' order

    def label_counts(self, j: int, labels: Sequence[Any], rho: float) -> Noisy:
        """The count of each label, of all other labels together, and of missing values."""
        counts = np.bincount(self._label_cells(j, labels), minlength=len(labels) + 2)
        return self._noisy(counts, self.cap, rho)

    def magnitude_counts(self, j: int, edges: Floats, rho: float) -> Noisy:
        """The count between each two edges, of zeros, and of missing values.

        The first and the last interval also take what lies beyond them.
        """
        x = self._records.values[:, j]
        cells = np.searchsorted(edges[1:-1], x, side="right")
        cells = np.select([np.isnan(x), x == 0], [len(edges), len(edges) - 1], cells)
        return self._noisy(np.bincount(cells, minlength=len(edges) + 1), self.cap, rho)

    def decimal_counts(self, j: int, most: int, rho: float) -> Noisy:
        """How many values other than 0 need 0, 1, … `most` decimals, and how many need more."""
        x = self._records.values[:, j]
        x = x[~np.isnan(x) & (x != 0)]
        needed = np.full(len(x), most + 1)
        for decimals in range(most, -1, -1):
            needed[np.isclose(np.round(x, decimals), x, rtol=1e-14, atol=0)] = decimals
        return self._noisy(np.bincount(needed, minlength=most + 2), self.cap, rho)

    def tick_counts(self, j: int, grid: Grid, but: Floats, rho: float) -> Noisy:
        """The count in each interval of the grid, less the ticks in `but`."""
        assert grid.edges is not None
        ticks = to_ticks(self._records.values[:, j], grid.decimals)
        inside = (ticks >= grid.edges[0]) & (ticks < grid.edges[-1]) & ~np.isin(ticks, but)
        cells = np.searchsorted(grid.edges, ticks[inside], side="right") - 1
        return self._noisy(np.bincount(cells, minlength=len(grid.edges) - 1), self.cap, rho)

    def use_grids(self, grids: dict[int, Grid]) -> None:
        """From now on, questions are about the cells of these grids."""
        self._cells = {j: self._grid_cells(j, grid) for j, grid in grids.items()}

    def table(self, grouping: Grouping, rho: float) -> Noisy:
        """The count of each combination of groups."""
        return self._noisy(self._counts(grouping), self.cap, rho)

    def worst_fit(
        self, candidates: Sequence[tuple[Grouping, Floats, float]], bar: float, rho: float
    ) -> int | None:
        """Which table is furthest from its expected counts, less its penalty; None for the bar."""
        scores = [
            bounded_sums.misfit(self._counts(grouping), np.rint(expected).astype(np.int64))
            - round(penalty)
            for grouping, expected, penalty in candidates
        ]
        place = self._best([*scores, round(bar)], self.cap, rho)
        return place if place < len(candidates) else None

    def worst_residuals(
        self, teacher: Teacher, candidates: Sequence[tuple[Grouping, float]], count: int, rho: float
    ) -> list[int]:
        """Up to `count` tables whose summed residuals are furthest from 0, less their penalty."""
        residuals = bounded_sums.clipped(teacher.residuals(self._cells), RESIDUAL_UNIT)
        scores = [
            sum(int(np.abs(self._sums(grouping, r)).sum()) for r in residuals.T)
            - round(penalty * RESIDUAL_UNIT)
            for grouping, penalty in candidates
        ]
        longest = int(np.ceil(RESIDUAL_UNIT * np.sqrt(residuals.shape[1])))  # in L1
        waiting, chosen = list(range(len(scores))), []
        for _ in range(min(count, len(scores))):
            place = self._best([scores[i] for i in waiting], self.cap * longest, rho / count)
            chosen.append(waiting.pop(place))
        return chosen

    def residual_size(self, teacher: Teacher, rho: float) -> float:
        """The sum of the sizes of a numeric target's residuals, each at most 1."""
        residuals = bounded_sums.clipped(teacher.residuals(self._cells), RESIDUAL_UNIT)
        total = np.abs(residuals[:, :1]).sum(axis=0)
        return float(self._noisy(total, self.cap * RESIDUAL_UNIT, rho).values[0] / RESIDUAL_UNIT)

    def gradient(self, teacher: Teacher, terms: Sequence[Bases], rho: float) -> Noisy:
        """For each entry of each term, the sum over rows of that entry times the residuals."""
        residuals = bounded_sums.clipped(teacher.residuals(self._cells), RESIDUAL_UNIT)
        whole = [
            [np.rint(basis * 2 ** (BASIS_BITS / len(term))).astype(np.int64) for _, basis in term]
            for term in terms
        ]
        sums = [
            bounded_sums.term_sums([self._cells[j] for j, _ in term], bases, residuals)
            for term, bases in zip(terms, whole, strict=True)
        ]
        sensitivity = self.cap * bounded_sums.term_sensitivity(whole, RESIDUAL_UNIT) * MARGIN
        noisy, unit = self._noisy(np.vstack(sums), sensitivity, rho), RESIDUAL_UNIT * 2**BASIS_BITS
        return Noisy(noisy.values / unit, noisy.sigma / unit)

    # Nothing below this line may be called from outside: most of it is exact.

    @property
    def _records(self) -> CodedTable:
        if not self._is_capped:
            raise RuntimeError("Cap each person's rows before asking about rows.")
        return self._table

    def _paid(self, answer: Answer, cost: Cost) -> Answer:
        spent = Cost(self.spent.rho + cost.rho, self.spent.delta + cost.delta)
        if spent.rho * MARGIN > self.budget.rho or spent.delta * MARGIN > self.budget.delta:
            raise BudgetExceeded(f"{spent} is more than the budget, {self.budget}.")
        self.spent = spent
        return answer

    def _noisy(self, sums: Wholes, sensitivity: float, rho: float) -> Noisy:
        sigma = noise_scale(sensitivity, rho)
        noisy = self._paid(*self._noise.sums(sums.ravel(), sensitivity, sigma))
        return Noisy(noisy.reshape(sums.shape), sigma)

    def _best(self, scores: list[int], sensitivity: int, rho: float) -> int:
        scale = noise_scale(sensitivity, rho)
        return self._paid(*self._noise.best(np.array(scores, np.int64), sensitivity, scale))

    def _counts(self, grouping: Grouping) -> Wholes:
        key = tuple((j, groups.tobytes()) for j, groups in grouping)
        if key not in self._tables:
            self._tables[key] = self._sums(grouping, None)
        return self._tables[key]

    def _sums(self, grouping: Grouping, weights: Wholes | None) -> Wholes:
        cells = [groups[self._cells[j]] for j, groups in grouping]
        shape = [int(groups.max()) + 1 for _, groups in grouping]
        return bounded_sums.cell_sums(cells, shape, weights)

    def _grid_cells(self, j: int, grid: Grid) -> Groups:
        if grid.edges is None:
            return self._label_cells(j, grid.labels)
        ticks = to_ticks(self._records.values[:, j], grid.decimals)
        cells = np.searchsorted(grid.edges[1:-1], ticks, side="right")
        return np.where(np.isnan(ticks), len(grid) - 1, cells)

    def _label_cells(self, j: int, labels: Sequence[Any]) -> Groups:
        values, places = self._spellings(j)
        cell_of = {label_key(label): cell for cell, label in enumerate(labels)}
        cells = [cell_of.get(label_key(value), len(labels)) for value in values]
        return np.array([*cells, len(labels) + 1], np.intp)[places]

    def _spellings(self, j: int) -> tuple[list[Any], Groups]:
        """A column's different values, and each row's place among them; −1 if it is missing.

        A row counts for its own spelling: which spelling is the commonest can turn on one record.
        """
        column, x = self._records.columns[j], self._records.values[:, j]
        if column.name in self._records.written:
            cells = self._records.written[column.name].to_numpy(object)
            spelt = [repr(_plain(cell)) for cell in cells]
            _, first, places = np.unique(spelt, return_index=True, return_inverse=True)
            values = list(cells[first])
        else:
            codes, places = np.unique(x, return_inverse=True)
            values = codes[~np.isnan(codes)].tolist()
            if column.kind == Kind.CATEGORY:
                values = [column.labels[int(code)] for code in values]
        return [_plain(value) for value in values], np.where(np.isnan(x), -1, places)


def label_key(label: Any) -> Any:
    """What the spellings of a label have in common. The text "7" is the number 7."""
    return folded(str(_plain(label)))


def _plain(value: Any) -> Any:
    """The value in a type that no other row decides: one missing value makes each 7 a 7.0."""
    if isinstance(value, np.generic):
        value = value.item()
    return int(value) if isinstance(value, float) and value.is_integer() else value
