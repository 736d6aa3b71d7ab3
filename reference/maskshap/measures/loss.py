"""How far masking moves a table's values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from maskshap import checks
from maskshap.formulas import information_loss as literal_loss
from maskshap.formulas.extras.mixed import Scale, column_loss
from maskshap.table import frames
from maskshap.table.column import Column, Kind, Role
from maskshap.table.scales import reads_as_array, scales_of

if TYPE_CHECKING:
    import pandas as pd


def information_loss(X: Any, masked: Any) -> float:
    """100 · SSE / SST on the z-scores of X: 0 if nothing changed, 100 if only means are left.

    Two frames may hold categories and dates, and then gaps too. Each column counts alike. For a
    category, 100 means that only its commonest label is left, or its median if it has an order.
    """
    framed = frames.is_frame(X) and frames.is_frame(masked)
    if not framed or reads_as_array(frames.to_pandas(X)):
        return literal_loss.information_loss(*checks.pair(X, masked, ("X", "masked")))
    from maskshap.table.describe import describe

    before, after = frames.to_pandas(X), frames.to_pandas(masked)
    checks.pair(before.isna(), after.isna(), ("X", "masked"))  # the same rows and columns
    return table_loss(before, after, [replace(each, role=Role.QUASI) for each in describe(before)])


def table_loss(frame: "pd.DataFrame", masked: "pd.DataFrame", columns: Sequence[Column]) -> float:
    """The mean loss of the masked columns that vary. Row i of both frames is record i."""
    losses = list(column_losses(frame, masked, columns).values())
    return float(np.mean(losses)) if losses else 0.0


def column_losses(
    frame: "pd.DataFrame", masked: "pd.DataFrame", columns: Sequence[Column]
) -> dict[Any, float]:
    """The loss of each quasi-identifier and target that varies, by name."""
    import pandas as pd

    from maskshap.table.coding import encode

    chosen = [
        # Truth values that were masked as 0 and 1 may have come back as shares.
        replace(each, kind=Kind.NUMBER)
        if each.is_numeric and masked[each.name].dtype.kind == "f"
        else each
        for each in columns
        if each.role in (Role.QUASI, Role.TARGET)
    ]
    losses = {}
    for column, scale in zip(chosen, scales_of(chosen), strict=True):
        # Coded together, so that a label which the column does not list has one number in both.
        cells = pd.concat([frame[column.name], masked[column.name]], ignore_index=True)
        before, after = encode(cells.to_frame(column.name), [column]).reshape(2, -1)
        if (loss := column_loss(before, after, Scale(scale))) is not None:
            losses[column.name] = loss
    return losses
