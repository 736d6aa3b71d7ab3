"""Decide each column's kind and role.

A column's *kind* comes from its values and its name. Its *role* is what the user named it, and
otherwise follows from its kind. `specs/reference/columns.md` gives the rules in words.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from maskshap.checks import InputError, quoted
from maskshap.table import dates
from maskshap.table.column import RELEASED, UNMASKED, Column, Kind, Role, Roles
from maskshap.table.labels import spelling_note, with_one_spelling

Series: TypeAlias = "pd.Series[Any]"

# A column's name is matched in lower case, with one space between its words.
ID_WORDS = "id|uid|uuid|guid|identifier|ssn|mrn|seqn"
PEOPLE = "patient|user|customer|subject|client|employee|student|member|person"
REGISTERS = "health|nhs|insurance|social security|passport"
IDENTIFIER_NAME = re.compile(
    rf"({ID_WORDS})( .*)?|.* ({ID_WORDS})|unnamed \d+|index|idx|row ?names?|({PEOPLE}|record)id"
    rf"|({PEOPLE}) (code|key|ref)"
    rf"|({PEOPLE}|{REGISTERS}|row|record|case|serial|account|phone) (no|nr|num|number)"
)
PERSONAL_NAME = re.compile(
    rf"(({PEOPLE}|first|last|middle|given|family|full|sur|fore|nick) ?)?name"
    r"|(.* )?(e ?mail|phone|telephone|mobile|address|street)"
)
PEOPLE_NAME = re.compile(rf"{PEOPLE}|participant|respondent|pid")
CODE_NAME = re.compile(r"(.* )?(zip|zipcode|postcode|postalcode|plz|fips|code)")
FULL_NAME = r"[A-ZÀ-Þ][^\s\d]+,? [A-ZÀ-Þ][^\s\d]+"  # a value such as Ann Lee, or Lee, Ann

SHORTEST_COUNT = 10  # a shorter run of 1, 2, 3… may well be a measurement
LARGEST_EXACT = 2**53  # past it, float64 merges neighbouring whole numbers
LONGEST_LABEL = 60  # characters, on average; longer values are sentences
MOST_TITLES = 30  # more values than this that all look like Ann Lee are people's names
MOST_CLASSES = 10  # a target of whole numbers with more values is taken for a quantity


def describe(frame: pd.DataFrame, roles: Roles | None = None) -> list[Column]:
    """Each column's kind and role, in the table's order.

    >>> frame = pd.DataFrame({"PatientID": [7, 3, 9, 4], "Year": [1, 2, 3, 5], "Sex": [*"fmmf"]})
    >>> [f"{column.kind}, {column.role}" for column in describe(frame, Roles(target=("sex",)))]
    ['whole number, identifier', 'whole number, quasi-identifier', 'category, target']
    """
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f'Two columns are named "{repeated}". Rename one.')
    roles = (roles or Roles()).found_in(frame.columns)
    columns = []
    for name, cells in frame.items():
        column = _by_its_looks(name, cells)
        role = roles.of(name) or (Role.QUASI if name in roles.categorical else column.role)
        if name in roles.categorical or (column.kind == Kind.TEXT and role in UNMASKED):
            column = replace(_category(column, cells), doubt="")
        if column.kind == Kind.CATEGORY and role in RELEASED:
            column = with_one_spelling(column, cells)
        columns.append(replace(column, role=role))
    return columns


def left_out(columns: Iterable[Column]) -> list[str]:
    """A sentence for each reason to leave these columns out."""
    reasons = defaultdict(list)
    for column in columns:
        if not column.distinct:
            reason = "empty"
        elif column.is_numeric and not column.varies:
            reason = "constant"
        elif column.role == Role.IDENTIFIER and column.kind != Kind.TEXT:
            reason = "identifier"
        else:
            reason = "text"
        reasons[reason].append(column.name)
    return [f"Left out as {reason}: {quoted(names)}." for reason, names in reasons.items()]


def decisions(columns: Iterable[Column]) -> list[str]:
    """What a user should know of these columns' kinds, and how to overrule it."""
    chosen = list(columns)
    taken = [column for column in chosen if column.role != Role.IDENTIFIER]
    sentences = [
        f"Taken as {plural}: {quoted(names)}."
        for kind, plural in ((Kind.CATEGORY, "categories"), (Kind.DATE, "dates"))
        if (names := [column.name for column in taken if column.kind == kind])
    ]
    sentences += [spelling_note(column) for column in taken if column.respelled]
    return sentences + [f'"{column.name}" {column.doubt}' for column in chosen if column.doubt]


def holds_classes(column: Column, rows: int) -> bool:
    """Whether a model should predict this column's values as classes, and not as a quantity."""
    if column.kind == Kind.WHOLE:
        return column.distinct <= min(MOST_CLASSES, rows // 5)
    return column.kind != Kind.NUMBER


def holds_numbers(cells: Series) -> bool:
    """Whether the cells are real numbers or truth values, whatever their dtype."""
    if cells.dtype.kind != "O":
        return cells.dtype.kind in "biuf"
    inferred = pd.api.types.infer_dtype(cells, skipna=True)
    return inferred in ("integer", "floating", "mixed-integer-float", "decimal")


def _by_its_looks(name: Hashable, cells: Series) -> Column:
    values, words = cells.dropna(), words_of(name)
    objects = pd.api.types.infer_dtype(values) if cells.dtype.kind == "O" else ""
    column = Column(name, Kind.TEXT, Role.QUASI, cells.dtype, _distinct(values), objects=objects)
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind == "b":
        column = _category(column, cells)
    elif holds_numbers(cells):
        column = _of_numbers(column, values, words)
    elif cells.dtype.kind == "m":
        column = replace(column, doubt="holds durations. Give them as numbers, such as minutes.")
    else:
        column = dates.as_dates(column, values, words) or _of_text(column, values, words)
    # "has_id" and "phone" can be a yes or a no.
    named = column.distinct > 2 and IDENTIFIER_NAME.fullmatch(words)
    personal = column.distinct > 2 and PERSONAL_NAME.fullmatch(words) and not column.is_quantity
    if named and column.kind != Kind.NUMBER:
        kind = Kind.CATEGORY if column.kind == Kind.TEXT else column.kind
        return replace(_category(column, cells), kind=kind, role=Role.IDENTIFIER, doubt="")
    if personal or column.kind == Kind.TEXT:
        return replace(column, kind=Kind.TEXT, role=Role.IDENTIFIER)
    return column


def _of_numbers(column: Column, values: Series, words: str) -> Column:
    numbers = values.to_numpy(dtype=float)
    if column.distinct > 2 and CODE_NAME.fullmatch(words):
        doubt = "is named like a code, so its numbers are labels. Rename it if they are amounts."
        return replace(_category(column, values), doubt=doubt)
    if not column.distinct or not (np.isfinite(numbers) & (numbers == np.floor(numbers))).all():
        return replace(column, kind=Kind.NUMBER)
    counts_rows = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    if np.abs(numbers).max() > LARGEST_EXACT and values.infer_objects().dtype.kind != "f":
        return replace(_category(column, values), role=Role.IDENTIFIER)  # floats would merge them
    if counts_rows and len(numbers) >= SHORTEST_COUNT:
        return replace(column, kind=Kind.WHOLE, role=Role.IDENTIFIER)
    return dates.as_dates(column, values, words) or replace(column, kind=Kind.WHOLE)


def _of_text(column: Column, values: Series, words: str) -> Column:
    if column.distinct < 2 or CODE_NAME.fullmatch(words):
        return _category(column, values)
    few = column.distinct <= MOST_CLASSES and column.distinct < len(values)
    if column.distinct > len(values) / 2 and not few:  # most values are one person's own
        return column
    labels = pd.Series(values.astype(str).unique())
    sentences = labels.str.len().mean() > LONGEST_LABEL
    addresses = labels.str.fullmatch(r"\S+@\S+\.\S+").mean() > 0.5
    people = len(labels) > MOST_TITLES and labels.str.fullmatch(FULL_NAME).mean() > 0.9
    return column if sentences or addresses or people else _category(column, values)


def _category(column: Column, cells: Series) -> Column:
    """The column as a category. Labels with no order of their own are sorted, to be repeatable."""
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        labels, ordered = dtype.categories.tolist(), bool(dtype.ordered)
    else:
        order = None if holds_numbers(cells) else str
        labels, ordered = sorted(cells.dropna().unique().tolist(), key=order), False
    return replace(column, kind=Kind.CATEGORY, labels=tuple(labels), ordered=ordered)


def _distinct(values: Series) -> int:
    try:
        return values.nunique()
    except TypeError:  # a list cannot be hashed
        raise InputError(
            f'"{values.name}" holds lists or tables in its cells. Drop it from the table first.'
        ) from None


def words_of(name: Hashable) -> str:
    """A column's name as lower-case words: "patient id" for PatientID."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
