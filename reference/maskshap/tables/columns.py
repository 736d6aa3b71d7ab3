"""Which columns are measurements, and which are something else."""

import re
from collections.abc import Hashable, Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, quoted

Kind = Literal["numeric", "text", "identifier", "constant", "empty"]

ID_WORDS = {"id", "uid", "uuid", "guid", "identifier", "ssn", "mrn", "seqn"}
ID_NAMES = re.compile(
    r"unnamed \d+|index|idx|row ?names?|(patient|user|customer|record|subject)id"
    r"|(row|record|case|serial|account|patient|customer|subject|phone) (no|nr|num|number)"
)
SHORTEST_COUNT = 10  # a shorter run of 1, 2, 3… may well be a measurement


def sort_columns(frame: pd.DataFrame) -> dict[Any, Kind]:
    """Each column's kind, in the table's order. Missing cells are not counted as values.

    >>> sort_columns(pd.DataFrame({"PatientID": [7, 3, 9], "Year": [2001, 2002, 2003]}))
    {'PatientID': 'identifier', 'Year': 'numeric'}
    """
    return {name: _kind(name, column) for name, column in frame.items()}


def named_columns(
    frame: pd.DataFrame, keep: Iterable[Hashable], drop: Iterable[Hashable], role: str = "kept"
) -> tuple[list[Any], list[Any]]:
    """The columns that a user means to keep, in the given role, and to drop."""
    where = f" in {frame.attrs['source']}" if "source" in frame.attrs else ""
    kept, dropped = (
        list(dict.fromkeys(checks.find(name, frame.columns, "column", where) for name in names))
        for names in (keep, drop)
    )
    if both := [name for name in kept if name in dropped]:
        raise InputError(f"{quoted(both)} is both {role} and dropped. Choose one.")
    return kept, dropped


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Whether the column's type is a real number or a truth value."""
    return column.dtype.kind in "biuf"


def _kind(name: Hashable, column: "pd.Series[Any]") -> Kind:
    values = column.dropna()
    distinct = values.nunique()
    if distinct < 2:
        return "constant" if distinct else "empty"
    named = distinct > 2 and _names_an_identifier(str(name))  # "has_id" is a yes or a no
    if not holds_numbers(column):
        return "identifier" if named else "text"
    numbers = values.to_numpy(dtype=float)
    if named and (numbers == np.floor(numbers)).all():
        return "identifier"
    counts_rows = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return "identifier" if counts_rows and len(numbers) >= SHORTEST_COUNT else "numeric"


def _names_an_identifier(name: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)  # PatientID
    words = re.findall(r"[^\W_]+", spaced.casefold())
    return bool(ID_WORDS & {*words[:1], *words[-1:]} or ID_NAMES.fullmatch(" ".join(words)))
