"""What to change when a release fails its gates. Each change is tried before it is suggested."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from maskshap.checks import InputError, quoted
from maskshap.maskings.registry import FOR_ALL, Setting
from maskshap.table.progress import tracked
from maskshap.workflows.attempt import Order, attempt

STEPS = 3  # how many stronger settings of one masking are tried
MOST_ROWS = 20_000  # a larger table is tried on a sample


def what_would_pass(
    frame: pd.DataFrame, order: Order, rng: np.random.Generator, *, progress: bool
) -> str:
    """A sentence that names the smallest change that passed when it was tried."""
    if (k := order.gates.k) and k > len(frame):
        cause = f"--k {k} needs at least {k:,} rows, but the table has {len(frame):,}"
        return f"Nothing that was tried passes, and nothing can: {cause}."
    tried_on = "when it was tried"
    if len(frame) > MOST_ROWS:
        frame = frame.sample(MOST_ROWS, random_state=rng).reset_index(drop=True)
        tried_on = f"on a sample of {MOST_ROWS:,} rows"
    changes = list(_changes(order, len(frame)))
    for change in tracked(changes, "Looking for what passes", " settings", shown=progress):
        if _passes(frame, change, rng):
            return f"What would pass: {_difference(order, change)}. It passed {tried_on}."
    settings = dict.fromkeys(str(change.setting) for change in changes)
    tried = f" ({', '.join(settings)})" if settings else ""
    return (
        f"Nothing that was tried passes{tried}. Release fewer columns with --drop, or let "
        "maskshap study compare every masking."
    )


def _passes(frame: pd.DataFrame, order: Order, rng: np.random.Generator) -> bool:
    # Twice, since noise is new on every run, and one lucky draw should not make the advice.
    try:
        return all(attempt(frame, order, rng, progress=False).judgement.passed for _ in range(2))
    except InputError:  # such as a k that the table is too small for
        return False


def _changes(order: Order, rows: int) -> Iterator[Order]:
    """Stronger masking first. Then the same again, with the sensitive columns masked too."""
    settings = _settings(order, rows)
    orders = [
        replace(
            order, setting=each, block_size=order.block_size if each.masking.in_blocks else None
        )
        for each in settings
    ]
    yield from orders
    if order.roles.sensitive and order.gates.l is None and order.gates.t is None:
        # As targets they are masked, and are still secrets whose inference is gated.
        secrets = tuple(dict.fromkeys(order.roles.target + order.roles.sensitive))
        roles = replace(order.roles, target=secrets, sensitive=())
        yield from (replace(each, roles=roles) for each in [order, *orders])


def _settings(order: Order, rows: int) -> list[Setting]:
    """Stronger settings of the same masking, and then of one that forms groups."""
    asked, gates = order.setting, order.gates
    needs_groups = any(gate is not None for gate in (gates.k, gates.l, gates.t))
    own = [] if needs_groups and asked.k is None else list(islice(asked.stronger(rows), STEPS))
    grouping = asked if asked.k else FOR_ALL
    least = replace(grouping, parameter=max(grouping.parameter, gates.k or 0))
    groups = [least, *islice(least.stronger(rows), STEPS)]
    settings = groups if asked.k else own + groups
    return [setting for setting in settings if setting != asked]


def _difference(order: Order, change: Order) -> str:
    if change.roles == order.roles:
        return f"--with {change.setting}"
    secrets = quoted(order.roles.sensitive)
    return f"--with {change.setting}, and --target in place of --sensitive, which masks {secrets}"
