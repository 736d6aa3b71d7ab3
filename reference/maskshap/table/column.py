"""A column's kind and role. `describe.py` decides them; importing this module loads no pandas."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, TypeAlias

from maskshap import checks
from maskshap.checks import InputError, quoted

Names: TypeAlias = tuple[Any, ...]


class Kind(StrEnum):
    NUMBER = "number"
    WHOLE = "whole number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "free text"


class Role(StrEnum):
    QUASI = "quasi-identifier"  # an attacker may know it, so it is masked
    TARGET = "target"  # a model predicts it
    SENSITIVE = "sensitive"  # a secret: not masked, and gated by what the file gives away of it
    KEPT = "kept"  # not masked: no attacker knows it, and it is no secret
    PERSON = "person"  # says whose row this is, and is never released
    IDENTIFIER = "identifier"  # ids, names and free text, which are never released
    DROPPED = "dropped"


MASKED = (Role.QUASI, Role.TARGET)
UNMASKED = (Role.SENSITIVE, Role.KEPT)
RELEASED = (*MASKED, *UNMASKED)


@dataclass(frozen=True)
class Column:
    """What one column is, and what it takes to write its numbers back as cells."""

    name: Any
    kind: Kind
    role: Role
    dtype: Any
    distinct: int  # how many different values it has, not counting missing ones
    labels: tuple[Any, ...] = ()  # a category's values, in their order if they have one
    ordered: bool = False  # whether a category's values have an order
    respelled: tuple[tuple[str, str], ...] = ()  # a rarer spelling, and the label it counts as
    date_format: str | None = None  # of dates that are written as text
    has_time: bool = False  # whether dates have a time of day
    zone: Any = None  # the time zone on whose clock the dates are counted
    objects: str = ""  # what cells that are Python objects hold, as pandas' `infer_dtype` says
    doubt: str = ""  # a message for the user about how its kind or role was decided

    @property
    def is_quantity(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.WHOLE)

    @property
    def is_nominal(self) -> bool:
        """Whether two of its values are only equal or not, and none is larger."""
        return self.kind in (Kind.CATEGORY, Kind.TEXT) and not self.ordered

    @property
    def is_numeric(self) -> bool:
        """Whether a masking for numbers alone takes it. It reads true and false as 1 and 0."""
        return self.is_quantity or self.dtype.kind == "b"

    @property
    def varies(self) -> bool:
        return self.distinct > 1

    @property
    def scale(self) -> int:
        """Its level of measurement, as formulas number it: 0 numeric, 1 ordinal, 2 nominal."""
        if self.is_nominal:
            return 2
        return 1 if self.kind == Kind.CATEGORY else 0


@dataclass(frozen=True)
class Roles:
    """The columns that a user named. A target may also be sensitive or kept."""

    target: Names = ()
    sensitive: Names = ()
    person: Names = ()
    keep: Names = ()
    drop: Names = ()
    categorical: Names = ()

    def found_in(self, names: Iterable[Hashable], source: str = "") -> "Roles":
        """The same roles, spelt as the table spells its columns. A conflict is refused."""
        known, where = list(names), f" in {source}" if source else ""

        def found(given: Names) -> Names:
            return tuple(dict.fromkeys(checks.find(n, known, "column", where) for n in given))

        roles = Roles(**{field.name: found(getattr(self, field.name)) for field in fields(self)})
        for first, second, words in (
            (roles.target, roles.drop, "a target and dropped"),
            (roles.keep, roles.drop, "kept and dropped"),
            (roles.sensitive, roles.drop, "sensitive and dropped"),
            (roles.categorical, roles.drop, "categorical and dropped"),
            (roles.sensitive, roles.keep, "sensitive and kept"),
            (roles.person, roles.target, "the person and a target"),
            (roles.person, roles.sensitive, "the person and sensitive"),
        ):
            if both := [name for name in first if name in second]:
                raise InputError(f"{quoted(both)} is both {words}. Choose one.")
        return roles

    def of(self, name: Hashable) -> Role | None:
        """The role that a column was given, if any. What is released of it comes first."""
        for role, names in (
            (Role.PERSON, self.person),
            (Role.DROPPED, self.drop),
            (Role.SENSITIVE, self.sensitive),
            (Role.KEPT, self.keep),
            (Role.TARGET, self.target),
        ):
            if name in names:
                return role
        return None


def having(columns: Iterable[Column], *roles: Role) -> list[Column]:
    """The columns that have one of these roles."""
    return [column for column in columns if column.role in roles]


def names_of(columns: Iterable[Column]) -> list[Any]:
    return [column.name for column in columns]
