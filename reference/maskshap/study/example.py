"""One setting looked at closely, for the report: which features and rows lose their explanation."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from maskshap.checks import Floats
from maskshap.explaining import Explanation
from maskshap.formulas.importance import importances
from maskshap.measures.drift import RowDrift, compare
from maskshap.study.changes import ColumnChange, changes
from maskshap.study.learning import MOST_EXPLAINED
from maskshap.study.plan import Plan
from maskshap.study.ranking import AGREEMENT, judged_results, named, rank
from maskshap.study.results import Study
from maskshap.study.sample import TEST_SHARE
from maskshap.study.treatments import CONTROLS, Treatment
from maskshap.study.trial import evaluated, split, treat
from maskshap.table.coded import CodedTable
from maskshap.table.column import MASKED, Kind, names_of
from maskshap.table.progress import tracked

ENOUGH_ROWS = 300  # test rows, so that a tenth of them is still a group worth averaging
MOST_POOLED = 3  # repeats; each costs three more fits
FEWEST_RECORDS = 10  # in a group that the report names; fewer say little, and might be recognised
FEW_VALUES = 5  # a quantity with no more is grouped by value
CLEAR = 3  # standard errors; two would be passed by chance, among so many groups
SMALLEST_GAP = 0.05  # of agreement; less does not matter, however clear
LARGE_SHIFT = 0.25  # of a feature's own importance, beyond what retraining moves it
MINOR = 0.02  # of all importance; a smaller feature has no explanation to lose


@dataclass(frozen=True)
class FeatureLoss:
    name: str
    share: float  # of all importance, unmasked
    shift: float  # the mean move of its Shapley value, over its importance
    floor: float  # the same under the bootstrap

    @property
    def is_lost(self) -> bool:
        return self.share >= MINOR and self.shift - self.floor > LARGE_SHIFT


@dataclass(frozen=True)
class GroupLoss:
    name: str
    share: float  # of the test rows
    agreement: float
    floor: float  # the same under the bootstrap
    error: float  # the standard error of their difference

    @property
    def is_lost(self) -> bool:
        return self.floor - self.agreement > max(SMALLEST_GAP, CLEAR * self.error)


@dataclass(frozen=True)
class Example:
    setting: str
    model: str
    output: str  # what the explanations' last output stands for
    before: Explanation  # in the first repeat, as are `after` and `changes`
    after: Explanation
    nominal: list[str]  # the features whose values in `before.data` have no order
    changes: list[ColumnChange]
    repeats: int  # that the losses pool
    features: list[FeatureLoss]
    groups: list[GroupLoss]


def example_of(study: Study, plan: Plan, *, progress: bool = False) -> Example | None:
    """The advised setting or else the one that came closest, with the model that it suits least."""
    ranked = (standing.name for standing in rank(study.results, study.settings))
    setting = study.advice.about or next(ranked, None)
    runs = named(judged_results(study.results, study.settings.task))
    ran = runs[runs["setting"].isin([setting, "none", "bootstrap"])]
    whole = ran.groupby(["model", "repeat"]).filter(lambda trials: len(trials) == 3)
    if whole.empty:
        return None
    own = whole[whole["setting"] == setting].fillna({AGREEMENT: 0})
    model = str(own.groupby("model", sort=False)[AGREEMENT].mean().idxmin())
    wanted = min(MOST_POOLED, math.ceil(ENOUGH_ROWS / (TEST_SHARE * len(plan.sample.table))))
    repeats = own["repeat"][own["model"] == model].tolist()[:wanted]
    treatment = next(each for each in plan.maskings if str(each) == setting)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # the trials noted them
        steps = tracked(repeats, "Report", " repeats", shown=progress)
        return _example(plan, treatment, model, steps)


def _example(plan: Plan, treatment: Treatment, model: str, repeats: Iterable[int]) -> Example:
    sample, treatments = plan.sample, (CONTROLS["none"], treatment, CONTROLS["bootstrap"])
    masked_tables, explanations, test_rows = [], [], []
    for repeat in repeats:
        train, test, seed = split(plan, repeat)
        tables = [treat(plan, each, repeat, train, test, seed) for each in treatments]
        masked_tables.append(tables[1])
        explanations.append([evaluated(plan, model, each).explanation for each in tables])
        test_rows.append(test[:MOST_EXPLAINED])
    before, after, resampled = (
        np.concatenate([each.values for each in side]) for side in zip(*explanations, strict=True)
    )
    masking, floor = compare(before, after).by_row, compare(before, resampled).by_row
    assert masking is not None
    assert floor is not None

    first, target, names = masked_tables[0], sample.targets[-1], names_of(sample.features)
    shown = sample.table.select([*names, *sample.table.targets])
    return Example(
        setting=str(treatment),
        model=model,
        # The last output is the last target, or its last class: "yes" where there are two.
        output=target.column.name + (f" = {target.class_names[-1]}" if target.classes else ""),
        before=explanations[0][0],
        after=explanations[0][1],
        nominal=[each.name for each in sample.features if each.is_nominal and not each.is_numeric],
        changes=changes(first.train.having(*MASKED), first.treated),
        repeats=len(explanations),
        features=_feature_losses(names, importances(before), masking, floor),
        groups=_group_losses(shown, np.concatenate(test_rows), masking, floor),
    )


def _feature_losses(
    names: Sequence[str], importance: Floats, masking: RowDrift, floor: RowDrift
) -> list[FeatureLoss]:
    """The features that the unmasked model uses, the most important first."""
    return [
        FeatureLoss(
            names[j],
            share=importance[j] / importance.sum(),
            shift=masking.shift[:, j].mean() / importance[j],
            floor=floor.shift[:, j].mean() / importance[j],
        )
        for j in np.argsort(-importance, kind="stable")
        if importance[j] > 0
    ]


def _group_losses(
    table: CodedTable, test_rows: NDArray[np.intp], masking: RowDrift, floor: RowDrift
) -> list[GroupLoss]:
    """Each kind of test row: those that clearly lose first, and then by what they lose."""
    losses = []
    for name, members in _groups(table.take(test_rows)):
        records = len(np.unique(test_rows[members]))  # a record can be tested in several repeats
        if records >= FEWEST_RECORDS and not members.all():
            own, retrained = (np.nan_to_num(each.spearman[members]) for each in (masking, floor))
            error = (retrained - own).std(ddof=1) / np.sqrt(records)
            losses.append(GroupLoss(name, members.mean(), own.mean(), retrained.mean(), error))
    return sorted(losses, key=lambda group: (not group.is_lost, group.agreement - group.floor))


def _groups(test: CodedTable) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each label of a category, each end of a quantity, and each column's missing values."""
    for column, x in zip(test.columns, test.values.T, strict=True):
        known = x[~np.isnan(x)]
        yield f"{column.name} is missing", np.isnan(x)
        if column.kind == Kind.CATEGORY:
            for place in np.unique(known):
                yield f"{column.name} = {column.labels[int(place)]}", x == place
        elif column.is_quantity and column.distinct <= FEW_VALUES:
            for value in np.unique(known):
                yield f"{column.name} = {value:g}", x == value
        elif known.size:
            low, high = np.quantile(known, [0.1, 0.9])
            yield f"low {column.name}", x <= low
            yield f"high {column.name}", x >= high
