"""The maskings that the commands and the study know by name. A new one is one entry here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.maskings import (
    distill,
    grouping,
    low_rank,
    noise,
    private_distill,
    randomising,
    restoring,
    swapping,
)
from maskshap.maskings.traits import CATEGORIES, QUANTITIES, Masking
from maskshap.table.column import Column, Kind, Role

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
        swapping.RANK_SWAP,
        randomising.PRAM,
        randomising.PRAM_EPSILON,
        distill.DISTILL,
        private_distill.PRIVATE_DISTILL,
    )
}
MOST_STRONGER = 8  # settings that are offered past one that is too weak
PLUS = re.compile(r"\+(?=\s*[^\W\d])")  # joins a pair; the sign in 1e+3 does not


@dataclass(frozen=True)
class Setting:
    """A masking at one strength, such as `mdav:5`, or a pair, such as `gaussian:0.5+pram:0.8`."""

    masking: Masking
    parameter: float
    partner: "Setting | None" = None  # masks the categories, and leaves `masking` the rest

    def __str__(self) -> str:
        return spelt(self.family, self.parameter)

    @property
    def family(self) -> str:
        """All of the setting but its parameter: "mdav", or "gaussian+pram:0.8"."""
        return f"{self.masking.name}+{self.partner}" if self.partner else self.masking.name

    @property
    def numbers_only(self) -> bool:
        """Whether it takes no categories."""
        return self.partner is None and Kind.CATEGORY not in self.masking.kinds

    @property
    def private(self) -> bool:
        """Whether it is differentially private, and so must get the table without `protect`."""
        return self.masking.private

    @property
    def masks_target(self) -> bool:
        return self.masking.needs_target

    @property
    def k(self) -> int | None:
        """The size below which no class of equal rows falls, if the setting promises one."""
        return int(self.parameter) if self.masking.k_anonymous and not self.partner else None

    @property
    def caveats(self) -> list[str]:
        own = (self.masking.caveat, self.masking.parameter.caveat(self.parameter))
        return [*filter(None, own)] + (self.partner.caveats if self.partner else [])

    @property
    def value(self) -> float:
        """The parameter as its masking takes it."""
        return int(self.parameter) if self.masking.parameter.whole else self.parameter

    def masks_nothing(self, columns: int) -> bool:
        """Whether the parameter alone shows that a table of this width comes back as it is."""
        return self.masking.parameter.is_idle(self.parameter, columns)

    def shares(self, columns: Iterable[Column]) -> list[tuple["Setting", list[Column]]]:
        """Each half of the setting that has work to do, with the columns that it masks."""
        masked = to_mask(columns)
        theirs = [each for each in masked if self.partner and self.partner.masking.takes(each)]
        mine = [each for each in masked if each not in theirs]
        halves = [(replace(self, partner=None), mine), (self.partner, theirs)]
        return [(half, share) for half, share in halves if half and share]

    def idle_half(self, columns: Iterable[Column]) -> "Setting | None":
        """The half of the setting, if any, that would give its columns back as they are."""
        for half, share in self.shares(columns):
            varying = sum(column.varies for column in share)  # the others never reach a masking
            if half.masks_nothing(varying or len(share)):
                return half
        return None

    def untaken(self, columns: Iterable[Column]) -> list[Column]:
        """The columns that are to be masked, and that this setting cannot take."""
        shares = self.shares(columns)
        return [each for half, share in shares for each in share if not half.masking.takes(each)]

    def paired_for(self, columns: Iterable[Column]) -> "Setting":
        """This setting, with the usual other half if these columns need one."""
        kinds = {column.kind for column in self.untaken(columns)}
        if Kind.CATEGORY in kinds:
            return replace(self, partner=FOR_CATEGORIES)
        return replace(FOR_NUMBERS, partner=self) if kinds & QUANTITIES else self

    def check(self, columns: Sequence[Column]) -> None:
        """Refuse columns that this setting cannot take, and say what can."""
        untaken = self.untaken(columns)
        if text := [column.name for column in untaken if column.kind == Kind.TEXT]:
            raise InputError(
                f"No masking takes free text, and {quoted(text)} holds that.",
                "Drop it, or name it as categorical.",
                code="free-text",
            )
        if untaken:
            kinds = " or a ".join(sorted({column.kind for column in untaken}))
            raise InputError(
                f"{self} cannot mask a {kinds}: {quoted(column.name for column in untaken)}.",
                f"Use the pair {self.paired_for(columns)}, or a masking that takes every kind, "
                f"such as {FOR_ALL}.",
                code="cannot-take",
            )
        if self.masks_target and all(column.role != Role.TARGET for column in columns):
            raise InputError(
                f"{self} needs a target, and masks it with the rest.",
                "Name a target, and neither keep it nor name it sensitive.",
                code="needs-target",
            )

    def stronger(self, rows: int) -> Iterator["Setting"]:
        """Ever stronger settings of the same masking, for a table of so many rows.

        >>> [str(setting) for setting in one_setting("mdav:5").stronger(rows=60)]
        ['mdav:10', 'mdav:20', 'mdav:50']
        """
        setting = self
        for _ in range(MOST_STRONGER):
            previous, setting = setting, setting._next()
            too_large = self.masking.parameter.whole and setting.parameter > rows
            if setting == previous or too_large:
                return
            yield setting

    def _next(self) -> "Setting":
        partner = self.partner._next() if self.partner else None
        return Setting(self.masking, self.masking.parameter.after(self.parameter), partner)


FOR_ALL = Setting(grouping.MDAV, 5)
FOR_NUMBERS = Setting(noise.GAUSSIAN, 0.5)
FOR_CATEGORIES = Setting(randomising.PRAM, 0.7)


def to_mask(columns: Iterable[Column]) -> list[Column]:
    return [column for column in columns if column.role in (Role.QUASI, Role.TARGET)]


def default_settings(columns: Sequence[Column]) -> list[Setting]:
    """What a study tries on these columns when it is given no masking."""
    chosen = []
    for entry in MASKINGS.values():
        for value in entry.defaults if entry.studied else ():
            setting = Setting(entry, value)
            if entry.studied_in_pair:
                setting = setting.paired_for(columns)
            has_work = any(half.masking is entry for half, _ in setting.shares(columns))
            if has_work and not setting.untaken(columns) and not setting.idle_half(columns):
                chosen.append(setting)
    return chosen


def spelt(family: str, parameter: float) -> str:
    """A setting as the commands take it.

    >>> spelt("mdav", 5.0), spelt("gaussian+pram:0.8", 0.25), spelt("none", float("nan"))
    ('mdav:5', 'gaussian:0.25+pram:0.8', 'none')
    """
    name, plus, partner = family.partition("+")
    return family if np.isnan(parameter) else f"{name}:{parameter:.15g}{plus}{partner}"


def masking_of(text: str) -> Masking | None:
    """The entry that a setting or a family starts with; None for a name that is not ours."""
    return MASKINGS.get(re.split("[:+]", text)[0])


def parse_settings(text: str) -> list[Setting]:
    """The settings in `NAME:VALUE,VALUE…`, or in two such joined by `+`.

    A bare name stands for its default values, and a pair for every combination.

    >>> [str(setting) for setting in parse_settings("MDAV:3,10")]
    ['mdav:3', 'mdav:10']
    >>> [str(setting) for setting in parse_settings("gaussian:1,2+pram:0.8")]
    ['gaussian:1+pram:0.8', 'gaussian:2+pram:0.8']
    """
    halves = [_settings(half) for half in PLUS.split(text)]
    if len(halves) == 1:
        return halves[0]
    halves.sort(key=lambda half: half[0].masking.kinds == CATEGORIES)
    if [half[0].masking.kinds for half in halves] != [QUANTITIES, CATEGORIES]:
        raise InputError(
            f"{text} is no pair.",
            "Join one masking for numbers alone and one for categories alone, as in "
            f"{FOR_NUMBERS}+{FOR_CATEGORIES}. {FOR_ALL} takes both by itself.",
            code="no-pair",
        )
    return [replace(first, partner=second) for second in halves[1] for first in halves[0]]


def one_setting(text: str) -> Setting:
    """The setting in `NAME:VALUE`, or in a pair of those."""
    settings = parse_settings(text)
    if len(settings) > 1 or any(":" not in half for half in PLUS.split(text)):
        raise InputError(f"--with {text} needs exactly one strength, as in --with {settings[0]}.")
    return settings[0]


def _settings(text: str) -> list[Setting]:
    name, colon, values = text.partition(":")
    entry = MASKINGS[checks.find(name, MASKINGS, "masking")]
    if not colon:
        return [Setting(entry, value) for value in entry.defaults]
    return [Setting(entry, _parameter(entry, value)) for value in values.split(",")]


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
