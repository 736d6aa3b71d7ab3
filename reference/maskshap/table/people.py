"""Find whose row each row is, in a table that may have several rows for one person."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import InputError, quoted
from maskshap.table.column import Column, Kind, Role, Roles, having, names_of
from maskshap.table.describe import (
    FULL_NAME,
    ID_WORDS,
    MOST_CLASSES,
    PEOPLE,
    PEOPLE_NAME,
    REGISTERS,
    describe,
    words_of,
)
from maskshap.table.labels import places_among

PERSONS_ID = re.compile(
    rf"({PEOPLE_NAME.pattern})( ?(id|no|nr|num|number|code|key|ref))?"
    rf"|({REGISTERS}) (id|no|nr|num|number)|ssn|mrn|seqn"
)
BARE_ID = re.compile(ID_WORDS)
WHOLE_NAME = re.compile(rf"(({PEOPLE}|full) ?)?name|(.* )?e ?mail")
PLACE_OR_THING = re.compile(
    r"\b(site|hospital|clinic|ward|centre|center|school|store|shop|branch|department|company|city"
    r"|district|county|region|state|country|product|item|category|type|status)\b"
)

SHORTEST_SERIAL = 7  # digits; shorter whole numbers of one length may well be amounts
NEARLY_ALL = 0.9  # of the people; typing errors make exceptions


def with_person(frame: pd.DataFrame, columns: list[Column], roles: Roles) -> list[Column]:
    """Mark the identifier that repeats as the person, unless the user has named the person.

    A column that only numbers or names those people in another way becomes an identifier.
    """
    unnamed = [
        column
        for column in having(columns, Role.IDENTIFIER, Role.QUASI)
        if column.name not in roles.categorical
    ]
    if not roles.person and (person := _find_person(frame, unnamed, roles)):
        doubt = "repeats, so it was taken as the person. --person names another."
        found = replace(person, role=Role.PERSON, doubt=doubt)
        columns = [found if column.name == person.name else column for column in columns]
    people = people_of(frame, columns)
    if people is None:
        return columns
    doubt = "has one value for each person. If it is no identifier, pass it to --categorical."
    return [
        replace(column, role=Role.IDENTIFIER, doubt=doubt)
        if column in having(unnamed, Role.QUASI)
        and _can_identify(frame, column)
        and _is_one_each(frame, column, people)
        else column
        for column in columns
    ]


def people_of(frame: pd.DataFrame, columns: list[Column]) -> NDArray[np.intp] | None:
    """A number for each row's person, or None if no column says whose row it is.

    Rows that name nobody count as one person's, since they might be. (A private release, which
    caps each person's rows, leaves them out instead.)
    """
    names = names_of(having(columns, Role.PERSON))
    if not names:
        return None
    ids = pd.DataFrame({name: places_among([], frame[name]) for name in names})  # in any spelling
    return np.asarray(ids.groupby(names, dropna=False).ngroup(), np.intp)


def _find_person(frame: pd.DataFrame, unnamed: list[Column], roles: Roles) -> Column | None:
    """The one column that repeats and may say whose row it is. Two that disagree are refused."""

    def repeating(columns: Iterable[Column]) -> list[Column]:
        return [column for column in columns if 1 < column.distinct < frame[column.name].count()]

    # To drop a person's id or name keeps it out of the file, but it still says whose rows they are.
    dropped = describe(frame[list(roles.drop)])
    own = [column for column in (*unnamed, *dropped) if _is_persons_id(column)]
    if any(column.distinct == len(frame) for column in own):
        return None  # each row is another person's
    identifiers = having([*unnamed, *dropped], Role.IDENTIFIER)
    own += [column for column in identifiers if BARE_ID.fullmatch(words_of(column.name))]
    # Two people may share a name, so names count only where no id does.
    own = repeating(own) or [c for c in repeating(identifiers) if _holds_names(frame, c, unnamed)]
    others = [column for column in repeating(unnamed) if _is_other_id(column) and column not in own]
    candidates = ([column for column in own if column not in dropped] or own) + others
    if not candidates:
        return next((c for c in repeating(unnamed) if _acts_as_id(frame, c, unnamed)), None)

    together = len(frame[names_of(candidates)].drop_duplicates())
    if any(frame[name].nunique(dropna=False) < together for name in names_of(candidates)):
        raise InputError(
            f"Each of {quoted(names_of(candidates))} repeats, and could say whose row it is.",
            "Name the person with --person.",
            code="two-persons",
        )
    return candidates[0]


def _is_persons_id(column: Column) -> bool:
    """Whether it is named like "patient_id". A "patient" of few values is a kind of patient."""
    many = column.role == Role.IDENTIFIER or column.distinct > MOST_CLASSES
    labels = column.kind not in (Kind.NUMBER, Kind.DATE)
    return many and labels and bool(PERSONS_ID.fullmatch(words_of(column.name)))


def _is_other_id(column: Column) -> bool:
    """Whether it is an id with many values that could be people's, as "doctor_id" is."""
    is_id = column.role == Role.IDENTIFIER and column.kind != Kind.TEXT
    is_thing = PLACE_OR_THING.search(words_of(column.name))
    return is_id and column.distinct > MOST_CLASSES and not is_thing


def _holds_names(frame: pd.DataFrame, column: Column, others: list[Column]) -> bool:
    """Whether it holds people's full names or e-mail addresses.

    "Sales Manager" looks like a name too, so looks count only if each value fixes another column,
    as a person fixes their sex.
    """
    words, cells = words_of(column.name), frame[column.name]
    if WHOLE_NAME.fullmatch(words):
        return True
    looks = cells.dropna().head(1000).astype(str).str.fullmatch(FULL_NAME).mean() > NEARLY_ALL
    if not looks or PLACE_OR_THING.search(words):
        return False
    holders = pd.factorize(cells)[0]
    varying = [other for other in having(others, Role.QUASI) if other.varies]
    return any(_is_fixed(frame[other.name], holders) for other in varying)


def _acts_as_id(frame: pd.DataFrame, column: Column, others: list[Column]) -> bool:
    """Whether each of its many labels has a date or a serial number of its own, as a person has."""
    if not _can_identify(frame, column) or PLACE_OR_THING.search(words_of(column.name)):
        return False
    holders = pd.factorize(frame[column.name])[0]
    return any(
        _is_one_each(frame, other, holders)
        for other in others
        if other is not column and (other.kind == Kind.DATE or _is_serial(frame, other))
    )


def _can_identify(frame: pd.DataFrame, column: Column) -> bool:
    """Whether it holds labels or serial numbers. A masking can average an amount or a date."""
    many = column.distinct > MOST_CLASSES
    return many and (column.kind == Kind.CATEGORY or _is_serial(frame, column))


def _is_serial(frame: pd.DataFrame, column: Column) -> bool:
    if column.kind != Kind.WHOLE:
        return False
    shortest, longest = (len(str(int(end))) for end in frame[column.name].agg(["min", "max"]))
    return shortest == longest >= SHORTEST_SERIAL


def _is_one_each(frame: pd.DataFrame, column: Column, holders: NDArray[np.intp]) -> bool:
    """Whether nearly each holder has one value of the column, which nobody else has."""
    cells = frame[column.name]
    count = len(np.unique(holders[cells.notna().to_numpy()]))
    as_many = NEARLY_ALL * count <= column.distinct <= count / NEARLY_ALL
    return count > MOST_CLASSES and as_many and _is_fixed(cells, holders)


def _is_fixed(cells: "pd.Series[Any]", holders: NDArray[np.intp]) -> bool:
    """Whether nearly each holder has the same value in all their rows."""
    return bool(cells.groupby(holders).nunique().le(1).mean() >= NEARLY_ALL)
