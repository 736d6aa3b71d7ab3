"""The terms of the teacher: a slope and a curve for a number, an effect for a label, and pairs."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.maskings.private.grid import Grid

MOST_LABELS, MOST_PAIR_LABELS = 40, 12  # with an effect of their own
SMOOTH = 0.5  # of a column's knots: how far apart two are whose prior correlation is 1/e


@dataclass(eq=False)
class Term:
    """A function of one or two columns: a coefficient for each product of their bases' entries.

    The coefficients' prior is normal, with the covariance `size`² · `shape`.
    """

    bases: dict[int, Floats]  # for each column, a vector of length at most 1 for each cell
    shape: Floats
    usual_size: float
    size: float = np.nan

    def __post_init__(self) -> None:
        self.size = self.usual_size

    def __len__(self) -> int:
        return len(self.shape)

    def design(self, cells: dict[int, Groups]) -> Floats:
        """The term's entries in each of these rows."""
        parts = [basis[cells[j]] for j, basis in self.bases.items()]
        return reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), parts)

    def table(self, coefficients: Floats) -> Floats:
        """The term's scores in each cell, or in each pair of cells."""
        table = coefficients.reshape(*(basis.shape[1] for basis in self.bases.values()), -1)
        for basis in self.bases.values():
            table = np.tensordot(table, basis, axes=(0, 1))
        return np.moveaxis(table, 0, -1)


def intercept(j: int, grid: Grid) -> Term:
    return Term({j: np.ones((len(grid), 1))}, np.eye(1), 3.0)


def main_terms(j: int, grid: Grid, knots: int, least_share: float) -> list[Term]:
    """A column's own effect. A number's slope is a term apart, as it shows through most noise."""
    basis, shape = _basis(grid, knots, least_share)
    if basis.shape[1] < 2:
        return []
    if not grid.is_number or basis.shape[1] == 2 or len(grid) <= 3:
        return [Term({j: basis}, shape, 0.3)]
    return [Term({j: _slope(grid)}, np.eye(1), 0.3), Term({j: basis}, shape, 0.2)]


def pair_term(
    pair: tuple[int, int], grids: dict[int, Grid], knots: int, least_share: float
) -> Term:
    """What two columns do together: a coefficient for each pair of their knots or labels."""
    bases, shapes = {}, {}
    for j in pair:
        bases[j], shapes[j] = _basis(grids[j], knots, least_share, MOST_PAIR_LABELS)
    return Term(bases, np.asarray(np.kron(*shapes.values()), float), 0.2)


def _slope(grid: Grid) -> Floats:
    """From −1 to 1, halfway between the value and its rank, so that a long tail counts less."""
    ranks = (grid.starts + grid.shares / 2)[:-1]
    line = sum(2 * (x - x[0]) / (x[-1] - x[0]) - 1 for x in (ranks, grid.centres)) / 2
    return np.append(line, np.average(line, weights=grid.shares[:-1]))[:, None]


def _basis(
    grid: Grid, knots: int, least_share: float, labels: int = MOST_LABELS
) -> tuple[Floats, Floats]:
    """A vector for each cell, and the prior correlation of its entries.

    A category has an indicator for each group of labels. A number has a broken line, with a knot
    in each group of cells and at both ends, and neighbouring knots are alike.
    """
    groups = grid.groups(knots if grid.is_number else labels // 2, least_share)
    basis = np.eye(groups.max() + 1)[groups]
    shape = np.eye(basis.shape[1])
    if grid.is_number and groups[-2] > 0:
        shares, centres, known = grid.shares[:-1], grid.centres, groups[:-1]
        at = np.bincount(known, shares * centres) / np.bincount(known, shares)
        at[[0, -1]] = centres[[0, -1]]
        basis[:-1, : len(at)] = np.column_stack(
            [np.interp(centres, at, e) for e in np.eye(len(at))]
        )
        steps = np.linspace(0, 1, len(at))
        shape[: len(at), : len(at)] = np.exp(-np.abs(steps[:, None] - steps) / SMOOTH)
    # The intercept has what all entries share. Without it they can be longer, for the same noise.
    basis -= 1 / basis.shape[1]
    longest = np.linalg.norm(basis, axis=1).max()
    return (basis / longest if longest else basis), shape
