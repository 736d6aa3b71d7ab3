"""The words for what a column is. `columns.py` decides which apply, and needs pandas for that."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Kind(StrEnum):
    NUMBER = "number"
    WHOLE = "whole number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "free text"


class Role(StrEnum):
    QUASI = "quasi-identifier"  # an attacker may know it, so it is masked
    TARGET = "target"  # a model predicts it
    SENSITIVE = "sensitive"  # released as it is, and gated by what it gives away
    KEPT = "kept"  # released as it is, and not judged
    PERSON = "person"  # says whose row this is, and is never released
    IDENTIFIER = "identifier"  # ids, names and free text, which are never released
    DROPPED = "dropped"


@dataclass(frozen=True)
class Column:
    name: Any
    kind: Kind
    role: Role
    dtype: Any
    distinct: int  # how many values it has; a gap is none
    labels: tuple[Any, ...] = ()  # a category's values, in their order if they have one
    ordered: bool = False  # whether a category's values have an order
    date_format: str | None = None  # of dates that are written as text
    has_time: bool = False  # whether dates have a time of day
    objects: str = ""  # what cells that are Python objects hold, as pandas' `infer_dtype` says
    doubt: str = ""  # what a user should hear about how its kind was decided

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
