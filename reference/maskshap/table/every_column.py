"""A frame as the public maskings and measures take it: no column is left out, or is the person.

Importing this module loads no pandas.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from maskshap.checks import InputError
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind, Role


def is_mixed(X: Any) -> bool:
    """Whether X is a frame with a column of labels, dates or text."""
    if not frames.is_frame(X):
        return False
    from maskshap.table.describe import holds_numbers

    return not all(
        cells.dtype.kind == "c" or holds_numbers(cells)  # `checks.table` refuses complex numbers
        for _, cells in frames.to_pandas(X).items()
    )


def is_matrix(X: Any) -> bool:
    """Whether a formula takes X as it is: it is an array, or a complete frame of numbers."""
    if not frames.is_frame(X):
        return True
    return not is_mixed(X) and not frames.to_pandas(X).isna().any(axis=None)


def every_column(X: Any) -> CodedTable:
    """A frame coded whole, with each column a quasi-identifier.

    A frame of numbers alone holds plain numbers, whatever they are named.
    """
    from maskshap.table.describe import describe, holds_numbers

    frame = frames.to_pandas(X)
    if frame.empty:
        raise InputError(f"X is empty, of shape {frame.shape}. Pass at least one full row.")
    if not is_mixed(frame) and not frame.columns.has_duplicates:  # `describe` refuses those
        return CodedTable.of_numbers(frame, allow_nan=True)
    columns = [
        # Whole numbers that are too long for a float pass for identifiers, but are numbers here.
        replace(column, kind=Kind.WHOLE, labels=())
        if column.role == Role.IDENTIFIER and holds_numbers(frame[column.name])
        else column
        for column in describe(frame)
    ]
    return CodedTable.of_columns(frame, [replace(column, role=Role.QUASI) for column in columns])


def coded_together(X: Any, masked: Any) -> tuple[CodedTable, CodedTable]:
    """Two frames coded by the columns of X. A label that X lacks has one code in both."""
    import pandas as pd

    before, after = frames.to_pandas(X), frames.to_pandas(masked)
    columns = [
        # Truth values that were masked as 0 and 1 may have come back as shares.
        replace(column, kind=Kind.NUMBER)
        if column.is_numeric and after[column.name].dtype.kind == "f"
        else column
        for column in every_column(before).columns
    ]
    cells = {name: pd.concat([before[name], after[name]], ignore_index=True) for name in before}
    both = CodedTable.of_columns(pd.DataFrame(cells), columns)
    is_original = np.arange(len(both)) < len(before)
    return both.take(is_original), both.take(~is_original)
