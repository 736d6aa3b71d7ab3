"""The split into training and test rows, and what a study then does to the training rows."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats
from maskshap.formulas.extras.gaps import filled
from maskshap.maskings.registry import spelt
from maskshap.study.data import Data

TEST_SHARE = 0.3
MaskFunction = Callable[[Floats, np.random.Generator], Any]


@dataclass(frozen=True)
class Part:
    """Some of the table's rows, with no cell missing."""

    rows: NDArray[np.intp]
    X: Floats
    Y: Floats
    model_seed: int

    def exposed(self, with_target: bool) -> Floats:
        """The columns that are masked, and on which risk and loss are measured."""
        return np.column_stack([self.X, self.Y]) if with_target else self.X


@dataclass(frozen=True)
class Treatment:
    """A masking at one strength, or a control."""

    name: str
    change: Callable[[Part, np.random.Generator], Part]
    parameter: float = np.nan

    def __str__(self) -> str:
        return spelt(self.name, self.parameter)


def split(data: Data, rng: np.random.Generator) -> tuple[Part, Part]:
    """Training and test rows, both filled with the training rows' means."""
    order = rng.permutation(len(data.X))
    strata = data.Y[order, 0] if data.classes else np.zeros(len(order))
    in_test = np.zeros(len(order), dtype=bool)
    for stratum in np.unique(strata):  # each class keeps its share, and a row to learn from
        members = np.flatnonzero(strata == stratum)
        in_test[members[: round(TEST_SHARE * len(members))]] = True
    train, test = np.sort(order[~in_test]), order[in_test]

    X = filled(data.X, like=data.X[train])
    seed = int(rng.integers(2**31))
    return Part(train, X[train], data.Y[train], seed), Part(test, X[test], data.Y[test], seed)


def _bootstrap(train: Part, rng: np.random.Generator) -> Part:
    drawn = rng.integers(len(train.X), size=len(train.X))
    return replace(train, rows=train.rows[drawn], X=train.X[drawn], Y=train.Y[drawn])


# A drift means nothing without its floor.
CONTROLS = {
    control.name: control
    for control in (
        Treatment("none", lambda train, rng: train),
        Treatment("reseed", lambda train, rng: replace(train, model_seed=train.model_seed + 1)),
        Treatment("bootstrap", _bootstrap),
        Treatment("shuffled", lambda train, rng: replace(train, Y=rng.permutation(train.Y))),
    )
}


def masking(name: str, mask: MaskFunction, parameter: float, with_target: bool) -> Treatment:
    def change(train: Part, rng: np.random.Generator) -> Part:
        original = train.exposed(with_target)
        _, masked = checks.pair(
            original, mask(original.copy(), rng), ("the training table", "the masked table")
        )
        width = train.X.shape[1]
        return replace(train, X=masked[:, :width], Y=masked[:, width:] if with_target else train.Y)

    return Treatment(name, change, parameter)


def with_rng(function: Callable[..., Any]) -> MaskFunction:
    """A user's masking function gets the study's generator if it has an argument `rng`."""
    try:
        takes_rng = "rng" in inspect.signature(function).parameters
    except ValueError:  # some compiled functions have no signature
        takes_rng = False
    return lambda X, rng: function(X, rng=rng) if takes_rng else function(X)
