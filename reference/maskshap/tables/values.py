"""From columns of text to columns of values: which are numbers, and with what decimal mark."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats, InputError, quoted
from maskshap.tables import numerals
from maskshap.tables.grid import JOINT, excerpt
from maskshap.tables.numerals import MARKS, Census, marks_of

MARK_NAMES = {".": "point", ",": "comma"}
ASSUMED = {
    "comma": "Commas are decimal marks in {}.",
    "grouped": "Thousands separators were removed in {}.",
    "%": "Percent signs were removed in {}, so 5% is 5.",
    "currency": "Currency signs were removed in {}.",
    "debit": "Numbers in brackets are negative in {}.",
}


@dataclass(frozen=True)
class Column:
    name: str
    joined: str
    lines: Sequence[int]

    @cached_property
    def census(self) -> Census:
        return numerals.take_census(self.joined)

    def cell(self, row: int) -> str:
        """A cell and its place, for a message."""
        text = self.joined.split(JOINT, row + 1)[row]
        return f'line {self.lines[row]} has {excerpt(text)} in the column "{self.name}"'

    def first(self, wanted: Collection[str]) -> str:
        """The first cell whose shape is wanted, and its place."""
        forms = numerals.shape(self.joined).split(JOINT)
        return self.cell(next(row for row, form in enumerate(forms) if form in wanted))


@dataclass(frozen=True)
class Values:
    columns: dict[str, NDArray[Any]]
    decimal: str
    percent: frozenset[str]


def parse(
    columns: list[Column],
    *,
    decimal: str | None,
    separator: str,
    missing: Collection[str],
    text: Collection[str],
    notes: list[str],
) -> Values:
    """Each column as numbers or as text. A column in `text` is text whatever it holds."""
    columns = [_without(column, missing) for column in columns]
    numeric = [c for c in columns if c.name not in text and _is_numeric(c, notes)]
    shown = {column.name: _shown_mark(column) for column in numeric}
    marks = {*shown.values()} - {""}
    usual = decimal or (min(marks) if len(marks) == 1 else None)

    values: dict[str, NDArray[Any]] = {}
    assumed: dict[str, list[str]] = defaultdict(list)
    for column in numeric:
        mark = decimal or shown[column.name] or usual or _likely_mark(column, separator, marks)
        values[column.name] = _numbers(column, mark, missing)
        for habit in _habits(column, mark):
            assumed[habit].append(column.name)
    notes += [ASSUMED[key].format(quoted(assumed[key], 5)) for key in ASSUMED if key in assumed]
    unsure = [c for c in numeric if not (usual or shown[c.name]) and _ambiguous(c)]
    if unsure:
        notes.append("The decimal mark was taken to be a point; --decimal names the other.")
    if gaps := sum(column.census.missing.total() for column in numeric):
        spelt = {form.strip() for column in numeric for form in column.census.missing}
        notes.append(
            f"Missing numbers: {gaps:,}, written as {quoted(sorted(spelt | {*missing}), 6)}."
        )
    return Values(
        {c.name: values[c.name] if c.name in values else _text(c) for c in columns},
        usual or ".",
        frozenset(assumed["%"]),
    )


def _without(column: Column, missing: Collection[str]) -> Column:
    if not any(mark in column.joined for mark in missing):
        return column
    cells = ("" if cell.strip() in missing else cell for cell in column.joined.split(JOINT))
    return Column(column.name, JOINT.join(cells), column.lines)


def _is_numeric(column: Column, notes: list[str]) -> bool:
    """Whether all cells are numbers or missing. Numbers with a few stray words are refused."""
    numbers, others = column.census.numbers.total(), column.census.others
    if not others or not numbers:
        return not others
    stray = column.first(others)
    if numbers >= others.total() and (len(others) <= 3 or numbers >= 19 * others.total()):
        raise InputError(
            f"{stray}, which otherwise holds numbers. Correct the cell, name it as a missing "
            "mark with --missing, or read the column as text with --text."
        )
    notes.append(f'"{column.name}" was read as text, though it holds numbers too: {stray}.')
    return False


def _shown_mark(column: Column) -> str:
    """The decimal mark that most of the column's cells need, or "" if none needs one."""
    mark = max(MARKS, key=column.census.votes)
    return mark if column.census.votes(mark) else ""


def _ambiguous(column: Column) -> set[str]:
    return set(filter(numerals.is_ambiguous, column.census.numbers))


def _likely_mark(column: Column, separator: str, shown: Collection[str]) -> str:
    """The point, unless the column's values depend on a mark that nothing in the file settles."""
    has_comma = any("," in form for form in column.census.numbers)
    doubtful = shown or separator == ";" or (has_comma and separator != ",")
    if doubtful and _ambiguous(column):
        raise InputError(
            f"{column.first(_ambiguous(column))}, whose mark may set off decimals or "
            "thousands. Name the decimal mark with --decimal . or --decimal ,"
        )
    return "."


def _numbers(column: Column, mark: str, missing: Collection[str]) -> Floats | NDArray[np.int64]:
    misfits = {form for form in column.census.numbers if mark not in marks_of(form)}
    if misfits:
        raise InputError(
            f"{column.first(misfits)}, where the decimal mark is a "
            f"{MARK_NAMES[mark]}. Correct the cell, name the mark with --decimal, or read the "
            "column as text with --text."
        )
    values = numerals.convert(column.joined, mark, column.census.missing)
    for code in missing:  # --missing -999 also means -999.0
        if mark in marks_of(numerals.shape(code)):
            values[values == numerals.convert(code, mark)] = np.nan
    if np.isinf(values).any():
        raise InputError(
            f"{column.cell(int(np.isinf(values).argmax()))}, which is too large. Correct the cell, "
            "or read the column as text with --text."
        )
    _refuse_mixed_units(column, mark, values)
    is_whole = ((values == np.floor(values)) & (np.abs(values) <= 2**53)).all()
    return values.astype(np.int64) if is_whole else values


def _refuse_mixed_units(column: Column, mark: str, values: Floats) -> None:
    """5% beside 0.05, or $5 beside €5, has no one reading. A bare amount or a bare 0 has."""
    unit_of = {form: numerals.parts(form, mark)[0] for form in column.census.numbers}
    if len({*unit_of.values()}) < 2:
        return
    units = np.array([unit_of.get(f, "") for f in numerals.shape(column.joined).split(JOINT)])
    rows = np.flatnonzero((np.abs(values) > 0) & ((units != "") | ("%" in unit_of.values())))
    odd = rows[units[rows] != units[rows[:1]]]
    if odd.size:
        raise InputError(
            f"{column.cell(rows[0])}, but {column.cell(odd[0])}. Write the column in one unit, "
            "or read it as text with --text."
        )


def _habits(column: Column, mark: str) -> set[str]:
    """The keys of ASSUMED that apply to a numeric column."""
    habits = set()
    for form in column.census.numbers:
        unit, grouped, debit = numerals.parts(form, mark)
        found = {
            "comma": mark == "," and "," in form,
            "grouped": grouped,
            "%": "%" in unit,
            "currency": unit not in ("", "%"),
            "debit": debit,
        }
        habits |= {habit for habit, present in found.items() if present}
    return habits


def _text(column: Column) -> NDArray[np.object_]:
    cells = map(str.strip, column.joined.split(JOINT))
    return np.array([np.nan if c in numerals.MISSING_TEXT else c for c in cells], dtype=object)
