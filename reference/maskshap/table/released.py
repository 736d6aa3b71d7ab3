"""Read a released table against the columns of its original, whichever tool made it.

A released cell is either a *value*, which can be compared with the original's, or a *mark*: a
missing cell, a `*`, an interval, or a label that the original does not have.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import LARGEST, Floats, InputError
from maskshap.table import dates, describe, frames, numerals, people
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind, Role, Roles, having
from maskshap.table.describe import Series, holds_numbers
from maskshap.table.labels import folded, places_among

VALUE, MISSING, STAR, OTHER = 0, 1, 2, 3  # marks; each other text has a number from OTHER up
ROUNDING = 1e-13  # R and spreadsheets write 15 digits
STARS = re.compile(r"\*+")
INTERVALS = (  # as ARX, sdcMicro and pandas write them, and top and bottom codes
    r"[\[\](]?\s*{low}\s*(?:-|–|~|;|\.\.|to)\s*{high}\s*[\[\])]?",
    r"[\[\](]\s*{low}\s*,\s*{high}\s*[\[\])]",
    r"{low}\s*(?:\+|(?:or|and) (?:more|over|older|above))",
    r"(?:>=?|≥|over|above)\s*{low}",
    r"(?:<=?|≤|under|below|up to)\s*{high}",
)


@dataclass(frozen=True)
class ReleasedColumn:
    """A released column, coded as its original is."""

    name: Any
    nominal: bool  # whether two values are only equal or not
    values: Floats  # NaN for a mark, but an interval is the mean of the original's values in it
    cells: NDArray[np.intp]  # a number for each row, shared by cells that are written alike
    marks: NDArray[np.intp]
    spans: Floats | None = None  # the least and the most that each cell stands for
    new_codes: Floats | None = None  # what each of the original's labels became, if not itself

    def recoded(self, original: Floats) -> Floats:
        """The original's values, with each label as this column writes it: pooled, or a number."""
        if self.new_codes is None:
            return original
        listed = original < len(self.new_codes)  # false for NaN, and for a control's own label
        return np.where(listed, self.new_codes[np.where(listed, original, 0).astype(int)], original)


def as_frame(table: Any, name: str, like: pd.DataFrame | None = None) -> pd.DataFrame:
    """Any frame or array as a pandas frame. An array takes the names of `like`, or 0, 1, 2…"""
    if frames.is_frame(table):
        frame = frames.to_pandas(table, name)
    else:
        frame = pd.DataFrame(checks.table(table, name, allow_nan=True))
        if like is not None:
            checks.same_columns(like, frame.to_numpy(), ("original", name))
            frame.columns = like.columns
    if frame.empty:
        raise InputError(f"{name} is empty, of shape {frame.shape}. Pass at least one full row.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f'Two columns of {name} are named "{repeated}". Rename one.')
    return frame


def read_original(
    frame: pd.DataFrame, roles: Roles, columns: Sequence[Column] | None, *, find_person: bool
) -> CodedTable:
    """Code every column, identifiers too, since another tool may have released any of them.

    `left_out` names the person. `columns` may give the kinds, ready made.
    """
    if columns is None:
        # The other roles decide nothing here, and may name a column that only the release has.
        labels, dropped = (
            [n for n in names if n in frame] for names in (roles.categorical, roles.drop)
        )
        deciding = Roles(person=roles.person, categorical=(*labels,), drop=(*dropped,))
        columns = describe.describe(frame, deciding)
        columns = people.with_person(frame, columns, deciding) if find_person else columns
    columns = [
        replace(column, role=Role.PERSON) if column.name in roles.person else column
        for column in columns
        if column.name in frame
    ]
    table = CodedTable.of_columns(frame, (_with_labels(c, frame[c.name]) for c in columns))
    person = having(columns, Role.PERSON)
    if roles.person and not person:
        person = describe.describe(frame[list(roles.person)], Roles(person=roles.person))
    return replace(table, person=people.people_of(frame, person), left_out=tuple(person))


def with_control(original: CodedTable, control: pd.DataFrame) -> CodedTable:
    """The original's rows, and then those of a control. A column that it lacks is missing."""
    values = np.full((len(control), len(original.columns)), np.nan)
    for place, column in enumerate(original.columns):
        if column.name not in control:
            continue
        read = _read(control[column.name], column, original.values[:, place], as_amounts=False)
        own_labels = (read.marks >= OTHER) & read.nominal
        values[:, place] = np.where(own_labels, len(column.labels) + read.marks, read.values)
    return original.with_values(np.vstack([original.values, values]))


def from_frame(released: pd.DataFrame, original: CodedTable) -> list[ReleasedColumn]:
    """The columns of another tool's table. One that the original lacks holds only marks."""
    known = dict(
        zip(original.names, zip(original.columns, original.values.T, strict=True), strict=True)
    )
    return [
        _read(cells, *known[name]) if name in known else _marked(cells, np.full(len(cells), np.nan))
        for name, cells in released.items()
    ]


def from_coded(released: CodedTable, original: CodedTable) -> list[ReleasedColumn]:
    """The columns of a table that was masked here, and whose rare labels may have been pooled."""
    read = []
    for column, x in zip(released.columns, released.values.T, strict=True):
        source, new_codes = original.column(column.name), None
        if source.labels and column.is_quantity:  # truth values that were averaged
            new_codes = np.array(source.labels, float)
        elif column.labels and column.labels != source.labels:
            x, new_codes = _by_label(x, column.labels, source.labels)
        cells = pd.factorize(x + 0.0, use_na_sentinel=False)[0]  # −0 is 0
        marks = np.where(np.isnan(x), MISSING, VALUE)
        read.append(
            ReleasedColumn(column.name, column.is_nominal, x, cells, marks, None, new_codes)
        )
    return read


def _by_label(x: Floats, labels: Sequence[Any], known: Sequence[Any]) -> tuple[Floats, Floats]:
    """Codes among `labels` as codes among the `known` labels, and what each known code became.

    A single new label is the pool of all the known labels that are gone.
    """
    place_of = {label: place for place, label in enumerate(known)}
    places = np.array([place_of.setdefault(label, len(place_of)) for label in labels], float)
    new_codes = np.arange(len(known), dtype=float)
    if len(place_of) == len(known) + 1:
        new_codes[~np.isin(new_codes, places)] = len(known)
    return np.append(places, np.nan)[np.nan_to_num(x, nan=-1).astype(int)], new_codes


def _with_labels(column: Column, cells: Series) -> Column:
    """Free text, with its values as labels."""
    if column.kind != Kind.TEXT:
        return column
    first_spelling: dict[Any, Any] = {}
    for label in cells.dropna().unique().tolist():
        first_spelling.setdefault(folded(label), label)
    return replace(column, labels=tuple(first_spelling.values()))


def _read(
    cells: Series, column: Column, original: Floats, *, as_amounts: bool = True
) -> ReleasedColumn:
    """The cells of a column, whose values in the original are `original`."""
    _codes(cells)  # refuses lists before anything trips over them
    if column.kind == Kind.DATE:
        return _marked(cells, dates.days(cells, column), nominal=False)
    if column.is_quantity:
        return _read_numbers(cells, original)
    codes, found = pd.factorize(cells)
    places = places_among([*map(_spelt, column.labels)], pd.Series([*map(_spelt, found)]))
    is_label = places < len(column.labels)
    amounts = as_amounts and not is_label.all() and holds_numbers(cells)
    if amounts and holds_numbers(labels := pd.Series(column.labels)):
        # Codes and truth values that were averaged, or given noise, are amounts now.
        numbers = labels.to_numpy(float)
        return replace(_read_numbers(cells, numbers), new_codes=numbers)
    values = np.append(np.where(is_label, places, np.nan), np.nan)[codes]
    return _marked(cells, values, nominal=column.is_nominal)


def _spelt(label: Any) -> str:
    """One spelling for what two files may write in two ways.

    >>> [_spelt(label) for label in (7, 7.0, "7", True, "TRUE", "'=x", "007")]
    ['7', '7', '7', '1', '1', '=x', '007']
    """
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    text = str(label).removeprefix("'")  # a spreadsheet's guard
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def _read_numbers(cells: Series, original: Floats) -> ReleasedColumn:
    known = np.sort(original[~np.isnan(original)])
    if holds_numbers(cells):
        given = cells.where(cells.notna(), np.nan) if cells.dtype == object else cells
        numbers = given.to_numpy(dtype=float, na_value=np.nan)
        if (np.abs(numbers) > LARGEST).any():
            raise InputError(
                f'"{cells.name}" holds infinity, or a number too large to square.',
                "Replace it, or rescale the column.",
            )
        return _marked(cells, _snapped(numbers, known), nominal=False)
    codes, texts = pd.factorize(cells)
    spans = np.array([*ends_of(map(str, texts)), (np.nan, np.nan)])[codes]
    low, high = spans.T
    read = _marked(cells, _snapped(np.where(low == high, low, np.nan), known), nominal=False)
    values = np.where(read.marks >= OTHER, _means_within(spans, known), read.values)
    return replace(read, values=values, spans=spans)


def ends_of(texts: Iterable[str]) -> list[tuple[float, float]]:
    """The least and the most that each cell of a column stands for, or NaN if it has no number.

    >>> ends_of(["30-39", "[-5, 2.5[", "6+", "<18", "*"])
    [(30.0, 39.0), (-5.0, 2.5), (6.0, inf), (-inf, 18.0), (nan, nan)]
    >>> ends_of(["12,500", "1,000-2,000"]), ends_of(["1,5-2,5"])
    ([(12500.0, 12500.0), (1000.0, 2000.0)], [(1.5, 2.5)])
    """
    cells = [text.strip().removeprefix("'") for text in texts]
    # R writes (30,40] and (100,200], whose commas say nothing of the decimal mark.
    mark = numerals.decimal_mark([cell for cell in cells if cell[:1] not in "[]("])
    return [_ends(cell, mark) for cell in cells]


def _ends(cell: str, mark: str) -> tuple[float, float]:
    for shape in _intervals(mark):
        if match := shape.fullmatch(cell):
            ends = {"low": "-inf", "high": "inf"} | match.groupdict()
            low, high = (_number(ends[end], mark) for end in ("low", "high"))
            return (low, high) if low <= high else (math.nan, math.nan)
    return (math.nan, math.nan) if (x := numerals.value(cell, mark)) is None else (x, x)


def _number(text: str, mark: str) -> float:
    number = numerals.value(text, mark)
    return number if number is not None else -math.inf if text[0] == "-" else math.inf


@cache
def _intervals(mark: str) -> list[re.Pattern[str]]:
    number = rf"{numerals.pattern(mark)}|[-+]?inf"
    low, high = (f"(?P<{end}>{number})" for end in ("low", "high"))
    return [re.compile(each.format(low=low, high=high), re.IGNORECASE) for each in INTERVALS]


def _means_within(spans: Floats, ordered: Floats) -> Floats:
    sums = np.concatenate([[0], np.cumsum(ordered)])
    first = np.searchsorted(ordered, spans[:, 0])
    last = np.searchsorted(ordered, spans[:, 1], "right")
    return np.asarray((sums[last] - sums[first]) / np.where(last > first, last - first, np.nan))


def _snapped(numbers: Floats, original: Floats) -> Floats:
    """A number that is one of the original's but for a file's rounding becomes that one."""
    if not len(original):
        return numbers
    known = np.unique(original)
    closest = known[np.searchsorted(known[:-1] / 2 + known[1:] / 2, numbers)]
    return np.where(np.abs(numbers - closest) <= ROUNDING * np.abs(closest), closest, numbers)


def _codes(cells: Series) -> tuple[NDArray[np.intp], Any]:
    try:
        return pd.factorize(cells, use_na_sentinel=False)
    except TypeError:
        raise InputError(f'"{cells.name}" holds lists or tables in its cells. Drop it.') from None


def _marked(cells: Series, values: Floats, *, nominal: bool = True) -> ReleasedColumn:
    """The column with a mark for each cell that has no value. Spellings of a text share one."""
    codes, texts = _codes(cells)
    marks = np.full(len(cells), VALUE)
    if (no_value := np.isnan(values)).any():
        spellings = pd.Series(texts, dtype=object)
        of_text = OTHER + np.nan_to_num(places_among((), spellings)).astype(np.intp)
        of_text[[bool(STARS.fullmatch(str(text))) for text in texts]] = STAR
        of_text[spellings.isna().to_numpy()] = MISSING
        marks[no_value] = of_text[codes[no_value]]
    return ReleasedColumn(cells.name, nominal, values, codes, marks)
