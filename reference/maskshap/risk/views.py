"""The ways in which an attacker can measure how far a record is from a released row.

Each view turns records and rows into points, so that one search serves all.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.formulas.extras.attackers import LEAST_SPREAD, agreement_weight, ranks
from maskshap.formulas.zscores import z_units
from maskshap.risk.compared import Compared

WIDEST = 16  # coordinates of a category, however many labels it has
MISMATCH = 2.0  # the squared distance between labels, as between two z-scores on average


@dataclass(frozen=True)
class Points:
    records: Floats
    rows: Floats
    unit: Floats  # of each coordinate

    def scaled(self) -> "Points":
        """The same distances, with no unit left to divide by."""
        records, rows = ((part - self.records[0]) / self.unit for part in (self.records, self.rows))
        return Points(records, rows, np.ones(len(self.unit)))

    def only(self, coordinates: NDArray[np.bool_]) -> "Points":
        """Only these coordinates. With none, all points coincide."""
        if not coordinates.any():
            return Points(0 * self.records[:, :1], 0 * self.rows[:, :1], np.ones(1))
        records, rows = (part.compress(coordinates, axis=1) for part in (self.records, self.rows))
        return Points(records, rows, self.unit[coordinates])


def beside(parts: Sequence[Points]) -> Points:
    return Points(
        np.hstack([part.records for part in parts]),
        np.hstack([part.rows for part in parts]),
        np.concatenate([part.unit for part in parts]),
    )


def _raw(raw: Points) -> Points:
    return raw


def _z_scores(raw: Points) -> Points:
    return replace(raw, unit=z_units(raw.records))


def _ranges(raw: Points) -> Points:
    span = np.ptp(raw.records, axis=0)
    return replace(raw, unit=np.where(span > 0, span, np.inf))


def _standardised(raw: Points) -> Points:
    """Each file in its own z-scores, which undoes a change of units."""
    records, rows = ((X - X.mean(axis=0)) / z_units(X) for X in (raw.records, raw.rows))
    return Points(records, rows, raw.unit)


def _top_coded(raw: Points) -> Points:
    """The records held to the file's range, as top- and bottom-coding holds them."""
    records = raw.records.clip(raw.rows.min(axis=0), raw.rows.max(axis=0))
    return _standardised(replace(raw, records=records))


def _weighted(raw: Points) -> Points:
    """Each column counts by how well it was kept, so that a noisy one does not distract."""
    z = _standardised(raw)
    kept = (z.records * z.rows).mean(axis=0)
    return _expecting(kept * z.records, z.rows)


def _plain_ranks(raw: Points) -> Points:
    """Ranks undo any rescaling that keeps the order, such as a logarithm."""
    records, rows = (np.sqrt(12) * ranks(X) for X in (raw.records, raw.rows))  # a variance of 1
    return Points(records, rows, raw.unit)


def _weighted_ranks(raw: Points) -> Points:
    return _weighted(_plain_ranks(raw))


def _regression(raw: Points) -> Points:
    """Each released column is predicted from all of the record's, which repeats a projection."""
    z = _standardised(raw)
    U, sizes, _ = np.linalg.svd(z.records, full_matrices=False)
    U = U[:, sizes > LEAST_SPREAD * sizes[0]]
    # Each record's prediction is that of a fit without it, which cannot have learnt its noise.
    leverage = (U**2).sum(axis=1, keepdims=True) + 1 / len(U)
    residuals = (z.rows - U @ (U.T @ z.rows)) / np.maximum(1 - leverage, LEAST_SPREAD)
    return _expecting(z.rows - residuals, z.rows)


def _expecting(expected: Floats, rows: Floats) -> Points:
    """Each record stands where its row is expected, and the unit is the usual miss."""
    miss = np.sqrt(((rows - expected) ** 2).mean(axis=0))
    return Points(expected, rows, np.maximum(miss, LEAST_SPREAD))


@dataclass(frozen=True)
class View:
    of_numbers: Callable[[Points], Points]
    learns: bool = False  # whether it learns from paired rows how well each column was kept


VIEWS = {
    "z-scores": View(_z_scores),
    "raw units": View(_raw),
    "ranges": View(_ranges),
    "standardised": View(_standardised),
    "top-coded": View(_top_coded),
    "plain ranks": View(_plain_ranks),
    "weighted": View(_weighted, learns=True),
    "ranks": View(_weighted_ranks, learns=True),
    "regression": View(_regression, learns=True),
}


class Space:
    """Some columns, ready to be seen in any view."""

    def __init__(self, columns: Sequence[Compared], *, paired: bool) -> None:
        self.paired = paired
        self.numbers = [column for column in columns if not column.nominal]
        self.labels = [column for column in columns if column.nominal]

    @property
    def views(self) -> list[str]:
        """The views that can be taken here, and that differ."""
        if not self.numbers:
            return ["z-scores", "weighted"] if self.paired else ["z-scores"]
        names = [name for name, view in VIEWS.items() if self.paired or not view.learns]
        rows, width = self.raw.records.shape
        if self.paired and not 1 < width < rows // 2:
            names.remove("regression")
        if not self._is_top_coded:
            names.remove("top-coded")
        return names

    @property
    def _is_top_coded(self) -> bool:
        """Whether several rows share an end of a column's range, and a record lies beyond it."""
        for side in (1, -1):
            records, rows = side * self.raw.records, side * self.raw.rows
            end = rows.max(axis=0)
            if (((rows == end).sum(axis=0) > 1) & (records.max(axis=0) > end)).any():
                return True
        return False

    @property
    def names(self) -> list[Any]:
        """For each coordinate of a point, the name of its column."""
        widths = zip(self.labels, self._corners, strict=True)
        of_labels = [column.name for column, corners in widths for _ in corners.unit]
        return [*(column.name for column in self.numbers), *of_labels]

    def points(self, name: str) -> Points:
        view = VIEWS[name]
        parts = [view.of_numbers(self.raw)] if self.numbers else []
        for column, corners in zip(self.labels, self._corners, strict=True):
            weight = MISMATCH
            if view.learns:
                weight = agreement_weight(column.filled(column.before), column.filled(column.after))
            unit = np.full(len(corners.unit), np.sqrt(MISMATCH / weight) if weight else np.inf)
            parts.append(replace(corners, unit=unit))
        return beside(parts)

    @cached_property
    def raw(self) -> Points:
        return Points(
            np.column_stack([column.filled(column.before) for column in self.numbers]),
            np.column_stack([column.filled(column.after) for column in self.numbers]),
            np.ones(len(self.numbers)),
        )

    @cached_property
    def _corners(self) -> list[Points]:
        return [_corners(column) for column in self.labels]


def _corners(column: Compared) -> Points:
    """A point for each label, all equally far apart or, if there are many, nearly so."""
    codes = [column.filled(part).astype(np.intp) for part in (column.before, column.after)]
    count = max(part.max(initial=0) for part in codes) + 2  # the last is for cells with no label
    if count <= WIDEST:
        corners = np.eye(count)
    else:
        # Random directions are nearly at right angles. They are constants, hence the fixed seed.
        corners = np.random.default_rng(0).normal(size=(count, WIDEST))
        corners /= np.linalg.norm(corners, axis=1, keepdims=True)
    return Points(corners[codes[0]], corners[codes[1]], np.ones(corners.shape[1]))
