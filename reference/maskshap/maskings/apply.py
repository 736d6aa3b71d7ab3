"""Mask a table. `mask`, `release`, a study's trial and the public functions all come here."""

from dataclasses import replace

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.maskings.coded import run_coded
from maskshap.maskings.following import made_to_agree
from maskshap.maskings.plausible import made_plausible
from maskshap.maskings.registry import Setting
from maskshap.maskings.traits import Demands, Options, Secret
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind, Role, names_of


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
) -> CodedTable:
    """The table with its quasi-identifiers and targets masked. Row i is still record i.

    - `safe`: also form diverse groups, and keep the table's rules. Call `protect` first.
    - `plausible`: keep each column's range and steps. If false, give the formula's exact answer.
    - `l`, `t`: the l-diversity and t-closeness that groups need in each sensitive column.
    """
    setting.check(table.columns)
    shares = setting.shares(table.columns)
    if not shares:
        raise InputError(
            "No column is left to mask.", "Keep or drop fewer.", code="nothing-to-mask"
        )
    sensitive = table.having(Role.SENSITIVE)
    demands = Demands(
        table.person,
        tuple(map(Secret, sensitive.columns, sensitive.values.T)),
        None if l is None else checks.whole(l, "l"),
        None if t is None else checks.amount(t, "t"),
    )
    options = Options(checks.generator(rng), block_size, progress, demands=demands)
    masked = table
    for half, columns in shares:
        if Kind.NUMBER in half.masking.kinds and (half.numbers_only or not plausible):
            columns = [
                replace(
                    column,
                    kind=column.kind if column.is_quantity else Kind.WHOLE,
                    dtype=column.dtype if plausible else np.dtype(float),
                )
                if column.is_numeric
                else column
                for column in columns
            ]
        X = table.select(names_of(columns)).values
        new = run_coded(half.masking, X, half.value, replace(options, columns=tuple(columns)))
        if plausible:
            for j, column in enumerate(columns):
                if column.kind != Kind.CATEGORY:
                    new[:, j] = made_plausible(new[:, j], X[:, j], column)
            if safe and half.k:
                new = made_to_agree(new, X, columns, table.people, half.k)
            columns = [table.column(name) for name in names_of(columns)]
        masked = masked.with_columns(CodedTable(new, tuple(columns)))
    return masked
