"""Give made-up rows their target, from a teacher."""

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.maskings.private.grid import Grid
from maskshap.maskings.private.model import Classes, Teacher

SWEEPS = 3  # over the features, to balance the chance in the labels


def labelled(
    teacher: Teacher, grids: dict[int, Grid], cells: dict[int, Groups], rng: np.random.Generator
) -> Floats:
    """The target's position in each made-up row.

    The chance in the labels is balanced: within each group of each feature, it sums to about 0.
    So a model that is fitted to them finds less that is not in the teacher.
    """
    link, grid, scores = teacher.link, grids[teacher.target], teacher.scores(cells)
    rows = len(scores)
    groupings = [grids[j].groups(16, 20 / rows)[cells[j]] for j in cells] * SWEEPS
    if isinstance(link, Classes):
        classes = _balanced_classes(link.chances(scores), groupings, rng)
        drawn = np.flatnonzero(link.class_of_cell >= 0)[classes]
        return np.asarray(grid.starts[drawn] + grid.shares[drawn] * rng.uniform(0.01, 0.99, rows))
    errors = link.clip * rng.standard_normal(rows)
    for groups in groupings:
        errors -= (np.bincount(groups, errors) / (np.bincount(groups) + 1))[groups]
    # Only their order is used, so the target gets its own histogram, with its common values.
    ranks = np.argsort(np.argsort(scores[:, 0] + errors))
    missing = grid.shares[-1]
    positions = (ranks + rng.random(rows)) / rows * (1 - missing)
    return np.where(rng.random(rows) < missing, 1.0, positions)


def _balanced_classes(chances: Floats, groupings: list[Groups], rng: np.random.Generator) -> Groups:
    """Each row's likeliest class after Gumbel noise, with offsets that undo each group's luck."""
    keys = np.log(chances + 1e-12) + rng.gumbel(size=chances.shape)
    variances = chances * (1 - chances)
    for groups in groupings:
        drawn = keys.argmax(axis=1)
        for k in range(keys.shape[1]):
            luck = np.bincount(groups, (drawn == k) - chances[:, k])
            keys[:, k] -= (luck / (np.bincount(groups, variances[:, k]) + 2) / 2)[groups]
    return np.asarray(keys.argmax(axis=1))
