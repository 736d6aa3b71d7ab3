"""What both experiments share: the split, the maskings, the controls and a model's health."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

Floats: TypeAlias = NDArray[np.float64]
Grid: TypeAlias = Mapping[str, Sequence[float]]

CONTROLS = ("none", "reseed", "bootstrap", "shuffled")
FAR = 1000  # times the target's deviation, or that part of it: no working model comes near either


@dataclass(frozen=True)
class Setting:
    masking: str
    parameter: float = np.nan

    def __str__(self) -> str:
        return self.masking if np.isnan(self.parameter) else f"{self.masking}:{self.parameter:g}"

    def rng(self, seed: int) -> np.random.Generator:
        """A stream of its own, so that a result does not depend on the rest of the grid."""
        name = f"{self.masking}:{self.parameter:g}"
        return np.random.default_rng([seed, zlib.crc32(name.encode())])


@dataclass(frozen=True)
class Training:
    X: Floats
    Y: Floats
    seed: int  # the model's


def settings(grid: Grid) -> list[Setting]:
    """The controls, with `none` first, and then the grid."""
    masked = [Setting(name, value) for name, values in grid.items() for value in values]
    return [*map(Setting, CONTROLS), *masked]


def split(rows: int, seed: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """70% for training and 30% for testing. Seed 0 is the split of the 2024 authors' notebooks."""
    train, test = train_test_split(np.arange(rows), test_size=0.3, random_state=seed)
    return train, test


def controlled(training: Training, setting: Setting) -> Training:
    """The training rows as a control changes them. Any other setting leaves them alone."""
    rng = setting.rng(training.seed)
    match setting.masking:
        case "reseed":
            return replace(training, seed=training.seed + 1000)
        case "bootstrap":
            drawn = rng.integers(len(training.X), size=len(training.X))
            return replace(training, X=training.X[drawn], Y=training.Y[drawn])
        case "shuffled":
            return replace(training, Y=rng.permutation(training.Y))
    return training


def health(truth: Floats, predicted: Any) -> str:
    """Whether a model is "ok", "diverged" or "constant", by its predictions of the test rows."""
    spread = truth.std(axis=0).max()
    if not np.abs(np.reshape(predicted, truth.shape) - truth).mean() <= FAR * spread:
        return "diverged"
    return "constant" if np.std(predicted, axis=0).max() < spread / FAR else "ok"
