"""One setting looked at closely, for the report: its explanations, its columns and its losses."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from threadpoolctl import threadpool_limits

from maskshap.explaining import Explanation
from maskshap.study.advice import judged_results
from maskshap.study.changes import Change, changes
from maskshap.study.learning import MOST_EXPLAINED
from maskshap.study.losses import FeatureLoss, GroupLoss, Pair, feature_losses, group_losses
from maskshap.study.plan import Plan
from maskshap.study.results import Study
from maskshap.study.summary import AGREEMENT, named, ranked
from maskshap.study.treatments import CONTROLS, TEST_SHARE, Treatment
from maskshap.study.trial import learnt_from, parts_of
from maskshap.table.column import Role, having
from maskshap.table.progress import tracked

ENOUGH_ROWS = 300  # test rows, so that a tenth of them is still a group worth averaging
MOST_POOLED = 3  # repeats; each costs three more fits


@dataclass(frozen=True)
class Example:
    setting: str
    model: str
    output: str  # what the explanations' last output stands for
    before: Explanation  # in the first repeat, as are `after` and `changes`
    after: Explanation
    changes: list[Change]
    repeats: int  # that the losses pool
    features: list[FeatureLoss]
    groups: list[GroupLoss]


def example_of(study: Study, plan: Plan, *, progress: bool = False) -> Example | None:
    """The advised setting or else the best there is, with the model that it suits least."""
    results = judged_results(study.results, study.settings["task"])
    setting = study.advice.setting or next(iter(ranked(results, plan.gates).index), None)
    runs = named(results)
    ran = runs[runs["setting"].isin([setting, "none", "bootstrap"])]
    whole = ran.groupby(["model", "repeat"]).filter(lambda trials: len(trials) == 3)
    if whole.empty:
        return None
    own = whole[whole["setting"] == setting].fillna({AGREEMENT: 0})
    model = str(own.groupby("model", sort=False)[AGREEMENT].mean().idxmin())
    wanted = min(MOST_POOLED, math.ceil(ENOUGH_ROWS / (TEST_SHARE * len(plan.data.table))))
    repeats = own["repeat"][own["model"] == model].tolist()[:wanted]
    treatment = next(each for each in plan.maskings if str(each) == setting)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # the trials noted them
        steps = tracked(repeats, "Report", " repeats", shown=progress)
        return _example(plan, treatment, model, steps)


def _example(plan: Plan, treatment: Treatment, model: str, repeats: Iterable[int]) -> Example:
    data, treatments = plan.data, (CONTROLS["none"], treatment, CONTROLS["bootstrap"])
    parts, explained = [], []
    for repeat in repeats:
        parts.append([parts_of(plan, repeat, each) for each in treatments])
        explained.append([learnt_from(plan, model, each).explanation for each in parts[-1]])
    masking = Pair.pooled([(before, after) for before, after, _ in explained])
    floor = Pair.pooled([(before, resampled) for before, _, resampled in explained])
    test = pd.concat([row[0].test.table.iloc[:MOST_EXPLAINED] for row in parts])

    first, target = parts[0][1], data.targets[-1]
    masked = having(data.released(mask_target=treatment.masks_target), Role.QUASI, Role.TARGET)
    return Example(
        setting=str(treatment),
        model=model,
        # The last output is the last target, or its last class: "yes" where there are two.
        output=target.name + (f" = {target.class_names[-1]}" if target.classes else ""),
        before=explained[0][0],
        after=explained[0][1],
        changes=changes(first.train.table, first.treated.table, masked),
        repeats=len(parts),
        features=feature_losses(data.features, masking, floor),
        groups=group_losses(data, test, masking, floor),
    )
