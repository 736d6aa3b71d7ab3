"""Which features, and which kinds of row, lose more of their explanation than retraining takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.explaining import Explanation
from maskshap.formulas.importance import importances
from maskshap.measures.drift import compare
from maskshap.study.data import Data
from maskshap.table import coding
from maskshap.table.column import Column, Kind

FEWEST_RECORDS = 10  # in a group that the report names; fewer say little, and might be recognised
FEW_VALUES = 5  # a quantity with no more is grouped by value
CLEAR = 3  # standard errors; two would be passed by chance, among so many groups
SMALLEST_GAP = 0.05  # of agreement; less does not matter, however clear
LARGE_SHIFT = 0.25  # of a feature's own importance, beyond what retraining moves it
MINOR = 0.02  # of all importance; a smaller feature has no explanation to lose


@dataclass(frozen=True)
class Pair:
    """Two explanations of the same rows, compared row by row."""

    importance: Floats  # of each feature, in the first
    agreement: Floats  # of each row
    shift: Floats  # rows × features

    @classmethod
    def pooled(cls, pairs: Sequence[tuple[Explanation, Explanation]]) -> "Pair":
        before, after = (np.concatenate([pair[side].values for pair in pairs]) for side in (0, 1))
        rows = compare(before, after).by_row
        assert rows is not None
        return cls(importances(before), np.nan_to_num(rows.spearman), rows.shift)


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


def feature_losses(features: Sequence[Column], masking: Pair, floor: Pair) -> list[FeatureLoss]:
    """The features that the unmasked model uses, the most important first."""
    importance = masking.importance
    return [
        FeatureLoss(
            features[j].name,
            share=importance[j] / importance.sum(),
            shift=masking.shift[:, j].mean() / importance[j],
            floor=floor.shift[:, j].mean() / importance[j],
        )
        for j in np.argsort(-importance, kind="stable")
        if importance[j] > 0
    ]


def group_losses(data: Data, test: pd.DataFrame, masking: Pair, floor: Pair) -> list[GroupLoss]:
    """Each kind of test row: those that clearly lose first, and then by what they lose."""
    losses = []
    for name, members in _groups(data, test):
        records = test.index[members].nunique()  # a record can be a test row in several repeats
        if records >= FEWEST_RECORDS and not members.all():
            own, retrained = masking.agreement[members], floor.agreement[members]
            error = (retrained - own).std(ddof=1) / np.sqrt(records)
            losses.append(GroupLoss(name, members.mean(), own.mean(), retrained.mean(), error))
    return sorted(losses, key=lambda group: (not group.is_lost, group.agreement - group.floor))


def _groups(data: Data, test: pd.DataFrame) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each label of a category, each end of a quantity, and each column's gaps."""
    columns = [c for c in data.columns if c in data.features or c.name in data.target_names]
    for column, x in zip(columns, coding.encode(test, columns).T, strict=True):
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
