"""The table that every step works on: one array of floats, and what each of its columns is.

A frame becomes a `CodedTable` once, on the way in, and a frame again once, on the way out.
Importing this module loads no pandas, so a table made from an array needs none.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats
from maskshap.table.column import RELEASED, UNMASKED, Column, Kind, Role, Roles, having, names_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class CodedTable:
    """A table as numbers.

    In `values`, a missing cell is NaN, a category is its place among the column's labels, and a
    date is the days since 1970. Identifiers, dropped columns and the person are not among them.

    Coding loses two things, which are kept beside it. `given` has the exact cells of unmasked
    numbers and dates, such as 410.10, to write them back. `written` has each row's own spelling of
    a label, for a private release, since one record can decide which spelling is the commonest.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"id": [7, 7, 9, 4], "sex": ["m", "m", None, "f"]})
    >>> frame["age"] = [3, 4, 8, 5]
    >>> table = CodedTable.of(frame)
    >>> table.names, table.values.tolist(), table.people.tolist()
    (['sex', 'age'], [[1.0, 3.0], [1.0, 4.0], [nan, 8.0], [0.0, 5.0]], [0, 0, 1, 2])
    >>> table.to_frame().equals(frame[["sex", "age"]])
    True
    """

    values: Floats
    columns: tuple[Column, ...]
    person: NDArray[np.intp] | None = None  # a number for each row's person, if a column gives it
    left_out: tuple[Column, ...] = ()  # the person, identifiers and dropped columns
    targets: tuple[Any, ...] = ()  # the names of the columns to predict, whether masked or not
    given: Mapping[Any, "pd.Series[Any]"] = field(default_factory=dict)
    written: Mapping[Any, "pd.Series[Any]"] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: Any, roles: Roles | None = None, *, find_person: bool = True) -> Self:
        """Decide the columns of a pandas, polars or Arrow frame, and code those for release.

        With `find_person`, an identifier that repeats is the person, unless `roles` names one.
        """
        from maskshap.table import describe, frames, people

        frame = frames.to_pandas(frame, "table")
        roles = (roles or Roles()).found_in(frame.columns)
        columns = describe.describe(frame, roles)
        if find_person:
            columns = people.with_person(frame, columns, roles)
        return replace(
            cls.of_columns(frame, having(columns, *RELEASED)),
            person=people.people_of(frame, columns),
            left_out=tuple(column for column in columns if column.role not in RELEASED),
            targets=roles.target,
        )

    @classmethod
    def of_columns(cls, frame: "pd.DataFrame", columns: Iterable[Column]) -> Self:
        """Code a frame by columns that are decided already, such as those of another table."""
        from maskshap.table import coding

        chosen = tuple(columns)
        unmasked = [column for column in having(chosen, *UNMASKED) if column.kind != Kind.CATEGORY]
        return cls(
            coding.encode(frame, chosen),
            chosen,
            targets=tuple(names_of(having(chosen, Role.TARGET))),
            given={column.name: frame[column.name] for column in unmasked},
            written={column.name: frame[column.name] for column in chosen if column.respelled},
        )

    @classmethod
    def of_numbers(cls, X: Any, name: str = "X", *, allow_nan: bool = False) -> Self:
        """Take every column of an array or a frame as plain numbers, whatever it is named."""
        values = checks.table(X, name, allow_nan=allow_nan)
        names = checks.column_names(X) or range(values.shape[1])
        columns = [
            Column(name, Kind.NUMBER, Role.QUASI, values.dtype, len(np.unique(x[~np.isnan(x)])))
            for name, x in zip(names, values.T, strict=True)
        ]
        return cls(values, tuple(columns))

    def to_frame(self) -> "pd.DataFrame":
        """The pandas frame that this table stands for. A column keeps its dtype where it can."""
        from maskshap.table import coding

        frame = coding.decode(self.values, self.columns)
        for column, x in zip(self.columns, self.values.T, strict=True):
            if column.name in self.given:
                cells = self.given[column.name]
                frame[column.name] = coding.with_given_cells(frame[column.name], x, cells, column)
        return frame

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names(self) -> list[Any]:
        return names_of(self.columns)

    @property
    def missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.values)

    @property
    def scales(self) -> NDArray[np.intp]:
        """Each column's level of measurement, as the formulas for mixed tables take it."""
        return np.array([column.scale for column in self.columns], np.intp)

    @property
    def people(self) -> NDArray[np.intp]:
        """A number for each row's person. With no person column, each row is another person."""
        return np.arange(len(self)) if self.person is None else self.person

    def column(self, name: Any) -> Column:
        return self.columns[self.names.index(name)]

    def values_of(self, name: Any) -> Floats:
        return self.values[:, self.names.index(name)]

    def select(self, names: Iterable[Any]) -> Self:
        """Only these columns, in this order."""
        place_of = {name: place for place, name in enumerate(self.names)}
        places = [place_of[name] for name in names]
        columns = tuple(self.columns[place] for place in places)
        return replace(self, values=self.values.take(places, axis=1), columns=columns)

    def having(self, *roles: Role) -> Self:
        """Only the columns that have one of these roles."""
        return self.select(names_of(having(self.columns, *roles)))

    def take(self, rows: NDArray[Any]) -> Self:
        """Only these rows, given by their places or as a mask. The columns stay as decided."""
        return replace(
            self,
            values=self.values[rows],
            person=None if self.person is None else self.person[rows],
            given={name: cells.iloc[rows] for name, cells in self.given.items()},
            written={name: cells.iloc[rows] for name, cells in self.written.items()},
        )

    def with_values(self, values: Floats) -> Self:
        """The same columns with other values. With as many rows, row i is still record i."""
        if len(values) == len(self):
            return replace(self, values=values)
        return replace(self, values=values, person=None, given={}, written={})

    def with_columns(self, part: "CodedTable") -> Self:
        """This table, with the columns of `part` and their values in place of its own."""
        values, columns = self.values.copy(), list(self.columns)
        place_of = {name: place for place, name in enumerate(self.names)}
        for column, x in zip(part.columns, part.values.T, strict=True):
            values[:, place_of[column.name]], columns[place_of[column.name]] = x, column
        return replace(self, values=values, columns=tuple(columns))
