"""`tree_path` for a few rows: some sweeps down and up the trees, with no set-up for each leaf.

Let each player be known with the chance t. By Owen's form of Eq. 1, a player's value is the
integral, over t from 0 to 1, of how fast the expected output rises with its own chance. That is a
polynomial, so a few values of t give the integral exactly.

At a split, the walk goes left with the chance

    left_share + lean · P(the player is known | the walk got here)

where lean = (1 if the row goes left, else 0) − left_share. If the row has already failed this
player's condition, the player cannot be known here, and lean is 0.
"""

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.nodes import Nodes
from maskshap.fast.products import quadrature
from maskshap.models.forms import Cells


def add_values(values: Floats, nodes: Nodes, X: Cells) -> None:
    """Add the trees' part to the values, which are (outputs × players, rows)."""
    turns = nodes.turns(X)
    is_met = nodes.failed(turns).take(nodes.node, axis=0) & nodes.bit[:, None] == 0
    lean = (turns - nodes.left_share[:, None]) * is_met
    slopes = _integral(nodes, lean) * lean
    players = len(values) // len(slopes)
    for output, row in np.ndindex(len(slopes), len(X)):
        sums = np.bincount(nodes.player, slopes[output, :, row], players)
        values[output * players : (output + 1) * players, row] += sums


def _integral(nodes: Nodes, lean: Floats) -> Floats:
    """What each split adds to its player's value for a lean of 1, as (outputs, splits, rows)."""
    total, slope = np.zeros((2, nodes.value.shape[1], *lean.shape))
    to_left, here = np.empty((2, *lean.shape))
    reach = np.ones((len(nodes), lean.shape[1]))  # the chance to get to each node
    mean = np.repeat(nodes.value.T[..., None], lean.shape[1], axis=2)  # of the leaves below it
    share = nodes.shares_so_far()[:, None]
    mixes, weights = quadrature(int(nodes.conditions.max()))
    for t, weight in zip(mixes[:, 0], weights, strict=True):
        through = t + (1 - t) * share  # the chance to pass the player's splits above
        np.multiply(lean, t / through, out=to_left)
        to_left += nodes.left_share[:, None]
        for splits, left, right in nodes.levels:
            at = reach.take(nodes.node[splits], axis=0, out=here[splits], mode="clip")  # no buffer
            np.subtract(at, np.multiply(at, to_left[splits], out=reach[left]), out=reach[right])
        for splits, left, right in reversed(nodes.levels):
            mixed = to_left[splits] * np.subtract(
                mean[:, left], mean[:, right], out=slope[:, splits]
            )
            mixed += mean[:, right]
            mean[:, nodes.node[splits]] = mixed
        here *= weight * share / through**2
        slope *= here
        total += slope
    return np.asarray(total)
