"""TreeSHAP in all three games, by whichever exact method should cost least.

A forest is a sum of leaves. Those with few players on their path go by tables (`twigs.py`), which
pay off over many rows. The rest are walked: by `sweep.py` without a background, and by
`frontier.py` with one.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import frontier, sweep, twigs
from maskshap.fast.groves import Grove, Part, parts
from maskshap.fast.slices import Progress, part_of, silent, slices
from maskshap.models.forms import Forest, Indices

_GROVE_NODES = 2**12  # found by timing; under 32 rows, a grove is larger still
_HELD_CELLS = 2**25  # nodes × rows
_START = 300_000  # nanoseconds, to set up a batch of tables


def path_values(
    forest: Forest, X: Floats, players: Indices, progress: Progress = silent
) -> tuple[Floats, Floats]:
    """The values of `tree_path`, as (rows, players, outputs), and its base value.

    `players` names the player behind each feature.
    """
    values, base = np.zeros((len(X), players.max() + 1, len(forest.offset))), forest.offset.copy()
    cells = forest.seen(X)
    for part, tick in _parts(forest, players, len(X), progress):
        base[part.outputs] += part.constant + part.grove.expected()
        found, step = values[..., part.outputs], _HELD_CELLS // len(part.grove.value)
        shallow, deep = _divided(part.grove, min(len(X), step), 0, found.shape[1])
        for rows in slices(len(X), step):
            if shallow:
                twigs.add_values(found[rows], shallow, cells[rows])
            if deep:
                sweep.add_values(found[rows], deep, cells[rows])
            tick(len(cells[rows]) / len(X))
    return values, base


def background_values(
    forest: Forest,
    X: Floats,
    background: Floats,
    shares: Floats,
    players: Indices,
    progress: Progress = silent,
) -> Floats:
    """The values of `interventional`, where each row of the background counts by its share."""
    values = np.zeros((len(X), players.max() + 1, len(forest.offset)))
    ours, theirs = forest.seen(X), forest.seen(background)
    for part, tick in _parts(forest, players, max(len(X), len(shares)), progress):
        found, step = values[..., part.outputs], _HELD_CELLS // len(part.grove.value)
        shallow, deep = _divided(
            part.grove, min(len(X), step), min(len(shares), step), found.shape[1]
        )
        for rows, others in product(slices(len(X), step), slices(len(shares), step)):
            given = ours[rows], theirs[others], shares[others]
            if shallow:
                twigs.add_values(found[rows], shallow, *given)
            if deep:
                frontier.add_values(found[rows], deep, *given)
            tick(len(ours[rows]) / len(X) * len(shares[others]) / len(shares))
    return values


def _parts(
    forest: Forest, players: Indices, rows: int, progress: Progress
) -> Iterator[tuple[Part, Progress]]:
    nodes = sum(len(tree.left) for tree in forest.trees)
    size = min(max(_GROVE_NODES, 32 * _GROVE_NODES // rows), _HELD_CELLS // rows)
    for part in parts(forest, players, max(size, _GROVE_NODES // 4)):
        yield part, part_of(progress, len(part.grove.value) / nodes)


def _divided(grove: Grove, rows: int, others: int, players: int) -> tuple[Grove | None, ...]:
    """The leaves that go by table and those that are walked, each as a grove, if there are any."""
    pays = ~grove.is_split & grove.value.any(axis=1)
    limit = _most_conditions(grove, grove.conditions[pays], rows, others, players)
    shallow, deep = pays & (grove.conditions <= limit), pays & (grove.conditions > limit)
    if shallow.any() and grove.conditions.max() > limit:
        return grove.only(shallow), grove.only(deep) if deep.any() else None
    return grove if shallow.any() else None, grove if deep.any() else None


def _most_conditions(
    grove: Grove, conditions: Indices, rows: int, others: int, players: int
) -> int:
    """The most conditions that a leaf may have to go by table. Costs are rough nanoseconds."""
    n, outputs = np.arange(twigs.MOST_CONDITIONS + 1), grove.value.shape[1]
    leaves = np.bincount(conditions, minlength=len(n))[: len(n)]
    each = twigs.cost(n, rows, players, outputs) + 4 * others
    by_table = np.cumsum(leaves * each + _START * (leaves > 0))
    rest = len(conditions) - leaves.cumsum()
    if others:
        steps = np.array([frontier.steps(grove.trees, count) for count in rest])
        walked = steps * rows * others * (35 + 6 * outputs)
    else:
        splits = rest + np.minimum(rest, grove.trees) * n  # a deep leaf brings its whole path
        walked = splits * rows * (10 + (1 + 3 * outputs) * conditions.max(initial=0))
    return int(np.argmin(by_table + walked + 2 * _START * (rest > 0)))
