"""What a rule of a table is, and what rules are found in."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.fast.classes import Indices
from maskshap.maskings.plausible import ValidValues
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind

Flags: TypeAlias = NDArray[np.bool_]  # one for each row

# A pattern is a rule only if chance would have broken it about this often. Where 15 rows are
# expected, none turns up with a chance of e⁻¹⁵, and fewer than five with a chance of 1 in 1,000.
MANY = 15


class Rule(Protocol):
    @property
    def columns(self) -> tuple[int, ...]:
        """The places of the columns that it ties together."""

    def broken(self, X: Floats) -> Flags:
        """Which rows break it."""

    def mended(self, X: Floats) -> Floats:
        """These rows, which all break it, changed to obey it. X may be overwritten."""


@dataclass(frozen=True, eq=False)
class Original:
    """The original table, and the values that each of its columns can hold."""

    X: Floats
    columns: tuple[Column, ...]
    person: Indices | None
    valid: tuple[ValidValues, ...]

    @classmethod
    def of(cls, table: CodedTable) -> "Original":
        valid = tuple(map(ValidValues.of, table.values.T, table.columns, repeat(table.person)))
        return cls(table.values, table.columns, table.person, valid)

    @cached_property
    def labelled(self) -> dict[int, Floats]:
        """The categories and the numbers with few values, by place, each with its values."""
        owns = enumerate(valid.own for valid in self.valid)
        return {j: own for j, own in owns if own is not None and len(own) > 1}

    @property
    def numeric(self) -> list[int]:
        """The places of the numbers and dates that vary."""
        varies = np.fmin.reduce(self.X) < np.fmax.reduce(self.X)
        return [j for j in np.flatnonzero(varies).tolist() if self.columns[j].kind != Kind.CATEGORY]

    def both_known(self, i: int, j: int) -> Indices:
        """The rows that have a value in both columns."""
        return np.flatnonzero(~np.isnan(self.X[:, i] + self.X[:, j]))

    def holders(self, codes: Indices, rows: Indices, size: int) -> Indices:
        """How many people hold each code below `size`, where `rows[i]` holds `codes[i]`."""
        if self.person is not None:
            codes = np.unique(self.person[rows] * size + codes) % size
        return np.bincount(codes, minlength=size)
