"""What is measured of each answer. An event is a condition on these numbers."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from maskshap.conformance.privacy.claim import Claim
from maskshap.conformance.privacy.neighbours import mixed_row, rare_row
from maskshap.formulas.arrays import Table, Vector

BINS = 8
HUGE = 1e100  # larger answers count as this, so that their squares can be summed


class Statistic(NamedTuple):
    name: str
    place: int | None = None  # the entry of a vector, or the column of a table, that it reads
    low_bits: bool = False


ERROR = Statistic("an error")
ERROR_TEXT = Statistic("the checksum of the error's text")
LENGTH = Statistic("the length of the answer")
ROWS = Statistic("the number of rows")


@dataclass
class Measurements:
    """The statistics of many runs on one table. NaN stands for one that a run does not have."""

    runs: int = 0
    values: dict[Statistic, Vector] = field(default_factory=dict)
    error: str = ""  # the text of one of the errors

    def __getitem__(self, statistic: Statistic) -> Vector:
        return self.values[statistic] if statistic in self.values else np.full(self.runs, np.nan)

    def __add__(self, other: "Measurements") -> "Measurements":
        joined = {s: np.concatenate([self[s], other[s]]) for s in self.values | other.values}
        return Measurements(self.runs + other.runs, joined, self.error or other.error)

    @property
    def errors(self) -> int:
        return int(self[ERROR].sum())


def measure(answers: Sequence[Any], claim: Claim, *, tables: bool) -> Measurements:
    """The statistics of these answers. Each is an array, or the text of an error."""
    failed = np.array([isinstance(answer, str) for answer in answers])
    errors = [answer for answer in answers if isinstance(answer, str)]
    outputs = [answer for answer in answers if not isinstance(answer, str)]

    def placed(values: Any, where: Any) -> Vector:
        everywhere = np.full(len(answers), np.nan)
        everywhere[where] = values
        return everywhere

    checksums = [zlib.crc32(error.encode(errors="replace")) for error in errors]
    values = {ERROR: failed.astype(float), ERROR_TEXT: placed(checksums, failed)}
    if outputs:
        with np.errstate(all="ignore"):
            found = of_tables(outputs, claim) if tables else of_vectors(outputs)
        values |= {statistic: placed(column, ~failed) for statistic, column in found.items()}
    return Measurements(len(answers), values, errors[0] if errors else "")


def of_vectors(outputs: list[Vector]) -> dict[Statistic, Any]:
    """The length, the missing entries, and the value and the lowest bit of each entry."""
    lengths = np.array([len(output) for output in outputs])
    present = np.arange(lengths.max()) < lengths[:, None]
    entries = np.full(present.shape, np.nan)
    entries[present] = finite(np.concatenate(outputs))
    found: dict[Statistic, Any] = {
        LENGTH: lengths,
        Statistic("the count of NaN or infinite entries"): (np.isnan(entries) & present).sum(
            axis=1
        ),
    }
    for j, entry in enumerate(entries.T):
        found[Statistic(f"answer[{j}]", j)] = entry
        found[Statistic(f"the place of the lowest 1 bit of answer[{j}]", j, True)] = lowest_bit(
            entry
        )
    return found


def of_tables(outputs: list[Table], claim: Claim) -> dict[Statistic, Any]:
    """The shape of each table, a summary of each of its columns, and counts of whole rows."""
    low, high = np.array(claim.low), np.array(claim.high)
    lengths = np.array([len(output) for output in outputs])
    run = np.repeat(np.arange(len(outputs)), lengths)  # the run that made each row
    cells = np.full((len(run), len(low)), np.nan)
    for output, end in zip(outputs, np.cumsum(lengths), strict=True):
        cells[end - len(output) : end, : output.shape[1]] = output
    cells = finite(cells)
    found: dict[Statistic, Any] = {
        ROWS: lengths,
        Statistic("the number of columns"): [output.shape[1] for output in outputs],
    }
    for j, marks in enumerate(zip(low, rare_row(claim), high, strict=True)):
        found |= of_column(cells[:, j], run, lengths, j, marks)
    upper = cells > (low + high) / 2
    patterns = {
        "above the middle in every column": upper,
        "below the middle in every column": ~upper & ~np.isnan(cells),
        "above and below the middle in turn": upper == (mixed_row(claim) == high),
    }
    for words, matches in patterns.items():
        count = np.bincount(run, matches.all(axis=1), len(outputs))
        found[Statistic(f"the count of rows that are {words}")] = count
    return found


def of_column(
    cells: Vector, run: Any, lengths: Any, j: int, marks: tuple[float, float, float]
) -> dict[Statistic, Any]:
    """Summarise column j of every run. `marks` are its lower bound, rare value and upper bound."""
    low, _, high = marks
    known = ~np.isnan(cells)

    def total(values: Any) -> Any:
        return np.bincount(run, values, len(lengths))

    def least(values: Vector) -> Vector:
        smallest = np.full(len(lengths), np.nan)
        np.fmin.at(smallest, run, values)
        return smallest

    def cell_of(rows: Any) -> Any:
        return np.append(cells, np.nan)[np.where(lengths > 0, rows, -1)]

    mean = total(np.where(known, cells, 0)) / total(known)
    variance = total(np.where(known, cells - mean[run], 0) ** 2) / total(known)
    first, last = cell_of(np.cumsum(lengths) - lengths), cell_of(np.cumsum(lengths) - 1)
    values = {"the count of missing cells": total(~known)}
    values |= {
        f"the count of {mark:.15g}": total(is_mark(cells, mark, high - low)) for mark in marks
    }
    values |= {"the largest value": -least(-cells), "the least value": least(cells)}
    values |= {"the mean": mean, "the deviation": np.sqrt(variance)}
    values |= {"the first cell": first, "the last cell": last}
    for start, end in pairwise([-np.inf, *np.linspace(low, high, BINS + 1)[1:-1], np.inf]):
        inside = (start <= cells) & (cells < end)
        values[f"the count of values in [{start:.15g}, {end:.15g})"] = total(inside)
    bits = {"any cell": least(lowest_bit(cells)), "the first cell": lowest_bit(first)}
    return {Statistic(f"{name} in column {j}", j): found for name, found in values.items()} | {
        Statistic(f"the place of the lowest 1 bit of {name} in column {j}", j, True): found
        for name, found in bits.items()
    }


def is_mark(cells: Vector, mark: float, width: float) -> Any:
    """Whether each cell is this value, as far as the 15 digits that R writes can tell."""
    return np.abs(cells - mark) <= 1e-14 * max(abs(mark), width)


def finite(values: Any) -> Any:
    """The values, with NaN in place of an infinity."""
    return np.where(np.isfinite(values), np.clip(values, -HUGE, HUGE), np.nan)


def lowest_bit(values: Vector) -> Vector:
    """The largest k for which each value is a whole multiple of 2ᵏ; for 0, one above any other.

    >>> lowest_bit(np.array([12, 0.75, -1, np.nan, 0])).tolist()
    [2.0, -2.0, 0.0, nan, 1024.0]
    """
    fraction, exponent = np.frexp(np.nan_to_num(values))
    digits = np.abs(fraction * 2**53).astype(np.int64)
    place = exponent - 53 + np.log2(np.maximum(digits & -digits, 1))
    return np.where(np.isnan(values), np.nan, np.where(values == 0, 1024, place))
