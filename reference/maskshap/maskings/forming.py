"""What every masking by groups does around its own way of forming them.

Rows that lack the same columns are grouped among themselves. Groups that fall short of a demand are
merged. Each row then becomes its group's centre.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices, classes
from maskshap.fast.mixed import centres
from maskshap.maskings.diverse import Secrets
from maskshap.maskings.holders import CROWD, holders
from maskshap.maskings.merging import Shortfall, merged
from maskshap.maskings.space import RowSpace
from maskshap.maskings.traits import Options
from maskshap.table.coded import CodedTable

Method = Callable[[RowSpace, int, Secrets | None, Options], Indices]  # groups numbered from 0


def microaggregate(method: Method, table: CodedTable, k: int, options: Options) -> CodedTable:
    """Form groups of k people by `method`, and replace each row by its group's centre."""
    X, k, missing = table.values, group_size(k, len(table)), table.missing
    shortfall = Shortfall(k, table.person, options)
    space, secrets = RowSpace.of(X, table.scales), shortfall.secrets
    groups, formed = np.empty(len(X), np.intp), 0
    for rows in _strata(missing, k):
        part = space.part(rows, always=X.shape[1])
        own = np.zeros(len(rows), np.intp)
        if len(rows) >= k:
            own = method(part, k, secrets and secrets.take(rows), options)
        groups[rows] = formed + own
        formed += int(own.max()) + 1
    groups = merged(space, groups, shortfall, options.progress)
    masked = centres(space.X, groups, space.scales)[groups, : X.shape[1]]
    for j in np.flatnonzero(missing.any(axis=0)).tolist():
        masked[:, j] = _centres_of_known(table, j, groups, min(k, CROWD))[groups]
    return table.with_values(masked)


def _centres_of_known(table: CodedTable, j: int, groups: Indices, least: int) -> Floats:
    """Each group's centre in a column with missing values, taken from the values that it has.

    It is missing unless most of the group's rows have a value, and `least` people among them.
    """
    x = table.values[:, j]
    known, found = ~np.isnan(x), np.full(groups.max() + 1, np.nan)
    having, place, rows = np.unique(groups[known], return_inverse=True, return_counts=True)
    if having.size:
        people = holders(place.astype(float), table.people[known])[1]
        enough = (2 * rows > np.bincount(groups)[having]) & (people >= least)
        found[having[enough]] = centres(x[known, None], place, table.scales[[j]])[enough, 0]
    return found


def group_size(k: int, rows: int) -> int:
    k = checks.whole(k, "k")
    if k > rows:
        raise InputError(
            f"k = {k} needs at least {k} rows, but the table has {rows}. Use a smaller k."
        )
    return k


def _strata(missing: NDArray[np.bool_], k: int) -> Iterator[Indices]:
    """The rows of each pattern of missing values that k rows share, and then all the others."""
    if not missing.any():
        yield np.arange(len(missing))
        return
    _, pattern, sizes = classes(missing.astype(float))
    stratum = np.where(sizes[pattern] >= k, pattern, len(sizes))
    rows = np.argsort(stratum, stable=True)
    yield from np.split(rows, np.flatnonzero(np.diff(stratum[rows])) + 1)
