"""How far masking moves a table's values."""

from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats
from maskshap.formulas import information_loss as literal_loss
from maskshap.formulas.extras.mixed import Scale, column_loss
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import MASKED, Column, having
from maskshap.table.every_column import coded_together, is_matrix, is_mixed


def information_loss(X: Any, masked: Any) -> float:
    """100 · SSE / SST on the z-scores of X: 0 if nothing changed, 100 if only means are left.

    Two frames may hold categories, dates and missing values. Each column counts alike. For a
    category, 100 means that only its commonest label is left, or its median if it has an order.
    """
    framed = frames.is_frame(X) and frames.is_frame(masked)
    if not framed or (is_matrix(X) and (is_matrix(masked) or is_mixed(masked))):
        return literal_loss.information_loss(*checks.pair(X, masked, ("X", "masked")))
    before, after = frames.to_pandas(X), frames.to_pandas(masked)
    checks.pair(before.isna(), after.isna(), ("X", "masked"))  # the same rows and columns
    return loss_of(*coded_together(before, after))


def loss_of(original: CodedTable, masked: CodedTable) -> float:
    """The mean loss of the masked columns that vary. Row i of both tables is record i."""
    losses = list(losses_by_column(original, masked).values())
    return float(np.mean(losses)) if losses else 0.0


def losses_by_column(original: CodedTable, masked: CodedTable) -> dict[Any, float]:
    """The loss of each quasi-identifier and target that varies and was released, by name."""
    losses = {}
    for column in having(original.columns, *MASKED):
        if column.name in masked.names:
            after = _coded_as(column, masked.column(column.name), masked.values_of(column.name))
            loss = column_loss(original.values_of(column.name), after, Scale(column.scale))
            if loss is not None:
                losses[column.name] = loss
    return losses


def _coded_as(wanted: Column, column: Column, x: Floats) -> Floats:
    """A masked column in the original's codes. A pooled label counts as missing."""
    if not column.labels or column.labels == wanted.labels:
        return x
    code_of = {label: float(code) for code, label in enumerate(wanted.labels)}
    codes = np.array([*(code_of.get(label, np.nan) for label in column.labels), np.nan])
    return np.where(np.isnan(x), x, codes.take(np.nan_to_num(x).astype(np.intp), mode="clip"))
