"""How the public maskings take an array or a frame, and answer in kind.

Every column is masked, and no value is rounded. pandas is loaded only if a frame arrives.
"""

from typing import Any

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.maskings.traits import Masking
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind
from maskshap.table.every_column import every_column, is_mixed


def numbers_of(X: Any) -> checks.Floats:
    """X for a masking of numbers alone. If it has categories, the error says what masks those."""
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


def mask_frame(X: Any, masking: Masking, value: float, **options: Any) -> Any:
    """A frame of any kinds, masked. A column keeps its dtype wherever that holds the result."""
    return frame_like(X, mask_exactly(table_for(X, masking), masking, value, **options))


def mask_exactly(
    table: CodedTable, masking: Masking, value: float, *, rng: Seed = None, **options: Any
) -> CodedTable:
    """The bare masking, with no rounding."""
    # Imported here, because the registry imports the modules that import this one.
    from maskshap.maskings.apply import apply_masking
    from maskshap.maskings.registry import Setting

    setting = Setting(masking, value)
    return apply_masking(table, setting, rng=rng, safe=False, plausible=False, **options)


def frame_like(X: Any, masked: CodedTable) -> Any:
    """The masked table as a frame of X's library, with X's index and column names."""
    given = frames.to_pandas(X)
    frame = masked.to_frame().set_axis(given.index).set_axis(given.columns, axis=1)
    return frames.from_pandas(frame, like=X)


def table_for(X: Any, masking: Masking) -> CodedTable:
    """A frame coded whole. It is refused if the masking cannot take one of its columns."""
    table = every_column(X)
    for column in table.columns:
        if column.kind == Kind.TEXT:
            cells = frames.to_pandas(X)[column.name].reset_index(drop=True).dropna()
            raise InputError(
                f'X has text, {cells.iloc[0]!r}, in row {cells.index[0]}, column "{column.name}", '
                f"which {column.doubt or 'looks like names or free text.'}",
                "Drop the column or, if its values are labels, give it a categorical dtype.",
                code="free-text",
            )
        if column.distinct and not masking.takes(column):
            raise InputError(
                f'{masking.name} cannot mask "{column.name}", which holds a {column.kind}.',
                _what_can(column),
                code="cannot-take",
            )
    return table


def _what_can(column: Column) -> str:
    if column.kind == Kind.CATEGORY:
        return "Mask the categories with pram, or the whole table with mdav."
    if column.kind == Kind.DATE:
        return "Mask it with rank_swap, or the whole table with mdav."
    return (
        "Mask it with gaussian_noise or rank_swap or, if its values are labels, give it a "
        "categorical dtype."
    )
