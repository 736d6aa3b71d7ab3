"""How far masking moves the interactions of pairs of features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.formulas.importance import importances

# Of the largest importance. An additive model that predicts in float32 shows pairs below this.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class PairDrift:
    """The pairs of features that interact in the original explanation, the strongest first.

    A pair's strength is its mean |Φ_ij + Φ_ji|, summed over outputs. `kept` is how much of the
    pair's original values comes back: 1 if all, and 0 if the masked model has no such interaction
    or an unrelated one. `agreement` is the cosine between the two sides' values of all pairs. It
    is 0 if the masked model has no interactions, and NaN if the original has none.
    """

    agreement: float
    features: NDArray[np.intp]  # (pairs, 2): the places of the two columns
    strength: Floats
    masked_strength: Floats
    kept: Floats


def compare_pairs(original: Floats, masked: Floats) -> PairDrift:
    """Compare interaction values of one shape: (rows, features, features), and any outputs.

    >>> pairs = compare_pairs(np.array([[[1, 2], [2, 1]]]), np.array([[[2, 1], [1, 2]]]))
    >>> pairs.features.tolist(), pairs.strength.tolist(), pairs.kept.tolist(), pairs.agreement
    ([[0, 1]], [4.0], [0.5], 1.0)
    """
    features = np.column_stack(np.triu_indices(original.shape[1], 1))
    A, B = _pair_values(original), _pair_values(masked)
    aa, ab, bb = (np.einsum("rpo,rpo->p", x, y) for x, y in ((A, A), (A, B), (B, B)))
    if not aa.any():
        agreement = np.nan
    else:
        agreement = ab.sum() / np.sqrt(aa.sum()) / np.sqrt(bb.sum()) if bb.any() else 0.0
    strength = importances(A)
    order = np.argsort(-strength, kind="stable")[: np.count_nonzero(aa)]
    return PairDrift(
        agreement=float(np.clip(agreement, -1, 1)),
        features=features[order],
        strength=strength[order],
        masked_strength=importances(B)[order],
        kept=ab[order] / aa[order],
    )


def _pair_values(interactions: Floats) -> Floats:
    """Φ_ij + Φ_ji as (rows, pairs, outputs), with 0 for a pair that is only rounding error."""
    Phi = np.asarray(interactions, np.float64).reshape(*interactions.shape[:3], -1)
    i, j = np.triu_indices(Phi.shape[1], 1)
    values = Phi[:, i, j] + Phi[:, j, i]
    values[:, importances(values) <= _ROUNDING * importances(Phi.sum(axis=2)).max()] = 0
    return values
