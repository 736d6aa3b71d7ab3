"""MDAV. Under a required law, ties may fall any way."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from maskshap.conformance.law import Book, Case, Level, require_close
from maskshap.conformance.operation import Formula
from maskshap.conformance.operations import microaggregation
from maskshap.conformance.operations.microaggregation import (
    group_sizes,
    in_another_order,
    in_other_units,
    row_order,
    same_in_other_units,
)
from maskshap.conformance.shared.columns import cell_tolerance, far_away, spread, varies
from maskshap.conformance.shared.mistakes import CANCELS, UNCHANGED, rounded
from maskshap.conformance.shared.replay import Replay, can_be_replayed, only_groups, steps
from maskshap.conformance.special import FAR
from maskshap.formulas.arrays import Rows, Table, Vector
from maskshap.formulas.mdav import mdav_groups
from maskshap.formulas.sse import aggregate
from maskshap.formulas.zscores import z_units

LAWS = Book()
law = LAWS.law


@lru_cache(maxsize=128)
def clear_groups(case: Case) -> list[Rows] | None:
    """MDAV's groups, or None if a choice is a near tie or the table is too large to replay."""
    return only_groups(case) if can_be_replayed(case) else None


def no_near_ties(case: Case) -> bool:
    """Whether each of MDAV's choices, of a farthest row and of its nearest, has a clear winner."""
    return clear_groups(case) is not None


def groups_show(case: Case) -> bool:
    """Whether MDAV's groups can be told apart from outside, by their centroids."""
    if (groups := clear_groups(case)) is None:
        return False
    centroids, within = np.array([case.data[g].mean(axis=0) for g in groups]), cell_tolerance(case)
    return all((np.abs(centroids - one) <= within).all(axis=1).sum() == 1 for one in centroids)


def is_exact(case: Case) -> bool:
    """Whether the cells are whole numbers, so that rounding neither makes nor breaks a tie."""
    whole = not (case.data % 1).any() and np.abs(case.data).max() < 2**20
    return bool(whole and can_be_replayed(case))


def survives_offset(case: Case) -> bool:
    """Whether adding FAR leaves enough digits of every column."""
    return no_near_ties(case) and bool((spread(case.data)[varies(case.data)] > 0.1).all())


law("mdav.group-sizes", where=groups_show)(group_sizes)
law("mdav.steps", where=can_be_replayed)(steps)
law("mdav.units", where=no_near_ties, also=in_other_units)(same_in_other_units)
law("mdav.row-order", where=no_near_ties, also=in_another_order)(row_order)


@law("mdav.offset", Level.CONVENTION, where=survives_offset, also=far_away, may_refuse=True)
def offset(case: Case, masked: Table, far: Table) -> None:
    """Without near ties, adding 1e9 to every cell changes no group."""
    within = cell_tolerance(*far_away(case))
    require_close("Less 1e9, the second answer", far - FAR, masked, within)


@law("mdav.ties", Level.CONVENTION, where=is_exact)
def mdav_ties(case: Case, masked: Table) -> None:
    """Of two rows that lie equally far in every column, the lower row number is taken first."""
    Replay(case, masked, in_order=True).run()


def mdav_in(units: Callable[[Any], Any]) -> Formula:
    """MDAV with each column divided by other units than its deviation."""
    return lambda c: aggregate(c.data, mdav_groups(c.data, c.k, units(c.data)))


def ranges(data: Any) -> Any:
    return np.where(np.ptp(data, axis=0) > 0, np.ptp(data, axis=0), np.inf)


def one_pass_deviations(data: Any) -> Any:
    variances = np.abs((data**2).mean(axis=0) - data.mean(axis=0) ** 2)
    return np.where(np.ptp(data, axis=0) * variances > 0, np.sqrt(variances), 1)


def median_mdav(case: Case) -> Any:
    groups = mdav_groups(case.data, case.k, z_units(case.data))
    medians = [np.median(case.data[groups == group], axis=0) for group in range(groups.max() + 1)]
    return np.array(medians)[groups]


def all_but_zero_one(data: Table) -> Vector:
    return np.where(np.isin(data, [0, 1]).all(axis=0), 1, z_units(data))


OPERATION = replace(
    microaggregation.OPERATION,
    name="mdav",
    page="mdav",
    formula="mdav",
    own_laws=[*microaggregation.LAWS, *LAWS],
    mistakes={
        **UNCHANGED,
        "Distances are in the table's own units. Standardise the columns first.": mdav_in(
            lambda data: np.ones(data.shape[1])
        ),
        "The columns are scaled by their range, not by their deviation.": mdav_in(ranges),
        "Columns of 0 and 1 are not standardised. Every column must be.": mdav_in(all_but_zero_one),
        "These are the groups' medians, not their means.": median_mdav,
        CANCELS: mdav_in(one_pass_deviations),
        **rounded(mdav_in(z_units)),
    },
)
