"""How far masking moves a table's values."""

from typing import Any

from maskshap import checks
from maskshap.formulas import information_loss as literal_loss


def information_loss(X: Any, masked: Any) -> float:
    """100 · SSE / SST on the z-scores of X: 0 if nothing changed, 100 if only means are left."""
    return literal_loss.information_loss(*checks.pair(X, masked, ("X", "masked")))
