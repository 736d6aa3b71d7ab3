"""Distances and centres among the rows of a case, whose columns may be numbers or labels."""

from itertools import product

import numpy as np

from maskshap.conformance.law import Case, Undecided
from maskshap.formulas.arrays import Rows, Table, Vector

NUMERIC, ORDINAL, NOMINAL = 0, 1, 2  # what `scales` says of a column
MOST_CENTRES = 1024


def commonest(labels: Vector) -> Vector:
    values, counts = np.unique(labels, return_counts=True)
    return np.asarray(values[counts == counts.max()])


class Space:
    """Points are measured from the first row, which keeps their digits far from 0."""

    def __init__(self, case: Case) -> None:
        self.first, self.points = case.data[0], case.data - case.data[0]
        scales = case.inputs.get("scales", np.full(len(self.first), NUMERIC))
        self.ordinal, self.nominal = (np.flatnonzero(scales == s) for s in (ORDINAL, NOMINAL))
        everyone = np.arange(len(self.points))
        gaps = self.gaps(everyone, self.centre(everyone))
        unit = np.hypot.reduce(gaps, axis=0) / np.sqrt(len(gaps))  # for numbers, the deviation
        self.unit = np.where(unit > 0, unit, np.inf)  # a constant column weighs nothing

    def gaps(self, rows: Rows, point: Vector) -> Table:
        """How far each row is from the point, column by column."""
        gaps = np.abs(self.points[rows] - point)
        gaps[:, self.nominal] = gaps[:, self.nominal] > 0
        return np.asarray(gaps)

    def squared_distances(self, rows: Rows, point: Vector) -> Vector:
        return np.asarray(((self.gaps(rows, point) / self.unit) ** 2).sum(axis=1))

    def centre(self, rows: Rows, wanted: Vector | None = None) -> Vector:
        """Means, lower medians and commonest labels. The `wanted` label wins a tie."""
        points = self.points[rows]
        centre = points.mean(axis=0)
        centre[self.ordinal] = np.sort(points[:, self.ordinal], axis=0)[(len(points) - 1) // 2]
        for j in self.nominal:
            labels = commonest(points[:, j])
            centre[j] = wanted[j] if wanted is not None and wanted[j] in labels else labels[0]
        return np.asarray(centre)

    def centres(self, rows: Rows) -> Table:
        """A centre for each way to settle the ties between commonest labels."""
        choices = [commonest(self.points[rows, j]) for j in self.nominal]
        if np.prod([len(labels) for labels in choices], dtype=float) > MOST_CENTRES:
            raise Undecided("Too many labels are equally common to try every centre.")
        labels = list(product(*choices))
        centres = np.tile(self.centre(rows), (len(labels), 1))
        centres[:, self.nominal] = labels
        return centres

    def release(self, rows: Rows, answer: Vector) -> Vector:
        """The rows' centre in the table's own units, with ties settled as the answer has them."""
        return np.asarray(self.first + self.centre(rows, answer - self.first))
