"""Exact Shapley values of an RBF model, at any width.

exp(−γ‖x − s‖²) is a product over the features. So each centre s and background row make one
product game, with a_j = exp(−γ(x_j − s_j)²) from the row and b_j likewise from the background.
"""

from itertools import product

import numpy as np

from maskshap.checks import Floats
from maskshap.fast.classes import classes
from maskshap.fast.products import FLOOR, product_values
from maskshap.fast.slices import Computation, even_slices, slices
from maskshap.fast.terms import Terms
from maskshap.models.forms import Indices, Rbf

_FACTORS = 2**16  # worked on at once, found by timing: more leave the processor's cache
_HELD_BACKGROUND_ROWS = 32


def rbf_values(
    model: Rbf,
    players: Indices,
    terms: Terms,
    X: Floats,
    background: Floats,
    shares: Floats,
    *,
    work: Computation,
) -> Floats:
    """The interventional game's values, as (rows, terms, outputs).

    `players` names the player behind each feature. Its factor is the product of its features'.
    """
    order = np.argsort(players, kind="stable")
    playing, firsts = np.unique(players[order], return_index=True)
    X, background = X[:, order], background[:, order]
    # A microaggregated table repeats each row k times, so equal rows are merged first.
    first, kind, _ = classes(model.centres)
    centres = model.centres[first][:, order]
    weights = np.zeros((len(first), model.weights.shape[1]))
    np.add.at(weights, kind, model.weights)
    first, kind, _ = classes(background)
    others, merged = background[first], np.bincount(kind, shares)
    places = terms.places(playing)

    def solve(ours: Floats) -> Floats:
        values = np.zeros((len(terms), len(ours), weights.shape[1]))
        parts = slices(len(centres), _FACTORS // X.shape[1])
        for part, held in product(parts, slices(len(others), _HELD_BACKGROUND_ROWS)):
            s = np.ascontiguousarray(centres[part].T)
            b = _factors(others[held], s, model.gamma, firsts)
            for rows in slices(len(ours), _FACTORS // s.size):
                ab = np.empty((2, len(firsts), rows.stop - rows.start, s.shape[1]))
                _factors(ours[rows], s, model.gamma, firsts, out=ab[0])
                for other, share in enumerate(merged[held]):
                    ab[1] = b[:, other, None]
                    values[places, rows] += product_values(ab, terms.pairs) @ (
                        share * weights[part]
                    )
                work.done(ab[0, 0].size * b.shape[1] / (len(X) * len(centres) * len(others)))
        return values.transpose(1, 0, 2)

    return np.concatenate(
        list(work.map(solve, [X[part] for part in even_slices(len(X), work.jobs)]))
    )


def _factors(
    X: Floats, s: Floats, gamma: float, firsts: Indices, out: Floats | None = None
) -> Floats:
    """The kernel's factors, as (players, rows, centres). `firsts` are their first features."""
    alone = len(firsts) == len(s)
    powers = np.subtract(X.T[:, :, None], s[:, None, :], out=out if alone else None)
    powers *= powers
    if not alone:
        powers = np.add.reduceat(powers, firsts, axis=0, out=out)
    powers *= -gamma
    return np.exp(np.maximum(powers, np.log(FLOOR), out=powers), out=powers)
