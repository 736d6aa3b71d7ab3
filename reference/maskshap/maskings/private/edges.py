"""The way into a private release and out of it: what is public of each column, and new columns.

A `Column` of the original holds much that its records decided: labels and their order, spellings,
a dtype, a date format. So a private table gets columns that are built anew.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap.checks import LARGEST, Floats, InputError, quoted
from maskshap.maskings.private.curator import label_key
from maskshap.maskings.private.domain import Domain, PublicColumn
from maskshap.maskings.private.grid import Grid
from maskshap.maskings.rare_labels import POOL
from maskshap.table import dates, describe, frames, people
from maskshap.table.coded import CodedTable
from maskshap.table.column import RELEASED, Column, Kind, Role, Roles, having, names_of
from maskshap.table.describe import Series

ROLE_OPTIONS = {
    Role.TARGET: "target",
    Role.SENSITIVE: "sensitive",
    Role.PERSON: "person",
    Role.KEPT: "keep",
    Role.IDENTIFIER: "drop",
    Role.DROPPED: "drop",
}


def private_input(frame: Any, roles: Roles | None = None, domain: Any = None) -> CodedTable:
    """Code a frame so that, given the kinds and roles, no row decides how another is read."""
    frame = frames.to_pandas(frame, "table")
    domain = Domain.of(domain).found_in(frame.columns)
    roles = _with_declared(roles or Roles(), domain).found_in(frame.columns)
    frame = frame.copy(deep=False)
    for j, (name, cells) in enumerate(frame.items()):
        frame.isetitem(j, _read_cell_by_cell(cells, domain.about(name)).array)
    columns = [
        _as_declared(column, domain.about(column.name), roles)
        for column in describe.describe(frame, roles)
    ]
    # The search for a person passes over the columns that are named as categorical.
    declared = replace(roles, categorical=(*roles.categorical, *domain.columns))
    columns = people.with_person(frame, columns, declared)
    table = CodedTable.of_columns(frame, having(columns, *RELEASED))
    # True equals 1, so in a column that has both, the first to come would spell the other.
    mixed = {c.name: frame[c.name] for c in table.columns if c.objects.startswith("mixed")}
    table = replace(
        table,
        person=people.people_of(frame, columns),
        left_out=tuple(column for column in columns if column.role not in RELEASED),
        targets=roles.target,
        written={**table.written, **mixed},
    )
    # A row that names no person could be anyone's, and so would get past the cap.
    ids = frame[names_of(having(columns, Role.PERSON))]
    return table.take(ids.notna().all(axis=1).to_numpy())


def _with_declared(roles: Roles, domain: Domain) -> Roles:
    for name, declared in domain.columns.items():
        options = [ROLE_OPTIONS[declared.role]] if declared.role in ROLE_OPTIONS else []
        if declared.kind == Kind.TEXT:
            options = ["drop"]
        if declared.kind == Kind.CATEGORY and options != ["drop"] and name not in roles.drop:
            options.append("categorical")
        roles = replace(roles, **{option: (*getattr(roles, option), name) for option in options})
    return roles


def _read_cell_by_cell(cells: Series, declared: PublicColumn) -> Series:
    """A cell that is not of the declared kind is missing, and infinity is merely very large."""
    if declared.format:
        moments = pd.to_datetime(cells, format=declared.format, errors="coerce", utc=True)
        return moments.dt.tz_localize(None)
    if declared.kind in (Kind.NUMBER, Kind.WHOLE):
        cells = pd.to_numeric(cells.astype(object), errors="coerce").astype(float)
    return cells.clip(-LARGEST, LARGEST) if cells.dtype == np.float64 else cells


def _as_declared(column: Column, declared: PublicColumn, roles: Roles) -> Column:
    if declared != PublicColumn() and not roles.of(column.name):
        column = replace(column, role=Role.QUASI)
    if column.role not in RELEASED:
        return column
    if declared.kind == Kind.DATE and column.kind != Kind.DATE and column.distinct:
        raise InputError(
            f'The domain declares "{column.name}" a date, but its cells have no one clear format.',
            'Declare it too, as in format = "%d/%m/%Y". Cells that do not fit are then missing.',
        )
    if declared.kind:
        column = replace(column, kind=declared.kind, doubt="")
    return dates.in_public_form(column) if column.kind == Kind.DATE else column


def public_facts(table: CodedTable, domain: Domain) -> dict[Any, PublicColumn]:
    """For each column, what the domain declares, with its kind and role. Nothing else is public."""
    if kept := names_of(having(table.columns, Role.KEPT)):
        raise InputError(
            f"A private release cannot keep {quoted(kept)}: no column leaves as it is.",
            "Leave out --keep, and the column is made up with the rest.",
            code="private-keep",
        )
    if not table.columns:
        raise InputError("No column is left to release.", "Drop fewer.", code="nothing-to-mask")
    facts = {}
    for column in table.columns:
        declared = domain.about(column.name)
        kind = declared.kind or column.kind
        if kind == Kind.TEXT:
            raise InputError(
                f'A private release takes no free text, and "{column.name}" holds that.',
                "Drop it, or name it as categorical.",
                code="free-text",
            )
        if kind != Kind.CATEGORY and column.kind in (Kind.CATEGORY, Kind.TEXT):
            raise InputError(f'The domain declares "{column.name}" a {kind}, but it holds labels.')
        role = Role.TARGET if column.name in table.targets else column.role
        # Whether all numbers are whole turns on each record, so it is learned with noise.
        kind = Kind.NUMBER if kind == Kind.WHOLE else kind
        facts[column.name] = replace(declared, kind=kind, role=role)
    return facts


def private_output(
    values: Floats, facts: Mapping[Any, PublicColumn], grids: Mapping[Any, Grid], roles: list[Role]
) -> CodedTable:
    """The made-up values as a table, whose columns follow from them and from public facts alone."""
    columns = []
    for (name, declared), x, role in zip(facts.items(), values.T, roles, strict=True):
        known = np.unique(x[~np.isnan(x)])
        column = Column(name, Kind.NUMBER, role, np.dtype(float), len(known))
        is_whole = bool((known % 1 == 0).all() and (np.abs(known) < 2**53).all())
        if declared.kind == Kind.CATEGORY:
            labels, codes = _labels(grids[name], declared)
            x[:] = np.append(codes, np.nan)[np.nan_to_num(x, nan=-1).astype(np.intp)]
            dtype = pd.Series(labels).dtype
            column = replace(column, kind=Kind.CATEGORY, dtype=dtype, labels=labels)
        elif declared.kind == Kind.DATE:
            dtype = np.dtype("datetime64[s]")
            column = replace(column, kind=Kind.DATE, dtype=dtype, has_time=not is_whole)
        elif is_whole and grids[name].decimals == 0:
            dtype = pd.Int64Dtype() if np.isnan(x).any() else np.dtype(np.int64)
            column = replace(column, kind=Kind.WHOLE, dtype=dtype)
        columns.append(replace(column, distinct=len(np.unique(x[~np.isnan(x)]))))
    targets = tuple(name for name, declared in facts.items() if declared.role == Role.TARGET)
    return CodedTable(values, tuple(columns), targets=targets)


def _labels(grid: Grid, declared: PublicColumn) -> tuple[tuple[Any, ...], list[float]]:
    """The released labels, and for each of the grid's cells its place among them."""
    found = sorted(grid.labels, key=lambda label: (isinstance(label, str), _sortable(label)))
    by_key = {label_key(label): label for label in declared.labels or found}
    if grid.shares[-2]:
        by_key.setdefault(label_key(POOL), POOL)
    place = {key: float(i) for i, key in enumerate(by_key)}
    codes = [place.get(label_key(label), np.nan) for label in (*grid.labels, POOL)]
    return tuple(by_key.values()), codes


def _sortable(label: Any) -> tuple[float, str]:
    return (label, "") if isinstance(label, int | float) else (0, str(label))
