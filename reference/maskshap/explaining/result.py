"""What `explain` returns."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.formulas.importance import importances


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Shapley values, shaped as shap shapes them. A row's values and base sum to its prediction.

    `values` is (rows, features) and `base_values` is (rows,). A model with several outputs adds
    a last axis to both. `standard_errors` is shaped as `values`, and is None unless sampled.
    `data` holds the rows: as floats, or as objects if a column has text or other labels.
    `interactions` is (rows, features, features), with any outputs last, and None unless asked for.
    """

    values: Floats
    base_values: Floats
    data: NDArray[Any]
    feature_names: list[str]
    standard_errors: Floats | None = None
    interactions: Floats | None = None

    def __repr__(self) -> str:
        return f"<Explanation: {self._summary()}>"

    def _summary(self) -> str:
        axes = zip(self.values.shape, ("row", "feature", "output"), strict=False)
        shape = " × ".join(f"{size} {axis}{'' if size == 1 else 's'}" for size, axis in axes)
        return f"{shape}, {'exact' if self.standard_errors is None else 'sampled'}"

    def _repr_html_(self) -> str:
        """The 20 most important features, each with a bar."""
        importance = importances(self.values)
        order = np.argsort(-importance, kind="stable")
        lengths = 10 * importance / (importance.max() or 1)
        rows = "".join(
            f"<tr><td>{html.escape(self.feature_names[j])}</td><td>{importance[j]:.4g}</td><td>"
            f'<div style="background:#4878a8;height:1em;width:{lengths[j]:.2f}em"></div></td></tr>'
            for j in order[:20]
        )
        if len(order) > 20:
            rows += f'<tr><td colspan="3">and {len(order) - 20} more</td></tr>'
        return (
            f"<table><caption>Explanation: {self._summary()}</caption>"
            "<thead><tr><th>feature</th><th>mean |φ|</th><th></th></tr></thead>"
            f"<tbody>{rows}</tbody></table>"
        )

    def to_shap(self) -> Any:
        """A `shap.Explanation`, for shap's own plots: `shap.plots.beeswarm(e.to_shap())`."""
        try:
            import shap
        except ImportError as error:
            raise ImportError("to_shap needs the shap package. Run: pip install shap") from error
        return shap.Explanation(
            values=self.values.copy(),
            base_values=self.base_values.copy(),
            data=self.data.copy(),
            feature_names=list(self.feature_names),
        )
