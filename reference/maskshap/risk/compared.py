"""A released column beside its original, as numbers that the attackers can work on.

A released cell is either a *value*, which can be compared with the original's, or a *mark*: a gap,
an interval, a `*`, or a label that the original does not have. The attacker is taken to know which
mark a record gets, since such recodings follow from the record.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import LARGEST, Floats, InputError
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.gaps import known_means
from maskshap.risk.generalised import SUPPRESSED, ends
from maskshap.table import dates
from maskshap.table.coding import DAY, EPOCH
from maskshap.table.column import Column, Kind
from maskshap.table.describe import LARGEST_EXACT, Series, holds_numbers

Flags: TypeAlias = NDArray[np.bool_]

ROUNDING = 1e-13  # R and spreadsheets write 15 digits
VALUE, GAP, STAR, OTHER = 0, 1, 2, 3  # marks; each other text has a number from OTHER up


@dataclass(frozen=True)
class Compared:
    """NaN is a cell with no number. A label's number is its place among the original's labels."""

    name: Any
    nominal: bool  # whether two values are only equal or not
    before: Floats  # for each record; all NaN if the original has no such column
    after: Floats  # for each released row; an interval is the mean of the values in it
    outside: Floats  # for each row of the control
    cells: Indices  # a number for each released row, shared by equal cells
    marks: Indices
    spans: Floats | None = None  # the least and the most that each released cell stands for

    @cached_property
    def is_in_original(self) -> bool:
        return not np.isnan(self.before).all()

    @cached_property
    def is_comparable(self) -> bool:
        return self.is_in_original and not np.isnan(self.after).all()

    @cached_property
    def is_changed(self) -> bool:
        """Whether some row holds another value than the record in its place."""
        both = (self.marks == VALUE) & ~np.isnan(self.before)
        return bool((self.before[both] != self.after[both]).any())

    @cached_property
    def has_moved_gaps(self) -> bool:
        """Whether some gaps were filled and others made, so that a record does not tell its own."""
        was, now = np.isnan(self.before), self.marks == GAP
        return bool((was & ~now).any() and (now & ~was).any())

    @cached_property
    def has_original_values(self) -> bool:
        """Whether its values are the original's, in any order, or some of them."""
        values, counts = np.unique(self.after[self.marks == VALUE], return_counts=True)
        ordered = np.sort(self.before)
        available = np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)
        return bool((counts <= available).all())

    @property
    def is_recoded(self) -> bool:
        return bool((self.marks > GAP).any())

    @property
    def varies(self) -> bool:
        return bool(self.cells.any())

    @cached_property
    def filling(self) -> float:
        """What stands for a gap: the original's mean, or a label of its own."""
        return -1.0 if self.nominal else float(np.nan_to_num(known_means(self.before[:, None])[0]))

    def filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.filling, values)


def gaps_as_labels(columns: Iterable[Compared]) -> Iterator[Compared]:
    """Where both files have gaps in a number, whether a cell is one is a clue of its own."""
    for column in columns:
        if not column.nominal and (column.marks == GAP).any() and np.isnan(column.before).any():
            parts = (column.before, column.after, column.outside)
            before, after, outside = (np.isnan(part).astype(float) for part in parts)
            yield replace(column, nominal=True, before=before, after=after, outside=outside)


def classes_of(codes: Iterable[NDArray[Any]], rows: int) -> Indices:
    """A number for each row, shared by the rows that agree in all these columns."""
    classes = np.zeros(rows, np.intp)
    for column in codes:
        if classes.max() == rows - 1:
            break  # every row is alone already
        numbers, values = pd.factorize(column, use_na_sentinel=False)
        classes = pd.factorize(classes * len(values) + numbers)[0]
    return classes


def compare(
    column: Column | None, original: pd.DataFrame, cells: Series, control: pd.DataFrame | None
) -> Compared:
    """The released `cells` beside the original's `column`, which is None if there is none."""
    try:
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
    except TypeError:
        raise InputError(f'"{cells.name}" holds lists or tables in its cells. Drop it.') from None
    outsiders = 0 if control is None else len(control)
    before, outside = np.full(len(original), np.nan), np.full(outsiders, np.nan)
    spans, nominal = None, True
    if column is None:
        after = np.full(len(cells), np.nan)
    else:
        source = original[column.name]
        others = pd.Series(outside) if control is None else control[column.name]
        nominal = _is_nominal(column, source, cells)
        if nominal or column.ordered:
            before, after, outside = _as_labels(column, source, cells, others)
        elif column.kind == Kind.DATE:
            before, after, outside = (_as_days(column, part) for part in (source, cells, others))
        else:
            before, after, outside = (_as_numbers(part) for part in (source, cells, others))
            after = _snapped(after, before)
    marks = _marks(cells, codes, after)
    if column and column.is_quantity and not nominal and (marks >= OTHER).any():
        spans = _spans(cells)
        after = np.where(marks >= OTHER, _means_within(spans, before), after)
    return Compared(cells.name, nominal, before, after, outside, codes, marks, spans)


def _is_nominal(column: Column, source: Series, cells: Series) -> bool:
    if column.kind == Kind.WHOLE:  # ids so long that floats would merge them are labels
        numbers = source.dropna().to_numpy(float)
        too_long = np.abs(numbers).max(initial=0) > LARGEST_EXACT
        return bool(too_long and len(np.unique(numbers)) < source.nunique())
    if column.is_nominal and holds_numbers(source) and holds_numbers(cells):
        # Codes and truth values that were averaged, or given noise, are amounts now.
        return bool(np.isin(_as_numbers(cells.dropna()), _as_numbers(source)).all())
    return column.is_nominal


def _as_numbers(cells: Series) -> Floats:
    if not holds_numbers(cells):
        low, high = _spans(cells).T
        return np.where(low == high, low, np.nan)
    numbers = cells.astype(object).where(cells.notna(), np.nan) if cells.dtype == object else cells
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    if (np.abs(values) > LARGEST).any():
        raise InputError(
            f'"{cells.name}" holds infinity, or a number too large to square.',
            "Replace it, or rescale the column.",
        )
    return values


def _spans(cells: Series) -> Floats:
    codes, texts = pd.factorize(cells)
    nothing = (np.nan, np.nan)
    return np.array([*(ends(str(text)) or nothing for text in texts), nothing])[codes]


def _means_within(spans: Floats, values: Floats) -> Floats:
    ordered = np.sort(values[~np.isnan(values)])
    sums = np.concatenate([[0], np.cumsum(ordered)])
    first = np.searchsorted(ordered, spans[:, 0])
    last = np.searchsorted(ordered, spans[:, 1], "right")
    return np.asarray((sums[last] - sums[first]) / np.where(last > first, last - first, np.nan))


def _snapped(after: Floats, before: Floats) -> Floats:
    """A value that differs from one of the original's only by a file's rounding is that value."""
    known = np.unique(np.append(before, known_means(before[:, None])))
    known = known[~np.isnan(known)]
    if not len(known):
        return after
    closest = known[np.searchsorted(known[:-1] / 2 + known[1:] / 2, after)]
    return np.where(np.abs(after - closest) <= ROUNDING * np.abs(closest), closest, after)


def _as_days(column: Column, cells: Series) -> Floats:
    formats = dates.formats_of(cells.dropna())
    own = formats[0] if formats and column.date_format not in formats else column.date_format
    moments = dates.parsed(cells, own or "ISO8601").to_numpy("datetime64[s]")
    return np.asarray((moments - EPOCH) / DAY)


def _as_labels(column: Column, source: Series, cells: Series, outside: Series) -> list[Floats]:
    factorised = [pd.factorize(part) for part in (source, cells, outside)]
    # An outsider's own label is no gap: it would match every released label that is not known.
    known = column.labels if column.ordered else [*factorised[0][1], *factorised[2][1]]
    places: dict[str, int] = {}
    for label in known:
        places.setdefault(_spelt(label), len(places))
    return [
        np.array([*(places.get(_spelt(label), np.nan) for label in labels), np.nan])[codes]
        for codes, labels in factorised
    ]


def _spelt(label: Any) -> str:
    """One spelling for what two files may write in two ways.

    >>> [_spelt(label) for label in (7, 7.0, "7", True, "TRUE", "'=x", "007")]
    ['7', '7', '7', '1', '1', '=x', '007']
    """
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    text = str(label).removeprefix("'")
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def _marks(cells: Series, codes: Indices, after: Floats) -> Indices:
    marks = np.where(np.isnan(after), OTHER + codes, VALUE)
    if marks.any():
        first = np.unique(codes, return_index=True)[1]
        stars = np.array([bool(SUPPRESSED.fullmatch(str(cell))) for cell in cells.iloc[first]])
        marks[stars[codes]] = STAR
        marks[cells.isna().to_numpy()] = GAP
    return marks
