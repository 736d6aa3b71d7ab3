"""From columns of text to columns of values: which are numbers, and with what decimal mark."""

import re
import shlex
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats, InputError, quoted
from maskshap.files.grid import JOINT, counted, excerpt
from maskshap.files.options import Reading
from maskshap.table import numerals
from maskshap.table.describe import LARGEST_EXACT
from maskshap.table.numerals import MARKS, Census, marks_of
from maskshap.table.progress import tracked

MARK_NAMES = {".": "point", ",": "comma"}
ASSUMED = {
    "comma": "Commas are decimal marks in {}.",
    "grouped": "Thousands separators were removed in {}.",
    "%": "Percent signs were removed in {}, so 5% is 5.",
    "currency": "Currency signs were removed in {}.",
    "debit": "Numbers in brackets are negative in {}.",
    "padded": "Leading zeros were taken for padding in {}; --text reads a column as codes.",
}
SHORTEST_CODE = 4  # digits. With a zero in front, fewer are mostly a month, an hour or an age
LONG_WHOLE = re.compile(r"[-+]?(\d{16,}|\d{1,3}([., ']\d{3}){5,})([.,]9)?")  # a shape
MOST_CAUSES = 8  # a refusal names every column at fault, and gives the cause for this many


@dataclass(frozen=True)
class TextColumn:
    """A column's cells as one string, and the line of each."""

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

    def having(self, wanted: Collection[str]) -> list[str]:
        """The distinct cells whose shapes are wanted."""
        pairs = zip(self.joined.split(JOINT), numerals.shape(self.joined).split(JOINT), strict=True)
        return list(dict.fromkeys(cell.strip() for cell, form in pairs if form in wanted))

    def without(self, marks: Collection[str]) -> "TextColumn":
        """The column, with these cells emptied."""
        unwanted = set(marks)
        if not unwanted:
            return self
        cells = ("" if cell.strip() in unwanted else cell for cell in self.joined.split(JOINT))
        return TextColumn(self.name, JOINT.join(cells), self.lines)


@dataclass(frozen=True)
class Values:
    columns: dict[str, NDArray[Any]]
    decimal: str
    percent: frozenset[str]
    padded: dict[str, int]
    written: dict[str, str]
    strays: dict[str, str]


def parse(
    columns: list[TextColumn], reading: Reading, separator: str, notes: list[str], *, progress: bool
) -> Values:
    """Each column as numbers or as text. `reading` spells the columns' names exactly."""
    written = {column.name: column.joined for column in columns}
    columns = [column.without(reading.missing) for column in columns]
    numeric, strays = [], {}
    for column in tracked(columns, "Finding numbers", " columns", shown=progress):
        if column.name in reading.number:
            words = _words_among_numbers(column, notes)
            numeric.append(column.without(words))
            written[column.name] = (
                replace(column, joined=written[column.name]).without(words).joined
            )
        elif column.name in reading.text:
            continue
        elif _has_strays(column):
            strays[column.name] = _stray_sentence(column)
            notes.append(f'"{column.name}" was read as text: {strays[column.name]}')
        elif _is_numeric(column, notes):
            numeric.append(column)

    shown = {column.name: _shown_mark(column) for column in numeric}
    marks = {*shown.values()} - {""}
    usual = reading.decimal or (min(marks) if len(marks) == 1 else None)
    values: dict[str, NDArray[Any]] = {}
    assumed: dict[str, list[str]] = defaultdict(list)
    faults: dict[str, InputError] = {}
    for column in tracked(numeric, "Reading numbers", " columns", shown=progress):
        try:
            mark = reading.decimal or shown[column.name] or usual
            mark = mark or _likely_mark(column, separator, marks)
            values[column.name] = _numbers(column, mark, reading.missing)
        except InputError as fault:
            faults[column.name] = fault
            continue
        for habit in _habits(column, mark):
            assumed[habit].append(column.name)
    _refuse(faults, reading)

    notes += [ASSUMED[key].format(quoted(assumed[key], 5)) for key in ASSUMED if key in assumed]
    if not usual and any(_ambiguous(column) and not shown[column.name] for column in numeric):
        notes.append("The decimal mark was taken to be a point; --decimal names the other.")
    if gaps := sum(column.census.missing.total() for column in numeric):
        spelt = {form.strip() for column in numeric for form in column.census.missing}
        marks_seen = quoted(sorted(spelt | {*reading.missing}), 6)
        notes.append(f"Missing numbers: {gaps:,}, written as {marks_seen}.")
    return Values(
        {c.name: values[c.name] if c.name in values else _text(c) for c in columns},
        usual or ".",
        frozenset(assumed["%"]),
        {c.name: max(map(len, _zero_led(c))) for c in numeric if c.name in assumed["padded"]},
        written,
        strays,
    )


def _flags(flag: str, words: Iterable[str]) -> str:
    return " ".join(f"--{flag} {shlex.quote(word)}" for word in words)


def _refuse(faults: dict[str, InputError], reading: Reading) -> None:
    """One refusal for all the columns that have no one reading, with flags that get past it."""
    doubts = [name for name, fault in faults.items() if fault.code == "decimal-mark"]
    others = [name for name in faults if name not in doubts]
    sentences = [str(faults[name]) for name in others[:MOST_CAUSES]]
    if others:
        instead = " in place of --number" if set(others) & set(reading.number) else ""
        sentences.append(f"Correct the cells, or read text with {_flags('text', others)}{instead}.")
    if doubts:
        also = f"The same holds for {quoted(doubts[1:])}. " if doubts[1:] else ""
        advice = "Name the decimal mark with --decimal . or --decimal ,"
        sentences.append(f"{faults[doubts[0]]} {also}{advice}")
    if sentences:
        rest = [sentence[0].upper() + sentence[1:] for sentence in sentences[1:]]
        raise InputError(" ".join([sentences[0], *rest]))


def _words_among_numbers(column: TextColumn, notes: list[str]) -> list[str]:
    """The cells that --number makes missing."""
    words = column.having(column.census.others)
    if words:
        count = counted(column.census.others.total(), "cell")
        notes.append(f'--number made {count} of "{column.name}" missing: {quoted(words, 5)}.')
    return words


def _has_strays(column: TextColumn) -> bool:
    """Whether a column is mostly numbers, with other cells that are few or of few shapes."""
    numbers, others = column.census.numbers.total(), column.census.others
    few = len(others) <= 3 or numbers >= 19 * others.total()
    return bool(others) and numbers >= others.total() and few


def _stray_sentence(column: TextColumn) -> str:
    return (
        f"{column.first(column.census.others)}, which otherwise holds numbers. Correct the cell, "
        f"or pass {_flags('number', [column.name])} to read such cells as missing, or "
        f"{_flags('text', [column.name])} if they are labels."
    )


def _is_numeric(column: TextColumn, notes: list[str]) -> bool:
    """Whether all cells are missing or numbers, and those are no codes."""
    numbers, others = column.census.numbers, column.census.others
    if others:
        if numbers:
            stray = column.first(others)
            notes.append(f'"{column.name}" was read as text, though it holds numbers too: {stray}.')
        return False
    if codes := {form for form in _zero_led(column) if len(form.strip()) >= SHORTEST_CODE}:
        reason = f"{column.first(codes)}, which starts with a zero"
    elif _would_merge(column):
        reason = "its whole numbers have more digits than a float can tell apart"
    else:
        return True
    notes.append(
        f'"{column.name}" was read as codes: {reason}. '
        f"If they are amounts, pass {_flags('number', [column.name])}."
    )
    return False


def _zero_led(column: TextColumn) -> set[str]:
    """The shapes like 007, in a column of bare digits. Beside 007.5 or -12 they are amounts."""
    forms = column.census.numbers
    if not all(form.strip().isdigit() for form in forms):
        return set()
    return {form for form in forms if re.match(r"\s*0\d", form)}


def _would_merge(column: TextColumn) -> bool:
    """Whether floats could make two of the column's long whole numbers one.

    They cannot if each number is a float exactly, or if each is the shortest spelling of one.
    """
    long = {form for form in column.census.numbers if LONG_WHOLE.fullmatch(form.strip())}
    if not long:
        return False
    whole = (cell for cell in column.having(long) if not re.search(r"[.,][1-9]$", cell))
    numbers = [Decimal(re.sub(r"[.,]0$|\D", "", cell)) for cell in whole]
    large = [number for number in numbers if number > LARGEST_EXACT]
    exact = all(Decimal(float(number)) == number for number in large)
    return not (exact or all(Decimal(repr(float(number))) == number for number in large))


def _shown_mark(column: TextColumn) -> str:
    """The decimal mark that most of the column's cells need, or "" if none needs one."""
    mark = max(MARKS, key=column.census.votes)
    return mark if column.census.votes(mark) else ""


def _ambiguous(column: TextColumn) -> set[str]:
    return set(filter(numerals.is_ambiguous, column.census.numbers))


def _likely_mark(column: TextColumn, separator: str, shown: Collection[str]) -> str:
    """The point, unless the column's values depend on a mark that nothing in the file settles."""
    has_comma = any("," in form for form in column.census.numbers)
    doubtful = shown or separator == ";" or (has_comma and separator != ",")
    if doubtful and _ambiguous(column):
        raise InputError(
            f"{column.first(_ambiguous(column))}, whose mark may set off decimals or thousands.",
            code="decimal-mark",
        )
    return "."


def _numbers(column: TextColumn, mark: str, missing: Collection[str]) -> Floats | NDArray[np.int64]:
    misfits = {form for form in column.census.numbers if mark not in marks_of(form)}
    if misfits:
        advice = "" if column.census.votes(mark) else "Check --decimal."
        raise InputError(
            f"{column.first(misfits)}, where the decimal mark is a {MARK_NAMES[mark]}.", advice
        )
    values = numerals.convert(column.joined, mark, column.census.missing)
    for code in missing:  # --missing -999 also means -999.0
        if mark in marks_of(numerals.shape(code)):
            values[values == numerals.convert(code, mark)] = np.nan
    if np.isinf(values).any():
        raise InputError(f"{column.cell(int(np.isinf(values).argmax()))}, which is too large.")
    _refuse_mixed_units(column, mark, values)
    is_whole = ((values == np.floor(values)) & (np.abs(values) <= LARGEST_EXACT)).all()
    return values.astype(np.int64) if is_whole else values


def _refuse_mixed_units(column: TextColumn, mark: str, values: Floats) -> None:
    """5% beside 0.05, or $5 beside €5, has no one reading. A bare amount or a bare 0 has."""
    unit_of = {form: numerals.parts(form, mark)[0] for form in column.census.numbers}
    if len({*unit_of.values()}) < 2:
        return
    units = np.array([unit_of.get(f, "") for f in numerals.shape(column.joined).split(JOINT)])
    rows = np.flatnonzero((np.abs(values) > 0) & ((units != "") | ("%" in unit_of.values())))
    odd = rows[units[rows] != units[rows[:1]]]
    if odd.size:
        raise InputError(f"{column.cell(rows[0])}, but {column.cell(odd[0])}: not in one unit.")


def _habits(column: TextColumn, mark: str) -> set[str]:
    """The keys of ASSUMED that apply to a numeric column."""
    padding = _zero_led(column)
    habits = {"padded"} if padding and max(map(len, padding)) < SHORTEST_CODE else set()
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


def _text(column: TextColumn) -> NDArray[np.object_]:
    composed = unicodedata.normalize("NFC", column.joined)  # macOS stores ü as u and two dots
    cells = map(str.strip, composed.split(JOINT))
    return np.array([np.nan if c in numerals.MISSING_TEXT else c for c in cells], dtype=object)
