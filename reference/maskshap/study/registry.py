"""The maskings that the commands and the study know by name. A new one is one entry here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from maskshap import checks, masking
from maskshap.checks import Floats, InputError

Parameter = Literal["group size", "components", "variance ratio", "scale"]


@dataclass(frozen=True)
class Masking:
    name: str
    function: Callable[..., Any]
    parameter: Parameter
    defaults: tuple[float, ...]  # what a study tries when it is given no values

    @property
    def is_noise(self) -> bool:
        return self.parameter in ("variance ratio", "scale")

    def takes(self, option: str) -> bool:
        return option in inspect.signature(self.function).parameters


@dataclass(frozen=True)
class Setting:
    """A masking at one strength, such as `mdav:5`."""

    masking: Masking
    parameter: float

    def __str__(self) -> str:
        return spelt(self.masking.name, self.parameter)

    def apply(
        self,
        X: Floats,
        rng: np.random.Generator | None = None,
        *,
        block_size: int | None = None,
        progress: bool = False,
    ) -> Floats:
        """The masked table. Without `rng`, noise comes from fresh entropy.

        Each option goes to the maskings that take it, and the others have no use for it.
        """
        offered = {"rng": rng, "block_size": block_size, "progress": progress}
        options = {name: value for name, value in offered.items() if self.masking.takes(name)}
        if self.masking.is_noise:
            strength = {self.masking.parameter.replace(" ", "_"): self.parameter}
            return np.asarray(self.masking.function(X, **strength, **options))
        return np.asarray(self.masking.function(X, int(self.parameter), **options))

    def masks_nothing(self, columns: int) -> bool:
        """Whether the parameter alone shows that a table of this width comes back as it is."""
        if self.masking.parameter == "components":
            return self.parameter >= columns
        return self.parameter == (0 if self.masking.is_noise else 1)


MASKINGS = {
    entry.name: entry
    for entry in (
        Masking("mdav", masking.mdav, "group size", (3, 5, 10)),
        Masking("mondrian", masking.mondrian, "group size", (3, 5, 10)),
        Masking("gaussian", masking.gaussian_noise, "variance ratio", (0.5, 1, 1.5)),
        Masking("laplace", masking.laplace_noise, "variance ratio", (0.5, 1, 1.5)),
        Masking("laplace-scale", masking.laplace_noise, "scale", (1, 3)),
        Masking("svd", masking.svd, "components", (2, 4)),
        Masking("pca", masking.pca, "components", (2, 4)),
        Masking("nmf", masking.nmf, "components", (2, 4)),
        Masking("refined-mdav", masking.refined_mdav, "group size", (3, 5, 10)),
        Masking("restored-mdav", masking.restored_mdav, "group size", (3, 5, 10)),
    )
}


def spelt(name: str, parameter: float) -> str:
    """A setting as the commands take it.

    >>> spelt("mdav", 5.0), spelt("gaussian", 0.25), spelt("none", float("nan"))
    ('mdav:5', 'gaussian:0.25', 'none')
    """
    return name if np.isnan(parameter) else f"{name}:{parameter:.15g}"


def parse_settings(text: str) -> list[Setting]:
    """The settings in `NAME:VALUE,VALUE…`. A bare name stands for its default values.

    >>> [str(setting) for setting in parse_settings("MDAV:3,10")]
    ['mdav:3', 'mdav:10']
    """
    name, colon, values = text.partition(":")
    entry = MASKINGS[checks.find(name, MASKINGS, "masking")]
    if not colon:
        return [Setting(entry, value) for value in entry.defaults]
    return [Setting(entry, _parameter(entry, value)) for value in values.split(",")]


def _parameter(entry: Masking, text: str) -> float:
    name = f"{entry.name}'s {entry.parameter}"
    try:
        value = float(text)
    except ValueError:
        raise InputError(
            f'{name} is "{text}", which is no number. '
            f"Write it like {spelt(entry.name, entry.defaults[0])}."
        ) from None
    shown = int(value) if value.is_integer() else value
    return checks.amount(shown, name) if entry.is_noise else checks.whole(shown, name)
