"""What a study does to the training rows: a masking at one strength, or a control."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.formulas.extras.gaps import filled
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.registry import Setting, spelt
from maskshap.risk.gates import Gates
from maskshap.study.sample import rows_with_target
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind, Role


def unchanged(train: CodedTable, rng: np.random.Generator) -> CodedTable:
    return train


@dataclass(frozen=True, eq=False)
class Treatment:
    name: str
    change: Callable[[CodedTable, np.random.Generator], CodedTable] = unchanged
    parameter: float = np.nan
    masks_target: bool = False
    setting: Setting | None = None  # if it is one of our maskings
    rows_from: CodedTable | None = None  # the version of the sample's rows that `change` gets
    paired: bool | None = True  # whether row i stays record i; None if that is not known
    other_seed: bool = False  # whether the models are fitted with another seed

    @property
    def is_gated(self) -> bool:
        """Whether it is one of our maskings, and its release must pass the gates."""
        return self.setting is not None and not self.setting.private

    def __str__(self) -> str:
        return spelt(self.name, self.parameter)


def _resampled(train: CodedTable, rng: np.random.Generator) -> CodedTable:
    return train.take(rng.integers(len(train), size=len(train)))


def _with_shuffled_targets(train: CodedTable, rng: np.random.Generator) -> CodedTable:
    return train.with_columns(train.select(train.targets).take(rng.permutation(len(train))))


# A drift means nothing without its floor.
CONTROLS = {
    control.name: control
    for control in (
        Treatment("none"),
        Treatment("reseed", other_seed=True),
        Treatment("bootstrap", _resampled),
        Treatment("shuffled", _with_shuffled_targets),
    )
}


def in_release(table: CodedTable, *, masks_target: bool) -> CodedTable:
    """The table with its roles in a release, where a target that is not masked is sensitive."""
    if masks_target:
        return table
    columns = (
        replace(column, role=Role.SENSITIVE) if column.role == Role.TARGET else column
        for column in table.columns
    )
    return replace(table, columns=tuple(columns))


def of_setting(
    setting: Setting, protected: CodedTable, gates: Gates, *, mask_target: bool
) -> Treatment:
    """One of our maskings, which gives the very rows that `release` would write."""

    def change(train: CodedTable, rng: np.random.Generator) -> CodedTable:
        return apply_masking(train, setting, rng=rng, safe=True, l=gates.l, t=gates.t)

    masks_target = mask_target or setting.masks_target
    return Treatment(setting.family, change, setting.parameter, masks_target, setting, protected)


def of_private_setting(setting: Setting) -> Treatment:
    """The seeded twin of a private release. It makes up a whole table, with labels of its own."""

    def change(train: CodedTable, rng: np.random.Generator) -> CodedTable:
        made = apply_masking(train, setting, rng=rng, safe=False)
        values = CodedTable.of_columns(made.to_frame(), train.columns).values.copy()
        for x, column in zip(values.T, train.columns, strict=True):
            if column.kind == Kind.CATEGORY:  # no test row has a label that the table lacks
                x[x >= len(column.labels)] = np.nan
        table = CodedTable(values, train.columns, targets=train.targets)
        if not len(rows := rows_with_target(table)):
            raise InputError(f"{len(train):,} rows are too few for this ε: its target is empty.")
        return table.take(rows)

    return Treatment(setting.family, change, setting.parameter, True, setting, paired=False)


def of_function(name: str, function: Callable[..., Any], *, mask_target: bool) -> Treatment:
    """A user's masking, which gets an array with no value missing, and the targets last."""
    try:
        takes_rng = "rng" in inspect.signature(function).parameters
    except ValueError:  # some compiled functions have no signature
        takes_rng = False

    def change(train: CodedTable, rng: np.random.Generator) -> CodedTable:
        given = train.select([*train.having(Role.QUASI).names, *train.having(Role.TARGET).names])
        X = filled(given.values, like=given.values)
        answer = function(X.copy(), rng=rng) if takes_rng else function(X.copy())
        masked = checks.pair(X, answer, ("the training table", "the masked table"))[1].copy()
        for j, column in enumerate(given.columns):
            if column.kind == Kind.CATEGORY:
                masked[:, j] = np.clip(np.round(masked[:, j]), 0, len(column.labels) - 1)
        return train.with_columns(given.with_values(masked))

    return Treatment(name, change, masks_target=mask_target, paired=None)
