"""Take a pipeline apart, and follow each column of a table through its steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maskshap.models.forms import Indices
from maskshap.models.library import is_exactly

AFFINE_SCALERS = "MaxAbsScaler MinMaxScaler RobustScaler StandardScaler"
_ONE_FOR_ONE = f"{AFFINE_SCALERS} Binarizer OrdinalEncoder PowerTransformer QuantileTransformer"
_SELECTORS = (
    "GenericUnivariateSelect RFE RFECV SelectFdr SelectFpr SelectFromModel SelectFwe SelectKBest "
    "SelectPercentile SequentialFeatureSelector VarianceThreshold"
)
MIXED = -1  # the source of a feature that may depend on several columns


@dataclass(frozen=True)
class Layers:
    """A model taken apart: the steps before its core, the core, and the scalers of its target."""

    transformers: list[Any]
    core: Any
    target_transformers: list[Any]

    @property
    def first(self) -> Any:
        """The part that gets the user's rows, and so remembers their columns."""
        if not self.transformers:
            return self.core
        return layers(self.transformers[0]).first

    def transform(self, rows: Any) -> Any:
        for transformer in self.transformers:
            rows = transformer.transform(rows)
        return rows


def layers(model: Any) -> Layers:
    if is_exactly(model, "Pipeline") and steps(model):
        *front, last = steps(model)
        inner = layers(last)
        return replace(inner, transformers=[*front, *inner.transformers])
    if is_exactly(model, "TransformedTargetRegressor"):
        inner = layers(model.regressor_)
        return replace(inner, target_transformers=[model.transformer_, *inner.target_transformers])
    if is_exactly(model, "GridSearchCV RandomizedSearchCV") and model.refit:
        return layers(model.best_estimator_)
    if is_exactly(model, "FrozenEstimator"):
        return layers(model.estimator)
    return Layers([], model, [])


def steps(pipeline: Any) -> list[Any]:
    """The steps of a pipeline that do something."""
    return [step for _, step in pipeline.steps if step not in (None, "passthrough")]


def branches(step: Any) -> Iterator[tuple[Any, Indices, int]]:
    """Each transformer of a ColumnTransformer, the columns that it takes, and how many it makes."""
    unused = np.ones(step.n_features_in_, bool)
    for name, transformer, chosen in step.transformers_:
        # sklearn 1.6 warns when the remainder's own list of columns is read.
        columns = np.flatnonzero(unused) if name == "remainder" else _places(step, chosen)
        unused[columns] = False
        outputs = step.output_indices_[name]
        if count := outputs.stop - outputs.start:
            yield transformer, columns, count


def follow(transformers: list[Any], sources: Indices) -> Indices | None:
    """The table's column behind each feature that these fitted steps make, if we know them all.

    `sources` names the column behind each feature that goes into the first step.
    """
    for step in transformers:
        if (after := _follow_step(step, sources)) is None:
            return None
        sources = after
    return sources


def _follow_step(step: Any, sources: Indices) -> Indices | None:
    if step == "passthrough" or (is_exactly(step, "FunctionTransformer") and step.func is None):
        return sources
    if is_exactly(step, _SELECTORS):
        return np.asarray(sources[step.get_support()])
    if is_exactly(step, "SimpleImputer"):
        # It drops a column that it found empty, and marks that with NaN. Fills may be text.
        kept = [step.keep_empty_features or fill == fill for fill in step.statistics_]
        marked = sources[step.indicator_.features_] if step.add_indicator else sources[:0]
        return np.concatenate([sources[kept], marked])
    if is_exactly(step, "MissingIndicator"):
        return np.asarray(sources[step.features_])
    if is_exactly(step, "Pipeline"):
        return follow(steps(step), sources)
    if is_exactly(step, "FrozenEstimator"):
        return _follow_step(step.estimator, sources)
    if is_exactly(step, "ColumnTransformer"):
        parts = [_branch(part, sources[columns], count) for part, columns, count in branches(step)]
        return np.concatenate(parts)
    if is_exactly(step, "FeatureUnion"):
        found = [_follow_step(part, sources) for _, part in step.transformer_list if part != "drop"]
        known = [part for part in found if part is not None]
        return np.concatenate(known) if len(known) == len(found) else None
    counts = _outputs_of_each(step)
    return None if counts is None else np.repeat(sources, counts)


def _branch(transformer: Any, sources: Indices, count: int) -> Indices:
    if (found := _follow_step(transformer, sources)) is not None:
        return found
    # Whatever a transformer makes of a single column depends on that column alone.
    return np.full(count, sources[0] if len(set(sources)) == 1 else MIXED)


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


def _places(step: Any, chosen: Any) -> Indices:
    """The places of columns that are chosen by place, name, mask or slice."""
    import pandas as pd

    places = pd.Series(range(step.n_features_in_), getattr(step, "feature_names_in_", None))
    ends = [chosen.start, chosen.stop] if isinstance(chosen, slice) else np.ravel(chosen)
    by_name = any(isinstance(end, str) for end in ends)
    key = chosen if isinstance(chosen, slice) else list(ends)
    return np.asarray(places.loc[key] if by_name else places.iloc[key], np.intp)
