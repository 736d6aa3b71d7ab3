"""Make made-up rows obey the rules that a domain declares."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import Floats, InputError, quoted
from maskshap.maskings.private.curator import label_key
from maskshap.maskings.private.domain import Domain, PublicColumn
from maskshap.maskings.private.grid import Grid
from maskshap.table.column import Kind

ATTEMPTS = 20  # batches of rows that are made up in search of enough that obey


def check_rules(domain: Domain, columns: Mapping[Any, PublicColumn]) -> None:
    """Refuse a rule that its columns' kinds cannot obey, before any budget is spent."""
    if not all([*domain.never, *domain.ordered, *domain.sums.values()]):
        raise InputError("One of the domain's rules names no column.", "Fill it in, or remove it.")
    totals = [(total, *parts) for total, parts in domain.sums.items()]
    named = [name for names in (*domain.never, *domain.ordered, *totals) for name in names]
    if absent := [name for name in named if name not in columns]:
        raise InputError(f"A rule of the domain names {quoted(absent)}, which is not released.")
    for names in (*domain.ordered, *totals):
        if labelled := [name for name in names if columns[name].kind == Kind.CATEGORY]:
            raise InputError(
                f"The domain adds or orders {quoted(labelled)}, which holds labels.",
                'Use the rule "never" for a category.',
            )
    for name, values in (item for combination in domain.never for item in combination.items()):
        are_numbers = all(isinstance(value, int | float) for value in checks.listed(values))
        if columns[name].kind != Kind.CATEGORY and not are_numbers:
            raise InputError(f'The rule "never" gives "{name}" a label, but it is no category.')


def obedient_rows(
    make_up: Callable[[int], Floats], rows: int, domain: Domain, grids: Mapping[Any, Grid]
) -> Floats:
    """So many rows in which each total is its parts' sum. A row that breaks a rule is made anew."""
    batches: list[Floats] = []
    for _ in range(ATTEMPTS):
        values = make_up(max(rows, 100) if batches else rows)
        by_name = dict(zip(grids, values.T, strict=True))
        for total, parts in domain.sums.items():
            decimals = max(grids[part].decimals for part in parts)
            by_name[total][:] = np.round(sum(by_name[part] for part in parts), decimals)
        batches.append(values[~_breaks_a_rule(by_name, domain, grids)])
        if sum(map(len, batches)) >= rows:
            return np.vstack(batches)[:rows]
    raise InputError(
        "Hardly any made-up row obeys the domain's rules.",
        "Check that the table's own rows obey them.",
    )


def _breaks_a_rule(
    values: Mapping[Any, Floats], domain: Domain, grids: Mapping[Any, Grid]
) -> NDArray[np.bool_]:
    broken = np.zeros(len(next(iter(values.values()))), bool)
    for names in domain.ordered:
        cells = np.array([values[name] for name in names])
        broken |= (cells < np.fmax.accumulate(cells)).any(axis=0)
    for combination in domain.never:
        matches = [
            np.isin(values[name], _codes(checks.listed(given), grids[name]))
            for name, given in combination.items()
        ]
        broken |= np.all(matches, axis=0)
    return broken


def _codes(given: tuple[Any, ...], grid: Grid) -> list[Any]:
    if grid.is_number:
        return list(given)
    keys = {label_key(label) for label in given}
    return [cell for cell, label in enumerate(grid.labels) if label_key(label) in keys]
