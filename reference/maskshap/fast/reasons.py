"""Sufficient reasons for many rows at once.

A row fails some conditions of each leaf that predicts otherwise. A set of players is sufficient if
it holds one failed condition of each such leaf. So a player can go unless it is some leaf's last.
"""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.nodes import joined
from maskshap.fast.slices import slices
from maskshap.models.forms import Flags, Forest, Indices

_HELD_CELLS = 2**22  # nodes × rows


def sufficient_reasons(forest: Forest, players: Indices, X: Floats, width: int) -> Flags:
    """The reasons, as (rows, width), of a forest of one tree with one number in each leaf."""
    nodes, _ = joined(forest.trees, players, forest.precision)
    leaves, reasons = np.flatnonzero(~nodes.is_split), np.zeros((len(X), width), bool)
    predictions, on_path = nodes.value[leaves], nodes.players_on_path[:, leaves]
    for rows in slices(len(X), _HELD_CELLS // len(nodes)):
        failed = nodes.failed(nodes.turns(forest.seen(X[rows])))[leaves]
        failed[predictions == predictions[(failed == 0).argmax(axis=0), 0]] = 0
        for player in np.unique(nodes.player).tolist():
            slot, leaf = np.nonzero(on_path == player)
            bit = np.ones(1, failed.dtype) << slot[:, None].astype(failed.dtype)
            is_needed = reasons[rows, player] = (failed[leaf] == bit).any(axis=0)
            failed[leaf] &= ~(bit * ~is_needed)
    return reasons
