"""The experiment as cells, each of which is stored when it is done. A stop loses one at most."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from maskshap.maskings.apply import apply_masking
from maskshap.maskings.protect import protect
from maskshap.maskings.registry import one_setting
from maskshap.risk.assessment import assess_release
from maskshap.risk.effort import QUICK
from maskshap.risk.gates import Gates
from maskshap.table.coded import CodedTable
from validation.distill import cost, trials
from validation.distill.tables import SMOOTH, TABLES, TREES, plan_of
from validation.distill.trials import BOOTSTRAP, MDAV, NO_STEP_6, OURS, SYNTHESISERS

SPLITS = 3
MENDED_SPLITS = 4
ATTACKED = (MDAV, "mdav:20", "mondrian:10", OURS)
MENDED = (MDAV, "mondrian:10", "gaussian:1", OURS)
MENDED_MODELS = ("linear", "forest")  # those of a default study
PICTURED_SPLITS = 1
PICTURED_MODELS = ("extra trees", "lightgbm")  # the teacher holds neither
FAMILIES = {  # besides those of the first stage
    "distill": (10, 20),
    "mdav": (10, 20),
    "refined-mdav": (5,),
    "restored-mdav": (5,),
    "mondrian": (5, 10, 20),
    "gaussian": (0.5, 2),
    "laplace": (0.5, 2),
    "rank-swap": (10, 40),
    "svd": (1, 3),
    "pca": (1, 3),
    "nmf": (1, 3),
}


def _targets(table: str, split: int) -> pd.DataFrame:
    plan = plan_of(table)
    settings = [BOOTSTRAP, MDAV, OURS, *SYNTHESISERS]
    if not plan.sample.targets[0].classes:
        settings.append(NO_STEP_6)
    return trials.run(plan, split, settings, TREES + SMOOTH).assign(table=table)


def _families(table: str, split: int) -> pd.DataFrame:
    settings = [f"{name}:{value}" for name, values in FAMILIES.items() for value in values]
    return trials.run(plan_of(table), split, settings, PICTURED_MODELS).assign(table=table)


def _mending(table: str, split: int) -> pd.DataFrame:
    return trials.bare_and_safe(plan_of(table), split, MENDED, MENDED_MODELS).assign(table=table)


def _attack(table: str, setting: str) -> pd.DataFrame:
    """What the attacker who knows the method learns of membership."""
    plan = plan_of(table)
    original, rng = plan.sample.whole.take(plan.sample.rows), plan.rng(0, setting)

    def mask(rows: CodedTable) -> CodedTable:
        return apply_masking(protect(rows).table, one_setting(setting), rng=rng, safe=True)

    found = assess_release(
        original, mask(original), remask=mask, gates=Gates(), effort=QUICK, rng=rng
    )
    figures = {"everybody": found.membership, "unusual": found.outlier_membership}
    return pd.DataFrame([{"table": table, "setting": setting} | figures])


STAGES: dict[str, dict[str, Callable[[], pd.DataFrame]]] = {
    "targets": {f"{t} {s}": partial(_targets, t, s) for s in range(SPLITS) for t in TABLES},
    "families": {
        f"{t} {s}": partial(_families, t, s) for s in range(PICTURED_SPLITS) for t in TABLES
    },
    "mending": {f"{t} {s}": partial(_mending, t, s) for s in range(MENDED_SPLITS) for t in TABLES},
    "attack": {
        f"{t} {s.replace(':', ' ')}": partial(_attack, t, s) for t in TABLES for s in ATTACKED
    },
    "cost": {target: partial(cost.measured, target) for target in ("numbers", "classes")},
}


def results_of(stage: str, out: Path) -> pd.DataFrame:
    """All the stage's rows. Only the cells that `out` lacks are run."""
    folder = out / stage
    folder.mkdir(parents=True, exist_ok=True)
    cells = {folder / f"{name}.csv": run for name, run in STAGES[stage].items()}
    for path in tqdm([path for path in cells if not path.exists()], stage, disable=None):
        with threadpool_limits(1):
            cells[path]().to_csv(path.with_suffix(".part"), index=False)
        path.with_suffix(".part").replace(path)
    return pd.concat(map(pd.read_csv, cells), ignore_index=True)
