"""Find whose row each row is, in a table that may have several rows for one person."""

import re
from dataclasses import replace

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
    words_of,
)
from maskshap.table.labels import places_among

PERSONS_ID = re.compile(
    rf"({PEOPLE_NAME.pattern})( ?(id|no|nr|num|number))?"
    rf"|({REGISTERS}) (id|no|nr|num|number)|ssn|mrn|seqn"
)
BARE_ID = re.compile(ID_WORDS)
WHOLE_NAME = re.compile(rf"(({PEOPLE}|full) ?)?name|(.* )?e ?mail")

SHORTEST_SERIAL = 7  # digits; shorter whole numbers of one length may well be amounts
OWN_SHARE = 0.9  # of people who have a value to themselves, for it to identify; typos make repeats


def with_person(frame: pd.DataFrame, columns: list[Column], roles: Roles) -> list[Column]:
    """Mark the identifier that repeats as the person, unless the user has named the person.

    A column that only numbers or names those people in another way becomes an identifier.
    """
    unnamed = [
        column
        for column in having(columns, Role.IDENTIFIER, Role.QUASI)
        if column.name not in roles.categorical
    ]
    if not roles.person and (person := _repeated_identifier(frame, unnamed)):
        doubt = "repeats, so it was taken as the person. If it is none, pass it to --drop."
        found = replace(person, role=Role.PERSON, doubt=doubt)
        columns = [found if column is person else column for column in columns]
    people = people_of(frame, columns)
    if people is None:
        return columns
    doubt = "has one value for each person. If it is no identifier, pass it to --categorical."
    return [
        replace(column, role=Role.IDENTIFIER, doubt=doubt)
        if column in having(unnamed, Role.QUASI) and _identifies(frame, column, people)
        else column
        for column in columns
    ]


def people_of(frame: pd.DataFrame, columns: list[Column]) -> NDArray[np.intp] | None:
    """A number for each row's person, or None if no column says whose row it is.

    Rows that name nobody count as one person's, since they might be.
    """
    names = names_of(having(columns, Role.PERSON))
    if not names:
        return None
    ids = pd.DataFrame({name: places_among([], frame[name]) for name in names})  # in any spelling
    return np.asarray(ids.groupby(names, dropna=False).ngroup(), np.intp)


def _repeated_identifier(frame: pd.DataFrame, unnamed: list[Column]) -> Column | None:
    def repeats(column: Column) -> bool:
        return 1 < column.distinct < frame[column.name].count()

    own = [column for column in unnamed if _is_persons_id(column)]
    if any(column.distinct == len(frame) for column in own):
        return None  # each row is another person's
    ids = [column for column in unnamed if column in own or _may_be_persons_id(column)]
    # Two people may share a name, so names count only where there is no id.
    names = [column for column in having(unnamed, Role.IDENTIFIER) if _is_name(frame, column)]
    candidates = [*filter(repeats, ids)] or [*filter(repeats, names)]
    if not candidates:
        return None
    together = len(frame[names_of(candidates)].drop_duplicates())
    if any(frame[name].nunique(dropna=False) < together for name in names_of(candidates)):
        raise InputError(
            f"Each of {quoted(names_of(candidates))} repeats, and could say whose row it is.",
            "Name the person with --person, or pass those that are no person to --drop.",
            code="two-persons",
        )
    return candidates[0]


def _is_persons_id(column: Column) -> bool:
    """Whether it is named like "patient_id". A "patient" of few values is a kind of patient."""
    many = column.role == Role.IDENTIFIER or column.distinct > MOST_CLASSES
    labels = column.kind not in (Kind.NUMBER, Kind.DATE)
    return many and labels and bool(PERSONS_ID.fullmatch(words_of(column.name)))


def _may_be_persons_id(column: Column) -> bool:
    """Whether it is an id of something. A "site_id" with a handful of values is no person's."""
    words = words_of(column.name)
    is_id = column.kind != Kind.TEXT  # free text is an identifier too
    many = column.distinct > MOST_CLASSES or BARE_ID.fullmatch(words)
    return column.role == Role.IDENTIFIER and bool(is_id and many)


def _is_name(frame: pd.DataFrame, column: Column) -> bool:
    if WHOLE_NAME.fullmatch(words_of(column.name)):
        return True
    first = frame[column.name].dropna().head(1000).astype(str)
    return column.kind == Kind.TEXT and first.str.fullmatch(FULL_NAME).mean() > OWN_SHARE


def _identifies(frame: pd.DataFrame, column: Column, people: NDArray[np.intp]) -> bool:
    """Whether it gives nearly each person one label or one serial number of their own.

    An amount or a date may do so too, but a masking can average those.
    """
    known = frame[column.name].notna().to_numpy()
    cells, holders = frame[column.name][known], people[known]
    count = len(np.unique(holders))
    if count <= MOST_CLASSES or not OWN_SHARE * count <= column.distinct <= count / OWN_SHARE:
        return False
    if cells.groupby(holders).nunique().eq(1).mean() < OWN_SHARE:
        return False
    if column.kind == Kind.WHOLE:
        shortest, longest = len(str(int(cells.min()))), len(str(int(cells.max())))
        return shortest == longest >= SHORTEST_SERIAL
    return column.kind == Kind.CATEGORY
