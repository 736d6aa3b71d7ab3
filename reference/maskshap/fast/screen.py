"""Rough squared distances from one matrix product, with a bound on their error.

    ‖z − p‖² − ‖p‖² = (−2p, 1) · (z, ‖z‖²)

The product rules out nearly every row. The few that it cannot are measured by `distances`, in
the formulas' own arithmetic, so even ties come out as they do there.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats

Rough: TypeAlias = NDArray[np.floating[Any]]

# Points are divided by a scale, at least SMALLEST_SCALE, that brings them within ±1. Then what
# underflows, here in float32 or in the formulas' float64, is far below UNDERFLOW.
SMALLEST_SCALE = 1e-140
UNDERFLOW = 1e-30
EPSILON = float(np.finfo(np.float64).eps)


def distances(rows: Floats, point: Floats, unit: Floats) -> Floats:
    """Squared distances, rounded exactly as the formulas round them."""
    return np.asarray((((rows - point) / unit) ** 2).sum(axis=1))


def scale_of(Z: Floats) -> float:
    """What to divide these points by."""
    return float(max(SMALLEST_SCALE, Z.max(), -Z.min()))


def lifted(Z: Floats, dtype: type[np.floating[Any]]) -> Rough:
    """(z, ‖z‖²) for each row z, as the columns of a matrix."""
    columns = np.empty((Z.shape[1] + 1, len(Z)), dtype)
    columns[:-1], columns[-1] = Z.T, np.einsum("ij,ij->i", Z, Z)
    return columns


def kth_at_most(rough: Rough, k: int) -> float:
    """The k-th smallest value, or a little more: that of the minima of many short runs."""
    run = len(rough) // (8 * k)
    minima = np.minimum.reduceat(rough, np.arange(0, len(rough), run)) if run > 64 else rough
    return float(np.partition(minima, k - 1)[k - 1])


def precision(width: int, dtype: type[np.floating[Any]]) -> float:
    """γ such that a rough distance is within γ/2 · (‖z‖ + ‖p‖)² of the formulas' one.

    A sum of `width` products, the casts before it, and the float64 steps on both sides each
    round by half an epsilon. The factor of two to spare covers all terms of higher order.
    """
    return (width + 8) * (float(np.finfo(dtype).eps) + 3 * EPSILON)


def slack(gamma: float, norm: Any, distance: Any) -> Any:
    """The most that a squared distance of this size can be off, from a p with ‖p‖² = `norm`.

    As ‖z‖ ≤ ‖p‖ + ‖z − p‖, no other row enters the bound, and an outlier cannot widen it.
    """
    return gamma * (8 * norm + 2 * abs(distance)) + UNDERFLOW
