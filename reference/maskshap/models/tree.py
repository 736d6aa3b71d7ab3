"""A decision tree as plain arrays, whichever library made it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats


@dataclass(frozen=True)
class Tree:
    """One entry for each node. Node 0 is the root, and a leaf's `left` is −1.

    A pruned tree may keep nodes that the root no longer leads to. They count for nothing.
    """

    left: NDArray[np.intp]
    right: NDArray[np.intp]
    feature: NDArray[np.intp]
    threshold: NDArray[Any]  # a value up to this goes left
    missing_left: NDArray[Any]  # true, or 1, where NaN goes left
    weight: Floats  # of the training rows that reach the node
    value: Floats  # a number for each node, or a row of outputs; read at leaves only
    # A node named here has no threshold: these codes go left, and all other numbers right.
    categories: Mapping[int, NDArray[np.intp]] = field(default_factory=dict)
    output: int = 0  # of the forest, that the first column of `value` adds to
