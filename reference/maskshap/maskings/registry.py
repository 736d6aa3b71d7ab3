"""The maskings that the commands and the study know by name. A new one is one entry here."""

from dataclasses import dataclass

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.maskings import grouping, low_rank, noise, restoring
from maskshap.maskings.traits import Masking, Options

MASKINGS = {
    entry.name: entry
    for entry in (
        grouping.MDAV,
        grouping.MONDRIAN,
        noise.GAUSSIAN,
        noise.LAPLACE,
        noise.LAPLACE_SCALE,
        low_rank.SVD,
        low_rank.PCA,
        low_rank.NMF,
        grouping.REFINED_MDAV,
        restoring.RESTORED_MDAV,
    )
}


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
        """The masked table. Without `rng`, noise comes from fresh entropy."""
        value = int(self.parameter) if self.masking.parameter.whole else self.parameter
        return np.asarray(self.masking.run(X, value, Options(rng, block_size, progress)))

    def masks_nothing(self, columns: int) -> bool:
        """Whether the parameter alone shows that a table of this width comes back as it is."""
        return self.masking.parameter.is_idle(self.parameter, columns)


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


def one_setting(text: str) -> Setting:
    """The setting in `NAME:VALUE`."""
    settings = parse_settings(text)
    if len(settings) > 1 or ":" not in text:
        raise InputError(f"--with {text} needs exactly one strength, as in --with {settings[0]}.")
    return settings[0]


def _parameter(entry: Masking, text: str) -> float:
    name = f"{entry.name}'s {entry.parameter.name}"
    try:
        value = float(text)
    except ValueError:
        raise InputError(
            f'{name} is "{text}", which is no number. '
            f"Write it like {spelt(entry.name, entry.defaults[0])}."
        ) from None
    return entry.parameter.checked(value, name)
