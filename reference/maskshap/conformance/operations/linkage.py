"""Record linkage: the share of records whose nearest masked row is their own."""

from functools import lru_cache

import numpy as np

from maskshap.conformance.law import Book, Case, require_between, require_close
from maskshap.conformance.operation import Operation, a_number
from maskshap.conformance.operations.information_loss import (
    HARD_MASKINGS,
    seeded_maskings,
    unmasked,
)
from maskshap.conformance.shared.columns import classes, units
from maskshap.conformance.special import FAR
from maskshap.formulas.arrays import Vector

LAWS = Book()
law = LAWS.law

MOST_WORK = 2e9  # rows × rows × columns, for a search that takes under a minute
MOST_DISTANCES = 50_000  # in memory at once, which then fit the processor's cache


def distinct_share(table: Vector) -> float:
    return float((classes(table).max() + 1) / len(table))


def one_attacker(case: Case, unit: Vector) -> tuple[float, float]:
    """The least and the most that near ties can make of the share of right guesses."""
    labels = classes(case.masked)
    chance = 1 / np.bincount(labels)[labels]  # of picking one's own row among its copies
    distinct = case.masked[np.unique(labels, return_index=True)[1]]
    blur = case.precision.rounding * np.linalg.norm(np.abs(case.data).max(axis=0) / unit)
    least = most = 0.0
    batches = 1 + len(labels) * len(distinct) // MOST_DISTANCES
    for rows in np.array_split(np.arange(len(labels)), min(batches, len(labels))):
        columns = zip(case.data[rows].T, np.ascontiguousarray(distinct.T), unit, strict=True)
        squared = sum(np.square((x[:, None] - y) * (1 / u)) for x, y, u in columns)
        radius = np.sqrt(np.min(squared, axis=1)) * (1 + case.precision.accuracy) + blur
        near = squared <= radius[:, None] ** 2
        found = near[np.arange(len(rows)), labels[rows]]
        most += chance[rows] @ found
        least += chance[rows] @ (found & (np.count_nonzero(near, axis=1) == 1))
    return least / len(labels), most / len(labels)


@lru_cache(maxsize=128)
def possible_shares(case: Case) -> tuple[float, float]:
    """The least and the most that the better of the two attackers can link."""
    raw, scaled = (one_attacker(case, u) for u in (np.ones(case.data.shape[1]), units(case.data)))
    return max(raw[0], scaled[0]), max(raw[1], scaled[1])


def can_be_searched(case: Case) -> bool:
    return bool(case.data.size * len(case.data) <= MOST_WORK)


@law("linkage.bounds")
def linkage_bounds(case: Case, share: float) -> None:
    """Linkage lies between 0 and the number of distinct masked rows over n, so at most 1/k."""
    require_between("The share", share, 0, distinct_share(case.masked), case.precision.accuracy)


def rows_are_clear(case: Case) -> bool:
    """Whether rows that differ do so by more than rounding."""
    if not can_be_searched(case):
        return False
    least, most = possible_shares(*unmasked(case))
    return least == most


@law("linkage.identity", where=rows_are_clear, also=unmasked)
def linkage_identity(case: Case, _: float, share: float) -> None:
    """An unmasked table gives its number of distinct rows over n."""
    require_close("The second answer", share, distinct_share(case.data), case.precision.accuracy)


@law("linkage.nearest", where=can_be_searched)
def linkage_nearest(case: Case, share: float) -> None:
    """It is the larger share of right guesses, by raw distance or z-scores; t copies count 1/t."""
    require_between("The share", share, *possible_shares(case), case.precision.accuracy)


def near_and_far(case: Case) -> list[Case]:
    """Both tables near 0 and far from it, on a grid that the offset does not round."""
    X, masked = (np.round((t - case.data[0]) * 1024) / 1024 for t in (case.data, case.masked))
    return [case.but(data=X, masked=masked), case.but(data=X + FAR, masked=masked + FAR)]


def survives_offset(case: Case) -> bool:
    least, most = possible_shares(near_and_far(case)[1]) if can_be_searched(case) else (0, 1)
    return least == most


@law("linkage.offset", where=survives_offset, also=near_and_far)
def linkage_offset(case: Case, _: float, near: float, far: float) -> None:
    """Without near ties, adding 1e9 to both tables changes nothing."""
    require_close("The third answer", far, near, 2 * case.precision.accuracy)


OPERATION = Operation(
    name="linkage",
    inputs=("data", "masked"),
    output=a_number(),
    page="linkage",
    formula="linkage",
    own_laws=LAWS,
    seeded=seeded_maskings,
    hard=HARD_MASKINGS,
)
