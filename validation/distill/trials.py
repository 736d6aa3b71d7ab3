"""One split of one table through the study's own loop, with any maskings and models."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from maskshap.checks import Floats
from maskshap.maskings import teacher
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.registry import Setting, one_setting
from maskshap.study.plan import Plan
from maskshap.study.treatments import CONTROLS, Treatment, of_setting
from maskshap.study.trial import Trial, run_trial
from maskshap.table.coded import CodedTable
from validation.distill.synthesisers import cart, copula

OURS, MDAV, BOOTSTRAP = "distill:5", "mdav:5", "bootstrap"
NO_STEP_6 = "distill:5 without step 6"
SYNTHESISERS = {"CART": cart, "copula": copula}


def treatment_of(plan: Plan, name: str) -> Treatment:
    if name in CONTROLS:
        return CONTROLS[name]
    if name in SYNTHESISERS:
        return _synthesising(name, SYNTHESISERS[name])
    if name == NO_STEP_6:
        return _without_step_6(treatment_of(plan, OURS))
    setting = one_setting(name).paired_for(plan.sample.table.columns)
    return of_setting(setting, plan.sample.protected, plan.settings.gates, mask_target=True)


def _synthesising(name: str, synthesise: Callable[..., Floats]) -> Treatment:
    def change(train: CodedTable, rng: np.random.Generator) -> CodedTable:
        nominal = [column.is_nominal or column.distinct <= 2 for column in train.columns]
        return train.with_values(synthesise(train.values, nominal, rng))

    return Treatment(name, change, masks_target=True)


def _without_step_6(ours: Treatment) -> Treatment:
    """It keeps the name, and so the random stream: only the labels differ."""

    def change(train: CodedTable, rng: np.random.Generator) -> CodedTable:
        with patch.object(teacher, "keep_least_squares", lambda _, labels, *rest: labels):
            return ours.change(train, rng)

    return replace(ours, change=change)


def run(plan: Plan, repeat: int, names: Sequence[str], models: Sequence[str]) -> pd.DataFrame:
    """A row for each masking and model. A step that fails gives a row with its `problem`."""
    plan = replace(plan, models={model: plan.models[model] for model in models})
    first = run_trial(plan, repeat, CONTROLS["none"], None)
    rows = _rows("none", first)
    for name in names:
        rows += _rows(name, run_trial(plan, repeat, treatment_of(plan, name), first))
    return pd.DataFrame(rows).assign(repeat=repeat)


def bare_and_safe(
    plan: Plan, repeat: int, names: Sequence[str], models: Sequence[str]
) -> pd.DataFrame:
    """Each setting as `release` writes it, and as `mask` does, which is named "bare SETTING".

    As in a default study, the target is sensitive unless the setting must mask it.
    """
    plan = replace(plan, models={model: plan.models[model] for model in models}, assessed=False)
    first, rows = run_trial(plan, repeat, CONTROLS["none"], None), []
    for name in names:
        setting = one_setting(name).paired_for(plan.sample.table.columns)
        safe = of_setting(setting, plan.sample.protected, plan.settings.gates, mask_target=False)
        bare = replace(safe, change=partial(_bare, setting), rows_from=None)
        rows += _rows(name, run_trial(plan, repeat, safe, first))
        rows += _rows(f"bare {name}", run_trial(plan, repeat, bare, first))
    return pd.DataFrame(rows).assign(repeat=repeat)


def _bare(setting: Setting, train: CodedTable, rng: np.random.Generator) -> CodedTable:
    return apply_masking(train, setting, rng=rng, safe=False)


def _rows(name: str, trial: Trial) -> list[dict[str, Any]]:
    failures = [
        {"model": p["model"], "problem": p["message"]} for p in trial.problems if p["failed"]
    ]
    return [{"setting": name, "problem": None} | row for row in trial.rows + failures]
