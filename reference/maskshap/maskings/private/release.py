"""A coded table in, and a private one out. This hands the records to the curator, and no other."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.maskings.private import edges, rules, synthesis
from maskshap.maskings.private.curator import Curator
from maskshap.maskings.private.domain import Domain, PublicColumn
from maskshap.maskings.private.grid import Grid
from maskshap.maskings.private.noise import Noise
from maskshap.maskings.rare_labels import POOL
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind, names_of

EPSILONS, DELTAS = (0.01, 1000), (1e-10, 0.01)
MOST_COLUMNS, MOST_CELLS = 100, 10**9
USEFUL = 100  # rows, in deviations of the noise that one column's share of the budget gives


@dataclass(frozen=True)
class PrivateTable:
    table: CodedTable
    cap: int  # the most rows that were read of one person
    notes: tuple[str, ...]  # they follow from noisy answers, and so may be released


def synthesise(
    table: CodedTable,
    noise: Noise,
    rng: np.random.Generator,
    *,
    epsilon: float,
    delta: float,
    domain: Any = None,
    rows: int | None = None,
    refuse_small: bool = False,
) -> PrivateTable:
    """Make up a table with (ε, δ)-differential privacy. `rng` draws only what needs no secrecy."""
    epsilon, delta = _within(epsilon, "epsilon", *EPSILONS), _within(delta, "delta", *DELTAS)
    domain = Domain.of(domain).found_in([*table.names, *names_of(table.left_out)])
    facts = edges.public_facts(table, domain)
    rules.check_rules(domain, facts)
    if len(facts) > MOST_COLUMNS:
        raise InputError(
            f"A private release takes up to {MOST_COLUMNS} columns, but there are {len(facts)}.",
            "Drop some: each takes a share of the budget.",
        )
    if rows is not None:
        rows = checks.whole(rows, "rows", most=MOST_CELLS // len(facts))

    curator = Curator(table, noise, epsilon, delta)
    # The cap gets a stream of its own, since how much it draws shows the number of rows.
    read, counted = synthesis.count_rows(curator, table.person is not None, rng.spawn(1)[0])
    useful = USEFUL * curator.sigma(curator.budget.rho / len(facts))
    if refuse_small and read < useful:
        raise InputError(
            f"At ε = {epsilon:g}, {len(facts)} columns need about {_rounded(useful / curator.cap)} "
            f"people for a useful file, and a noisy count gives {_rounded(read / curator.cap)}.",
            "Compare other maskings with `maskshap study`.",
            code="too-small-for-privacy",
        )
    learned = synthesis.learn(curator, list(facts.values()), read, rng)

    grids = dict(zip(facts, learned.grids.values(), strict=True))
    make_up = partial(learned.values, rng=rng)
    values = rules.obedient_rows(make_up, rows or round(counted), domain, grids)
    made_up = edges.private_output(values, facts, grids, [column.role for column in table.columns])
    notes = _notes(facts, grids)
    if table.person is not None:
        notes.append("Rows that name no person, if there were any, were not read.")
    return PrivateTable(made_up, curator.cap, tuple(notes))


def _within(value: Any, name: str, least: float, most: float) -> float:
    number = checks.amount(value, name, zero=False)
    if not least <= number <= most:
        raise InputError(f"{name} = {number:g} is not allowed.", f"Use {least:g} to {most:g}.")
    return number


def _rounded(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"


def _notes(facts: dict[Any, PublicColumn], grids: dict[Any, Grid]) -> list[str]:
    """What the noise hid, and so what an analyst must not read into the file."""
    empty = [name for name, grid in grids.items() if grid.shares[-1] == 1]
    categories = [name for name in facts if facts[name].kind == Kind.CATEGORY]
    pooled = [name for name in categories if grids[name].shares[-2]]
    unbounded = [n for n in facts if n not in (*categories, *empty) and not facts[n].bounds]
    constant = [name for name, grid in grids.items() if not grid.varies and name not in empty]
    sentences = [
        (constant, "Only one value showed through the noise, so every row has it, in"),
        (pooled, f'Labels too rare to show through the noise are pooled as "{POOL}" in'),
        (unbounded, "The ranges are estimates, without the rarest extremes, in"),
        (empty, "No value showed through the noise, so all are missing, in"),
    ]
    return [f"{words} {quoted(names)}." for names, words in sentences if names]
