"""Mask a table. `mask`, `release`, a study's trial and the public functions all come here."""

from dataclasses import replace
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.maskings import copies
from maskshap.maskings.plausible import made_plausible
from maskshap.maskings.registry import Setting
from maskshap.maskings.rules import TableRules
from maskshap.maskings.space import filled_in
from maskshap.maskings.traits import Options
from maskshap.table.coded import CodedTable
from maskshap.table.column import MASKED, Column, Kind, Role, names_of

MOST_COPIES = 0.1  # of the rows. More are no accident: the masking is too weak, and a gate says so


def apply_masking(
    table: CodedTable,
    setting: Setting,
    *,
    rng: Seed,
    safe: bool,
    plausible: bool = True,
    l: int | None = None,  # noqa: E741
    t: float | None = None,
    block_size: int | None = None,
    progress: bool = False,
    delta: float | None = None,
    domain: Any = None,
    rows: int | None = None,
) -> CodedTable:
    """Mask the table's quasi-identifiers and targets. Row i is still record i.

    - `safe`: form groups that give no secret away, keep the table's rules, and leave no row that
      alone equals a record. Call `protect` first.
    - `plausible`: keep each column's range and steps. If false, give the formula's exact answer.
    - `l`, `t`: the l-diversity and t-closeness that groups need in each sensitive column. With
      l = 1 they need none, even if `safe`.
    - `delta`, `domain`, `rows`: for a private masking, which returns a table of new rows.

    >>> from maskshap.maskings.registry import one_setting
    >>> ages = CodedTable.of_numbers([[20], [23], [25], [60], [61], [63]])
    >>> apply_masking(ages, one_setting("mdav:3"), rng=0, safe=False).values.ravel().tolist()
    [23.0, 23.0, 23.0, 61.0, 61.0, 61.0]
    """
    setting.check(table.columns)
    options = Options(
        checks.generator(rng),
        block_size,
        progress,
        safe,
        table.having(Role.SENSITIVE),
        None if l is None else checks.whole(l, "l"),
        None if t is None else checks.amount(t, "t"),
        delta,
        domain,
        rows,
    )
    if setting.private:
        return setting.masking.run(table, setting.value, options)
    _refuse_unusable(table, setting, options)
    masked = table
    for single, columns in setting.shares(table.columns):
        part = table.select(names_of(columns))
        masked = masked.with_columns(_masked(part, single, options, plausible=plausible))
    if safe and not setting.masking.mends_itself:
        masked = masked.with_columns(_made_safe(masked.having(*MASKED), table.having(*MASKED)))
    return masked


def _refuse_unusable(table: CodedTable, setting: Setting, options: Options) -> None:
    if not setting.shares(table.columns):
        raise InputError(
            "No column is left to mask.", "Keep or drop fewer.", code="nothing-to-mask"
        )
    for name in ("delta", "domain", "rows"):
        if getattr(options, name) is not None:
            raise InputError(
                f"{name} is for a differentially private masking, and has no effect on {setting}.",
                "Leave it out.",
                code="not-private",
            )


def _masked(
    table: CodedTable, setting: Setting, options: Options, *, plausible: bool
) -> CodedTable:
    """All these columns, masked by one masking: a whole setting, or one of a pair."""
    masking = setting.masking
    given = table if Kind.CATEGORY in masking.kinds else _truth_values_as_numbers(table)
    # A column with one value in every row, or with none in any, tells nobody apart.
    missing = given.missing
    varies = np.array([*map(_may_vary, given.columns)])
    active = (varies | missing.any(axis=0)) & ~missing.all(axis=0)
    if not active.any():
        return table
    before = given.select(
        name for name, is_active in zip(given.names, active, strict=True) if is_active
    )
    if masking.takes_gaps:
        after = masking.run(before, setting.value, options)
    else:
        filled = before.with_values(filled_in(before.values, before.scales))
        values = masking.run(filled, setting.value, options).values
        after = before.with_values(np.where(before.missing, np.nan, values))
    if not plausible or masking.mends_itself:
        return after
    return table.select(after.names).with_values(made_plausible(after, before).values)


def _may_vary(column: Column) -> bool:
    """A label that nobody holds counts too: randomised response must be able to give it."""
    return column.varies or len(column.labels) > 1 or column.role == Role.TARGET


def _truth_values_as_numbers(table: CodedTable) -> CodedTable:
    """For a masking of numbers alone, false and true are the numbers that code them: 0 and 1."""
    columns = [
        replace(column, kind=Kind.WHOLE, dtype=np.dtype(float))
        if column.is_numeric and not column.is_quantity
        else column
        for column in table.columns
    ]
    return replace(table, columns=tuple(columns))


def _made_safe(masked: CodedTable, original: CodedTable) -> CodedTable:
    """Mend the rows that break a rule of the original, and replace those that copy a record."""
    masked = masked.with_values(TableRules.of(original).mended(masked.values))
    is_copy = copies.lone_copies(masked.values, original.values)
    return copies.replaced(masked, is_copy) if 0 < is_copy.mean() <= MOST_COPIES else masked
