"""A study of one masked table that already exists, whichever tool made it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.columns import Roles, holds_numbers
from maskshap.formulas.extras.gaps import filled
from maskshap.study.data import Data
from maskshap.study.options import Machines, Options, Source
from maskshap.study.plan import make_plan
from maskshap.study.results import Study
from maskshap.study.run import run_plan
from maskshap.study.treatments import Part, Treatment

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
        max_linkage=1.0,
    )
    plan = make_plan(original, Source(), asked)
    data = plan.data
    X = checks.table(masked.loc[data.rows, data.features], "the masked table", allow_nan=True)
    Y = np.column_stack([_target(data, number, masked) for number in range(len(targets))])

    def released(train: Part, rng: np.random.Generator) -> Part:
        return replace(train, X=filled(X[train.rows], like=X[train.rows]), Y=Y[train.rows])

    plan = replace(plan, maskings=[Treatment(RELEASED, released)], spellable=False)
    return run_plan(plan, Machines(progress=progress))


def _target(data: Data, number: int, masked: pd.DataFrame) -> Floats:
    name = data.targets[number]
    if name not in masked:
        return data.Y[:, number]
    column = masked.loc[data.rows, name]
    if data.classes and not holds_numbers(column):
        column = column.map({label: value for value, label in data.classes[number].items()})
    values = pd.to_numeric(column, errors="coerce").to_numpy(float)
    if np.isnan(values).any():
        raise InputError(
            f'The masked "{name}" has {np.isnan(values).sum()} cells that are missing or unlike '
            "the original's. Choose another --target, or leave it out of the masked file."
        )
    return values
