"""A frame's categories as the numbers that a booster's trees split on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from maskshap.models.forms import floats
from maskshap.table import frames


def coded(rows: Any, labels: Mapping[int, Sequence[Any]]) -> Any:
    """The rows as floats. A category is its place among `labels`, or else among its column's own.

    A gap, or a label that is not listed, is NaN.
    """
    if not frames.is_frame(rows):
        return floats(rows)
    frame = frames.to_pandas(rows)
    columns = []
    for place, (_, cells) in enumerate(frame.items()):
        if cells.dtype == "category":
            known = cells.cat.set_categories(labels.get(place, cells.cat.categories))
            columns.append(np.where(known.cat.codes < 0, np.nan, known.cat.codes))
        else:
            columns.append(floats(cells))
    return np.array(columns, dtype=np.float64).T
