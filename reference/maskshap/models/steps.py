"""Follow each column of a table through a pipeline's steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.models.forms import Flags, Indices
from maskshap.models.library import is_exactly

AFFINE_SCALERS = "MaxAbsScaler MinMaxScaler RobustScaler StandardScaler"
_ONE_FOR_ONE = f"{AFFINE_SCALERS} Binarizer OrdinalEncoder PowerTransformer QuantileTransformer"
_ENCODERS = "OneHotEncoder OrdinalEncoder TargetEncoder"
_SELECTORS = (
    "GenericUnivariateSelect RFE RFECV SelectFdr SelectFpr SelectFromModel SelectFwe SelectKBest "
    "SelectPercentile SequentialFeatureSelector VarianceThreshold"
)
MIXED = -1  # the source of a feature that may depend on several columns


@dataclass(frozen=True)
class Trail:
    """The features at some point of a pipeline, and where they come from."""

    sources: Indices  # the table's column behind each feature
    untouched: Flags  # whether the feature still holds that column's own values
    categories: frozenset[int] = frozenset()  # the columns that an encoder has taken so far

    @classmethod
    def of(cls, width: int) -> "Trail":
        return cls(np.arange(width), np.ones(width, bool))

    def taking(self, features: Any, *, changed: bool = False) -> "Trail":
        untouched = self.untouched[features] & (not changed)
        return Trail(self.sources[features], untouched, self.categories)

    def with_categories(self, features: Any) -> "Trail":
        columns = self.sources[features][self.untouched[features]]
        return Trail(self.sources, self.untouched, self.categories | set(columns.tolist()))


def steps(pipeline: Any) -> list[Any]:
    """The steps of a pipeline that do something."""
    return [step for _, step in pipeline.steps if step not in (None, "passthrough")]


def follow(step: Any, trail: Trail) -> Trail | None:
    """The trail after a fitted transformer, or None if we do not know what the step does."""
    each = np.arange(len(trail.sources))
    if is_exactly(step, _ENCODERS):
        trail = trail.with_categories(each)
    if step == "passthrough" or (is_exactly(step, "FunctionTransformer") and step.func is None):
        return trail
    if is_exactly(step, _SELECTORS):
        return trail.taking(step.get_support())
    if is_exactly(step, "SimpleImputer"):
        # It drops a column that it found empty, and marks that with NaN. Fills may be text.
        kept = [step.keep_empty_features or fill == fill for fill in step.statistics_]
        marks = step.indicator_.features_ if step.add_indicator else each[:0]
        return _side_by_side([trail.taking(kept), trail.taking(marks, changed=True)])
    if is_exactly(step, "MissingIndicator"):
        return trail.taking(step.features_, changed=True)
    if is_exactly(step, "Pipeline"):
        return follow_all(steps(step), trail)
    if is_exactly(step, "ColumnTransformer"):
        return _column_transformer(step, trail)
    if is_exactly(step, "FeatureUnion"):
        parts = [follow(part, trail) for _, part in step.transformer_list if part != "drop"]
        known = [part for part in parts if part is not None]
        return _side_by_side(known) if len(known) == len(parts) else None
    counts = _outputs_of_each(step)
    return None if counts is None else trail.taking(np.repeat(each, counts), changed=True)


def follow_all(transformers: list[Any], trail: Trail) -> Trail | None:
    for step in transformers:
        if (after := follow(step, trail)) is None:
            return None
        trail = after
    return trail


def _outputs_of_each(step: Any) -> Any:
    """How many features each column becomes, for a step that treats each alone and in order."""
    if is_exactly(step, _ONE_FOR_ONE) or is_exactly(step, "OrdinaryUnits", "maskshap"):
        return 1
    if is_exactly(step, "FunctionTransformer"):
        by_cell = isinstance(step.func, np.ufunc) and step.func.signature is None
        return 1 if by_cell else None
    if is_exactly(step, "OneHotEncoder"):
        counts = np.array([len(labels) for labels in step.categories_])
        for j, rare in enumerate(getattr(step, "infrequent_categories_", ())):
            counts[j] -= 0 if rare is None else len(rare) - 1
        for j, dropped in enumerate(() if step.drop_idx_ is None else step.drop_idx_):
            counts[j] -= 0 if dropped is None else 1
        return counts
    if is_exactly(step, "TargetEncoder"):
        return len(step.encodings_) // step.n_features_in_
    if is_exactly(step, "KBinsDiscretizer"):
        return 1 if step.encode == "ordinal" else step.n_bins_
    if is_exactly(step, "SplineTransformer"):
        return step.n_features_out_ // step.n_features_in_
    return None


def _column_transformer(step: Any, trail: Trail) -> Trail:
    parts, unused = [], np.ones(len(trail.sources), bool)
    for name, transformer, chosen in step.transformers_:
        # sklearn 1.6 warns when the remainder's own list of columns is read.
        columns = np.flatnonzero(unused) if name == "remainder" else _places(step, chosen)
        unused[columns] = False
        outputs = step.output_indices_[name]
        if count := outputs.stop - outputs.start:
            given = trail.taking(columns)
            # Whatever a transformer makes of a single column depends on that column alone.
            source = given.sources[0] if len(set(given.sources)) == 1 else MIXED
            unknown = Trail(np.full(count, source), np.zeros(count, bool), trail.categories)
            parts.append(follow(transformer, given) or unknown)
    return _side_by_side(parts)


def _places(step: Any, chosen: Any) -> Indices:
    """The places of columns that are chosen by place, name, mask or slice."""
    import pandas as pd

    places = pd.Series(range(step.n_features_in_), getattr(step, "feature_names_in_", None))
    ends = [chosen.start, chosen.stop] if isinstance(chosen, slice) else np.ravel(chosen)
    by_name = any(isinstance(end, str) for end in ends)
    key = chosen if isinstance(chosen, slice) else list(ends)
    return np.asarray(places.loc[key] if by_name else places.iloc[key], np.intp)


def _side_by_side(parts: list[Trail]) -> Trail:
    return Trail(
        np.concatenate([part.sources for part in parts]),
        np.concatenate([part.untouched for part in parts]),
        frozenset().union(*(part.categories for part in parts)),
    )
