"""TreeSHAP in all three games.

`by_leaf.py` solves each leaf's own game, which takes some setting up. So `tree_path` of a few rows
goes to `by_sweep.py`. With a background, that set-up doubles with each player on a leaf's path, so
the deep leaves go to `by_walk.py`, as do all if there are few rows.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import by_leaf, by_sweep, by_walk
from maskshap.fast.nodes import Nodes, joined
from maskshap.fast.slices import Computation, even_slices, slices
from maskshap.fast.terms import Terms
from maskshap.models.forms import Cells, Forest, Indices
from maskshap.models.tree import Tree

# Of the trees that are worked on at once, found by timing.
_JOINED_CELLS, _FEWEST_NODES, _MOST_NODES = 2**23, 2**10, 2**17
_HELD_CELLS = 2**25  # nodes × rows
_BUFFER = 128  # cells. numpy copies rows that are shorter than its buffer, which triples the time
_MOST_SWEPT = 8  # rows × outputs, found by timing
_START = 200_000  # nanoseconds, to set up a batch of leaves


def forest_values(
    forest: Forest,
    players: Indices,
    terms: Terms,
    X: Floats,
    background: Floats | None = None,
    shares: Floats | None = None,
    *,
    work: Computation,
) -> tuple[Floats, Floats]:
    """The values as (rows, terms, outputs), and the mean prediction by training weight.

    The game is `tree_path` or, with a background whose rows count by their shares,
    `interventional`. `players` names the player behind each feature.
    """
    ours, theirs = forest.seen(X), None if background is None else forest.seen(background)
    all_nodes = sum(len(tree.left) for tree in forest.trees)
    rows = max(len(X), 0 if shares is None else len(shares))
    most_nodes = min(max(_JOINED_CELLS // rows, _FEWEST_NODES), _MOST_NODES)

    def solve(trees: list[Tree]) -> tuple[Floats, Floats]:
        mean = np.zeros(len(forest.offset))
        values = np.zeros((len(mean), len(terms), len(X)))
        for group in _groups(trees, most_nodes):
            nodes, constant = joined(group, players, forest.precision)
            outputs = slice(group[0].output, group[0].output + len(constant))
            mean[outputs] += constant + nodes.expected()
            found = values[outputs].reshape(-1, len(X))
            part = work.part(sum(len(tree.left) for tree in group) / all_nodes)
            with np.errstate():  # which puts the buffer's size back
                np.setbufsize(_BUFFER)
                _add_values(found, nodes, terms, ours, theirs, shares, part)
        return values, mean

    shared_out = [forest.trees[part] for part in even_slices(len(forest.trees), work.jobs)]
    answers = work.map(solve, shared_out or [[]])
    values, mean = next(answers)
    for more, their_mean in answers:
        values += more
        mean += their_mean
    return values.T, forest.offset + mean


def _groups(trees: list[Tree], nodes: int) -> Iterator[list[Tree]]:
    """Trees that add to the same outputs, about so many nodes at a time, and at least one tree."""
    for output in sorted({tree.output for tree in trees}):
        alike = [tree for tree in trees if tree.output == output]
        group = np.cumsum([len(tree.left) for tree in alike]) // nodes
        for number in np.unique(group):
            yield [alike[i] for i in np.flatnonzero(group == number)]


def _add_values(
    values: Floats,
    nodes: Nodes,
    terms: Terms,
    X: Cells,
    background: Cells | None,
    shares: Floats | None,
    work: Computation,
) -> None:
    """Add some trees' part to the values, a slice of the rows and of the background at a time."""
    step = max(_HELD_CELLS // len(nodes), 1)
    if not len(nodes.paying):
        work.done(1)
    elif background is None and not terms.pairs and len(X) * nodes.value.shape[1] <= _MOST_SWEPT:
        by_sweep.add_values(values, nodes, X)
        work.done(1)
    elif background is None or shares is None:
        for rows in slices(len(X), step):
            by_leaf.add_values(values[:, rows], nodes, terms, X[rows])
            work.done(len(X[rows]) / len(X))
    else:
        shallow, deep = _divided(nodes, min(len(X), step), min(len(shares), step))
        for rows, others in product(slices(len(X), step), slices(len(shares), step)):
            given = terms, X[rows], background[others], shares[others]
            if shallow:
                by_leaf.add_values(values[:, rows], shallow, *given)
            if deep:
                by_walk.add_values(values[:, rows], deep, *given)
            work.done(len(X[rows]) / len(X) * len(shares[others]) / len(shares))


def _divided(nodes: Nodes, rows: int, others: int) -> tuple[Nodes | None, Nodes | None]:
    """The trees with only the leaves that are solved one by one, and with only those walked to."""
    is_shallow = nodes.conditions[nodes.paying] <= _most_conditions(nodes, rows, others)
    if is_shallow.all():
        return nodes, None
    if not is_shallow.any():
        return None, nodes
    return nodes.only(nodes.paying[is_shallow]), nodes.only(nodes.paying[~is_shallow])


def _most_conditions(nodes: Nodes, rows: int, others: int) -> int:
    """The most conditions that a leaf may have and not be walked to. Costs are nanoseconds."""
    n = np.arange(by_leaf.MOST_CONDITIONS + 1)
    leaves = np.bincount(nodes.conditions[nodes.paying], minlength=len(n))[: len(n)]
    outputs = nodes.value.shape[1]
    each = by_leaf.cost(n, rows, others, outputs)
    solved = np.cumsum(leaves * each + _START * (leaves > 0))
    rest = len(nodes.paying) - leaves.cumsum()
    # A deep leaf keeps the branch to its sibling too.
    steps = np.array([by_walk.steps(nodes.trees, min(2 * count, rest[0])) for count in rest])
    walked = steps * rows * others * (35 + 6 * outputs)
    return int(np.argmin(solved + walked + 3 * _START * (rest > 0)))
