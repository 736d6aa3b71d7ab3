"""The three games, which differ in what stands for a missing feature."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.formulas.extras.gaps import known_means

GAMES = ("baseline", "interventional", "tree_path")


@dataclass(frozen=True)
class Background:
    """The rows that stand for missing features, and the share of each. Shares sum to 1."""

    cells: Floats
    shares: Floats


def stand_ins(game: str, cells: Floats, weights: Floats, labelled: Collection[int]) -> Background:
    """The background of a game. `baseline` is `interventional` on one typical row."""
    cells, weights = cells[weights > 0], weights[weights > 0]
    if game == "baseline":
        row = means(cells, weights)
        for j in labelled:
            row[j] = commonest(cells[:, j], weights)
        return Background(row[None], np.ones(1))
    return Background(cells, weights / weights.sum())


def means(cells: Floats, weights: Floats) -> Floats:
    """Each column's weighted mean over its known cells, or NaN if it has none.

    >>> means(np.array([[0.0, 1.0], [4.0, np.nan]]), np.array([3.0, 1.0])).tolist()
    [1.0, 1.0]
    """
    if (weights == weights[0]).all():
        return known_means(cells)
    known = weights @ ~np.isnan(cells)
    found = weights @ np.nan_to_num(cells) / np.where(known > 0, known, np.nan)
    # Rounding must not move the mean of a constant column off its value.
    return np.asarray(np.clip(found, np.fmin.reduce(cells), np.fmax.reduce(cells)))


def commonest(column: Floats, weights: Floats) -> float:
    """The known value with the most weight, and of several the least. NaN if none is known.

    >>> commonest(np.array([2, 1, 3, 3, 1, np.nan]), np.ones(6))
    1.0
    """
    known = ~np.isnan(column)
    if not known.any():
        return np.nan
    values, codes = np.unique(column[known], return_inverse=True)
    return float(values[np.bincount(codes, weights[known]).argmax()])


def checked_weights(weights: Any, background: Any) -> Floats:
    """A weight for each row of the background, of which the largest is near 1."""
    if weights is None:
        return np.ones(len(background))
    cells = np.asarray(weights, dtype=object)
    if cells.shape != (len(background),):
        raise InputError(
            f"weights has shape {cells.shape}, but background has {len(background)} rows.",
            "Pass one number for each row of background.",
        )
    if checks.is_pandas(background) and hasattr(weights, "to_frame") and hasattr(weights, "iloc"):
        checks.same_order(background, weights, ("background", "weights"))
    numbers = checks.table(cells[:, None], "weights")[:, 0]
    if numbers.min() < 0 or numbers.max() == 0:
        raise InputError(
            f"weights run from {numbers.min():g} to {numbers.max():g}.",
            "Use weights of 0 or more, and at least one above 0.",
        )
    return np.asarray(np.ldexp(numbers, -np.frexp(numbers.max())[1]))  # exact, so ties stay ties
