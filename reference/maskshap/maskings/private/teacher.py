"""Learn how a target depends on the other columns. The more rows, the richer the teacher."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.arrays import Groups
from maskshap.maskings.private import terms
from maskshap.maskings.private.curator import Curator
from maskshap.maskings.private.grid import Grid, normal_scores
from maskshap.maskings.private.model import Amount, Classes, Link, Teacher
from maskshap.maskings.private.training import Training

STEPS = np.array([1, 2, 3, 4, 5, 5, 5, 5]) / 30  # each step's share of the gradients' budget
PAIRS_AFTER = (3, 5)  # the steps after which pairs of columns are added
CHOOSING, SIZING = 0.1, 0.04  # shares for choosing those, and for the size of the errors
MOST_CLASSES = 12
MOST_KNOTS, MOST_PAIR_KNOTS, MOST_PAIRS = 24, 6, 6


def link_for(grid: Grid) -> Link | None:
    """How a teacher predicts this target, or None if it has one value or too many labels."""
    used = np.flatnonzero(grid.shares)
    if grid.is_number and np.count_nonzero(grid.shares[:-1]) > 2:
        return Amount(_smooth_scores(grid), 1.0)
    if not 2 <= len(used) <= MOST_CLASSES:
        return None
    class_of_cell = np.full(len(grid), -1)
    class_of_cell[used] = np.arange(len(used))
    return Classes(class_of_cell, len(used))


def learn_teacher(
    curator: Curator,
    target: int,
    link: Link,
    grids: dict[int, Grid],
    cells: dict[int, Groups],
    rows: float,
    rho: float,
) -> Teacher:
    """Spend ρ on a teacher of the target. `cells` are made-up rows of the features."""
    signal = rows / curator.sigma(rho / len(cells))  # the rows, in one column's noise
    knots, first = 0.9 * np.sqrt(signal), next(iter(cells))
    training = Training(target, link, cells, rows)
    training.add([terms.intercept(first, grids[first])])
    for j in cells:
        training.add(terms.main_terms(j, grids[j], int(np.clip(knots, 3, MOST_KNOTS)), 3 / signal))
    if isinstance(link, Classes):
        log_shares = np.log(grids[target].shares[link.class_of_cell >= 0])
        training.coefficients[0] = np.diff(log_shares) if link.count == 2 else log_shares

    pairs = min(int(np.sqrt(signal) / 6), MOST_PAIRS) if len(cells) > 1 else 0
    pair_knots = int(np.clip(knots / 2, 3, MOST_PAIR_KNOTS))
    choosing = CHOOSING * rho if pairs else 0
    sizing = SIZING * rho if isinstance(link, Amount) else 0
    reserved = curator.left - rho + sizing / len(STEPS)
    for number, share in enumerate(STEPS, 1):
        is_last = number == len(STEPS)  # it also gets what the choice of pairs did not spend
        spent = curator.left - reserved if is_last else share * (rho - sizing - choosing)
        training.ask(curator, spent)
        training.step()
        if sizing:
            _resize(curator, training, rows * (1 - grids[target].shares[-1]), sizing / len(STEPS))
        if pairs and number in PAIRS_AFTER:
            chosen = _worst_pairs(curator, training, grids, pairs, choosing / len(PAIRS_AFTER))
            training.add([terms.pair_term(pair, grids, pair_knots, 8 / signal) for pair in chosen])
    return training.teacher


def _smooth_scores(grid: Grid) -> Floats:
    """A broken line through the normal scores of a few quantiles, standardised."""
    shares, centres = grid.shares[:-1] / grid.shares[:-1].sum(), grid.centres
    ranks = np.cumsum(shares) - shares / 2
    inner = np.searchsorted(ranks, [0.1, 0.3, 0.5, 0.7, 0.9]).clip(max=len(ranks) - 1)
    knots = np.unique([0, *inner, len(ranks) - 1])
    scores = np.interp(centres, centres[knots], normal_scores(ranks[knots]))
    scores -= shares @ scores
    return np.append(scores / np.sqrt(shares @ scores**2), np.nan)


def _resize(curator: Curator, training: Training, rows: float, rho: float) -> None:
    """Set a numeric target's clip to the deviation of the errors, as their mean size gives it."""
    link = training.link
    assert isinstance(link, Amount)
    wide = replace(training.teacher, link=replace(link, clip=2 * link.clip))
    mean_size = 2 * link.clip * curator.residual_size(wide, rho) / rows
    deviation = 1.27 * mean_size  # of normal errors, cut at two deviations
    clip = np.clip(deviation, link.clip / 3, min(2 * link.clip, 1))
    training.link = replace(link, clip=float(clip))


def _worst_pairs(
    curator: Curator, training: Training, grids: dict[int, Grid], count: int, rho: float
) -> list[tuple[int, int]]:
    """The pairs of important columns in whose table the summed residuals are largest."""
    importance = training.importances()
    leading = sorted(importance, key=lambda j: -importance[j])[: 3 + 2 * count]
    taken = [tuple(term.bases) for term in training.terms]
    pairs = [pair for pair in combinations(sorted(leading), 2) if pair not in taken]
    groups = {j: grids[j].groups(3, 0.05) for j in leading}
    candidates = []
    for j, k in pairs:
        # What the residuals of so many groups would sum to by chance alone.
        chance = np.sqrt(training.rows * (groups[j].max() + 1) * (groups[k].max() + 1)) / 3
        candidates.append(([(j, groups[j]), (k, groups[k])], chance))
    places = curator.worst_residuals(training.teacher, candidates, count, rho)
    return [pairs[place] for place in places]
