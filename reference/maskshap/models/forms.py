"""The forms of model that have a fast exact route, as plain arrays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.models.tree import Tree
from maskshap.table import typed

Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Cells: TypeAlias = NDArray[np.floating]  # in the precision of a forest


@dataclass(frozen=True)
class Linear:
    """f(x) = x · weights + a constant."""

    weights: Floats  # (features, outputs)
    gross: Floats  # the sizes of the terms that `predict` adds up to each weight


@dataclass(frozen=True)
class Rbf:
    """f(x) = Σ_s weights_s · exp(−gamma ‖x − centres_s‖²) + a constant."""

    centres: Floats  # (centres, features)
    weights: Floats  # (centres, outputs)
    gamma: float


@dataclass(frozen=True)
class Forest:
    """f(x) = offset + the sum of the trees, which get `seen(x)`."""

    trees: list[Tree]
    offset: Floats  # (outputs,)
    precision: type[np.floating]
    missing: Floats | float = np.nan  # a value that counts as NaN, for all features or for each

    def seen(self, X: Floats) -> Cells:
        """The rows as the model's own library compares them."""
        with np.errstate(over="ignore"):  # infinity is past every threshold, as the number was
            rounded = X.astype(self.precision)
        rounded[rounded == np.asarray(self.missing, self.precision)] = np.nan
        return rounded


Form: TypeAlias = Linear | Rbf | Forest


def floats(rows: Any, labels: Mapping[int, Sequence[Any]] | None = None) -> Any:
    """Rows as a float array or, if they are sparse, as a matrix that is quick to index.

    With `labels`, a frame's categories become the codes that a booster's trees split on.
    """
    if hasattr(rows, "toarray"):
        return rows.tocsc()
    return typed.as_floats(rows) if labels is None else typed.with_codes(rows, labels)


@dataclass(frozen=True)
class Extracted:
    """A model's form, and how the model turns the rows that it gets into the form's features."""

    form: Form
    features: Callable[[Any], Any] = floats
    sources: Indices | None = None  # the column behind each feature, unless it is one for one
    blank: float = 0.0  # what a cell stands for that a sparse matrix does not store
