"""Replay MDAV along an answer's own groups, to see whether any rule for ties gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from maskshap.conformance.law import Broken, Case, Undecided, agree
from maskshap.conformance.shared.columns import cell_tolerance, classes, listed
from maskshap.formulas.arrays import Rows, Table, Vector

NUMERIC, ORDINAL, NOMINAL = 0, 1, 2  # what `scales` says of a column
MOST_CENTRES = 1024
MOST_WORK = 2e9  # rows × columns × groups, for a replay that takes under a minute
# Squared distances this close, as a share of the largest, count as tied.
NEAR = 1e-4
SPARE_TRIES = 20_000  # groups that may be tried, beyond those of a replay with no ties
MOST_KINDS = 200  # of rows that tie for a place in one group, and that the answer makes alike
TOO_MANY = "The table has too many ties to replay MDAV in every way."


def can_be_replayed(case: Case) -> bool:
    return bool(case.data.size * len(case.data) / case.k <= MOST_WORK)


def steps(case: Case, masked: Table) -> None:
    """The groups are those of MDAV's steps, under some rule for ties."""
    Replay(case, masked, in_order=False).run()


def commonest(labels: Vector) -> Vector:
    values, counts = np.unique(labels, return_counts=True)
    return np.asarray(values[counts == counts.max()])


class Geometry:
    """Distances and centres among a case's rows, whose columns may be numbers or labels.

    Points are measured from the first row, which keeps their digits far from 0.
    """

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
        gaps = np.abs(self.points.take(rows, axis=0) - point)
        for j in self.nominal:
            gaps[:, j] = gaps[:, j] > 0
        return np.asarray(gaps)

    def squared_distances(self, rows: Rows, point: Vector) -> Vector:
        return np.asarray((self.gaps(rows, point) / self.unit) ** 2 @ np.ones(len(point)))

    def centre(self, rows: Rows, wanted: Vector | None = None) -> Vector:
        """Means, lower medians and commonest labels. The `wanted` label wins a tie."""
        points = self.points[rows]
        centre = np.ones(len(points)) @ points / len(points)
        for j in self.ordinal:
            centre[j] = np.sort(points[:, j])[(len(points) - 1) // 2]
        for j in self.nominal:
            labels = commonest(points[:, j])
            centre[j] = wanted[j] if wanted is not None and wanted[j] in labels else labels[0]
        return np.asarray(centre)

    def centres(self, rows: Rows) -> Table:
        """A centre for each way to settle the ties between commonest labels."""
        if not self.nominal.size:
            return self.centre(rows)[None]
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


@dataclass(frozen=True)
class MdavStep:
    """A group, and the row that it forms around."""

    leader: int
    group: Rows


class Walk:
    """MDAV, part of the way through a table."""

    def __init__(self, case: Case) -> None:
        self.X, self.k, self.space = case.data, case.k, Geometry(case)
        # Far from 0, the rounding of a z-score blurs the distances too.
        self.near = NEAR + case.precision.rounding * (np.abs(self.X) / self.space.unit).max() / 10
        self.free = np.ones(len(self.X), dtype=bool)
        self.steps: list[MdavStep] = []

    def is_over(self) -> bool:
        return bool(len(self.steps) == len(self.X) // self.k - 1)  # the rest are the last group

    def from_centre(self) -> bool:
        return len(self.steps) % 2 == 0

    def origins(self) -> Table:
        """The points from which the next leader may be farthest. Only labels give several."""
        if self.from_centre():
            return self.space.centres(np.flatnonzero(self.free))
        return np.asarray(self.space.points[[self.steps[-1].leader]])

    def distances(self, point: Vector) -> tuple[Rows, Vector, float]:
        """The free rows, their squared distances, and the difference that still is a tie."""
        rows = np.flatnonzero(self.free)
        d = self.space.squared_distances(rows, point)
        return rows, d, self.near * max(d.max(), 1)

    def farthest(self) -> Rows:
        """All that tie for it, the very farthest first."""
        found = []
        for origin in self.origins():
            rows, d, slack = self.distances(origin)
            tied = d >= d.max() - slack
            found.append(rows[tied][np.argsort(-d[tied], kind="stable")])
        return np.concatenate(found)

    def nearest(self, leader: int) -> tuple[Rows, Rows]:
        """The rows that must join the leader, and those that tie for the other places."""
        rows, d, slack = self.distances(self.space.points[leader])
        edge = np.partition(d, self.k - 1)[self.k - 1]
        sure = (d < edge - slack) | (rows == leader)
        tied = ~sure & (d <= edge + slack)
        return rows[sure], rows[tied][np.argsort(d[tied], kind="stable")]

    def take(self, step: MdavStep) -> None:
        self.free[step.group] = False
        self.steps.append(step)

    def undo(self) -> None:
        self.free[self.steps.pop().group] = True


def only_groups(case: Case) -> list[Rows] | None:
    """MDAV's groups, or None if some choice is a near tie."""
    walk = Walk(case)
    while not walk.is_over():
        leader, *rivals = walk.farthest()
        group = np.concatenate(walk.nearest(leader))
        if rivals or len(group) > case.k:
            return None
        walk.take(MdavStep(leader, group))
    return [*(step.group for step in walk.steps), np.flatnonzero(walk.free)]


class Replay(Walk):
    """A depth-first search through the ties. With `in_order`, lower rows must win exact ones."""

    def __init__(self, case: Case, masked: Table, in_order: bool) -> None:
        super().__init__(case)
        self.masked, self.in_order, self.within = masked, in_order, cell_tolerance(case)
        # Rows of one kind are equal before and after, so they can stand for each other.
        self.kind = classes(np.hstack([self.X, masked]))
        self.tries = len(self.X) + SPARE_TRIES

    def run(self) -> None:
        """Raises Broken, with the step at which the most promising replay ends."""
        choices, seen = [self.choices()], set()
        furthest, mismatch = -1, Broken("")
        while choices:
            if self.is_over() and self.is_answered(np.flatnonzero(self.free)):
                return
            if step := next(choices[-1], None):
                self.take(step)
                # After a pair of steps, it no longer matters who led.
                leader = None if self.from_centre() else step.leader
                state = hash((np.packbits(self.free).tobytes(), leader))
                choices.append(iter(()) if state in seen else self.choices())
                seen.add(state)
                continue
            if len(self.steps) > furthest:
                furthest, mismatch = len(self.steps), self.mismatch()
            choices.pop()
            if self.steps:
                self.undo()
        raise mismatch

    def choices(self) -> Iterator[MdavStep]:
        if self.is_over():
            return
        tied = np.sort(self.farthest())
        for leader in tied[np.unique(self.kind[tied], return_index=True)[1]]:
            if self.in_order and not self.go_first(leader[None], self.origins()[0]):
                continue
            for group in self.groups_around(leader):
                if not self.in_order or self.go_first(group, self.space.points[leader]):
                    yield MdavStep(leader, group)

    def groups_around(self, leader: int) -> Iterator[Rows]:
        """The leader's k nearest, in each way that the ties and the answer allow."""
        sure, tied = self.nearest(leader)
        if not self.alike(sure, leader).all():
            return
        tied = np.sort(tied[self.alike(tied, leader)])
        if len(sure) + len(tied) > self.k and len(set(self.kind[tied])) > MOST_KINDS:
            raise Undecided(TOO_MANY)
        for some in self.selections(tied, self.k - len(sure)):
            self.tries -= 1
            if not self.tries:
                raise Undecided(TOO_MANY)
            if self.is_answered(group := np.concatenate([sure, some])):
                yield group

    def selections(self, rows: Rows, count: int) -> Iterator[Rows]:
        """Each way to take so many of the rows. Of one kind, the first ones stand for all."""
        if count == 0 or count == len(rows):
            yield rows[:count]
        elif count < len(rows):
            same = self.kind[rows] == self.kind[rows[0]]
            for taken in range(min(count, same.sum()), -1, -1):
                for rest in self.selections(rows[~same], count - taken):
                    yield np.concatenate([rows[same][:taken], rest])

    def alike(self, rows: Rows, leader: int) -> NDArray[np.bool_]:
        gaps = np.abs(self.masked[rows] - self.masked[leader])
        return np.asarray((gaps <= 2 * self.within).all(axis=1))

    def is_answered(self, group: Rows) -> bool:
        """Whether the answer gives each of these rows their centre."""
        centre = self.space.release(group, self.masked[group[0]])
        return agree(self.masked[group], centre, self.within)

    def go_first(self, chosen: Rows, point: Vector) -> bool:
        """Whether no lower row is passed over that lies as far from the point, in every column."""
        passed_over = np.setdiff1d(np.flatnonzero(self.free), chosen)
        own, others = self.space.gaps(chosen, point), self.space.gaps(passed_over, point)
        rivals = (own[:, None] == others).all(axis=2)
        return not (rivals & (passed_over < chosen[:, None])).any()

    def mismatch(self) -> Broken:
        """The next step, with ties to the lower row, beside what the answer does."""
        if self.is_over():
            group = np.flatnonzero(self.free)
            leader, said = group[0], f"the rows that are left, {listed(group)}, are the last group"
        else:
            leader = self.farthest()[0]
            group = np.concatenate(self.nearest(leader))[: self.k]
            origin = "the centre" if self.from_centre() else f"row {self.steps[-1].leader}"
            said = f"row {leader} is farthest from {origin}, and forms the group {listed(group)}"
        theirs = np.flatnonzero(self.alike(np.arange(len(self.X)), leader))
        problem = f"The first step that differs is step {len(self.steps) + 1}: {said}."
        if set(theirs) != set(group):
            return Broken(f"{problem} The answer has {listed(theirs)}.")
        problem += f" The answer does not give row {leader} their centre."
        return Broken(problem, self.space.release(group, self.masked[leader]), self.masked[leader])
