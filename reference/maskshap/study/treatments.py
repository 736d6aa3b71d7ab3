"""The split into training and test rows, and what a study then does to the training rows."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.formulas.extras.gaps import filled
from maskshap.maskings.registry import Setting, spelt
from maskshap.maskings.table import mask_table
from maskshap.risk.gates import Gates
from maskshap.study.data import Data
from maskshap.study.sampling import drawn
from maskshap.table import coding
from maskshap.table.column import Kind, Role, having

TEST_SHARE = 0.3


@dataclass(frozen=True)
class Part:
    """Some of the table's rows, and the seed of a model that is fitted on them."""

    table: pd.DataFrame
    model_seed: int


@dataclass(frozen=True)
class Treatment:
    """A masking at one strength, or a control."""

    name: str
    change: Callable[[Data, Part, np.random.Generator], Part]
    parameter: float = np.nan
    masks_target: bool = False
    keeps_order: bool = True  # whether row i is known to stay record i
    may_copy: bool = False  # whether a row that stands alone can equal a record by chance

    def __str__(self) -> str:
        return spelt(self.name, self.parameter)


def split(data: Data, rng: np.random.Generator) -> tuple[Part, Part]:
    """Training rows in the table's order, and test rows in random order."""
    test = drawn(data.table, TEST_SHARE, data.targets[0], data.roles.person, rng)
    train = np.setdiff1d(np.arange(len(data.table)), test)
    seed = int(rng.integers(2**31))
    return Part(data.table.iloc[train], seed), Part(data.table.iloc[test], seed)


def _none(data: Data, train: Part, rng: np.random.Generator) -> Part:
    return train


def _reseed(data: Data, train: Part, rng: np.random.Generator) -> Part:
    return replace(train, model_seed=train.model_seed + 1)


def _bootstrap(data: Data, train: Part, rng: np.random.Generator) -> Part:
    rows = len(train.table)
    return replace(train, table=train.table.iloc[rng.integers(rows, size=rows)])


def _shuffled(data: Data, train: Part, rng: np.random.Generator) -> Part:
    table, order = train.table.copy(), rng.permutation(len(train.table))
    for name in data.target_names:
        table[name] = table[name].array[order]
    return replace(train, table=table)


# A drift means nothing without its floor.
CONTROLS = {
    control.name: control
    for control in (
        Treatment("none", _none),
        Treatment("reseed", _reseed),
        Treatment("bootstrap", _bootstrap),
        Treatment("shuffled", _shuffled),
    )
}


def of_setting(setting: Setting, mask_target: bool, gates: Gates) -> Treatment:
    """One of our maskings, which gives the very table that `release` would write."""
    mask_target = mask_target or setting.masks_target

    def change(data: Data, train: Part, rng: np.random.Generator) -> Part:
        columns = data.released(mask_target=mask_target)
        masked = mask_table(train.table, columns, setting, rng=rng, l=gates.l, t=gates.t)
        return replace(train, table=masked)

    may_copy = (setting.k or 1) == 1 and not setting.masking.replaces_copies
    return Treatment(setting.family, change, setting.parameter, mask_target, may_copy=may_copy)


def of_function(name: str, function: Callable[..., Any], mask_target: bool) -> Treatment:
    """A user's masking, which gets an array without gaps. The targets are its last columns."""
    try:
        takes_rng = "rng" in inspect.signature(function).parameters
    except ValueError:  # some compiled functions have no signature
        takes_rng = False

    def change(data: Data, train: Part, rng: np.random.Generator) -> Part:
        released = data.released(mask_target=mask_target)
        columns = having(released, Role.QUASI) + having(released, Role.TARGET)
        X = coding.encode(train.table, columns)
        X = filled(X, like=X)
        answer = function(X.copy(), rng=rng) if takes_rng else function(X.copy())
        masked = checks.pair(X, answer, ("the training table", "the masked table"))[1].copy()
        for j, column in enumerate(columns):
            if column.kind == Kind.CATEGORY:
                masked[:, j] = np.clip(np.round(masked[:, j]), 0, len(column.labels) - 1)
        new = coding.decode(masked, columns).set_axis(train.table.index)
        table = train.table.drop(columns=list(data.roles.person))
        table[new.columns] = new
        return replace(train, table=table)

    return Treatment(name, change, masks_target=mask_target, keeps_order=False, may_copy=True)
