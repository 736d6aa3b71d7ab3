"""Information loss, record linkage, the smallest class, l-diversity and t-closeness."""

from functools import lru_cache

import numpy as np

from maskshap.conformance.law import Book, Case, require_between, require_close
from maskshap.conformance.lawbook.columns import (
    centred,
    classes,
    members,
    some_column_varies,
    units,
    varies,
)
from maskshap.conformance.lawbook.grouping import FAR, MOST_WORK, factors
from maskshap.formulas.arrays import Rows, Vector

LAWS = Book()
law = LAWS.law


def unmasked(case: Case) -> list[Case]:
    return [case.but(masked=case.data)]


def loss_tolerance(case: Case, loss: float) -> float:
    """Far from 0, the rounding of a z-score counts too."""
    blur = case.precision.rounding * (np.abs(case.data) / units(case.data)).max()
    return float((case.precision.accuracy + blur) * (abs(loss) + 1))


def only_means(case: Case) -> list[Case]:
    return [case.but(data=centred(case.data), masked=np.zeros_like(case.data))]


def in_other_units(case: Case) -> list[Case]:
    return [case.but(data=case.data * factors(case), masked=case.masked * factors(case))]


@law("information-loss.identity", also=unmasked)
def loss_identity(case: Case, _: float, same: float) -> None:
    """A table that comes back unchanged loses 0."""
    require_close("The second answer", same, 0, case.precision.accuracy)


@law("information-loss.only-means", where=some_column_varies, also=only_means)
def loss_of_all(case: Case, _: float, everything: float) -> None:
    """A table of which only the column means are left loses 100."""
    require_close("The second answer", everything, 100, 100 * case.precision.accuracy)


@law("information-loss.columns", where=some_column_varies)
def loss_by_column(case: Case, loss: float) -> None:
    """The loss is 100 times the mean, over the columns that vary, of SSE/SST."""
    X, masked = (table[:, varies(case.data)] for table in (case.data, case.masked))
    expected = 100 * np.mean(((X - masked) ** 2).sum(axis=0) / (centred(X) ** 2).sum(axis=0))
    require_close("The loss", loss, expected, loss_tolerance(case, expected))


@law("information-loss.units", also=in_other_units)
def loss_units(case: Case, loss: float, rescaled: float) -> None:
    """The unit of a column does not matter."""
    require_close("The second answer", rescaled, loss, 2 * loss_tolerance(case, loss))


def distinct_share(table: Vector) -> float:
    return float((classes(table).max() + 1) / len(table))


def one_attacker(case: Case, unit: Vector) -> tuple[float, float]:
    """The least and the most that near ties can make of the share of right guesses."""
    labels = classes(case.masked)
    copies = np.bincount(labels)
    distinct = case.masked[np.unique(labels, return_index=True)[1]]
    blur = case.precision.rounding * np.linalg.norm(np.abs(case.data).max(axis=0) / unit)
    least = most = 0.0
    for record, own in zip(case.data, labels, strict=True):
        distance = np.sqrt((((distinct - record) / unit) ** 2).sum(axis=1))
        near = distance <= distance.min() * (1 + case.precision.accuracy) + blur
        if near[own]:
            most += 1 / copies[own]
            least += 1 / copies[own] if near.sum() == 1 else 0
    return least / len(labels), most / len(labels)


@lru_cache(maxsize=128)
def possible_shares(case: Case) -> tuple[float, float]:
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
    """On a grid that FAR does not round."""
    X, masked = (np.round((t - case.data[0]) * 1024) / 1024 for t in (case.data, case.masked))
    return [case.but(data=X, masked=masked), case.but(data=X + FAR, masked=masked + FAR)]


def survives_offset(case: Case) -> bool:
    least, most = possible_shares(near_and_far(case)[1]) if can_be_searched(case) else (0, 1)
    return least == most


@law("linkage.offset", where=survives_offset, also=near_and_far)
def linkage_offset(case: Case, _: float, near: float, far: float) -> None:
    """Without near ties, adding 1e9 to both tables changes nothing."""
    require_close("The third answer", far, near, 2 * case.precision.accuracy)


@law("smallest-class.count")
def rarest_count(case: Case, count: float) -> None:
    """It is the fewest rows that equal any one row, that row included."""
    require_close("The count", count, np.bincount(classes(case.masked)).min(), 0)


@law("smallest-class.doubling", also=lambda case: [case.but(masked=np.tile(case.masked, (2, 1)))])
def rarest_doubles(case: Case, count: float, twice: float) -> None:
    """Writing every row twice doubles it."""
    require_close("The second answer", twice, 2 * count, 0)


def nudged(case: Case) -> list[Case]:
    masked = case.masked.copy()
    masked[0, 0] = np.nextafter(masked[:, 0].max(), np.inf)
    return [case.but(masked=masked)]


@law("smallest-class.last-bit", also=nudged)
def rarest_by_one_bit(case: Case, _: float, count: float) -> None:
    """A row that differs from all others, if only in its last bit, makes it 1."""
    require_close("The second answer", count, 1, 0)


def values_by_class(case: Case) -> list[Vector]:
    return [case.sensitive[rows] for rows in members(classes(case.masked))]


def one_class(case: Case) -> list[Case]:
    return [case.but(masked=np.zeros_like(case.masked))]


@law("l-diversity.count")
def fewest_values(case: Case, count: float) -> None:
    """It is the fewest different sensitive values among the rows of any one class."""
    fewest = min(len(np.unique(values)) for values in values_by_class(case))
    require_close("The count", count, fewest, 0)


@law("l-diversity.bounds")
def diversity_bounds(case: Case, count: float) -> None:
    """It lies between 1 and the size of the smallest class."""
    require_between("The count", count, 1, np.bincount(classes(case.masked)).min(), 0)


@law("l-diversity.one-class", also=one_class)
def diversity_of_all(case: Case, _: float, count: float) -> None:
    """If all rows are alike, it is the number of different sensitive values."""
    require_close("The second answer", count, len(np.unique(case.sensitive)), 0)


def labels_moved(some: Vector, everyone: Rows) -> float:
    """The share of a class that must change its label, for the class to mirror the table."""
    labels, counts = np.unique(some, return_counts=True)
    in_table = everyone.searchsorted(labels, "right") - everyone.searchsorted(labels, "left")
    return float(np.maximum(counts / len(some) - in_table / len(everyone), 0).sum())


def ranks_moved(some: Vector, everyone: Rows) -> float:
    """The area between the two quantile functions, which is the cheapest way to move them."""
    ends = np.union1d(*(np.linspace(0, 1, len(values) + 1) for values in (some, everyone)))
    middles = (ends[:-1] + ends[1:]) / 2
    a, b = (np.sort(values)[(middles * len(values)).astype(int)] for values in (some, everyone))
    return float(np.abs(a - b) @ np.diff(ends) / max(everyone.max(), 1))


@law("t-closeness.distance")
def largest_distance(case: Case, t: float) -> None:
    """It is the largest earth mover's distance between a class's values and the table's."""
    ranks = np.unique(case.sensitive, return_inverse=True)[1]
    moved, everyone = ranks_moved if case.ordered else labels_moved, np.sort(ranks)
    largest = max(moved(some, everyone) for some in values_by_class(case.but(sensitive=ranks)))
    require_close("The distance", t, largest, case.precision.accuracy)


@law("t-closeness.bounds")
def closeness_bounds(case: Case, t: float) -> None:
    """It lies between 0 and the share of rows outside the smallest class."""
    outside = 1 - np.bincount(classes(case.masked)).min() / len(case.masked)
    require_between("The distance", t, 0, outside, case.precision.accuracy)


@law("t-closeness.one-class", also=one_class)
def closeness_of_all(case: Case, _: float, t: float) -> None:
    """If all rows are alike, it is 0."""
    require_close("The second answer", t, 0, case.precision.accuracy)
