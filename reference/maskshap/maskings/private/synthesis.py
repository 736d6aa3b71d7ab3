"""A private table from start to end: count, survey each column, measure pairs, teach, make up.

Nothing here reads a record. Of the original it gets a `Curator`, and each column's name, kind and
role.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.formulas.private.denoising import occupied
from maskshap.maskings.private.curator import Curator
from maskshap.maskings.private.domain import PublicColumn
from maskshap.maskings.private.grid import Grid
from maskshap.maskings.private.labelling import labelled
from maskshap.maskings.private.margins import Survey, category_grid, number_grid
from maskshap.maskings.private.model import Teacher
from maskshap.maskings.private.network import Network, learn_network
from maskshap.maskings.private.teacher import learn_teacher, link_for
from maskshap.table.column import Kind, Role

# Shares of the budget. The first three are of the whole, and what a step saves goes to the next.
SIZES, COUNT, MARGINS = 0.03, 0.01, 0.12
PAIRS = 0.22  # of what the margins leave, if there is a teacher
TARGET_WEIGHT = 2  # a target's margin gets as much as so many other columns'

ROWS_OF_A_PERSON = np.unique(np.round(np.logspace(0, 20, 81, base=2)))
FEWEST_SAMPLED, MOST_SAMPLED = 200, 8000  # made-up rows that stand in for the records in a fit
BLOCK = 50_000  # rows that are made up together


@dataclass(frozen=True)
class Synthesiser:
    """All that was learned. It is public, so any number of rows can be made from it for free."""

    grids: dict[int, Grid]
    network: Network
    teachers: list[Teacher]

    def positions(self, rows: int, rng: np.random.Generator) -> dict[int, Floats]:
        positions = self.network.made_up(rows, rng)
        for teacher in self.teachers:
            positions[teacher.target] = labelled(teacher, self.grids, self.cells(positions), rng)
        return positions

    def cells(self, positions: dict[int, Floats]) -> dict[int, Groups]:
        return {j: self.grids[j].cells_at(x) for j, x in positions.items()}

    def values(self, rows: int, rng: np.random.Generator) -> Floats:
        """So many made-up rows, in random order, as `Grid.values_at` codes them."""
        blocks = []
        for block in np.array_split(np.arange(rows), ceil(rows / BLOCK)):
            positions = self.positions(len(block), rng)
            blocks.append(
                np.column_stack([g.values_at(positions[j]) for j, g in self.grids.items()])
            )
        return np.vstack(blocks)


def count_rows(curator: Curator, has_person: bool, rng: np.random.Generator) -> tuple[float, float]:
    """Noisy counts of the rows that will be read, and of all rows.

    Each person's rows are capped at what the median person has.
    """
    whole = 0.0
    if has_person:
        noisy, sigma = curator.people_by_size(ROWS_OF_A_PERSON, SIZES * curator.budget.rho)
        people = np.maximum(noisy, 0) * occupied(noisy, 1.5 * sigma, 2.5 * sigma)
        median = np.searchsorted(np.cumsum(people), people.sum() / 2)
        curator.keep_rows(int(ROWS_OF_A_PERSON[median]), rng)
        whole = people[:-1] @ (ROWS_OF_A_PERSON[:-1] + ROWS_OF_A_PERSON[1:] - 1) / 2
    read = max(curator.count(COUNT * curator.budget.rho), 1)
    return read, max(read, whole)


def learn(
    curator: Curator, columns: Sequence[PublicColumn], rows: float, rng: np.random.Generator
) -> Synthesiser:
    """Spend the rest of the budget. Each of `columns` has its kind and its role."""
    curator.keep_within([column.bounds for column in columns])
    grids = _grids(curator, columns, rows)
    curator.use_grids(grids)
    targets = [j for j, column in enumerate(columns) if column.role == Role.TARGET]
    has_features = any(grid.varies for j, grid in grids.items() if j not in targets)
    links = {j: link for j in targets if has_features and (link := link_for(grids[j]))}

    sample = int(np.clip(2 * rows, FEWEST_SAMPLED, MOST_SAMPLED))
    features = {j: grid for j, grid in grids.items() if j not in links}
    rho = curator.left * (PAIRS if links else 1)
    learned = Synthesiser(grids, learn_network(curator, features, rows, sample, rho, rng), [])
    learned.network.made_up(sample, rng)  # fits its factors, however few rows are asked for later

    rho = curator.left / max(len(links), 1)
    for j, link in links.items():  # a later target may depend on an earlier one
        cells = learned.cells(learned.positions(sample, rng))
        cells = {k: x for k, x in cells.items() if grids[k].varies}
        learned.teachers.append(learn_teacher(curator, j, link, grids, cells, rows, rho))
    return learned


def _grids(curator: Curator, columns: Sequence[PublicColumn], rows: float) -> dict[int, Grid]:
    weights = [TARGET_WEIGHT if column.role == Role.TARGET else 1 for column in columns]
    delta = 0.8 * curator.budget.delta / len(columns)  # the rest is a margin for rounding
    grids = {}
    for j, (column, weight) in enumerate(zip(columns, weights, strict=True)):
        rho = MARGINS * curator.budget.rho * weight / sum(weights)
        survey = Survey(curator, j, column, rows, rho, delta)
        if column.kind == Kind.CATEGORY:
            grids[j] = category_grid(survey)
        else:
            grids[j] = number_grid(survey, 200 if column.role == Role.TARGET else 64)
    return grids
