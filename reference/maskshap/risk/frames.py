"""Set frames that any tool made beside each other, ready to be measured."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from maskshap.checks import InputError, quoted
from maskshap.risk import order
from maskshap.risk.compared import Comparison
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Roles, names_of
from maskshap.table.released import (
    from_frame,
    read_original,
    with_control,
)


def compare_frames(
    original: pd.DataFrame,
    released: pd.DataFrame,
    roles: Roles,
    paired: bool | None,
    columns: Sequence[Column] | None = None,
    *,
    roles_are_decided: bool = False,
) -> Comparison:
    """Read another tool's table beside its original, and find out whether their rows pair up.

    Unless the `roles_are_decided`, an identifier that repeats is the person, and a target that
    comes back as it was is not counted as known.
    """
    if not any(name in original.columns for name in released.columns):
        raise InputError(
            f"released has none of the original's columns, but {quoted(released.columns, 5)}.",
            "Give both tables the same column names.",
        )
    if paired and len(original) != len(released):
        raise InputError(
            f"original has {len(original):,} rows, but released has {len(released):,}.",
            "Pass the same records in the same order, or leave out `paired`.",
        )
    roles = roles.found_in(dict.fromkeys([*original.columns, *released.columns]), "either table")
    Roles(person=roles.person).found_in(original.columns, "the original")
    table = read_original(original, roles, columns, find_person=not roles_are_decided)
    roles = replace(roles, person=tuple(names_of(table.left_out)))
    tables = Comparison(table, from_frame(released, table), roles, bool(paired))
    if paired is None and not _is_reordered(original.index, released.index):
        tables = order.with_order_tested(tables)
    if roles_are_decided:
        return tables
    targets = [c for c in tables.counted if c.name in roles.target and not c.is_recoded]
    intact = [
        column.name
        for column in targets
        if column.is_comparable
        and (not column.is_changed if tables.paired else column.has_original_values)
    ]
    return (
        replace(tables, intact_targets=(*intact,)) if len(intact) < len(tables.counted) else tables
    )


def _is_reordered(before: "pd.Index[Any]", after: "pd.Index[Any]") -> bool:
    """Whether an index shows that rows have moved. A fresh 0, 1, 2… shows nothing."""
    fresh = after.equals(pd.RangeIndex(len(after)))
    return not fresh and not before.equals(after) and set(before) == set(after)


def with_outsiders(tables: Comparison, control: pd.DataFrame) -> CodedTable:
    """The original's records, followed by those of a control."""
    shared = [column.name for column in tables.columns if column.name in tables.original.names]
    if absent := [name for name in shared if name not in control]:
        raise InputError(f"The control lacks {quoted(absent)}. Give it the original's columns.")
    return with_control(tables.original, control[shared])
