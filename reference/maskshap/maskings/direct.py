"""How the public maskings take an array or a frame, and answer in kind.

Every column is masked, and no value is rounded. pandas is loaded only if a frame arrives.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from maskshap import checks
from maskshap.checks import InputError
from maskshap.maskings.coded import run_coded
from maskshap.maskings.traits import Masking, Options
from maskshap.table import frames
from maskshap.table.column import Column, Kind, Role
from maskshap.table.scales import reads_as_array

if TYPE_CHECKING:
    import pandas as pd


def is_mixed(X: Any) -> bool:
    """Whether X is a frame with a column that holds something other than numbers."""
    return frames.is_frame(X) and not reads_as_array(frames.to_pandas(X))


def numbers_of(X: Any) -> checks.Floats:
    """X for a masking of numbers alone. One with categories is told what can mask those."""
    try:
        return checks.table(X)
    except InputError as error:
        if not is_mixed(X):
            raise
        raise InputError(
            str(error),
            "This masking takes numbers alone: mask categories with pram, or all kinds with mdav.",
            code="cannot-take",
        ) from None


def mask_frame(X: Any, masking: Masking, value: float, options: Options) -> Any:
    """A frame of any kinds, masked. A column keeps its dtype wherever that holds the result."""
    from maskshap.table import coding

    frame = frames.to_pandas(X)
    columns = columns_for(frame, masking)
    options = replace(options, columns=tuple(columns))
    masked = coding.decode(
        run_coded(masking, coding.encode(frame, columns), value, options), columns
    )
    return frames.from_pandas(masked.set_axis(frame.index).set_axis(frame.columns, axis=1), like=X)


def columns_for(frame: "pd.DataFrame", masking: Masking) -> list[Column]:
    """The frame's columns, once the masking is known to take them all."""
    from maskshap.table.describe import describe

    if frame.empty:
        raise InputError(f"X is empty, of shape {frame.shape}. Pass at least one full row.")
    columns = describe(frame)
    for column in columns:
        if column.kind == Kind.TEXT:
            cells = frame[column.name].reset_index(drop=True).dropna()
            raise InputError(
                f'X has text, {cells.iloc[0]!r}, in row {cells.index[0]}, column "{column.name}", '
                f"which {column.doubt or 'looks like names or free text.'}",
                "Drop the column or, if its values are labels, give it a categorical dtype.",
                code="free-text",
            )
        if column.distinct and not masking.takes(column):
            raise InputError(
                f'{masking.name} cannot mask "{column.name}", which holds a {column.kind}.',
                _cure(column),
                code="cannot-take",
            )
    return [replace(column, role=Role.QUASI) for column in columns]


def _cure(column: Column) -> str:
    if column.kind == Kind.CATEGORY:
        return "Mask the categories with pram, or the whole table with mdav."
    if column.kind == Kind.DATE:
        return "Mask it with rank_swap, or the whole table with mdav."
    return (
        "Mask it with gaussian_noise or rank_swap or, if its values are labels, give it a "
        "categorical dtype."
    )
