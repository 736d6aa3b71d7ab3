"""Masking a frame whose columns are described. New code calls `apply_masking`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap.checks import Seed
from maskshap.formulas.extras.gaps import filled
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.registry import Setting
from maskshap.table.coded import CodedTable
from maskshap.table.column import MASKED, RELEASED, UNMASKED, Column, Kind, having, names_of
from maskshap.table.people import people_of

__all__ = ["RELEASED", "mask_table"]


def mask_table(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    setting: Setting,
    *,
    rng: Seed = None,
    plausible: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """The frame masked: row i is record i, with the frame's index."""
    chosen = [
        replace(column, kind=Kind.NUMBER, dtype=np.dtype(float))
        if column.is_numeric and column.role in MASKED and not plausible
        else column
        for column in having(columns, *RELEASED)
    ]
    table = replace(CodedTable.of_columns(frame, chosen), person=people_of(frame, list(columns)))
    if not plausible:
        fill = [column.kind != Kind.CATEGORY and column.role in MASKED for column in chosen]
        table = table.with_values(np.where(fill, filled(table.values, table.values), table.values))
    masked = apply_masking(table, setting, rng=rng, safe=False, plausible=plausible, **options)
    new = masked.having(*MASKED).to_frame().set_axis(frame.index)
    return pd.concat([new, frame[names_of(having(columns, *UNMASKED))]], axis=1)[masked.names]
