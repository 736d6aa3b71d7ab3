"""Suggest a change when a release fails its gates. Each is tried before it is suggested."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from maskshap.checks import InputError, quoted
from maskshap.maskings.registry import FOR_ALL, Setting
from maskshap.risk.gates import Judgement, flag
from maskshap.study.attempt import attempt_release
from maskshap.table.coded import CodedTable
from maskshap.table.progress import tracked
from maskshap.workflows.request import Request

STEPS = 3  # how many stronger settings of one masking are tried
MOST_ROWS = 5_000  # a larger table is tried on a sample


def what_would_pass(
    table: CodedTable,
    request: Request,
    judgement: Judgement,
    rng: np.random.Generator,
    *,
    progress: bool,
) -> str:
    """Name the smallest change that passed when it was tried, or say what else there is to do."""
    if (k := request.gates.k) and k > len(table):
        cause = f"--k {k} needs at least {k:,} rows, but the table has {len(table):,}"
        return f"Nothing can pass: {cause}."
    tried_on = "when it was tried"
    if len(table) > MOST_ROWS:
        table = _sample(table, rng)
        tried_on = f"on a sample of {len(table):,} rows"
    changes = list(_changes(request, len(table)))
    for change in tracked(changes, "Looking for what passes", " settings", shown=progress):
        if _passes(table, change, rng):
            sentence = f"Use {_difference(request, change)}, which passed {tried_on}."
            break
    else:
        tried = ", ".join(dict.fromkeys(str(change.setting) for change in changes))
        sentence = (
            f"No stronger setting passed{f' ({tried})' if tried else ''}. Release fewer columns "
            "with --drop, try a private release by leaving out --with and the gates, or let "
            "maskshap study compare every masking."
        )
    if {failure.code for failure in judgement.failures} == {"membership"}:
        sentence += f" If it is no secret who is in the table, add {flag('max_membership', 1)}."
    return sentence


def _sample(table: CodedTable, rng: np.random.Generator) -> CodedTable:
    """About `MOST_ROWS` rows, with all the rows of each person in it."""
    people = np.unique(table.people)
    chosen = rng.choice(people, max(len(people) * MOST_ROWS // len(table), 1), replace=False)
    return table.take(np.isin(table.people, chosen))


def _changes(request: Request, rows: int) -> Iterator[Request]:
    """Stronger masking first. Then the same again, with the sensitive columns masked too."""
    stronger = [
        replace(
            request, chosen=each, block_size=request.block_size if each.masking.in_blocks else None
        )
        for each in _settings(request, rows)
    ]
    yield from stronger
    roles, gates = request.roles, request.gates
    if roles.sensitive and gates.l is None and gates.t is None:
        # As targets they are masked, and are still secrets whose inference is gated.
        masked = replace(
            roles, target=(*dict.fromkeys(roles.target + roles.sensitive),), sensitive=()
        )
        yield from (replace(each, roles=masked) for each in [request, *stronger])


def _settings(request: Request, rows: int) -> list[Setting]:
    """Stronger settings of the same masking, and then of one that forms groups."""
    asked, gates = request.setting, request.gates
    needs_groups = any(gate is not None for gate in (gates.k, gates.l, gates.t))
    own = [] if needs_groups and asked.k is None else list(islice(asked.stronger(rows), STEPS))
    grouping = asked if asked.k else FOR_ALL
    least = replace(grouping, parameter=max(grouping.parameter, gates.k or 0))
    groups = [least, *islice(least.stronger(rows), STEPS)]
    settings = groups if asked.k else own + groups
    return [setting for setting in settings if setting != asked]


def _passes(table: CodedTable, change: Request, rng: np.random.Generator) -> bool:
    """Whether the change passes twice, so that one lucky draw does not make the suggestion."""
    columns = [
        replace(column, role=change.roles.of(column.name) or column.role)
        for column in table.columns
    ]
    table = replace(table, columns=tuple(columns), targets=change.roles.target)
    attempts = (
        attempt_release(table, change.setting, change.gates, rng=rng, block_size=change.block_size)
        for _ in range(2)
    )
    try:
        return all(attempt.judgement.passed for attempt in attempts)
    except InputError:  # such as a k that the table is too small for
        return False


def _difference(request: Request, change: Request) -> str:
    if change.roles == request.roles:
        return f"--with {change.setting}"
    secrets = quoted(request.roles.sensitive)
    return f"--with {change.setting}, and --target in place of --sensitive to mask {secrets}"
