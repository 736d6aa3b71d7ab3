"""A study of one masked table that already exists, whichever tool made it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError
from maskshap.study.data import Data
from maskshap.study.options import Machines, Options, Source
from maskshap.study.plan import make_plan
from maskshap.study.results import Study
from maskshap.study.run import run_plan
from maskshap.study.targets import Target
from maskshap.study.treatments import Part, Treatment
from maskshap.table.column import Roles, names_of
from maskshap.table.describe import Series

RELEASED = "masked file"


@dataclass(frozen=True)
class DriftOptions:
    model: Any = None
    game: str = "baseline"
    repeats: int = 5
    seed: int = 0


def audit_drift(
    original: pd.DataFrame,
    masked: pd.DataFrame,
    targets: Sequence[str],
    options: DriftOptions,
    *,
    progress: bool = False,
) -> Study:
    """Train on the masked table's training rows, and explain the original's test rows.

    Both tables hold the same records in the same order. Only released columns are features,
    and a target that was not released is taken from the original.
    """
    withheld = tuple(name for name in original if name not in masked and name not in targets)
    asked = Options(
        Roles(target=tuple(targets), drop=withheld),
        model=options.model,
        game=options.game,
        repeats=options.repeats,
        seed=options.seed,
    )
    plan = make_plan(original, Source(), asked)
    table = _as_studied(plan.data, masked)

    def released(data: Data, train: Part, rng: np.random.Generator) -> Part:
        return replace(train, table=table.loc[train.table.index])

    plan = replace(plan, maskings=[Treatment(RELEASED, released)], spellable=False, assessed=False)
    outcome = run_plan(plan, Machines(progress=progress))
    if outcome.stop:
        raise outcome.stop
    return outcome.study


def _as_studied(data: Data, masked: pd.DataFrame) -> pd.DataFrame:
    """The masked table's version of the rows and columns that are studied."""
    rows = masked.rename(columns=str).iloc[data.table.index].set_axis(data.table.index)
    if numbers := [each.name for each in data.features if each.is_numeric]:
        checks.table(rows[numbers], "the masked table", allow_nan=True)
    table = rows[names_of(data.features)].copy()
    for target in data.targets:
        given = target.name in rows
        table[target.name] = _checked(target, rows) if given else data.table[target.name]
    return table


def _checked(target: Target, masked: pd.DataFrame) -> Series:
    cells = masked[target.name]
    if target.has_labels:
        unusable = target.values(masked) < 0
    else:
        cells = pd.to_numeric(cells, errors="coerce")
        unusable = cells.isna().to_numpy()
    if unusable.any():
        raise InputError(
            f'The masked "{target.name}" has {unusable.sum()} cells that are missing or unlike '
            "the original's. Choose another --target, or leave it out of the masked file."
        )
    return cells
