"""Which arithmetic suits a table's columns. Importing this module loads no pandas."""

import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from maskshap.table.column import Column

if TYPE_CHECKING:
    import pandas as pd


def scales_of(columns: Sequence[Column]) -> NDArray[np.intp]:
    return np.array([column.scale for column in columns], np.intp)


def reads_as_array(frame: "pd.DataFrame") -> bool:
    """Whether every cell is a number, a truth value or a gap, and no column's dtype is category.

    The public functions treat such a frame exactly as they treat an array.
    """

    def holds_numbers(cells: "pd.Series[Any]") -> bool:
        if cells.dtype != object:
            return cells.dtype.kind in "biufc"
        return all(isinstance(cell, numbers.Real | Decimal | np.bool_) for cell in cells.dropna())

    return all(holds_numbers(cells) for _, cells in frame.items())
