"""The tables that `assess` was given, with their columns sorted by what an attacker knows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.fast.classes import Indices
from maskshap.risk.compared import Compared, classes_of, compare
from maskshap.risk.order import Order, order_of
from maskshap.table import frames
from maskshap.table.column import Column, Roles


@dataclass(frozen=True)
class Layout:
    counted: list[Compared]  # the attacker knows the original's values
    kept: list[Compared]  # released on purpose, and not judged
    sensitive: list[Compared]
    secrets: list[Compared]  # the sensitive columns and the targets
    order: Order
    records: int
    rows: int

    @property
    def paired(self) -> bool:
        return self.order != Order.OTHER


def as_frame(table: Any, name: str, like: pd.DataFrame | None = None) -> pd.DataFrame:
    """Any frame or array as a pandas frame. An array takes the names of `like`, or 0, 1, 2…"""
    if frames.is_frame(table):
        frame = frames.to_pandas(table, name)
    else:
        frame = pd.DataFrame(checks.table(table, name, allow_nan=True))
        if like is not None:
            checks.same_columns(like, frame.to_numpy(), ("original", name))
            frame.columns = like.columns
    if frame.empty:
        raise InputError(f"{name} is empty, of shape {frame.shape}. Pass at least one full row.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f'Two columns of {name} are named "{repeated}". Rename one.')
    return frame


def as_given(frame: pd.DataFrame, given: Any) -> Any:
    """Back from `as_frame`: a frame of the given one's library, or an array."""
    return frames.from_pandas(frame, given) if frames.is_frame(given) else frame.to_numpy(copy=True)


def lay_out(
    original: pd.DataFrame,
    released: pd.DataFrame,
    control: pd.DataFrame | None,
    *,
    roles: Roles,
    columns: Sequence[Column],
    paired: bool | None,
) -> Layout:
    shared = [name for name in released.columns if name in original.columns]
    if not shared:
        raise InputError(
            f"released has none of the original's columns, but {quoted(released.columns, 5)}.",
            "Give both tables the same column names.",
        )
    if paired and len(original) != len(released):
        raise InputError(
            f"original has {len(original):,} rows, but released has {len(released):,}.",
            "Pass the same records in the same order, or leave out `paired`.",
        )
    if control is not None and (absent := [name for name in shared if name not in control]):
        raise InputError(f"The control lacks {quoted(absent)}. Give it the original's columns.")
    kinds = {column.name: column for column in columns if column.name in shared}
    compared = [compare(kinds.get(n), original, cells, control) for n, cells in released.items()]

    def named(*groups: Sequence[Any]) -> list[Compared]:
        return [column for column in compared if any(column.name in names for names in groups)]

    apart = (*roles.keep, *roles.sensitive)
    # A target with the original's values was released as it is, or else it was swapped.
    likely = [c.name for c in named(roles.target) if c.has_original_values and not c.is_recoded]
    if paired is None:
        counted = [column for column in compared if column.name not in (*apart, *likely)]
        order = order_of(counted, named(apart, likely))
    else:
        order = Order.CONFIRMED if paired else Order.OTHER
    if order != Order.OTHER:
        targets = named(roles.target)
        likely = [c.name for c in targets if c.is_comparable and not (c.is_changed or c.is_recoded)]
    if all(column.name in (*apart, *likely) for column in compared):
        likely = []  # nothing else is released to judge
    counted = [column for column in compared if column.name not in (*apart, *likely)]
    if not counted:
        raise InputError(
            "Every released column is kept or sensitive, so none is left to judge.",
            "Name fewer.",
            code="nothing-counted",
        )
    return Layout(
        counted=counted,
        kept=[c for c in named(roles.keep, likely) if c.name not in roles.sensitive],
        sensitive=named(roles.sensitive),
        secrets=named(roles.sensitive, roles.target),
        order=order,
        records=len(original),
        rows=len(released),
    )


def people_in(table: pd.DataFrame, person: Sequence[Any]) -> Indices:
    """A number for each person. All rows without one count as one person's, which is safest."""
    return classes_of((pd.factorize(table[name])[0] for name in person), len(table))


def withheld(original: pd.DataFrame, column: Column) -> Compared:
    """A column that is not released, for asking what the order of the rows says about it."""
    beside_itself = compare(column, original, original[column.name], None)
    return replace(beside_itself, after=np.full(len(original), np.nan))
