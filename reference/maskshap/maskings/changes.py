"""What `protect` did to a column, in words for the steward and for the analyst."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.maskings.holders import CROWD, holders
from maskshap.maskings.rare_labels import POOL, Relabelling
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column


class Protection(StrEnum):
    POOLED = "pooled"  # rare labels share a new label
    MERGED = "merged"  # rare steps of a scale take the nearest common step
    CAPPED = "capped"  # extremes are top- and bottom-coded
    EMPTIED = "emptied"  # too few people have a value, so the column has none now


FOR_ANALYST = {
    Protection.POOLED: f'rare labels are pooled under one label, whose name has "{POOL}" in it',
    Protection.MERGED: "rare values are replaced by a common one nearby",
    Protection.CAPPED: "the most extreme values are top- or bottom-coded",
    Protection.EMPTIED: "too few people have a value, so it is left empty",
}


@dataclass(frozen=True)
class Change:
    """What `protect` did to one column."""

    column: Any
    protection: Protection
    rows: int  # how many cells changed
    became_constant: bool
    details: str  # may hold figures and labels of the original

    @property
    def for_steward(self) -> str:
        return self._sentence(self.details)

    @property
    def for_analyst(self) -> str:
        """A sentence with no figure or label of the original, which may go out with the file."""
        return self._sentence(FOR_ANALYST[self.protection])

    def _sentence(self, what: str) -> str:
        constant = " It is now constant." if self.became_constant else ""
        return f'"{self.column}": {what}.{constant}'


def change_of_labels(pooled: Relabelling, table: CodedTable) -> Change:
    x, people = table.values_of(pooled.column.name), table.person
    codes = x[~np.isnan(x)].astype(np.intp)
    before, after = codes.astype(float), pooled.new_codes.take(codes, mode="clip")
    rare = _counted(int(np.sum(holders(x, people)[1] < CROWD)), "label")
    rare += f" that fewer than {CROWD} people hold"
    rows = _counted(int(np.sum(before != after)), "row")
    if pooled.pool is None:
        details = f"{rare} became the nearest common one, in {rows}"
        return _change(pooled.column, Protection.MERGED, before, after, details)
    details = f'{rare} went into "{pooled.pool}", which has {rows}'
    return _change(pooled.column, Protection.POOLED, before, after, details)


def change_of_numbers(column: Column, before: Floats, after: Floats) -> Change:
    before, after = before[~np.isnan(before)], after[~np.isnan(before)]
    ends = np.array([before.min(), before.max(), after.min(), after.max()])
    cells = CodedTable(ends[:, None], (column,)).to_frame()[column.name]
    lowest, highest, low, high = (
        f"{end:,.10g}" if column.is_quantity else str(cell).removesuffix(" 00:00:00")
        for end, cell in zip(ends, cells, strict=True)
    )
    raised, lowered = int(np.sum(before < ends[2])), int(np.sum(before > ends[3]))
    steps = []
    if lowered:
        steps.append(f"top-coded at {high} ({_counted(lowered, 'row')}, up to {highest})")
    if raised:
        steps.append(f"bottom-coded at {low} ({_counted(raised, 'row')}, down to {lowest})")
    if others := int(np.sum(before != after)) - raised - lowered:
        steps.append(f"changed in {_counted(others, 'row')} to hide a rare value or to keep a rule")
    protection = Protection.CAPPED if raised or lowered else Protection.MERGED
    return _change(column, protection, before, after, " and ".join(steps))


def _change(
    column: Column, protection: Protection, before: Floats, after: Floats, details: str
) -> Change:
    """The change from the known cells `before` to the same cells `after`."""
    if np.isnan(after).all():
        details = f"fewer than {CROWD} people have a value, so it is left empty"
        return Change(column.name, Protection.EMPTIED, len(before), False, details)
    became_constant = bool(np.ptp(after) == 0 < np.ptp(before))
    return Change(column.name, protection, int(np.sum(before != after)), became_constant, details)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
