"""`expose`, for the callers that have not yet moved to `assess`."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from maskshap import checks
from maskshap.columns import holds_numbers
from maskshap.formulas.extras.gaps import filled
from maskshap.formulas.information_loss import information_loss
from maskshap.risk.assessment import Assessment, assess
from maskshap.risk.gates import SLACK

__all__ = ["SLACK", "Exposure", "expose"]


@dataclass(frozen=True)
class Exposure:
    assessment: Assessment
    loss: float | None


def expose(
    original: pd.DataFrame, masked: pd.DataFrame, kept: Collection[str], *, trust_order: bool
) -> Exposure:
    found = assess(original, masked, keep=list(kept), paired=trust_order or None)
    names = [name for name in found.counted if holds_numbers(masked[name])]
    X, Y = (checks.table(t[names], "the table", allow_nan=True) for t in (original, masked))
    return Exposure(found, information_loss(filled(X, like=X), filled(Y, like=X)))
