"""A model taken apart: the steps before its core, the core, and the scalers of its target."""

from dataclasses import dataclass, replace
from typing import Any

from maskshap.models.libraries import library_of
from maskshap.models.library import is_exactly
from maskshap.models.steps import Trail, follow, steps


@dataclass(frozen=True)
class Layers:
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

    def categories(self, width: int) -> frozenset[int]:
        """The table's columns that an encoder, or the core itself, takes as categories."""
        trail = Trail.of(width)
        for step in self.transformers:
            if (after := follow(step, trail)) is None:
                return trail.categories
            trail = after
        return trail.with_categories(library_of(self.core).categories(self.core)).categories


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
    return Layers([], model, [])
