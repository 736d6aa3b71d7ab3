"""`tree_path` without tables: a few sweeps down and up the trees, at any depth.

Let each player be known with the chance t. By Owen's form of Eq. 1, a player's value is the
integral, over t from 0 to 1, of how fast the expected output rises with its own chance. That is a
polynomial, so a few values of t give the integral exactly.

At a split, the walk goes left with the chance

    left_share + lean · P(the player is known | the walk got here)

where lean = (1 if the row goes left, else 0) − left_share. If the row has already failed this
player's condition, the player cannot be known here, and lean is 0.
"""

import numpy as np
from scipy import sparse

from maskshap.checks import Floats
from maskshap.fast.groves import Grove
from maskshap.fast.products import quadrature
from maskshap.fast.slices import slices
from maskshap.models.forms import Cells

_CELLS = 2**18  # nodes × rows, found by timing


def add_values(values: Floats, grove: Grove, X: Cells) -> None:
    """Add the grove's part to the values, which are (rows, players, outputs)."""
    splits = np.arange(len(grove.node) + 1)
    shape = values.shape[1], len(grove.node)
    to_players = sparse.csc_array((np.ones(shape[1]), grove.player, splits), shape)
    for rows in slices(len(X), _CELLS // len(grove.value)):
        turns = grove.turns(X[rows])
        is_met = grove.failed(turns)[grove.node] & grove.bit[:, None] == 0
        lean = (turns - grove.left_share[:, None]) * is_met
        for output, slopes in enumerate(_integral(grove, lean)):
            values[rows, :, output] += (to_players @ (slopes * lean)).T


def _integral(grove: Grove, lean: Floats) -> Floats:
    """What each split adds to its player's value for a lean of 1, as (outputs, splits, rows)."""
    total, gap = np.zeros((2, grove.value.shape[1], *lean.shape))
    to_left, here = np.empty((2, *lean.shape))
    reach = np.ones((len(grove.value), lean.shape[1]))  # the chance to get to each node
    mean = np.repeat(grove.value.T[..., None], lean.shape[1], axis=2)  # of the leaves below it
    mixes, weights = quadrature(int(grove.conditions.max()))
    for t, weight in zip(mixes[:, 0], weights, strict=True):
        through = t + (1 - t) * grove.share[:, None]  # the chance to pass the player's splits above
        np.multiply(lean, t / through, out=to_left)
        to_left += grove.left_share[:, None]
        for splits, left, right in grove.levels:
            at = reach.take(grove.node[splits], axis=0, out=here[splits], mode="clip")  # no buffer
            np.subtract(at, np.multiply(at, to_left[splits], out=reach[left]), out=reach[right])
        for splits, left, right in reversed(grove.levels):
            mixed = to_left[splits] * np.subtract(mean[:, left], mean[:, right], out=gap[:, splits])
            mixed += mean[:, right]
            mean[:, grove.node[splits]] = mixed
        here *= weight * grove.share[:, None] / through**2
        gap *= here
        total += gap
    return np.asarray(total)
