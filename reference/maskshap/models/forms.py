"""The forms of model that have a fast exact route, as plain arrays."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats

Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Linear:
    """f(x) = x · weights + a constant."""

    weights: Floats  # (features, outputs)


@dataclass(frozen=True)
class Rbf:
    """f(x) = Σ_s weights_s · exp(−gamma ‖x − centres_s‖²) + a constant."""

    centres: Floats  # (centres, features)
    weights: Floats  # (centres, outputs)
    gamma: float


@dataclass(frozen=True)
class Tree:
    """One entry for each node. Node 0 is the root, and a leaf's `left` is −1."""

    left: Indices
    right: Indices
    feature: Indices
    threshold: Floats  # a value up to this goes left
    missing_left: Flags
    weight: Floats
    value: Floats  # (nodes, outputs), read at leaves only


@dataclass(frozen=True)
class Forest:
    """f(x) = offset + the sum of the trees, which see x rounded to `precision`."""

    trees: list[Tree]
    offset: Floats  # (outputs,)
    precision: type[np.floating]


Form: TypeAlias = Linear | Rbf | Forest
